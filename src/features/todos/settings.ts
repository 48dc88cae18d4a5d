import * as z from "zod";
import { defineSection } from "../../core/settings.ts";
import { NARROWEST, WIDEST } from "./display/draw.ts";
import { STYLE_NAMES } from "./display/styles.ts";

const trigger = (when: string): z.ZodDefault<z.ZodBoolean> => z.boolean().default(true).describe(`Show it ${when}.`);

export const todoSettings = defineSection("todo", {
  interval: z.int().min(1).default(10).describe("Messages after which an unseen list is shown again."),
  // The default fits OpenCode's toast, which has 54 columns.
  width: z.int().min(NARROWEST).max(WIDEST).default(52).describe("Columns of the list inside an agent."),
  rows: z.int().min(1).max(50).default(12).describe("A list with more items than this is folded."),
  style: z.enum(STYLE_NAMES).optional().describe("One style for every trigger. Without it, each has its own."),
  plain: z.boolean().default(false).describe("Always draw the list in ASCII, without colour or emoji."),
  triggers: z
    .strictObject({
      user_request: trigger("when you ask for it"),
      completion: trigger("when an item is completed"),
      progress: trigger("when an item is started, failing tests pass or a commit is made"),
      partial: trigger("when a sub-item is completed and its parent is not"),
      topic_shift: trigger("when the topic shifts"),
      message_interval: trigger("when it has not been shown or written for `interval` messages"),
    })
    .prefault({}),
});
