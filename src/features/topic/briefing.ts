import type { Context } from "../../core/context.ts";
import type { MessageFinding } from "../../core/finding.ts";
import { clip, printable } from "../../core/text.ts";
import { maskSecrets } from "../../secrets/index.ts";

/** Anyone's own words go in the excerpt, which expires. */
type Words = Pick<MessageFinding, "text" | "excerpt">;

const MOST_ITEMS = 20;
const LONGEST_ITEM = 160;
const LONGEST_REPLY = 3000;

/** As much of someone's words as is kept. Twice that is masked, so that the cut leaves no part of a secret. */
export const startOf = (text: string, length: number): string => clip(maskSecrets(text.slice(0, 2 * length)), length);

function listed(heading: string, items: string[]): string[] {
  if (items.length === 0) return [];
  const more = items.length > MOST_ITEMS ? [`- and ${items.length - MOST_ITEMS} more`] : [];
  return [heading, ...items.slice(0, MOST_ITEMS).map((item) => `- ${printable(startOf(item, LONGEST_ITEM))}`), ...more];
}

function facts(context: Context, label: string | undefined, { todos = true } = {}): string[] {
  const items = (todos && context.service("todos")?.openItems()) || [];
  return [
    ...(label === undefined ? [] : [`Current topic: ${label}`]),
    ...listed(
      "Open todos:",
      items.map(({ text, status }) => `${text} (${status})`),
    ),
    ...listed("Open questions:", context.service("questions")?.openQuestions() ?? []),
  ];
}

const excerptOf = (lines: string[]): string | undefined => lines.join("\n") || undefined;

/** Instructions for a summary that is about to be written. */
export function summaryGuidance(context: Context, label: string | undefined): Words {
  return {
    text: "Keep the current topic and the latest exchange in detail, and earlier topics in brief. From all of them keep the decisions made, the artifacts (files, commits, commands), open todos and open questions.",
    excerpt: excerptOf(facts(context, label)),
  };
}

/** For a host that took no instructions. The todo list restores itself after a compaction, so it is left out. */
export function afterSummary(context: Context, label: string | undefined): Words {
  return {
    text: "The conversation was compacted. Earlier decisions, artifacts, open todos and open questions still stand.",
    excerpt: excerptOf(facts(context, label, { todos: false })),
  };
}

/** What a new session opens with. The request was answered in the old one, so it comes as history, not as a prompt. */
export function opening(
  context: Context,
  label: string | undefined,
  { request, reply }: { request?: string; reply?: string },
): Words {
  const exchange = [
    ...(request ? ["The user's request:", request] : []),
    ...(reply ? ["The answer:", startOf(reply, LONGEST_REPLY)] : []),
  ];
  return {
    text: "Tactful began this session for a new topic. The request below was already handled in the previous session, so do not do it again. The user's next message follows on from it.",
    excerpt: excerptOf([...facts(context, label), ...exchange]),
  };
}
