import type { Budget, Conversation } from "../conversation.ts";
import type { Event } from "../event.ts";
import type { Moment, Priority } from "../finding.ts";
import type { Candidate, Nudge } from "../nudge.ts";

/**
 * What the gates know besides the candidate. A nudge for a conversation meets them twice: when it is found, and when
 * it could be handed over. What belongs to one meeting is absent at the other.
 */
export interface Situation {
  enabled: boolean;
  snoozedUntil?: number;
  focused: boolean;
  interruptPriority: Priority;
  /** The rule waits for turns to end, and one is running in its project. */
  agentAtWork: boolean;
  conversation?: Conversation;
  found?: {
    event?: Event;
    /** The person asked for the check. */
    forced: boolean;
    /** The nudge that it would replace. */
    previous?: Nudge;
    coolsDownAt?: number;
  };
  offer?: {
    /** How it would arrive. */
    moment: Moment;
    limits: Budget;
    /** Its own tokens, and those of the nudges ahead of it in the same message. */
    tokens: number;
    /** A grant pays for it, in place of the budget. */
    granted: boolean;
    /** Why a feature holds it back. */
    heldFor?: string;
  };
}

export type Verdict =
  | { type: "pass" /** Why it must not interrupt. */; quietly?: string }
  | { type: "hold" | "drop"; reason: string /** When the rule next may speak. */; until?: number };

export type Gate = (candidate: Candidate, situation: Situation, now: number) => Verdict;

export const PASS: Verdict = { type: "pass" };

export function hold(reason: string): Verdict {
  return { type: "hold", reason };
}

export function drop(reason: string): Verdict {
  return { type: "drop", reason };
}
