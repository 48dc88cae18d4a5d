import { Refusal } from "../../core/errors.ts";
import { rank } from "../../core/finding.ts";
import { judge, type Ruling } from "../../core/gates/index.ts";
import { bodyOf } from "../../core/message.ts";
import type { InboxEntry, Notice, Nudge } from "../../core/nudge.ts";
import { plural } from "../../core/text.ts";
import type { Base } from "../base.ts";
import type { Digest } from "../bulletins.ts";
import { situationOf } from "../decide/situation.ts";
import { drop, transition, type Why, withNote } from "../decide/transition.ts";
import { startDelivery } from "./deliveries.ts";

/** The most urgent first, then the oldest. With a filter: one project's entries and those of no project. */
export function inboxEntries(base: Base, filter?: { project: string | undefined }): InboxEntry[] {
  const now = base.clock.now();
  return base.store.nudges
    .withStatus("open")
    .filter(({ route }) => !filter || route.project === undefined || route.project === filter.project)
    .filter(({ expires = Infinity }) => expires > now)
    .sort((a, b) => rank(b.priority) - rank(a.priority))
    .map((notice) => entryOf(base, notice, now));
}

export function entryOf({ registry, controls, clock }: Base, notice: Nudge<Notice>, now = clock.now()): InboxEntry {
  const { rule, label, key, priority, route, createdAt, updatedAt } = notice;
  const handlers = registry.find(route.project, rule)?.handlers ?? {};
  return {
    id: String(notice.id),
    rule,
    label,
    project: route.project ?? null,
    conversation: route.conversation,
    key,
    priority,
    text: bodyOf(notice),
    actions: notice.actions
      .filter((action) => !("handler" in action) || Object.hasOwn(handlers, action.handler))
      .map(({ id, label, harmless, asks, afar }) => ({ id, label, harmless, asks, afar })),
    createdAt,
    updatedAt,
    snoozedUntil: (notice.snoozedUntil ?? 0) > now ? notice.snoozedUntil : controls.snoozedUntil(rule, now),
  };
}

export function findNotice({ store }: Base, id: string): Nudge<Notice> | undefined {
  const nudge = /^\d{1,15}$/.test(id) ? store.nudges.get(Number(id)) : undefined;
  return nudge?.outlet === "inbox" && nudge.status === "open" ? nudge : undefined;
}

export function requireNotice(base: Base, id: string): Nudge<Notice> {
  const notice = findNotice(base, id);
  if (notice) return notice;
  throw new Refusal(`The inbox has no entry "${id}". It may have been settled, or replaced because something changed.`);
}

/**
 * Opens an entry that passed the gates, and tells the person as loudly as they allow. One that they `asked for`
 * arrives in silence, since they are looking at the answer.
 */
export function announce(
  base: Base,
  notice: Notice & { id?: number },
  ruling: (Ruling & { type: "pass" }) | "asked for",
  note?: string,
): void {
  if (notice.id === undefined) base.store.history.count(notice.rule, { shown: 1 });
  if (ruling === "asked for") {
    transition(base, notice, "open", {
      outcome: "listed",
      reason: withNote("you asked for a check, and it holds", note),
    });
    return;
  }
  const { gate, quietly = notice.announced ? "it has interrupted once already" : undefined } = ruling;
  // In focus mode the digest is its one announcement.
  const announced = notice.announced || !quietly || gate === "focus";
  const reason = quietly ? `it is in the inbox, and did not interrupt because ${quietly}` : "it passed every gate";
  const why: Why = { outcome: quietly ? "notified" : "raised", reason: withNote(reason, note), gate };
  const opened = transition(base, Object.assign({}, notice, { announced }), "open", why);
  if (!quietly && !base.registry.find(notice.route.project, notice.rule)?.wordedLater) startDelivery(base, opened);
  base.bulletins.send({ type: "nudge", entry: entryOf(base, opened), interrupt: !quietly && !notice.seen });
}

export function digestOf(occasion: string, entries: InboxEntry[]): Digest {
  const labels = [...new Set(entries.map(({ label }) => label))].join(", ");
  const news = entries.length === 0 ? "Nothing came in." : `${plural(entries.length, "nudge")} came in: ${labels}.`;
  return { text: `${occasion} ${news}`, entries };
}

/** Gives the entries that a gate held another try. */
export function releaseHeld(base: Base, now: number): void {
  for (const notice of base.store.nudges.withStatus("held")) {
    const ruling = judge(notice, situationOf(base, notice.rule, { project: notice.route.project }, now), now);
    if ((notice.expires ?? Infinity) <= now) drop(base, notice, "it went stale");
    else if (ruling.type === "pass") announce(base, { ...notice, id: undefined, updatedAt: now }, ruling);
    else if (ruling.type === "drop") drop(base, notice, ruling.reason, ruling.gate);
  }
}
