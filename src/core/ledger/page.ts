import type { AgentReport, Signal } from "../agent.ts";
import type { Conversation } from "../conversation.ts";
import type { EventDraft } from "../event.ts";

/** A point at which a host takes something from Tactful. */
export type Boundary = "prompt" | "stop" | "idle" | "compacting" | "mid-turn";

/** What one report changed. */
export interface LedgerStep {
  conversation: Conversation;
  events: EventDraft[];
  boundary?: Boundary;
  /** A turn was interrupted: what waits for this conversation is cancelled, before the events are looked at. */
  interrupted?: boolean;
  /** The model is at work on whatever was handed over last. */
  received?: boolean;
}

/** A step while it is being written. Its conversation is a copy, which the ledger changes in place. */
export interface Page extends LedgerStep {
  readonly report: AgentReport;
  readonly now: number;
}

export type SignalOf<Type extends Signal["type"]> = Extract<Signal, { type: Type }>;

/** Adds an event of the agent's, in the name of whoever caused its turn. */
export function emit({ conversation: { turn, thread }, report, events }: Page, event: EventDraft): void {
  const { replayed, subagent } = report;
  const origin = replayed ? "replay" : turn?.origin === "nudge" ? "nudge" : "agent";
  const turnId = subagent ? turn?.id : (report.turn ?? turn?.id);
  events.push({ origin, turn: replayed ? undefined : turnId, thread, subagent, ...event });
}
