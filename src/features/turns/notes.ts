import * as z from "zod";
import type { Context } from "../../core/context.ts";
import type { Conversation } from "../../core/conversation.ts";
import { Refusal } from "../../core/errors.ts";
import { defineListener, defineTool } from "../../core/feature.ts";
import { onOneLine } from "../../core/message.ts";
import { defineRule } from "../../core/rule.ts";
import { defineTable } from "../../core/table.ts";
import { maskSecrets } from "../../secrets/index.ts";
import { requireRule } from "../pauses.ts";
import { actorOf, isPersonsPrompt } from "./conversations.ts";
import { lapseBefore } from "./lapses.ts";
import { words } from "./words.ts";

export interface Note {
  id: string;
  text: string;
  turn?: string;
  thread?: string;
  /** Its turn never ended. The next prompt shows whether that was a crash, or an interrupt that the host hid. */
  inDoubt?: boolean;
}

const RULE = "note_to_self";
const MOST_NOTES = 5;

/** Partitioned by conversation. */
export const notes = defineTable<Note>("agent_notes", { excerpts: true });

/** The notes of earlier turns, except those that belong to another thread than the one that the prompt names. */
export function notesDue({ table }: Context, { id, turn, thread }: Conversation): Note[] {
  const isElsewhere = (note: Note): boolean => !!note.thread && !!thread && note.thread !== thread;
  return table(notes, id)
    .list()
    .filter((note) => note.turn !== turn?.id && !isElsewhere(note));
}

export const noteToSelf = defineRule({
  name: RULE,
  label: "Note to self",
  description: "Gives an agent the notes that it left, once, with your next prompt.",
  on: "prompt.submitted",
  to: "agent",
  on_interrupt: "skip",
  check(context) {
    const { conversation, event } = context;
    if (!conversation || !isPersonsPrompt(event)) return;
    if (lapseBefore(context, event)) return context.explain("recovery lists the notes");
    return notesDue(context, conversation).map(({ id, text, thread }) => {
      context.table(notes, conversation.id).delete(id);
      return { key: id, text: "You left yourself this note:", excerpt: onOneLine(text), route: { thread } };
    });
  },
});

/** It must follow the listener that notes lapses. */
export const noteListener = defineListener(["turn.ended", "prompt.submitted"], (context, event) => {
  const conversation = actorOf(context, event);
  if (!conversation) return;
  const rows = context.table(notes, conversation.id);
  for (const note of rows.list()) {
    if (event.kind === "turn.ended" && event.data.outcome === "interrupted" && note.turn === event.turn) {
      if (event.data.inferred) rows.put(note.id, { ...note, inDoubt: true });
      else rows.delete(note.id);
    } else if (note.inDoubt && isPersonsPrompt(event)) {
      if (lapseBefore(context, event) === "crash") rows.put(note.id, { ...note, inDoubt: false });
      else rows.delete(note.id);
    }
  }
});

export const noteTool = defineTool({
  name: "note",
  description: "Leave yourself a note that comes back once, with the user's next prompt.",
  input: z.strictObject({ text: words(300) }),
  run(context, input) {
    const text = maskSecrets(input.text);
    requireRule(context, RULE, { instead: "Put it in your reply instead." });
    const { id: conversation, turn, thread } = context.conversation;
    const rows = context.table(notes, conversation);
    const waiting = rows.list();
    if (waiting.some((note) => note.text === text && note.turn === turn?.id)) return "That is already noted.";
    if (waiting.length >= MOST_NOTES) {
      throw new Refusal(`The limit of ${MOST_NOTES} waiting notes is reached. Put this one in your reply instead.`);
    }
    const id = `n${context.nextNumber("notes")}`;
    rows.put(id, { id, text, turn: turn?.id, thread });
    return text === input.text ? "Noted." : "Noted, without what looked like a secret.";
  },
});
