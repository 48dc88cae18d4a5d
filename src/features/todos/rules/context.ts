import { defineRule } from "../../../core/rule.ts";
import { Board } from "../board.ts";
import { openItems } from "../briefing.ts";
import { isUnfinished } from "../list.ts";
import { promptAsksForTodos } from "../request/index.ts";
import { todoSettings } from "../settings.ts";
import { messagesUnseen } from "./display.ts";

const NAME = "todo_context";

interface Memory {
  /** Why the model is still owed the list. It is written afresh at each prompt and change until it has been delivered. */
  owed?: "compaction" | "topic_shift";
  /** The message with which it last went. */
  toldAt?: number;
}

export const todoContext = defineRule({
  name: NAME,
  label: "Todos",
  description: "Gives the agent the open items on request, at the interval, on a topic shift and after a compaction.",
  on: ["prompt.submitted", "topic.shifted", "context.compacted", "todo.changed", "nudge.delivered"],
  to: "agent",
  on_interrupt: "skip",
  check(context) {
    const { conversation, event } = context;
    const memory: Memory = context.state;
    if (!conversation || event.origin === "replay") return;
    if (event.kind === "nudge.delivered") {
      if (event.data.rule === NAME) memory.owed = undefined;
      return;
    }
    if (event.kind === "todo.changed" && !memory.owed) return;
    const prompted = event.kind === "prompt.submitted";
    if (prompted && event.origin !== "person") return;

    const { triggers, interval } = context.settings(todoSettings);
    const board = new Board(context);
    const asked = prompted && triggers.user_request && promptAsksForTodos(event);
    const list = asked ? board.askedFor(conversation) : board.inView(conversation);
    if (!list || !isUnfinished(list)) {
      if (memory.owed) context.clear();
      memory.owed = undefined;
      return context.explain("there are no open items");
    }

    if (event.kind === "context.compacted") memory.owed = "compaction";
    if (event.kind === "topic.shifted") {
      if (!triggers.topic_shift) return context.explain("topic_shift is switched off");
      // A shift that this very prompt revealed needs no second copy of a list that went with it.
      if (memory.toldAt === conversation.prompts && !conversation.turn?.outcome) return;
      memory.owed ??= "topic_shift";
    }
    const unseen = Math.min(messagesUnseen(context, board, conversation), conversation.prompts - (memory.toldAt ?? 0));
    const periodic = triggers.message_interval && unseen >= interval;
    const reason = asked ? "user_request" : (memory.owed ?? (periodic ? "message_interval" : undefined));
    if (!reason) return;

    if (prompted) memory.toldAt = conversation.prompts;
    context.explain(reason);
    return { text: openItems(list), midTurn: reason === "compaction" };
  },
});
