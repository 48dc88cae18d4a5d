import type { Context } from "../../../core/context.ts";
import { DAY } from "../../../core/duration.ts";
import { defineListener } from "../../../core/feature.ts";
import { onOneLine } from "../../../core/message.ts";
import { once } from "../../../core/once.ts";
import { defineTable } from "../../../core/table.ts";
import { clipToTokens, estimateTokens } from "../../../core/text.ts";
import { maskSecrets } from "../../../secrets/index.ts";
import { actorOf, isPersonsPrompt } from "../conversations.ts";

/** What a conversation was asked to do, and how its last reply ended. */
interface Doings {
  task?: string;
  reply?: string;
}

const TASK_TOKENS = 40;
const REPLY_TOKENS = 250;
/** "Yes, go ahead" steers the task in hand, and is no new one. */
const FEWEST_WORDS_OF_TASK = 4;
/** Enough for a key that begins outside the excerpt to be known for one. */
const MOST_READ = 20_000;
const segmenter = once(() => new Intl.Segmenter(undefined, { granularity: "word" }));

/** By conversation. The excerpt of a short prompt or reply is all of it, so these stay off the disk. */
export const doings = defineTable<Doings>("agent_doings", { inMemory: true, lifetime: 7 * DAY });

/** Another's words, such that no part of them can pass for a line of the text around them. */
export function quoted(text: string): string {
  return onOneLine(JSON.stringify(text));
}

export function endOf(text: string, tokens: number): string {
  const reversed = (each: string): string => [...each].reverse().join("");
  return estimateTokens(text) <= tokens ? text : reversed(clipToTokens(reversed(text.slice(-8 * tokens)), tokens));
}

function isTask(text: string): boolean {
  // Scripts without spaces need the segmenter, which is slow to load.
  const words = /^[ -~…]*$/.test(text)
    ? text.match(/\w[\w'.]*/g)
    : [...segmenter().segment(text)].filter(({ isWordLike }) => isWordLike);
  return (words?.length ?? 0) >= FEWEST_WORDS_OF_TASK;
}

export function noteTask({ table }: Context, conversation: string, words: string): void {
  const known = table(doings).get(conversation);
  const task = clipToTokens(maskSecrets(words.slice(0, MOST_READ)).replace(/\s+/g, " ").trim(), TASK_TOKENS);
  if (task && (!known?.task || isTask(task))) table(doings).put(conversation, { ...known, task });
}

export const doingsListener = defineListener(["prompt.submitted", "turn.ended"], (context, event) => {
  const id = actorOf(context, event)?.id;
  if (!id) return;
  const { prompt = "", reply = "" } = event.content;
  if (isPersonsPrompt(event)) noteTask(context, id, prompt);
  if (event.kind !== "turn.ended") return;
  // A turn without last words must not seem to have ended as the one before it did.
  const end = endOf(maskSecrets(reply.slice(-MOST_READ)).trim(), REPLY_TOKENS) || undefined;
  context.table(doings).put(id, { ...context.table(doings).get(id), reply: end });
});
