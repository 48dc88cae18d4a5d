import { groupBy } from "../../checklist/pair.ts";
import type { TodoStatus } from "../../core/agent.ts";
import { Refusal } from "../../core/errors.ts";
import { clip } from "../../core/text.ts";

export const MOST_ITEMS = 5000;
export const LONGEST_ITEM = 2000;
export const LONGEST_TITLE = 80;
export const DEFAULT_TITLE = "Todo";
export const MARKS = { pending: "[ ]", in_progress: "[>]", completed: "[x]", cancelled: "[-]" } as const;

/** The author of what was not written by a conversation. */
export const PERSON = "person";

export interface Item {
  /** Unique in the project, so that an id alone finds an item. */
  id: string;
  text: string;
  status: TodoStatus;
  parent?: string;
  /** Those that it stands under, the outermost first. A sub-item stands under its parent's. */
  headings?: string[];
  /** `PERSON`, or a conversation's id. */
  author: string;
}

export interface TodoList {
  id: string;
  title: string;
  author: string;
  /** Siblings stand in their order. `outline` puts sub-items under their parents. */
  items: Item[];
  updatedAt: number;
  /** Orders the project's lists by their last write, whatever the clock did. */
  revision: number;
}

export interface Progress {
  done: number;
  /** Cancelled items do not count. */
  total: number;
}

export interface Writer {
  author: string;
  nextId(): string;
}

export type Row = Item & { depth: number };

export function isOpen({ status }: { status: TodoStatus }): boolean {
  return status === "pending" || status === "in_progress";
}

export function isUnfinished(list: TodoList): boolean {
  return list.items.some(isOpen);
}

export function progressOf({ items }: TodoList): Progress {
  return {
    done: items.filter(({ status }) => status === "completed").length,
    total: items.filter(({ status }) => status !== "cancelled").length,
  };
}

export function fraction(list: TodoList): string {
  const { done, total } = progressOf(list);
  return `${done}/${total}`;
}

/** The item's headings as one name; empty if it has none. */
export function sectionOf({ headings = [] }: Pick<Item, "headings">): string {
  return headings.join(" › ");
}

/** The section that begins at this row, if one does. */
export function sectionAt(rows: Row[], index: number): string | undefined {
  const section = sectionOf(rows[index] ?? {});
  return section === sectionOf(rows[index - 1] ?? {}) ? undefined : section;
}

/**
 * Every item, each followed by its sub-items. One whose parent is gone stands at the top level. Those under no heading
 * come first, and then each section.
 */
export function outline(items: Item[]): Row[] {
  const ids = new Set(items.map(({ id }) => id));
  const children = groupBy(items, ({ parent = "" }) => [ids.has(parent) ? parent : ""]);
  const rows: Row[] = [];
  const sections = groupBy(children.get("") ?? [], (item) => [sectionOf(item)]);
  const tops = [...new Set(["", ...sections.keys()])].flatMap((section) => sections.get(section) ?? []);
  const waiting = tops.map((item): Row => ({ ...item, depth: 0 })).reverse();
  for (let row = waiting.pop(); row; row = waiting.pop()) {
    rows.push(row);
    const { id, headings, depth } = row;
    waiting.push(...(children.get(id) ?? []).map((item) => ({ ...item, headings, depth: depth + 1 })).reverse());
  }
  return rows;
}

export function oneLine(text: string): string {
  return text.replace(/\s+/g, " ").trim();
}

/** Text as it is stored. Refuses what is empty or too long. */
export function checkedText(text: string, kind: "An item" | "A title" = "An item"): string {
  const line = oneLine(text);
  const limit = kind === "An item" ? LONGEST_ITEM : LONGEST_TITLE;
  if (line === "") throw new Refusal(`${kind} needs some text.`);
  if (line.length > limit) {
    throw new Refusal(`${kind} takes at most ${limit} characters, and "${clip(line, 30)}" has ${line.length}.`);
  }
  return line;
}

function findItem(list: TodoList, id: string): Item {
  const item = list.items.find((candidate) => candidate.id === id);
  if (!item) throw new Refusal(`There is no item ${id} in "${list.title}".`);
  return item;
}

/** Adds pending items at the end. A new sub-item reopens the items above it. */
export function withAdded(list: TodoList, texts: string[], parent: string | undefined, writer: Writer): TodoList {
  const headings = parent === undefined ? undefined : findItem(list, parent).headings;
  const added = texts
    .map((text) => checkedText(text))
    .map((text): Item => ({ id: writer.nextId(), text, status: "pending", parent, headings, author: writer.author }));
  return { ...list, items: reopenAbove([...list.items, ...added], added) };
}

/** Closing an item closes its open sub-items in the same way. Opening one reopens the items above it. */
export function withStatus(list: TodoList, ids: string[], status: TodoStatus): TodoList {
  const named = ids.map((id) => findItem(list, id));
  const chosen = new Set(ids);
  const below = isOpen({ status }) ? chosen : withDescendants(list.items, ids);
  const items = list.items.map((item) =>
    chosen.has(item.id) || (below.has(item.id) && isOpen(item)) ? { ...item, status } : item,
  );
  return { ...list, items: isOpen({ status }) ? reopenAbove(items, named) : items };
}

/** Whoever rewords an item becomes its author. */
export function withText(list: TodoList, id: string, text: string, author: string): TodoList {
  const edited = { ...findItem(list, id), text: checkedText(text), author };
  return { ...list, items: list.items.map((item) => (item.id === id ? edited : item)) };
}

/** Removes the items and their sub-items. */
export function without(list: TodoList, ids: string[]): TodoList {
  for (const id of ids) findItem(list, id);
  const gone = withDescendants(list.items, ids);
  return { ...list, items: list.items.filter(({ id }) => !gone.has(id)) };
}

/** The ids of the items above any of these. */
export function ancestorsOf(items: Item[], starts: Item[]): Set<string> {
  const parents = new Map(items.map(({ id, parent }) => [id, parent]));
  const found = new Set<string>();
  for (const start of starts) {
    for (let id = start.parent; id !== undefined && !found.has(id); id = parents.get(id)) found.add(id);
  }
  return found;
}

function withDescendants(items: Item[], ids: string[]): Set<string> {
  const found = new Set(ids);
  for (const { id, parent } of outline(items)) if (parent !== undefined && found.has(parent)) found.add(id);
  return found;
}

function reopenAbove(items: Item[], opened: Item[]): Item[] {
  const above = ancestorsOf(items, opened);
  return items.map((item) => (above.has(item.id) && !isOpen(item) ? { ...item, status: "pending" } : item));
}
