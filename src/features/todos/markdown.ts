import { stripVTControlCharacters } from "node:util";
import { parseBlocks } from "../../checklist/blocks.ts";
import { parseTasks } from "../../checklist/index.ts";
import type { TodoStatus } from "../../core/agent.ts";
import { Refusal } from "../../core/errors.ts";
import { type Entry, interleave, pairSurely } from "./identity.ts";
import { checkedText, type Item, MOST_ITEMS, oneLine, outline, type TodoList, type Writer } from "./list.ts";

export const LONGEST_MARKDOWN = 1_000_000;

interface Imported extends Entry {
  parent?: Imported;
}

interface TaskFile {
  /** The top heading, or else the one above the first task. */
  title: string | undefined;
  entries: Imported[];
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
  const tasks = parseTasks(standard.join("\n")).filter(({ quoted, alert }) => !quoted || alert);

  const byLine = new Map(tasks.map((task) => [task.line - 1, task]));
  const found: { line: number; entry: Imported }[] = [];
  const skipped: number[] = [];
  let above: { indent: number; entry: Imported }[] = [];
  let wrapping: Imported | undefined;
  for (const [index, line] of lines.entries()) {
    const [task, box, indent, words] = [byLine.get(index), boxes[index], indentOf(line), line.trim()];
    if (words !== "") above = above.filter((open) => open.indent + 1 < indent);
    if (task && task.label !== "" && (box || !task.label.startsWith("("))) {
      const status = box ? statusOf(box[1] ?? box[2] ?? "") : statusOf(task.checked ? "x" : "");
      wrapping = { text: task.label, status, parent: above.at(-1)?.entry };
      found.push({ line: task.line, entry: wrapping });
      above.push({ indent, entry: wrapping });
    } else if (box || BULLET.test(words)) {
      if (!box) skipped.push(index + 1);
      wrapping = undefined;
    } else if (wrapping && above.at(-1)?.entry === wrapping && words !== "" && !OWN_BLOCK.test(words)) {
      wrapping.text += ` ${words}`;
    } else wrapping = undefined;
  }
  for (const { line, entry } of found) Object.assign(entry, readLabel(entry, line));
  const top = lines.slice(0, found[0]?.line).find((line) => line.startsWith("# "));
  const title = top?.slice(2).trim() || tasks[0]?.heading;
  return { title, entries: found.map(({ entry }) => entry), skipped };
}

/** A task list that forges draw, and that `readMarkdown` reads back. */
export function writeMarkdown(list: TodoList): string {
  const lines = outline(list.items).map(({ text, status, depth }) => {
    const line = {
      pending: `[ ] ${text}`,
      in_progress: `[ ] ${text} _(in progress)_`,
      completed: `[x] ${text}`,
      // Strikes do not nest.
      cancelled: text.includes("~~") ? `[-] ${text}` : `[x] ~~${text}~~`,
    }[status];
    return `${"  ".repeat(depth)}- ${line}\n`;
  });
  return `# ${list.title}\n\n${lines.join("")}`;
}

/** The file's order, nesting, words and states win. Items that it lacks stay. */
export function withImported(list: TodoList, entries: Imported[], writer: Writer): TodoList {
  const known = pairSurely(list.items, entries);
  const items = new Map<Imported | undefined, Item>();
  for (const entry of entries) {
    const { id, author } = known.get(entry) ?? { id: writer.nextId(), author: writer.author };
    items.set(entry, { id, author, text: entry.text, status: entry.status, parent: items.get(entry.parent)?.id });
  }
  const written = [...items.values()];
  return { ...list, items: known.size > 0 ? interleave(list.items, written, () => true) : [...list.items, ...written] };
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
