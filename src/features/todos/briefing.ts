import { clip, clipToTokens, estimateTokens, printable } from "../../core/text.ts";
import { fold } from "./display/fold.ts";
import { fraction, type Item, isOpen, outline, sectionAt, type TodoList } from "./list.ts";
import type { News } from "./tables.ts";

// Together these fit the default budget of 500 tokens, with the envelope.
const LIST_TOKENS = 260;
const NEWS_TOKENS = 110;
const ITEM_TOKENS = 50;
const QUOTE_TOKENS = 14;

function quoted(text: string, tokens = QUOTE_TOKENS): string {
  return JSON.stringify(clipToTokens(printable(clip(text, 4 * tokens)), tokens));
}

export function nameList(list: TodoList): string {
  return `list ${list.id}, ${quoted(list.title)} (${fraction(list)} done)`;
}

/** The open items, for the model. Those in progress are the last to be left out. */
export function openItems(list: TodoList): string {
  return `Open in todo ${nameList(list)}:\n${itemLines(list.items.filter(isOpen), LIST_TOKENS, ITEM_TOKENS)}`;
}

/** As many items as fit in `tokens`, a line each, and a count of the rest. */
export function itemLines(items: Item[], tokens: number, itemTokens: number): string {
  let most = Math.min(items.length, Math.floor(tokens / 4));
  for (;;) {
    const { rows } = fold(items, most);
    const lines = rows.flatMap(({ id, status, text, depth }, index) => {
      const section = sectionAt(rows, index);
      const line = `${"  ".repeat(Math.min(depth, 6))}#${id} [${status}] ${clipToTokens(printable(text), itemTokens)}`;
      return section ? [`Under ${quoted(section)}:`, line] : [line];
    });
    if (rows.length < items.length) lines.push(`(${items.length - rows.length} more not listed)`);
    const size = estimateTokens(lines.join("\n"));
    if (size <= tokens || most <= 1) return lines.join("\n");
    most = Math.max(1, Math.floor((rows.length * tokens) / size));
  }
}

/** Mentions an earlier list without asking for any work on it. */
export function offer(list: TodoList, { tools, inUse }: { tools: boolean; inUse: boolean }): string {
  const rows = outline(list.items);
  const next = rows.find(({ status }) => status === "in_progress") ?? rows.find(isOpen);
  const how = tools ? `the todo tool can resume it` : `\`tactful todo list\` prints it`;
  return [
    `This project has an unfinished todo ${nameList(list)}${inUse ? ", in use elsewhere" : ""}. Next: ${quoted(next?.text ?? "")}.`,
    `This is background, not a task. If the user wants to go on with it, ${how}.`,
  ].join("\n");
}

/** The person's latest changes to each list, in order, within one allowance. */
export function changeReport(waiting: { news: News; list: TodoList | undefined }[]): string {
  const latest = waiting.slice(-2);
  const tokens = NEWS_TOKENS / latest.length;
  return latest
    .map(({ news: { list: id, changes, more, switched }, list }) => {
      if (!list) return `The user deleted todo list ${id}.`;
      const act = switched ? "switched this conversation to" : "edited";
      if (changes.length === 0) return `The user ${act} todo ${nameList(list)}.`;
      const itemTokens = Math.max(8, Math.floor(tokens / changes.length) - 10);
      const lines = changes.map(({ kind, item, text }) => `${kind} #${item} ${quoted(text, itemTokens)}`);
      const report = (): string => {
        const left = more + changes.length - lines.length;
        return [
          `The user ${act} todo ${nameList(list)}${switched ? ", and edited it" : ""}:`,
          ...(left > 0 ? [`(${left} earlier changes)`] : []),
          ...lines,
        ].join("\n");
      };
      while (lines.length > 1 && estimateTokens(report()) > tokens + 20) lines.shift();
      return report();
    })
    .join("\n");
}
