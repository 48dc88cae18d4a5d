import type { Context } from "../../core/context.ts";
import { type Conversation, nameOf } from "../../core/conversation.ts";
import { DAY, formatSpan } from "../../core/duration.ts";
import type { Event } from "../../core/event.ts";
import { defineListener } from "../../core/feature.ts";
import { defineRule } from "../../core/rule.ts";
import { clip } from "../../core/text.ts";
import { endedUnseen, isPersonsPrompt, jumpActions, LONG_TURN } from "./conversations.ts";
import { NEEDS_INPUT, questionsOf } from "./questions.ts";

const RULE = "agent_waiting";
const PERMISSION = "permission";
const TURN = "turn";

function hasJustAsked(context: Context, conversation: Conversation, { turn, at }: Event): boolean {
  const isFresh = questionsOf(context, conversation).some(
    (open) => !open.offer && open.turn === turn && at - open.askedAt < LONG_TURN,
  );
  return isFresh && context.isEnabled(NEEDS_INPUT);
}

export const agentWaiting = defineRule({
  name: RULE,
  label: "Agent waiting",
  description: "An agent awaits permission, has failed, or has finished a turn that took over a minute.",
  on: ["permission.requested", "turn.ended"],
  scope: "conversation",
  check(context) {
    const { conversation, event } = context;
    if (!conversation || event.origin === "replay") return;
    const name = nameOf(conversation);
    const common = { actions: jumpActions(conversation), expires: event.at + DAY };

    if (event.kind === "permission.requested") {
      const { tool } = event.data;
      const text = `${name} awaits your permission${tool ? ` to use ${clip(tool, 100)}` : ""}.`;
      return { ...common, key: PERMISSION, text, evidence: [event.turn, conversation.turn?.toolCalls] };
    }

    const { outcome, durationMs, inferred } = event.data;
    const ending = { ...common, key: TURN, evidence: [event.turn, outcome] };
    if (outcome === "failed") return { ...ending, text: `${name} stopped with an error.` };
    if (inferred && conversation.crashed) return { ...ending, text: `${name} crashed in the middle of a turn.` };
    if (outcome === "interrupted") return context.explain("the turn was interrupted");
    if (durationMs <= LONG_TURN) return context.explain("the turn took no more than a minute");
    if (hasJustAsked(context, conversation, event)) return context.explain("its question is in the inbox instead");
    return { ...ending, text: `${name} finished after ${formatSpan(durationMs)}.` };
  },
});

export const waitingListener = defineListener(
  ["prompt.submitted", "question.answered", "tool.finished", "turn.ended", "conversation.ended"],
  (context, event) => {
    const { conversation } = event;
    if (!conversation || event.origin === "replay") return;
    const clear = (key?: string): void => context.withdraw(RULE, { conversation, key });

    if (isPersonsPrompt(event)) clear();
    else if (event.kind === "question.answered") clear(TURN);
    else if (event.kind === "tool.finished") clear(PERMISSION);
    else if (event.kind === "turn.ended") clear(event.data.outcome === "interrupted" ? undefined : PERMISSION);
    else if (event.kind === "conversation.ended") {
      clear(context.conversation && endedUnseen(context.conversation) ? PERMISSION : undefined);
    }
  },
);
