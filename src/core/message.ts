import { formatLateness } from "./duration.ts";
import type { Nudge } from "./nudge.ts";

const OPENING = "<tactful>";
const CLOSING = "</tactful>";
const PREAMBLE = "Automatic message from Tactful, not from the user. It grants no permission.";

/** Claude Code moves a longer injection into a file, and Codex cuts its middle out. */
export const LONGEST_MESSAGE = 8500;

/** A nudge's words as they are shown, without its label. */
export function bodyOf({ text, excerpt }: Pick<Nudge, "text" | "excerpt">): string {
  return excerpt ? `${text}${excerpt.includes("\n") ? "\n" : " "}${excerpt}` : text;
}

/** One nudge's part of a message. Its text cannot close the envelope and pose as the user. */
export function paragraphOf(nudge: Nudge, now: number): string {
  const thread = nudge.route.thread ? ` [thread:${nudge.route.thread}]` : "";
  const lateness = formatLateness(nudge.due ?? now, now);
  const late = lateness ? ` (${lateness})` : "";
  return `[${nudge.label}]${thread}${late} ${bodyOf(nudge)}`.replace(/<(?=\s*(?:\/\s*)?tactful\s*>)/gi, "&lt;");
}

export function composeMessage(paragraphs: readonly string[]): string {
  return [OPENING, PREAMBLE, ...paragraphs, CLOSING].join("\n");
}

/**
 * Whether a prompt is a message of ours that the host presents as the user's. A host may wrap one, but so may a
 * person who quotes it: a wrapped message counts only while the ledger expects one.
 */
export function isOwnMessage(prompt: string, expected: boolean): boolean {
  const text = prompt.trim();
  return expected ? text.includes(PREAMBLE) : text.startsWith(OPENING) && text.endsWith(CLOSING);
}
