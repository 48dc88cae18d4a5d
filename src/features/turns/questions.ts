import * as z from "zod";
import type { Context } from "../../core/context.ts";
import type { Conversation } from "../../core/conversation.ts";
import { Refusal } from "../../core/errors.ts";
import { defineListener, defineTool } from "../../core/feature.ts";
import { onOneLine } from "../../core/message.ts";
import { defineTable } from "../../core/table.ts";
import { omissible } from "../../core/validation.ts";
import { readEnding } from "../../endings/index.ts";
import { requireRule } from "../pauses.ts";
import type { Wanted } from "./contracts.ts";
import { actorOf, endedUnseen, isPersonsPrompt, LONG_TURN } from "./conversations.ts";
import { asExcerpt, beginQuestion, endQuestion } from "./waits.ts";
import { words } from "./words.ts";

declare module "../../core/event.ts" {
  interface EventKinds {
    "question.asked": { id: string };
    "question.answered": { id: string };
  }
}

export interface Question {
  id: string;
  text: string;
  /** Left at the end of a reply, not asked with the tool. The person's next prompt settles it. */
  closing: boolean;
  /** Asked out of courtesy, by an agent that has finished. It can be answered, but nothing waits for it. */
  offer?: boolean;
  askedAt: number;
  turn?: string;
  thread?: string;
}

export const NEEDS_INPUT = "needs_input";
/** The key of the reminder of open questions. Every other key of the rule is a question's id. */
export const STILL_OPEN = "open";

const MOST_QUESTIONS = 10;
const LONGEST_QUESTION = 500;

/** Partitioned by conversation. */
export const questions = defineTable<Question>("agent_questions", { excerpts: true });

/** The oldest first. */
export function questionsOf({ table }: Context, conversation: Conversation): Question[] {
  return table(questions, conversation.id).list();
}

export function toolQuestionsOf(context: Context, conversation: Conversation): Question[] {
  return questionsOf(context, conversation).filter(({ closing }) => !closing);
}

export function describeQuestion({ id, text }: Question): string {
  return `${id}: ${onOneLine(text)}`;
}

export function settle(context: Context, asker: Conversation, id: string): void {
  const { table, withdraw } = context;
  const conversation = asker.id;
  endQuestion(context, asker, id);
  table(questions, conversation).delete(id);
  withdraw(NEEDS_INPUT, { conversation, key: id });
  withdraw(NEEDS_INPUT, { conversation, key: STILL_OPEN });
}

function raise(
  context: Context,
  conversation: Conversation,
  words: Wanted,
  how: Pick<Question, "closing" | "offer">,
): string {
  const id = `q${context.nextNumber("questions")}`;
  const { turn, thread } = conversation;
  context
    .table(questions, conversation.id)
    .put(id, { id, text: words.text, ...how, askedAt: context.now, turn: turn?.id, thread });
  if (!how.offer) beginQuestion(context, conversation, id, words);
  context.emit({ kind: "question.asked", data: { id } });
  return id;
}

function settleClosing(context: Context, conversation: Conversation): void {
  const open = questionsOf(context, conversation);
  for (const { id, closing } of open) if (closing) settle(context, conversation, id);
  // Once its words are forgotten, the agent can no longer list a question or close it, so it waits for none.
  for (const { id, kind } of conversation.waits ?? []) {
    if (kind === "question" && !open.some((known) => known.id === id)) endQuestion(context, conversation, id);
  }
}

export const questionListeners = [
  defineListener("turn.ended", (context, event) => {
    const conversation = actorOf(context, event);
    if (!conversation) return;
    const open = questionsOf(context, conversation);
    const { outcome } = event.data;
    if (outcome !== "completed") {
      for (const { id, closing, turn } of open) if (closing && turn === event.turn) settle(context, conversation, id);
      return;
    }
    const { kind, question: found } = readEnding(event.content.reply ?? "");
    if (found === undefined) return;
    const asked = asExcerpt(found);
    // An agent that has used the tool usually repeats the question in its reply.
    if (open.some((known) => known.text === asked.text || (!known.closing && known.turn === event.turn))) return;
    settleClosing(context, conversation);
    raise(context, conversation, asked, { closing: true, offer: kind === "offer" });
  }),
  defineListener(["turn.resumed", "message.told", "goal.assigned"], (context) => {
    if (context.conversation) settleClosing(context, context.conversation);
  }),
  defineListener("prompt.submitted", (context, event) => {
    const conversation = actorOf(context, event);
    if (conversation && isPersonsPrompt(event)) settleClosing(context, conversation);
  }),
  defineListener("conversation.ended", (context, event) => {
    const conversation = actorOf(context, event);
    if (!conversation || conversation.crashed) return;
    // After a long run without a terminal, the question is the only word that the person gets of it.
    const { startedAt = 0, endedAt = 0 } = conversation.turn ?? {};
    if (!endedUnseen(conversation) || endedAt - startedAt <= LONG_TURN) settleClosing(context, conversation);
  }),
  defineListener("nudge.dismissed", (context, { data }) => {
    if (data.rule === NEEDS_INPUT && context.conversation) settle(context, context.conversation, data.key);
  }),
];

export const askTool = defineTool({
  name: "ask",
  description: "Put a question in the user's inbox; the answer arrives later. No arguments: list open ones.",
  input: z.strictObject({
    question: omissible(words(LONGEST_QUESTION)),
    close: omissible(words(20)).describe("Id of a settled question"),
  }),
  asksPerson: ({ question }) => question !== undefined,
  run(context, { question, close }) {
    const { conversation } = context;
    const listing = (): string =>
      toolQuestionsOf(context, conversation).map(describeQuestion).join("\n") || "You have no open questions.";
    if (close !== undefined) {
      const settled = toolQuestionsOf(context, conversation).find(({ id }) => id === close.toLowerCase());
      if (!settled) throw new Refusal(`You have no open question "${close}".\n${listing()}`);
      settle(context, conversation, settled.id);
    }
    if (question === undefined) return close === undefined ? listing() : `Closed ${close}.`;

    requireRule(context, NEEDS_INPUT, { instead: "Ask in your reply instead." });
    const open = toolQuestionsOf(context, conversation);
    const asked = asExcerpt(question);
    const same = open.find(({ text }) => text === asked.text);
    if (same) return `That is already open, as ${same.id}.`;
    if (open.length >= MOST_QUESTIONS) {
      const ids = open.map(({ id }) => id).join(", ");
      throw new Refusal(`The limit of ${MOST_QUESTIONS} open questions is reached. Close one first: ${ids}.`);
    }
    const id = raise(context, conversation, asked, { closing: false });
    return `Question ${id} is in the user's inbox. Do what does not depend on it, then end your turn to get the answer.`;
  },
});
