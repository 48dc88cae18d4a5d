import * as z from "zod";
import { onlyThePerson } from "../../core/caller.ts";
import type { Context } from "../../core/context.ts";
import { type Conversation, findNamed, nameOf } from "../../core/conversation.ts";
import { messageOf, Refusal } from "../../core/errors.ts";
import { defineCommand, defineListener, defineTool } from "../../core/feature.ts";
import { clip } from "../../core/text.ts";
import { Books } from "./books.ts";
import { findSubject, loadRepositories, type Place, subjectOf } from "./repositories.ts";
import { withoutSecrets } from "./secrets.ts";
import { messages, wokenFor } from "./tables.ts";
import { LONGEST_COMMENT } from "./wake/post.ts";

function placeOf(context: Context, reference: string): Place {
  return findSubject(loadRepositories(context.stateFolder), reference);
}

export const follow = defineCommand({
  openToAgents: "as themselves",
  input: z.object({ subject: z.string(), conversation: z.string().optional() }),
  run(context, input, caller): { subject: string; conversation: string; wakes: boolean } {
    const place = placeOf(context, input.subject);
    const { id, abilities } = chooseConversation(context, input.conversation ?? context.conversation?.id);
    if (caller.is === "agent" && id !== caller.conversation?.id)
      throw onlyThePerson("make another conversation follow a subject", caller.conversation);
    new Books(context).updateSubject(place, { follower: id });
    return { subject: subjectOf(place), conversation: id, wakes: abilities.wake };
  },
});

export const unfollow = defineCommand({
  openToAgents: "as themselves",
  input: z.object({ subject: z.string() }),
  run(context, input, caller): { subject: string } {
    const place = placeOf(context, input.subject);
    const books = new Books(context);
    const { follower } = books.subject(place);
    if (caller.is === "agent" && follower !== undefined && follower !== caller.conversation?.id)
      throw onlyThePerson("take a subject from another conversation", caller.conversation);
    books.updateSubject(place, { follower: undefined });
    return { subject: subjectOf(place) };
  },
});

function chooseConversation(context: Context, name: string | undefined): Conversation {
  if (name !== undefined) return findNamed(context.conversations(), name);
  const here = context.conversations().filter(({ project }) => project === context.project);
  const [only, second] = here;
  if (!only) throw new Refusal("No conversation is live in this project. Start one, or name one with --conversation.");
  if (second) throw new Refusal(`Choose a conversation with --conversation: ${here.map(nameOf).join(", ")}`);
  return only;
}

export const onFollowed = defineListener("subject.followed", (context, { conversation, origin, data }) => {
  if (origin === "replay") return;
  const books = new Books(context);
  try {
    const place = placeOf(context, data.reference);
    if (data.following) books.updateSubject(place, { follower: conversation });
    else if (books.subject(place).follower === conversation) books.updateSubject(place, { follower: undefined });
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    if (data.following) books.notify({ key: "follow", text: `An agent cannot follow a subject: ${messageOf(error)}` });
  }
});

/** Notes which subject a turn is about, so that its reply can be offered for posting. */
export const onWakeDelivered = defineListener("nudge.delivered", (context, { conversation, data }) => {
  const wake = data.rule === "forge_wake" ? context.table(messages).get(data.key) : undefined;
  if (wake && conversation)
    context.table(wokenFor).put(conversation, { repository: wake.repository, number: wake.number });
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
    draft(context, placeOf(context, subject), text);
    context.table(wokenFor).delete(context.conversation.id);
    return "The comment is in the user's inbox. It is posted if they approve it.";
  },
});

function draft(context: Context, place: Place, text: string): void {
  const id = `draft ${context.nextNumber("forge_draft")}`;
  context.table(messages).put(id, { ...place, body: clip(withoutSecrets(context, text.trim()), LONGEST_COMMENT) });
  context.emit({ kind: "forge.drafted", subject: subjectOf(place), data: { draft: id } });
}
