import { onOneLine } from "../../core/message.ts";
import { defineRule } from "../../core/rule.ts";
import { clipToTokens, estimateTokens } from "../../core/text.ts";
import { lapseBefore, RECOVERY } from "./lapses.ts";
import { notes, notesDue } from "./notes.ts";
import { describeQuestion, toolQuestionsOf } from "./questions.ts";
import { describeTimer, timersOf } from "./timers.ts";

/** It stays within the default budget, past which its end would be cut off. */
const MOST_TOKENS = 440;

const OPENING = {
  compaction: "Your context was compacted. From before that:",
  crash: "Your last run ended unexpectedly. From before that:",
};

export const recovery = defineRule({
  name: RECOVERY,
  label: "Recovery",
  description: "After a compaction or a crash, gives an agent its open questions, timers and notes.",
  on: "prompt.submitted",
  to: "agent",
  on_interrupt: "deliver",
  priority: "high",
  check(context) {
    const { conversation, event, now } = context;
    const cause = lapseBefore(context, event);
    if (!conversation || !cause) return;

    // A timer that has rung arrives by itself.
    const timers = timersOf(context, conversation.id).filter(({ rung }) => !rung);
    const standing = [
      ...toolQuestionsOf(context, conversation).map((question) => `Open question ${describeQuestion(question)}`),
      ...timers.map((timer) => `Timer ${describeTimer(timer, now)}`),
    ];
    const due = notesDue(context, conversation);
    const share = Math.floor(MOST_TOKENS / (standing.length + due.length)) - 1;
    const lines = standing.map((line) => clipToTokens(line, share));
    // The tools can list the others in full, but a note is said only once: it goes whole, or waits a prompt.
    for (const { id, text, thread } of due) {
      const line = `Your note${thread ? ` [thread:${thread}]` : ""}: ${text}`;
      if (estimateTokens([...lines, line].join("\n")) > MOST_TOKENS) continue;
      lines.push(line);
      context.table(notes, conversation.id).delete(id);
    }
    if (lines.length === 0) return context.explain(`nothing was open at the ${cause}`);
    return { text: OPENING[cause], excerpt: lines.map(onOneLine).join("\n"), route: { thread: undefined } };
  },
});
