import type { CheckedFinding } from "../../compile/findings.ts";
import type { Abilities } from "../../core/agent.ts";
import type { Conversation } from "../../core/conversation.ts";
import { DAY, isWithin } from "../../core/duration.ts";
import type { Outlet } from "../../core/finding.ts";
import { judge } from "../../core/gates/index.ts";
import { bodyOf } from "../../core/message.ts";
import { type Candidate, type Message, type Nudge, type Order, reachesAgentLate } from "../../core/nudge.ts";
import { policyOf } from "../../core/policy.ts";
import type { Base, Unit } from "../base.ts";
import type { CheckRequest } from "../checks/check-context.ts";
import { announce } from "../deliver/inbox.ts";
import { limitTripped, wakeWithheld } from "../own-rules.ts";
import { LONGEST_WAIT_FOR_RULES } from "../waiting.ts";
import { candidateFor } from "./candidates.ts";
import { situationOf } from "./situation.ts";
import { clear, explain, transition, withNote } from "./transition.ts";

export interface Effects {
  /** Something passed the gates in a way that starts the cooldown. */
  notified?: boolean;
  /** A new nudge was stored, which must not happen twice for one event. */
  stored?: boolean;
  /** A standing finding waits for an agent's turn to end. */
  awaitsTurnEnd?: boolean;
}

const DISMISSAL_LASTS = 90 * DAY;

const ABILITY_FOR: Partial<Record<Outlet, keyof Abilities>> = {
  display: "display",
  guidance: "guidance",
  compact: "compact",
  new_session: "newSession",
};

/** Takes a check's findings through the gates, stores what passes, and clears what no longer stands. */
export function decide(base: Base, unit: Unit, check: CheckRequest, findings: CheckedFinding[]): Effects {
  const { rule, place } = check;
  const candidates = findings.map((finding) => candidateFor(base, finding, check, unit.now));
  if (policyOf(rule).stands) {
    const slot = ({ outlet, key }: Candidate): string => `${outlet}\n${key}`;
    const found = new Set(candidates.map(slot));
    for (const nudge of base.store.nudges.inScope(rule.name, place.scope)) {
      const outlasts =
        rule.exactEvidence && nudge.status === "dismissed" && isWithin(nudge.updatedAt, DISMISSAL_LASTS, unit.now);
      if (!found.has(slot(nudge)) && !outlasts) clear(base, nudge, "it is no longer true");
    }
  }
  return Object.assign({}, ...candidates.map((candidate) => decideOne(base, unit, check, candidate)));
}

function decideOne(base: Base, unit: Unit, check: CheckRequest, fresh: Candidate): Effects {
  const { store } = base;
  const { rule, place, cause, event, note } = check;
  const [{ now }, { stands }, forced] = [unit, policyOf(fresh), cause === "forced"];
  const previous = store.nudges.inSlot(fresh);
  const waiting = previous?.status === "open" || previous?.status === "queued" ? previous : undefined;
  const candidate = waiting ? succeed(waiting, fresh) : fresh;
  const refresh = (): Effects => {
    if (waiting) transition(base, candidate, waiting.status);
    return {};
  };
  const isPreview = forced && fresh.outlet !== "inbox" && rule.trigger !== "manual";
  const isQueuedAlready = stands && waiting?.status === "queued" && candidate.id !== undefined;
  // An open entry speaks again after each cooldown. Without one, that would be at every check.
  const isOpenAlready = cause === "timer" && rule.cooldown === 0 && waiting !== undefined && candidate.id !== undefined;
  if (cause === "recheck" || isPreview || isQueuedAlready || isOpenAlready) return refresh();

  const conversation = fresh.outlet === "inbox" ? undefined : store.conversations.get(fresh.route.conversation);
  const { notifiedAt = 0 } = store.ruleStates.get(rule.name, place.scope) ?? {};
  const coolsDownAt = !forced && isWithin(notifiedAt, rule.cooldown, now) ? notifiedAt + rule.cooldown : undefined;
  const situation = situationOf(base, rule.name, { project: fresh.route.project, conversation, rule }, now);
  const ruling = judge(candidate, { found: { event, previous, coolsDownAt, forced }, ...situation }, now);

  const obstacle = ruling.type === "drop" ? undefined : obstacleTo(fresh.outlet, conversation);
  if (obstacle) {
    explain(base, candidate, { outcome: "dropped", reason: withNote(obstacle, note) });
    return {};
  }
  if (ruling.type !== "pass") {
    const { type, gate, reason, until } = ruling;
    explain(base, candidate, {
      outcome: type === "hold" ? "held" : "dropped",
      reason: withNote(reason, note),
      gate,
      until,
    });
    // A standing finding that is held is not stored, since its next check finds it again.
    if (type === "hold" && !stands) transition(base, candidate, conversation ? "queued" : "held");
    else if (stands || (gate === "cooldown" && waiting && wordsOf(waiting) !== wordsOf(fresh))) refresh();
    if (gate === "dismissed" && previous?.outlet === "message") noteUnheeded(base, unit, previous);
    return type === "hold" ? { stored: true, ...(gate === "safe_moment" && { awaitsTurnEnd: true }) } : {};
  }

  if (candidate.outlet === "inbox") announce(base, candidate, forced ? "asked for" : ruling, note);
  else if (conversation) {
    transition(base, candidate, "queued", {
      outcome: "queued",
      reason: withNote(planFor(candidate, conversation), note),
    });
    base.bulletins.send({ type: "agent", conversation: conversation.id });
    if (candidate.outlet === "message") noteMissedTurn(unit, candidate, conversation);
  }
  return { stored: true, notified: !forced };
}

