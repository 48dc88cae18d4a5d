import type { Rule } from "../../core/compile.ts";
import { digest } from "../../core/digest.ts";
import { Refusal } from "../../core/errors.ts";
import { type Finding, rank } from "../../core/finding.ts";
import type { Candidate } from "../../core/gates/gate.ts";
import { judge, type Ruling } from "../../core/gates/index.ts";
import { bodyOf } from "../../core/message.ts";
import type { InboxEntry, Nudge } from "../../core/nudge.ts";
import type { Base } from "../base.ts";
import { placesFor } from "../checks/places.ts";
import { situationOf } from "../decide/situation.ts";

export class Inbox {
  readonly #base: Base;

  constructor(base: Base) {
    this.#base = base;
  }

  /** The most urgent first, then the oldest. With a filter: one project's entries and those of no project. */
  entries(filter?: { project: string | undefined }): InboxEntry[] {
    const now = this.#base.clock.now();
    return this.#base.store.nudges
      .withStatus("open")
      .filter(({ route }) => !filter || route.project === undefined || route.project === filter.project)
      .filter(({ expires = Infinity }) => expires > now)
      .sort((a, b) => rank(b.priority) - rank(a.priority))
      .map((nudge) => this.entryOf(nudge, now));
  }

  entryOf(nudge: Nudge, now: number): InboxEntry {
    const { rule, label, key, priority, route, createdAt, updatedAt } = nudge;
    const handlers = this.#base.registry.find(route.project, rule)?.handlers ?? {};
    return {
      id: String(nudge.id),
      rule,
      label,
      project: route.project ?? null,
      conversation: route.conversation,
      key,
      priority,
      text: bodyOf(nudge),
      actions: nudge.actions
        .filter((action) => !("handler" in action) || Object.hasOwn(handlers, action.handler))
        .map(({ id, label, harmless, asks }) => ({ id, label, harmless, asks })),
      createdAt,
      updatedAt,
      snoozedUntil: (nudge.snoozedUntil ?? 0) > now ? nudge.snoozedUntil : this.#base.controls.snoozedUntil(rule, now),
    };
  }

  find(id: string): Nudge | undefined {
    const nudge = /^\d{1,15}$/.test(id) ? this.#base.store.nudges.get(Number(id)) : undefined;
    return nudge?.status === "open" ? nudge : undefined;
  }

  require(id: string): Nudge {
    const nudge = this.find(id);
    if (nudge) return nudge;
    throw new Refusal(
      `The inbox has no entry "${id}". It may have been settled, or replaced because something changed.`,
    );
  }

  /** Opens an entry that passed the gates, and tells the person as loudly as they allow. */
  announce(
    candidate: Candidate & { id?: number },
    ruling: Ruling & { type: "pass" },
    now: number,
    note?: string,
  ): void {
    const { store, notices } = this.#base;
    const quietly = ruling.quietly ?? (candidate.announced ? "it has interrupted once already" : undefined);
    // In focus mode the digest is its one announcement.
    const announced = candidate.announced || !quietly || ruling.gate === "focus";
    const nudge = store.nudges.put({ ...candidate, status: "open", announced });
    const reason = quietly ? `it is in the inbox, and did not interrupt because ${quietly}` : "it passed every gate";
    const outcome = quietly ? "notified" : "interrupted";
    notices.about(nudge, now, { outcome, reason: withNote(reason, note), gate: ruling.gate });
    if (candidate.id === undefined) store.history.count(nudge.rule, { shown: 1 });
    notices.send({ type: "nudge", entry: this.entryOf(nudge, now), interrupt: !quietly });
    notices.changed();
  }

  /** Gives a rule's entry its words, and opens it if need be: for a runner that speaks only once the gates are passed. */
  word(rule: Rule, project: string | undefined, { text, actions = [], evidence }: Finding): Promise<InboxEntry> {
    const { store, notices, clock } = this.#base;
    return store.db.durably(() => {
      const now = clock.now();
      const [{ scope, route } = { scope: "user", route: {} }] = placesFor(rule, { project }, store);
      const slot = { rule: rule.name, scope, outlet: "inbox", key: "" } as const;
      const previous = store.nudges.inSlot(slot);
      const fresh: Candidate = {
        ...slot,
        label: rule.label,
        route,
        priority: rule.priority,
        text,
        actions,
        moment: rule.moment,
        evidence: digest(evidence ?? text),
        standing: rule.trigger !== "event",
        keep: false,
        survivesInterrupt: false,
        announced: true,
        createdAt: now,
        updatedAt: now,
      };
      const worded = previous?.status === "open" ? { ...previous, text, actions, updatedAt: now } : fresh;
      const nudge = store.nudges.put({ ...worded, status: "open" });
      notices.changed();
      return this.entryOf(nudge, now);
    });
  }

  /** Entries whose own snooze has run out go through the gates again, as if they had just been found. */
  endSnoozes(now: number): void {
    const { store } = this.#base;
    for (const nudge of store.nudges.withStatus("open")) {
      if ((nudge.snoozedUntil ?? Infinity) > now) continue;
      store.nudges.put({ ...nudge, status: "held", snoozedUntil: undefined, announced: false });
    }
  }

  /** Gives the entries that a gate held another try. */
  releaseHeld(now: number): void {
    const { store, notices } = this.#base;
    for (const { id, ...nudge } of store.nudges.withStatus("held")) {
      const ruling = judge(nudge, situationOf(this.#base, nudge.rule, { project: nudge.route.project }, now), now);
      if ((nudge.expires ?? Infinity) <= now) notices.removed({ id, ...nudge }, "dropped", "it went stale", now);
      else if (ruling.type === "pass") this.announce({ ...nudge, updatedAt: now }, ruling, now);
      else if (ruling.type === "drop") notices.removed({ id, ...nudge }, "dropped", ruling.reason, now, ruling.gate);
    }
  }
}

export function withNote(reason: string, note: string | undefined): string {
  return note ? `${reason} (${note})` : reason;
}

/** What remains of a nudge that was dismissed or delivered: enough to know its evidence again. */
export function withoutText(nudge: Nudge, status: "dismissed" | "delivered", now: number): Nudge {
  return { ...nudge, status, text: "", excerpt: undefined, inboxText: undefined, actions: [], updatedAt: now };
}
