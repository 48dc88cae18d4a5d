import type { Abilities } from "../../core/agent.ts";
import type { Rule } from "../../core/compile.ts";
import { type Conversation, NOTHING_SPENT } from "../../core/conversation.ts";
import { digest } from "../../core/digest.ts";
import { type EventDraft, type Route, routeOf } from "../../core/event.ts";
import { type Finding, type Outlet, rank } from "../../core/finding.ts";
import type { Candidate } from "../../core/gates/gate.ts";
import { judge } from "../../core/gates/index.ts";
import { bodyOf } from "../../core/message.ts";
import type { Nudge } from "../../core/nudge.ts";
import type { Base } from "../base.ts";
import type { CheckRequest } from "../checks/context.ts";
import { type Inbox, withNote } from "../deliver/inbox.ts";
import { limitTripped } from "../own-rules.ts";
import { situationOf } from "./situation.ts";

export interface CheckReport extends CheckRequest {
  rule: Rule;
  findings: Finding[];
  note: string | undefined;
  now: number;
  coolsDownAt: number | undefined;
}

export interface Effects {
  /** Something passed the gates in a way that starts the cooldown. */
  notified: boolean;
  /** A new nudge was stored, which must not happen twice for one event. */
  stored: boolean;
  /** A standing finding waits for an agent's turn to end. */
  awaitsTurnEnd: boolean;
  events: EventDraft[];
}

const ABILITY_FOR: Partial<Record<Outlet, keyof Abilities>> = {
  display: "display",
  guidance: "guidance",
  compact: "compact",
  new_session: "newSession",
};

/** Takes a check's findings through the gates, and stores what passes. */
export class Decider {
  readonly #base: Base;
  readonly #inbox: Inbox;

  constructor(base: Base, inbox: Inbox) {
    this.#base = base;
    this.#inbox = inbox;
  }

  decide(report: CheckReport): Effects {
    const effects: Effects = { notified: false, stored: false, awaitsTurnEnd: false, events: [] };
    const candidates = report.findings.map((finding) => this.#candidateFor(finding, report));
    if (report.rule.trigger !== "event") this.#clearAbsent(candidates, report);
    for (const candidate of candidates) this.#decideOne(candidate, report, effects);
    return effects;
  }

  #candidateFor(finding: Finding, report: CheckReport): Candidate {
    const { rule, place, event, cause, now } = report;
    const { text, excerpt, due, expires, inboxText, budget, key = "", actions = [], moment = rule.moment } = finding;
    const outlet = finding.outlet ?? (rule.to === "agent" ? "message" : "inbox");
    const route = this.#routeFor(finding, outlet, report);
    if (rule.keep && outlet === "message" && route.conversation === undefined) {
      const forPerson = inboxText ?? `No agent was there to be told: ${text}`;
      return this.#candidateFor({ ...finding, outlet: "inbox", text: forPerson }, report);
    }
    // Each time that the person runs a manual rule, they mean the agent to hear it.
    const occasion = event?.id ?? (rule.trigger === "manual" && outlet !== "inbox" && cause === "forced" ? now : text);
    return {
      rule: rule.name,
      label: rule.label,
      file: rule.source.startsWith("/") ? rule.source : undefined,
      scope: place.scope,
      key,
      outlet,
      route,
      text,
      excerpt,
      due,
      expires,
      inboxText,
      budget,
      actions,
      moment,
      createdAt: now,
      updatedAt: now,
      evidence: digest(finding.evidence ?? occasion),
      turn: route.conversation === event?.conversation ? event?.turn : undefined,
      priority: finding.priority && rank(finding.priority) < rank(rule.priority) ? finding.priority : rule.priority,
      // What restores a compacted context is needed by the turn that is running.
      midTurn: finding.midTurn ?? (event?.kind === "context.compacted" || undefined),
      standing: rule.trigger !== "event",
      keep: rule.keep,
      survivesInterrupt: rule.survivesInterrupt,
    };
  }

