import { type Conversation, isBusy } from "../../core/conversation.ts";
import { isWithin, MINUTE, SECOND } from "../../core/duration.ts";
import type { Moment } from "../../core/finding.ts";
import type { Boundary } from "../../core/ledger/index.ts";
import type { Message, Order } from "../../core/nudge.ts";

/** A host can report a stop and only then the interrupt behind it, so nothing starts a turn sooner after one. */
export const INTERRUPT_GRACE = 1.5 * SECOND;
/** How long a hand-over may stay unconfirmed before it counts as lost. */
export const CONFIRM_WITHIN = 2 * MINUTE;
const MOST_WAKE_ATTEMPTS = 3;

export function isIdle(conversation: Conversation, now: number): boolean {
  const { turn, endedAt, wokenAt, doubt } = conversation;
  if (endedAt !== undefined || isWithin(wokenAt, CONFIRM_WITHIN, now)) return false;
  // The turn's end may have been missed. The gates hold what is due, and the person hears of it.
  if (doubt && turn && !turn.outcome) return !isBusy(conversation, now);
  return !turn || (turn.outcome !== undefined && !isWithin(turn.endedAt, INTERRUPT_GRACE, now));
}

/** How a queued nudge would arrive at this boundary; undefined if it must wait for another. */
export function momentAt(boundary: Boundary, nudge: Message | Order, conversation: Conversation): Moment | undefined {
  if ((boundary === "compacting") !== (nudge.outlet === "guidance")) return undefined;
  if (boundary === "mid-turn") return nudge.outlet === "message" && nudge.midTurn ? "next-prompt" : undefined;
  if (nudge.outlet === "guidance" || nudge.outlet === "display") return "next-prompt";
  if (nudge.outlet === "message") return messageMomentAt(boundary, nudge, conversation);
  if (boundary === "idle") return "wake";
  const goesFirst = conversation.abilities.compact === "before-prompt" && nudge.moment === "next-prompt";
  return boundary === "prompt" && goesFirst ? "next-prompt" : undefined;
}

function messageMomentAt(boundary: Boundary, nudge: Message, { abilities, turn }: Conversation): Moment | undefined {
  if (boundary === "prompt") return "next-prompt";
  const canWait = nudge.moment === "next-prompt" && nudge.feedbackOn === undefined;
  if (canWait || (nudge.attempts ?? 0) >= MOST_WAKE_ATTEMPTS) return undefined;
  if (nudge.moment === "wake" && abilities.wake) return boundary === "idle" ? "wake" : undefined;
  // A host may cap the continuations of one turn, and says nothing when it does.
  const mayBeCapped = nudge.tries && turn?.continued && abilities.wake;
  if (boundary === "stop") return abilities.continue === "inline" && !mayBeCapped ? "continue" : undefined;
  // One that missed its turn's end arrives as a wake, and is still paid for as a continuation.
  if (abilities.wake && nudge.moment === "continue" && turn && nudge.turn === turn.id) return "continue";
  const foundInTime = turn?.endedAt !== undefined && nudge.createdAt <= turn.endedAt + INTERRUPT_GRACE;
  return abilities.continue === "idle" && foundInTime ? "continue" : undefined;
}