/**
 * The same evidence keeps the id. New evidence gets a new one, so that an action chosen from an old list cannot hit
 * a state that the person has not seen. A standing finding does not interrupt again in either case.
 */
function succeed(previous: Nudge, fresh: Candidate): Candidate {
  const progress =
    previous.outlet === "inbox"
      ? { announced: previous.announced, snoozedUntil: previous.snoozedUntil }
      : { heldBecause: previous.heldBecause, ...("attempts" in previous && { attempts: previous.attempts }) };
  if (previous.evidence === fresh.evidence)
    return { id: previous.id, ...progress, ...fresh, createdAt: previous.createdAt };
  return policyOf(fresh).stands && fresh.outlet === "inbox" ? { ...progress, ...fresh } : fresh;
}

/** A continuation that changed nothing is not repeated, so the person hears of it, once. */
function noteUnheeded(base: Base, unit: Unit, said: Nudge<Message>): void {
  if (said.moment !== "continue" || policyOf(said).stands || said.unheeded) return;
  transition(base, { ...said, unheeded: true }, said.status);
  unit.emit(limitTripped(said.route, `"${said.label}" still holds after the agent was told, and will not be repeated`));
}

/** Tells the person that a slow check missed the end of the turn. It is quiet, as they have heard of that end. */
function noteMissedTurn(unit: Unit, message: Message, { abilities, turn, endedAt }: Conversation): void {
  const isSlow = unit.now - (message.checkedAt ?? unit.now) > LONGEST_WAIT_FOR_RULES;
  if (!isSlow || turn?.outcome !== "completed" || endedAt !== undefined || reachesAgentLate(message, abilities)) return;
  const reason = "it cannot be as it runs, and the check outlasted its turn";
  unit.emit(wakeWithheld(message, reason, "low"), { origin: "nudge" });
}

function wordsOf(nudge: Candidate): string {
  return JSON.stringify([bodyOf(nudge), nudge.outlet === "inbox" && nudge.actions]);
}

function obstacleTo(outlet: Outlet, conversation: Conversation | undefined): string | undefined {
  if (!conversation) return outlet === "inbox" ? undefined : "there is no live conversation to tell";
  const ability = ABILITY_FOR[outlet];
  return ability && !conversation.abilities[ability]
    ? `${conversation.host} has no way to take a ${outlet} nudge`
    : undefined;
}

function planFor(nudge: Message | Order, { abilities, host }: Conversation): string {
  const { outlet, moment } = nudge;
  if (outlet !== "message") return `it is ready for ${host}, as a ${outlet} nudge`;
  if (nudge.feedbackOn !== undefined) return "it goes into the running turn if it is in time";
  if (moment === "next-prompt") return `it goes with ${nudge.midTurn ? "a tool's result or " : ""}your next prompt`;
  if (moment === "continue") {
    return abilities.continue
      ? "it is queued, and continues the turn only if it is in time"
      : `${host} cannot safely continue a turn, so it goes with your next prompt`;
  }
  if (abilities.wake) return "it wakes the agent once it is idle";
  return `${host} cannot be woken, so it goes with ${abilities.continue === "inline" ? "the end of a turn or " : ""}your next prompt`;
}