  /** A nudge for an agent that names no conversation goes to the one most recently active in its project. */
  #routeFor(finding: Finding, outlet: Outlet, { rule, place }: CheckReport): Route {
    const { conversations } = this.#base.store;
    const own = rule.scope === "user" && outlet === "inbox" ? {} : place.route;
    const route = routeOf({ ...own, ...finding.route });
    if (outlet === "inbox") return route;
    if (route.conversation === undefined) {
      const latest = conversations
        .live()
        .find(({ project }) => route.project === undefined || project === route.project);
      route.conversation = latest?.id;
    }
    if (route.conversation === own.conversation) return route;
    return { ...route, project: conversations.get(route.conversation)?.project, thread: finding.route?.thread };
  }

  #clearAbsent(candidates: Candidate[], { rule, place, now }: CheckReport): void {
    const { store, notices } = this.#base;
    const slot = ({ outlet, key }: Candidate): string => `${outlet}\n${key}`;
    const found = new Set(candidates.map(slot));
    for (const nudge of store.nudges.inScope(rule.name, place.scope)) {
      if (!found.has(slot(nudge))) notices.removed(nudge, "cleared", "it is no longer true", now);
    }
  }

  #decideOne(fresh: Candidate, report: CheckReport, effects: Effects): void {
    const { store, notices } = this.#base;
    const { rule, cause, event, note, now } = report;
    const previous = store.nudges.inSlot(fresh);
    const waiting = previous?.status === "open" || previous?.status === "queued" ? previous : undefined;
    const candidate = waiting ? succeed(waiting, fresh) : fresh;
    const refresh = (): void => {
      if (!waiting) return;
      store.nudges.put({ ...candidate, status: waiting.status });
      notices.changed();
    };
    const forcedForAgent = cause === "forced" && fresh.outlet !== "inbox" && rule.trigger !== "manual";
    if (
      cause === "recheck" ||
      forcedForAgent ||
      (waiting?.status === "queued" && "id" in candidate && fresh.standing)
    ) {
      refresh();
      return;
    }

    const conversation = fresh.outlet === "inbox" ? undefined : store.conversations.get(fresh.route.conversation);
    const situation = situationOf(this.#base, rule.name, { project: fresh.route.project, conversation, rule }, now);
    const coolsDownAt = cause === "forced" ? undefined : report.coolsDownAt;
    const ruling = judge(
      candidate,
      { ...situation, found: { event, previous, coolsDownAt, forced: cause === "forced" } },
      now,
    );
    const obstacle =
      ruling.type === "drop" || fresh.outlet === "inbox" ? undefined : obstacleTo(fresh.outlet, conversation);

    if (obstacle) {
      notices.about(candidate, now, { outcome: "dropped", reason: withNote(obstacle, note) });
      return;
    }
    if (ruling.type !== "pass") {
      const { gate, reason } = ruling;
      const until = ruling.type === "hold" ? ruling.until : gate === "cooldown" ? coolsDownAt : undefined;
      const outcome = ruling.type === "hold" ? "held" : "dropped";
      notices.about(candidate, now, { outcome, reason: withNote(reason, note), gate, until });
      // A standing finding needs no keeping: its next check finds it again.
      if (ruling.type === "hold" && !fresh.standing)
        store.nudges.put({ ...candidate, status: conversation ? "queued" : "held" });
      else if (fresh.standing || (gate === "cooldown" && waiting && !readsTheSame(waiting, fresh))) refresh();
      effects.stored ||= ruling.type === "hold";
      effects.awaitsTurnEnd ||= gate === "safe_moment";
      if (gate === "dismissed" && previous) this.#noteUnheeded(previous, effects);
      return;
    }

    if (conversation) this.#queue(candidate, conversation, report);
    else if (cause === "forced") this.#list(candidate, report);
    else this.#inbox.announce(candidate, ruling, now, note);
    effects.notified ||= cause !== "forced";
    effects.stored = true;
  }

  /** The person asked and is looking at the answer, so the entry arrives in silence. */
  #list(candidate: Candidate, { note, now }: CheckReport): void {
    const { store, notices } = this.#base;
    store.nudges.put({ ...candidate, status: "open" });
    if (!("id" in candidate)) store.history.count(candidate.rule, { shown: 1 });
    notices.about(candidate, now, { outcome: "listed", reason: withNote("you asked for a check, and it holds", note) });
    notices.changed();
  }

  #queue(candidate: Candidate, conversation: Conversation, { note, now }: CheckReport): void {
    const { store, notices } = this.#base;
    if (candidate.budget === "refill")
      store.conversations.put({ ...conversation, halted: false, spent: NOTHING_SPENT });
    store.nudges.put({ ...candidate, status: "queued" });
    notices.about(candidate, now, { outcome: "queued", reason: withNote(planFor(candidate, conversation), note) });
    notices.send({ type: "agent", conversation: conversation.id });
  }

  /** A continuation that changed nothing is not repeated, so the person hears of it, once. */
  #noteUnheeded(said: Nudge, effects: Effects): void {
    if (said.outlet !== "message" || said.moment !== "continue" || said.standing || said.announced) return;
    this.#base.store.nudges.put({ ...said, announced: true });
    effects.events.push(
      limitTripped(said.route, `"${said.label}" still holds after the agent was told, and will not be repeated`),
    );
  }
}

/**
 * The same evidence keeps the id. New evidence gets a new one, so that an action chosen from an old list cannot hit
 * a state that the person has not seen. A standing finding does not interrupt again in either case.
 */
function succeed(previous: Nudge, fresh: Candidate): Candidate & { id?: number } {
  const { id, createdAt, announced, waitsFor } = previous;
  if (previous.evidence === fresh.evidence) return { ...fresh, id, createdAt, announced, waitsFor };
  return fresh.standing ? { ...fresh, announced } : fresh;
}

function readsTheSame(a: Candidate, b: Candidate): boolean {
  return bodyOf(a) === bodyOf(b) && JSON.stringify(a.actions) === JSON.stringify(b.actions);
}

function obstacleTo(outlet: Outlet, conversation: Conversation | undefined): string | undefined {
  if (!conversation) return "there is no live conversation to tell";
  const ability = ABILITY_FOR[outlet];
  return ability && !conversation.abilities[ability]
    ? `${conversation.host} has no way to take a ${outlet} nudge`
    : undefined;
}

function planFor({ outlet, moment }: Candidate, { abilities, host }: Conversation): string {
  if (outlet !== "message") return `it is ready for ${host}, as a ${outlet} nudge`;
  if (moment === "next-prompt") return "it goes with your next prompt";
  if (moment === "continue") {
    return abilities.continue
      ? "it continues the turn that is ending"
      : `${host} cannot safely continue a turn, so it goes with your next prompt`;
  }
  if (abilities.wake) return "it wakes the agent once it is idle";
  return `${host} cannot be woken, so it goes with ${abilities.continue === "inline" ? "the end of a turn or " : ""}your next prompt`;
}
