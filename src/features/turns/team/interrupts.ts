import type { Context } from "../../../core/context.ts";
import { type Conversation, isRunning, nameOf } from "../../../core/conversation.ts";
import { DAY, SECOND } from "../../../core/duration.ts";
import { defineListener } from "../../../core/feature.ts";
import { defineRule } from "../../../core/rule.ts";
import { jumpActions } from "../conversations.ts";

declare module "../../../core/event.ts" {
  interface EventKinds {
    /** The host has had its time to obey. */
    "interrupt.due": Record<string, never>;
  }
}

const RULE = "agent_interrupted";
const STOP_WITHIN = 10 * SECOND;

/** The host has been told to stop the turn, and has not yet. */
export function isStopping(conversation: Conversation): boolean {
  return isRunning(conversation) && conversation.turn?.cancelled === true;
}

export function orderInterrupt(context: Context, { id: conversation }: Conversation, by?: Conversation): void {
  context.emit({ kind: "interrupt.ordered", conversation, data: { by: by?.id } });
  context.schedule(`interrupt:${conversation}`, context.now + STOP_WITHIN, { kind: "interrupt.due", conversation });
}

export const agentInterrupted = defineRule({
  name: RULE,
  label: "Agent interrupted",
  description: "One agent has interrupted another, or a host has not stopped a turn when told to.",
  on: ["interrupt.ordered", "interrupt.due"],
  scope: "conversation",
  check({ event, conversation, findConversation }) {
    if (!conversation) return undefined;
    const common = { actions: jumpActions(conversation), expires: event.at + DAY };
    if (event.kind === "interrupt.due") {
      const text = `${nameOf(conversation)} was told to stop, and has not. Press Esc in its terminal.`;
      return isStopping(conversation) && { ...common, key: "unheeded", text };
    }
    const leader = findConversation(event.data.by ?? "");
    const text =
      leader && `${nameOf(leader)} interrupted ${nameOf(conversation)}, which now waits for your next prompt.`;
    return text ? { ...common, key: "by", text, priority: "low" } : undefined;
  },
});

export const interruptListener = defineListener(
  ["turn.ended", "prompt.submitted", "message.told", "conversation.ended"],
  ({ withdraw }, { kind, conversation, origin }) => {
    if (!conversation || origin === "replay") return;
    if (kind === "turn.ended") withdraw(RULE, { conversation, key: "unheeded" });
    else if (kind === "conversation.ended" || origin === "person") withdraw(RULE, { conversation });
  },
);
