import { defineRule } from "../../../core/rule.ts";
import { Board } from "../board.ts";
import { changeReport } from "../briefing.ts";
import { newsTable } from "../tables.ts";

const NAME = "todo_changes";

export const todoChanges = defineRule({
  name: NAME,
  label: "Todos",
  description: "Tells the agent, with your next prompt, what you changed in its todo list.",
  on: "prompt.submitted",
  to: "agent",
  on_interrupt: "deliver",
  keep: true,
  check(context) {
    const { conversation, event } = context;
    if (!conversation || event.origin !== "person") return;
    // A kept rule is checked while disabled, and its reports would pile up.
    if (!context.isEnabled(NAME)) return;
    const table = context.table(newsTable);
    const waiting = table.get(conversation.id);
    if (!waiting) return context.explain("you have not changed the list");
    table.delete(conversation.id);
    const board = new Board(context);
    const text = changeReport(waiting.map((news) => ({ news, list: board.get(news.list) })));
    // A key of its own, so that a report that the budget holds back is not replaced by the next.
    return { text, key: String(conversation.prompts) };
  },
});
