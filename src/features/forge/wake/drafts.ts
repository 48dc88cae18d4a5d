import * as z from "zod";
import type { Context } from "../../../core/context.ts";
import { defineListener, defineTool } from "../../../core/feature.ts";
import { clip } from "../../../core/text.ts";
import { requireRule } from "../../pauses.ts";
import { findSubject, loadRepositories, type Subject, subjectKey } from "../repositories.ts";
import { withoutSecrets } from "../secrets.ts";
import { messages, wokenFor } from "../tables.ts";
import { LONGEST_COMMENT } from "./post.ts";

/** Notes which subject a turn is about, so that its reply can be offered for posting. */
export const onWakeDelivered = defineListener("nudge.delivered", (context, { conversation, data }) => {
  const wake = data.rule === "forge_wake" ? context.table(messages).get(data.key) : undefined;
  if (wake?.subject && conversation)
    context.table(wokenFor).put(conversation, { repository: wake.repository, subject: wake.subject });
});

export const onTurnEnded = defineListener(
  "turn.ended",
  (context, { conversation, origin, subagent, data, content }) => {
    const place =
      conversation && !subagent && origin !== "replay" ? context.table(wokenFor).get(conversation) : undefined;
    if (!conversation || !place) return;
    context.table(wokenFor).delete(conversation);
    if (data.outcome === "completed" && content.reply?.trim()) draft(context, place, content.reply);
  },
);

export const commentTool = defineTool({
  name: "forge_comment",
  description: "Propose a comment, such as a checklist, on an issue or pull request. The user approves it first.",
  input: z.object({
    subject: z.string().describe("Its URL, or owner/repo#7"),
    text: z.string().trim().min(1).max(LONGEST_COMMENT),
  }),
  offered: (context) => loadRepositories(context.stateFolder).length > 0,
  run(context, { subject, text }) {
    requireRule(context, "forge_reply", { instead: "Put the comment in your reply instead." });
    draft(context, findSubject(loadRepositories(context.stateFolder), subject), text);
    context.table(wokenFor).delete(context.conversation.id);
    return "The comment is in the user's inbox. It is posted if they approve it.";
  },
});

function draft(context: Context, place: Subject, text: string): void {
  const id = `draft ${context.nextNumber("forge_draft")}`;
  context.table(messages).put(id, { ...place, body: clip(withoutSecrets(context, text.trim()), LONGEST_COMMENT) });
  context.emit({ kind: "forge.drafted", subject: subjectKey(place), data: { draft: id } });
}
