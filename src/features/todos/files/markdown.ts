import { stripVTControlCharacters } from "node:util";
import { parseBlocks } from "../../../checklist/blocks.ts";
import { parseTasks } from "../../../checklist/index.ts";
import type { TodoStatus } from "../../../core/agent.ts";
import { Refusal } from "../../../core/errors.ts";
import { clip } from "../../../core/text.ts";
import type { Entry } from "../identity.ts";
import { checkedText, LONGEST_TITLE, MOST_ITEMS, oneLine, outline, sectionAt, type TodoList } from "../list.ts";

export const LONGEST_MARKDOWN = 1_000_000;

/** An export puts the title at the first of Markdown's six levels. */
const DEEPEST_SECTION = 5;

export interface Task extends Entry {
  parent?: Task;
  headings?: string[];
}

interface Heading {
  level: number;
  text: string;
}

interface TaskFile {
  /** The outermost heading, if every task stands under it. */
  title: string | undefined;
  tasks: Task[];
  /** The line numbers of list items that are not tasks, which the person may have meant as such. */
  skipped: number[];
}

// Looser than a forge: no bullet, no space, an empty box, other marks. `[x](url)` and `[x]: url` are links.
const TYPED_BOX =
  /^(?:[-*+•◦–—] *|\d{1,9}[.)] *)?(?:\[ {0,3}([xX✓✔√*/~>.?!-]?)\ufe0f? {0,3}\](?![(:])|([☐□◻⬜🔲☑☒✅✓✔])\ufe0f?) *(.*)$/u;
const BULLET = /^(?:[-*+•]|\d{1,9}[.)]) /;
const OWN_BLOCK = /^(?:[#>|<]|[-=_*]{3})/;
// It would hide the boxes that follow it without a blank line.
const FOLD_TAG = /^\s*<\/?(?:details|summary)\b.*/i;
const STRUCK = /^~~((?:(?!~~).)+)~~$/;
const STARTED = / ?[_*]?\(in progress\)[_*]?$/i;

/** Code, comments and quotations are left out. */
export function readMarkdown(markdown: string): TaskFile {
  const text = stripVTControlCharacters(markdown).replace(/^\ufeff/, "");
  const count = text.split("\n").filter((line) => TYPED_BOX.test(line.trim())).length;
  if (count > MOST_ITEMS) throw new Refusal(`A list takes at most ${MOST_ITEMS} items, and this has ${count}.`);
  const lines = withoutFences(text.replaceAll("\u00a0", " "));
  const boxes = lines.map((line) => TYPED_BOX.exec(line.trim()));
  // The parser decides which boxes count. Nesting goes by indent alone, since few people count spaces as CommonMark does.
  const standard = lines.map((line, index) => (boxes[index] ? `- [ ] ${boxes[index][3]}` : line.replace(FOLD_TAG, "")));
  const headings = headingsByLine(standard.join("\n"));
  const drawn = parseTasks(standard.join("\n")).filter(({ quoted, alert }) => !quoted || alert);

  const byLine = new Map(drawn.map((task) => [task.line - 1, task]));
  const found: { line: number; entry: Task; under: Heading[] }[] = [];
  const skipped: number[] = [];
  let above: { indent: number; entry: Task }[] = [];
  let under: Heading[] = [];
  let wrapping: Task | undefined;
  for (const [index, line] of lines.entries()) {
    const [task, box, indent, words] = [byLine.get(index), boxes[index], indentOf(line), line.trim()];
    if (words !== "") above = above.filter((open) => open.indent + 1 < indent);
    const heading = headings.get(index);
    if (heading) {
      under = [...under.filter(({ level }) => level < heading.level), heading];
      [above, wrapping] = [[], undefined];
    } else if (task && task.label !== "" && (box || !task.label.startsWith("("))) {
      const status = box ? statusOf(box[1] ?? box[2] ?? "") : statusOf(task.checked ? "x" : "");
      wrapping = { text: task.label, status, parent: above.at(-1)?.entry };
      found.push({ line: task.line, entry: wrapping, under });
      above.push({ indent, entry: wrapping });
    } else if (box || BULLET.test(words)) {
      if (!box) skipped.push(index + 1);
      wrapping = undefined;
    } else if (wrapping && above.at(-1)?.entry === wrapping && words !== "" && !OWN_BLOCK.test(words)) {
      wrapping.text += ` ${words}`;
    } else wrapping = undefined;
  }
  const top = found[0]?.under[0];
  const title = top && found.every(({ under }) => under[0] === top) ? top.text : undefined;
  const tasks = found.map(({ line, entry, under }) => {
    const section = under.slice(title === undefined ? 0 : 1).map(({ text }) => text);
    return Object.assign(
      entry,
      readLabel(entry, line),
      section.length > 0 && { headings: section.slice(0, DEEPEST_SECTION) },
    );
  });
  return { title, tasks, skipped };
}

/** A task list that forges draw, and that `readMarkdown` reads back. */
export function writeMarkdown(list: TodoList): string {
  const rows = outline(list.items);
  const lines = rows.map(({ text, status, depth, headings = [] }, index) => {
    const line = {
      pending: `[ ] ${text}`,
      in_progress: `[ ] ${text} _(in progress)_`,
      completed: `[x] ${text}`,
      // Strikes do not nest.
      cancelled: text.includes("~~") ? `[-] ${text}` : `[x] ~~${text}~~`,
    }[status];
    const opening = sectionAt(rows, index) ? headingLines(rows[index - 1]?.headings ?? [], headings) : "";
    return `${opening && index > 0 ? "\n" : ""}${opening}${"  ".repeat(depth)}- ${line}\n`;
  });
  return `# ${list.title}\n\n${lines.join("")}`;
}

/** The headings that lead from one section into the next. */
function headingLines(from: string[], to: string[]): string {
  const first = to.findIndex((text, index) => text !== from[index] || index === to.length - 1);
  return to.map((text, index) => (index < first ? "" : `${"#".repeat(index + 2)} ${text}\n\n`)).join("");
}

function headingsByLine(markdown: string): Map<number, Heading> {
  const { tokens } = parseBlocks(markdown);
  const headings = new Map<number, Heading>();
  for (const [index, { type, level, tag, map }] of tokens.entries()) {
    if (type !== "heading_open" || level > 0 || !map) continue;
    const text = clip(oneLine(tokens[index + 1]?.content ?? ""), LONGEST_TITLE);
    if (text !== "") headings.set(map[0], { level: Number(tag.slice(1)), text });
  }
  return headings;
}

/** Blanks fenced code, which would otherwise be cut open when the boxes in and around it lose their indent. */
function withoutFences(markdown: string): string[] {
  const { lines, tokens } = parseBlocks(markdown);
  for (const { type, map } of tokens) if (type === "fence" && map) lines.fill("", ...map);
  return lines;
}

function indentOf(line: string): number {
  return (/^[ \t>]*/.exec(line)?.[0] ?? "").replaceAll("\t", "    ").length;
}

function statusOf(mark: string): TodoStatus {
  if (mark === "-" || mark === "☒") return "cancelled";
  if (/[/~>.]/.test(mark)) return "in_progress";
  return /[xX✓✔√*☑✅]/u.test(mark) ? "completed" : "pending";
}

function readLabel({ text, status }: Entry, line: number): Entry {
  const whole = oneLine(text);
  // Whoever ticks an exported item leaves its note standing.
  const label = whole.replace(STARTED, "") || whole;
  const struck = STRUCK.exec(label)?.[1];
  try {
    if (struck) return { text: checkedText(struck), status: "cancelled" };
    return { text: checkedText(label), status: label !== whole && status === "pending" ? "in_progress" : status };
  } catch (error) {
    throw error instanceof Refusal ? new Refusal(`Line ${line}: ${error.message}`) : error;
  }
}
