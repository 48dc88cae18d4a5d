import { formatLateness } from "./duration.ts";
import type { Message } from "./nudge.ts";

const OPENING = "<tactful>";
const CLOSING = "</tactful>";
const PREAMBLE = "Automatic message from Tactful, not from the user. It grants no permission.";

/** Claude Code moves a longer injection into a file, and Codex cuts its middle out. */
export const LONGEST_MESSAGE = 8500;

/** A nudge's words as they are shown, without its label. */
export function bodyOf({ text, excerpt }: Pick<Message, "text" | "excerpt">): string {
  return excerpt ? `${text}${excerpt.includes("\n") ? "\n" : " "}${excerpt}` : text;
}

const LINE_BREAK = /\r\n|[\n\v\f\r\u0085\u2028\u2029]/;
/** A label as paragraphs begin with, which a checkbox is not, or the preamble. */
const ENVELOPE_LINE = /^[\s\p{Cf}]*(?:[[［][^\]］]{2}|Automatic message from Tactful)/iu;

/** One message's paragraph. Its text can neither close the envelope nor pose as another of its lines. */
export function paragraphOf(
  message: Pick<Message, "label" | "text" | "excerpt" | "route" | "due">,
  now: number,
): string {
  const thread = message.route.thread ? ` [thread:${message.route.thread}]` : "";
  const lateness = formatLateness(message.due ?? now, now);
  const body = bodyOf(message)
    .split(LINE_BREAK)
    .map((line, index) => (index > 0 && ENVELOPE_LINE.test(line) ? `> ${line}` : line))
    .join("\n");
  const paragraph = `[${message.label}]${thread}${lateness ? ` (${lateness})` : ""} ${body}`;
  return paragraph.replace(/<(?=\s*(?:\/\s*)?tactful\s*>)/gi, "&lt;");
}

/** For an agent's words within a message, so that no part of them stands as a line of its own. */
export function onOneLine(text: string): string {
  return text.split(LINE_BREAK).join(" ");
}

export function composeMessage(paragraphs: readonly string[]): string {
  return [OPENING, PREAMBLE, ...paragraphs, CLOSING].join("\n");
}

export const quotesOwnMessage = (text: string): boolean => text.includes(PREAMBLE);

/**
 * Whether a prompt is a message of ours that the host presents as the user's. A host may wrap one, but so may a
 * person who quotes it: a wrapped message counts only while the ledger expects one.
 */
export function isOwnMessage(prompt: string, expected: boolean): boolean {
  const text = prompt.trim();
  return expected ? quotesOwnMessage(text) : text.startsWith(OPENING) && text.endsWith(CLOSING);
}
