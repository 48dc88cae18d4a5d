import type { Token } from "markdown-it";
import { linesOf, walkBlocks } from "./blocks.ts";

export interface TaskItem {
  /** The rest of the box's source line, trimmed. */
  label: string;
  checked: boolean;
  /** Inside a block quote, which may be an alert. */
  quoted: boolean;
}

export interface Task extends TaskItem {
  /** Quoted by alerts (`> [!NOTE]`) alone. An alert is the author's own text; a plain quote is someone else's. */
  alert: boolean;
  /** How many other boxes it is nested under. Plain bullets do not count. */
  depth: number;
  /** The source line, counted from 1. */
  line: number;
  /** The text of the nearest heading above it. */
  heading: string | undefined;
}

interface Found {
  task: Task;
  /** The outermost list around the box. */
  list: Token;
  /** The text of the list item that the box is nested under, whether or not that has a box. */
  parent: string;
  /** The paragraph or HTML block nearest above its list, under the same heading. */
  lead: string;
  footnote: string | undefined;
}

interface OpenItem {
  text: string;
  /** Boxes on this item and on those around it. */
  boxes: number;
}

const BOX = /^\[([ \t\fxX])\]/;
const FOOTNOTE = /\[\^([^[\]]+)\]/g;
const ALERT = /^(?:\\?\[!|\*\*?|__?)(?:note|tip|important|warning|caution)(?:\\?\]|\*|_)/i;
const TABLE_DELIMITER_CELL = /^:?-+:?$/;

/** Every box that the forge draws, in page order. */
export function parseTaskItems(markdown: string): TaskItem[] {
  return parseTasks(markdown).map(({ label, checked, quoted }) => ({ label, checked, quoted }));
}

/** The same boxes as `parseTaskItems`, each with its place in the document. */
export function parseTasks(markdown: string): Task[] {
  return findBoxes(linesOf(markdown)).map(({ task }) => task);
}

/** The source of each outermost list that holds a box, with LF line endings. Lists in plain quotes are left out. */
export function checklistBlocks(markdown: string): string[] {
  const lines = linesOf(markdown);
  const lists = new Set(findOwnBoxes(lines).map(({ list }) => list));
  return [...lists].map(({ map }) => lines.slice(map?.[0], map?.[1]).join("\n").trimEnd());
}

/** The boxes outside plain quotes. */
export function findOwnBoxes(lines: string[]): Found[] {
  return findBoxes(lines).filter(({ task }) => !task.quoted || task.alert);
}

/** Whether the block quote that opens at `index` is an alert. */
export function opensAlert(tokens: Token[], index: number): boolean {
  return tokens[index + 1]?.type === "paragraph_open" && ALERT.test(tokens[index + 2]?.content ?? "");
}

function findBoxes(lines: string[]): Found[] {
  const found: Found[] = [];
  const lists: Token[] = [];
  const items: OpenItem[] = [];
  const quotes: boolean[] = [];
  const footnotes: string[] = [];
  let heading: string | undefined;
  let lead = "";
  const used = new Set<string | undefined>([undefined]);

  walkBlocks(lines, (token, tokens, index) => {
    switch (token.type) {
      case "inline":
        if (token.content.includes("[^")) for (const [, name] of token.content.matchAll(FOOTNOTE)) used.add(name);
        break;
      case "bullet_list_open":
      case "ordered_list_open":
        lists.push(token);
        break;
      case "bullet_list_close":
      case "ordered_list_close":
        lists.pop();
        break;
      case "blockquote_open":
        quotes.push(opensAlert(tokens, index));
        break;
      case "blockquote_close":
        quotes.pop();
        break;
      case "footnote_open":
        footnotes.push(token.info);
        break;
      case "footnote_close":
        footnotes.pop();
        break;
      case "heading_open":
        if (token.level === 0) [heading, lead] = [tokens[index + 1]?.content, ""];
        break;
      case "paragraph_open":
        if (token.level === 0) lead = tokens[index + 1]?.content ?? "";
        break;
      case "html_block":
        if (token.level === 0) lead = token.content;
        break;
      case "list_item_close":
        items.pop();
        break;
      case "list_item_open": {
        const { text: parent = "", boxes: depth = 0 } = items.at(-1) ?? {};
        const { text, checked, line } = readItem(tokens, index, lines);
        items.push({ text, boxes: checked === undefined ? depth : depth + 1 });
        if (checked === undefined) break;
        const quoted = quotes.length > 0;
        const task = { label: text, checked, quoted, alert: quoted && quotes.every(Boolean), depth, line, heading };
        found.push({ task, list: lists[0] ?? token, parent, lead, footnote: footnotes.at(-1) });
      }
    }
  });
  return found.some(({ footnote }) => footnote !== undefined) ? withFootnotesLast(found, used) : found;
}

/** The first line of the list item that opens at `index`; `checked` is absent if it has no box. */
function readItem(tokens: Token[], index: number, lines: string[]): { text: string; checked?: boolean; line: number } {
  const inline = tokens[index + 2];
  const start = inline?.map?.[0] ?? 0;
  const line = start + 1;
  if (inline?.type !== "inline") return { text: "", line };

  const [first = "", second = ""] = inline.content.split("\n", 2);
  const box = BOX.exec(first);
  const isTerm = tokens[index + 4]?.type === "definition_open";
  if (!box || isTerm || isTableHead(first, second)) return { text: first, line };
  const source = lines[start] ?? "";
  return { text: source.slice(source.indexOf(box[0]) + 3).trim(), checked: box[1]?.toLowerCase() === "x", line };
}

function isTableHead(first: string, second: string): boolean {
  if (!second.includes("-")) return false;
  const cells = (row: string): string[] =>
    row
      .trim()
      .replace(/^\||\|$/g, "")
      .split("|");
  const delimiters = cells(second);
  return delimiters.every((cell) => TABLE_DELIMITER_CELL.test(cell.trim())) && cells(first).length <= delimiters.length;
}

/** Footnotes are drawn at the foot of the page, in the order of their first use, and not at all if unused. */
function withFootnotesLast(found: Found[], used: Set<string | undefined>): Found[] {
  const rank = new Map([...used].map((name, index) => [name, index]));
  return found
    .filter(({ footnote }) => rank.has(footnote))
    .sort((a, b) => (rank.get(a.footnote) ?? 0) - (rank.get(b.footnote) ?? 0));
}
