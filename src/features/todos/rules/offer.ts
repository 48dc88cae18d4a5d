import { defineRule } from "../../../core/rule.ts";
import { Board } from "../board.ts";
import { offer } from "../briefing.ts";

export const todoOffer = defineRule({
  name: "todo_offer",
  label: "Todos",
  description: "Tells a new conversation of the project's latest unfinished todo list.",
  on: "prompt.submitted",
  to: "agent",
  on_interrupt: "deliver",
  check(context) {
    const { conversation, event } = context;
    if (!conversation || event.origin !== "person" || conversation.prompts !== 1) return;
    const board = new Board(context);
    const list = board.own(conversation) ? undefined : board.latest("unfinished");
    if (!list) return context.explain("there is no unfinished list to mention");
    return { text: offer(list, { tools: conversation.abilities.tools, inUse: board.holders(list).length > 0 }) };
  },
});
