import type { Context } from "../../core/context.ts";
import { type Conversation, waitsOf } from "../../core/conversation.ts";
import type { EventContent } from "../../core/event.ts";
import { defineListener } from "../../core/feature.ts";
import { defineTable } from "../../core/table.ts";
import { clip } from "../../core/text.ts";
import { type DialogQuestion, isShownByHost, type Wait } from "../../core/wait.ts";
import { maskSecrets } from "../../secrets/index.ts";
import type { OpenWait, Wanted } from "./contracts.ts";

const LONGEST_WANTED = 2000;

/** What each open wait wants. Partitioned by conversation. */
export const wanted = defineTable<Wanted>("agent_waits", { excerpts: true });

export function asExcerpt(words: string, length = LONGEST_WANTED): Wanted {
  const masked = maskSecrets(words);
  return { text: clip(masked, length), cut: masked.length > length, masked: masked !== words };
}

/** The oldest first, but what the host shows before any question: it holds the agent up now. */
export function openWaits({ table, now }: Context, conversation: Conversation): OpenWait[] {
  return waitsOf(conversation, now)
    .toSorted((a, b) => Number(isShownByHost(b)) - Number(isShownByHost(a)))
    .map(({ target, exclusive, ...wait }) => ({ ...wait, ...table(wanted, conversation.id).get(wait.id) }));
}

/** Raises a wait that no host shows. */
export function beginQuestion(context: Context, { id: conversation }: Conversation, id: string, words: Wanted): void {
  const wait: Wait = { id, kind: "question", since: context.now };
  context.table(wanted, conversation).put(id, words);
  context.emit({ kind: "wait.began", conversation, data: wait });
}

export function endQuestion(context: Context, { id: conversation, waits }: Conversation, id: string): void {
  if (!waits?.some((wait) => wait.id === id)) return;
  context.emit({ kind: "wait.ended", conversation, data: { id, kind: "question" } });
}

function describeDialog(questions: DialogQuestion[]): string {
  const lines = questions.flatMap(({ text, options = [], multiple }) => [
    multiple ? `${text} (one or more)` : text,
    ...options.map(({ label, description }, index) => `${index + 1}. ${label}${description ? `: ${description}` : ""}`),
  ]);
  return lines.join("\n");
}

function wantedBy({ questions, call, input, terms }: EventContent): Wanted {
  if (questions?.length) return asExcerpt(describeDialog(questions));
  const target = call?.line ?? call?.url ?? (call?.paths.join("\n") || undefined);
  const given = Object.keys(input ?? {}).length > 0 ? JSON.stringify(input) : "";
  const shown = target ?? given;
  const excerpt = asExcerpt(terms ? `${shown}\n(${terms.trim()})` : shown);
  // An edit is shown by its files alone, which is not all that the person would allow.
  return { ...excerpt, cut: excerpt.cut || shown === "" || call?.kind === "edit" };
}

export const waitListeners = [
  defineListener("wait.began", ({ table }, { conversation = "", data, content }) => {
    if (isShownByHost(data)) table(wanted, conversation).put(data.id, wantedBy(content));
  }),
  defineListener("wait.ended", ({ table }, { conversation = "", data }) => table(wanted, conversation).delete(data.id)),
];
