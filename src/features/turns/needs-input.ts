import type { Context } from "../../core/context.ts";
import { type Conversation, nameOf } from "../../core/conversation.ts";
import { DAY } from "../../core/duration.ts";
import { Refusal } from "../../core/errors.ts";
import type { Event } from "../../core/event.ts";
import type { Finding } from "../../core/finding.ts";
import type { RuleContext } from "../../core/rule.ts";
import { defineRule } from "../../core/rule.ts";
import { defineTable } from "../../core/table.ts";
import { clip, clipToTokens } from "../../core/text.ts";
import { hasGoal, isPersonsPrompt, jumpActions, LONG_TURN, wasWoken } from "./conversations.ts";
import { holdOn, holdOnWake } from "./holds.ts";
import { lapseBefore } from "./lapses.ts";
import { describeQuestion, NEEDS_INPUT, questions, STILL_OPEN, settle, toolQuestionsOf } from "./questions.ts";

const RIDING_ALONG = 3;
const TOKENS_EACH = 50;
/** With its question, it fits in one message. */
const LONGEST_ANSWER = 7000;
/** As long as the words themselves are kept. */
const LIFETIME = 7 * DAY;

/** By question id, from the person's act until the rule has queued it. Events do not store what people write. */
export const answers = defineTable<{ question?: string; answer: string }>("agent_answers", { excerpts: true });

function inboxEntry(context: RuleContext<string>, conversation: Conversation, id: string): Finding | undefined {
  const question = context.table(questions, conversation.id).get(id);
  if (!question) return undefined;
  const { text, closing, offer, askedAt, thread } = question;
  const isChatting =
    closing &&
    !wasWoken(conversation) &&
    !hasGoal(context, conversation) &&
    askedAt - (conversation.turn?.startedAt ?? 0) <= LONG_TURN;
  if (offer) context.explain("it has finished, and only offers more");
  else if (isChatting) context.explain("you prompted it less than a minute ago");
  return {
    outlet: "inbox",
    key: id,
    text: `${nameOf(conversation)}${thread ? ` [thread:${thread}]` : ""} ${offer ? "offers" : "asks"}:`,
    excerpt: text,
    priority: offer ? "low" : undefined,
    blocks: !offer,
    seen: isChatting,
    expires: askedAt + LIFETIME,
    actions: [
      { id: "answer", label: "Answer", asks: "Your answer:", afar: "always", handler: "answer", args: id },
      ...jumpActions(conversation),
    ],
  };
}

function answerMessage({ table, now }: RuleContext<string>, id: string): Finding | undefined {
  const given = table(answers).get(id);
  if (!given) return undefined;
  table(answers).delete(id);
  const { question, answer } = given;
  // Quoted on one line, so that nothing in the question can pass for the person's words.
  const asked = question ? `You asked: ${clip(JSON.stringify(question), 1000)}\n` : "";
  return {
    key: `answer:${id}`,
    moment: "wake",
    text: `The user answered your question ${id} from their inbox.`,
    excerpt: `${asked}The user's own words: ${answer}`,
    due: now,
    expires: now + LIFETIME,
  };
}

function stillOpen(context: RuleContext<string>, conversation: Conversation, prompt: Event): Finding | undefined {
  const open = toolQuestionsOf(context, conversation).slice(-RIDING_ALONG);
  if (open.length === 0) return undefined;
  context.clear(STILL_OPEN);
  if (lapseBefore(context, prompt)) context.explain("recovery lists the open questions");
  else if (conversation.earlierTurns[0]?.outcome === "interrupted") context.explain("the last turn was interrupted");
  else {
    return {
      key: STILL_OPEN,
      text: "Your questions to the user that are still open. If this prompt settles one, close it with the ask tool.",
      excerpt: open.map((question) => clipToTokens(describeQuestion(question), TOKENS_EACH)).join("\n"),
    };
  }
  return undefined;
}

/** Why the answer may be long in arriving, if it may. */
function delayOf(context: Context, conversation: Conversation): string | undefined {
  const { endedAt, abilities } = conversation;
  if (endedAt !== undefined) return "has ended, and gets your answer if you resume it within seven days.";
  const hold = holdOn(context, NEEDS_INPUT) ?? holdOnWake(context, conversation);
  if (hold) return `does not have your answer yet. ${hold}`;
  return abilities.wake ? undefined : "cannot be woken, and gets your answer with your next prompt at the latest.";
}

export const needsInput = defineRule({
  name: NEEDS_INPUT,
  label: "Needs input",
  description: "Puts an agent's questions in your inbox, and takes your answers back to it.",
  on: ["question.asked", "question.answered", "prompt.submitted"],
  to: "agent",
  on_interrupt: "deliver",
  priority: "high",
  keep: true,
  check(context) {
    const { conversation, event } = context;
    if (!conversation) return undefined;
    if (event.kind === "question.asked") return inboxEntry(context, conversation, event.data.id);
    if (event.kind === "question.answered") return answerMessage(context, event.data.id);
    return isPersonsPrompt(event) ? stillOpen(context, conversation, event) : undefined;
  },
  handlers: {
    answer(context, { args, input = "" }) {
      const { conversation } = context;
      const [id, answer] = [String(args), input.trim()];
      if (!conversation) throw new Refusal("The conversation that asked this is no longer on record.");
      if (answer.length > LONGEST_ANSWER) {
        throw new Refusal(`An answer holds up to ${LONGEST_ANSWER} characters. Put it in a file, and name the file.`);
      }
      // After `forget` the question's words are gone, and the agent still knows it by its id.
      const question = context.table(questions, conversation.id).get(id);
      context.table(answers).put(id, { question: question?.text, answer });
      settle(context, conversation, id);
      context.emit({ kind: "question.answered", data: { id } });
      const [name, delay] = [nameOf(conversation), delayOf(context, conversation)];
      if (delay) return { done: `${name} ${delay}`, held: true };
      const arrival = conversation.turn?.outcome
        ? "is being woken with your answer"
        : "gets your answer when its turn ends";
      return { done: `${name} ${arrival}.` };
    },
  },
});
