import type { AgentReport } from "./agent.ts";
import type { Conversation, Doubt } from "./conversation.ts";

/** A conversation's doubt once this report is applied. Only the host's own word ends it. */
export function doubtAfter(conversation: Conversation, { signal, at, turn: turnId }: AgentReport): Doubt | undefined {
  const { doubt, turn, startedAt } = conversation;
  const reason =
    signal.type === "gap" ? signal.reason : at === undefined ? undefined : "Tactful heard from the host late";
  if (reason) return doubt ?? { reason, since: turn?.startedAt ?? startedAt };
  // The turn that the person began has come to its end, so they did not interrupt it.
  const ranThrough = signal.type === "stop" && turn?.origin === "person" && !turn.outcome && turn.id === turnId;
  return ranThrough || signal.type === "vouched" ? undefined : doubt;
}
