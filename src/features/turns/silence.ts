import { isRunning, LONGEST_SILENCE, nameOf, stateOf } from "../../core/conversation.ts";
import { formatSpan } from "../../core/duration.ts";
import { defineRule } from "../../core/rule.ts";
import { jumpActions } from "./conversations.ts";

export const agentSilent = defineRule({
  name: "agent_silent",
  label: "Agent silent",
  description:
    "An agent is in the middle of a turn, or waits on background work, and has given no sign for 15 minutes.",
  every: "1m",
  cooldown: "0s",
  scope: "conversation",
  check({ conversation, now, state, cause }) {
    if (!conversation) return undefined;
    const { turn, lastSeenAt, abilities } = conversation;
    const isAtWork = isRunning(conversation) || (turn?.outcome === "completed" && turn.backgroundWork);
    if (!isAtWork || stateOf(conversation, now) === "waiting" || now - lastSeenAt < LONGEST_SILENCE) return undefined;
    // A machine that has just woken up has heard from nobody, so the agent gets until the next check.
    const wasNoticed = state.silentSince === lastSeenAt;
    state.silentSince = lastSeenAt;
    if (!wasNoticed && cause === "timer") return undefined;
    const doing = !isRunning(conversation)
      ? "waits on background work"
      : turn?.toolsRunning
        ? "is running a tool"
        : "is in the middle of a turn";
    return {
      text: `${nameOf(conversation)} ${doing}, and has given no sign for ${formatSpan(now - lastSeenAt)}.`,
      evidence: lastSeenAt,
      // A host that cannot be continued hides Esc, so this may be no more than that.
      priority: abilities.continue ? undefined : "low",
      actions: jumpActions(conversation),
    };
  },
});
