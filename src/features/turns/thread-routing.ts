import * as z from "zod";
import { threadTag } from "../../core/conversation.ts";
import { messageOf } from "../../core/errors.ts";
import { defineRule } from "../../core/rule.ts";
import { defineSection } from "../../core/settings.ts";
import { matchesInTime } from "../../system/patterns.ts";

const FLAGS = "m";

export const replySettings = defineSection("replies", {
  pattern: z
    .string()
    .min(1)
    .max(500)
    .superRefine((source, context) => {
      try {
        RegExp(source, FLAGS);
      } catch (error) {
        context.addIssue({ code: "custom", message: `${messageOf(error)}.` });
      }
    })
    .optional()
    .describe("A regular expression that thread_routing requires in each reply, in place of a thread tag."),
  hint: z.string().min(1).max(300).optional().describe("What the agent is told that its reply lacks."),
});

export const threadRouting = defineRule({
  name: "thread_routing",
  label: "Thread routing",
  description: "Asks an agent for a correction when its reply lacks a thread tag, or the pattern that you require.",
  on: "turn.ended",
  to: "agent",
  moment: "continue",
  on_interrupt: "skip",
  enabled: false,
  check({ event, settings, explain, clear }) {
    const { reply } = event.content;
    if (event.data.outcome !== "completed") return;
    if (!reply?.trim()) return explain("there was no reply to look at");
    const { pattern, hint } = settings(replySettings);
    if (pattern === undefined ? threadTag(reply) : matchesInTime(RegExp(pattern, FLAGS), reply)) {
      if (event.origin !== "replay") clear();
      return explain("the reply has what you require");
    }
    const tag = event.thread ? `its thread tag, [thread:${event.thread}]` : "a thread tag, in the form [thread:name]";
    const lack = hint ?? (pattern === undefined ? tag : `text that matches /${pattern}/`);
    return {
      text: `Your last reply lacks what the user requires in each one: ${lack}. Send a short correction; do not redo the work.`,
      evidence: event.turn,
    };
  },
});
