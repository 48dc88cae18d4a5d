import { pairBoxes } from "../../../checklist/pair.ts";
import { isRewording, wordingOf } from "../../../checklist/wording.ts";
import { interleave, pairSurely } from "../identity.ts";
import { ancestorsOf, type Item, isOpen, outline, sectionOf, type TodoList, type Writer } from "../list.ts";
import type { Task } from "./markdown.ts";

/** One task of a file, with the id of the item that it stands for. That item may since have been removed. */
export type FileItem = Omit<Item, "author">;

/**
 * Applies to the list what changed between the file's last version and its tasks now, and nothing else. Returns the
 * file's new version too. The last one is empty for a file that was never read, which can only add and advance items.
 */
export function mergeFile(
  list: TodoList,
  last: FileItem[],
  tasks: Task[],
  writer: Writer,
): { list: TodoList; version: FileItem[] } {
  const stored = new Map(list.items.map((item) => [item.id, item]));
  const before = new Map(last.map((item) => [item.id, item]));
  const version = identified(list, last, tasks, writer);
  // Nesting is taken whole from one side, since a mixture could make two items each other's parents.
  const isRenested = version.some(({ id, parent }) => before.has(id) && before.get(id)?.parent !== parent);
  const takesNesting = isRenested || version.some(({ id }) => stored.has(id) && !before.has(id));

  const written = version.flatMap((now): Item[] => {
    const [item, old] = [stored.get(now.id), before.get(now.id)];
    if (item) return [{ ...updated(item, old, now), parent: takesNesting ? now.parent : item.parent }];
    // What was removed from the list stays so, unless the file has made new work of it.
    const isWanted = !old || (isOpen(now) && (now.text !== old.text || now.status !== old.status));
    return isWanted ? [{ ...now, author: writer.author }] : [];
  });
  const kept = keptWithoutFile(list, before, new Set(version.map(({ id }) => id)));
  const items = isReordered(last.length > 0 ? last : list.items, version)
    ? interleave(list.items, written, kept)
    : inListOrder(list.items, written, kept);
  return { list: { ...list, items: reopened(items, stored, version) }, version };
}

/** The tasks with their items' ids: those of the last version, else of items that came another way, else new ones. */
function identified(list: TodoList, last: FileItem[], tasks: Task[], writer: Writer): FileItem[] {
  const stored = new Map(list.items.map((item) => [item.id, item]));
  const ids = new Map<Task | undefined, string>();
  for (const [task, old] of pairByPlace(last, tasks)) {
    // A tick that the file knows nothing of must not pass to what is only similar work.
    const item = stored.get(old.id);
    const wouldHide = isOpen(task) && (!item || !isOpen(item));
    if (!wouldHide || isReworded(old, task)) ids.set(task, old.id);
  }
  const unclaimed = (): Item[] => {
    const claimed = new Set(ids.values());
    return outline(list.items).filter(({ id }) => !claimed.has(id));
  };
  const unknown = (): Task[] => tasks.filter((task) => !ids.has(task));
  for (const [task, item] of pairByPlace(unclaimed(), unknown())) if (item.text === task.text) ids.set(task, item.id);
  // With a last version, an item that is merely alike is someone else's, and the task is new.
  if (last.length === 0) for (const [task, item] of pairSurely(unclaimed(), unknown())) ids.set(task, item.id);

  return tasks.map((task) => {
    const id = ids.get(task) ?? writer.nextId();
    ids.set(task, id);
    return { id, text: task.text, status: task.status, parent: ids.get(task.parent), headings: task.headings };
  });
}

/** The heading and the parent tell apart items with the same words, such as a "Write tests" in each section. */
function pairByPlace(items: FileItem[], tasks: Task[]): Map<Task, FileItem> {
  const texts = new Map<string | undefined, string>(items.map(({ id, text }) => [id, text]));
  const box = (entry: FileItem | Task, parent: string | undefined) => ({
    entry,
    label: entry.text,
    checked: !isOpen(entry),
    place: `${sectionOf(entry)}\n${parent ?? ""}\n`,
  });
  const { earlier } = pairBoxes(
    items.map((item) => box(item, texts.get(item.parent))),
    tasks.map((task) => box(task, task.parent?.text)),
  );
  return new Map([...earlier].map(([now, old]) => [now.entry as Task, old.entry as FileItem]));
}

function isReworded(old: FileItem, task: Task): boolean {
  return old.text === task.text || isRewording(wordingOf(old.text), wordingOf(task.text));
}

/** Where both sides changed the same thing the file wins, except that it does not start what is already closed. */
function updated(item: Item, old: FileItem | undefined, now: FileItem): Item {
  const oldStatus = old?.status ?? "pending";
  const isOvertaken = now.status === "in_progress" && oldStatus === "pending" && !isOpen(item);
  return {
    ...item,
    text: now.text === old?.text ? item.text : now.text,
    status: now.status === oldStatus || isOvertaken ? item.status : now.status,
    headings: sectionOf(now) === sectionOf(old ?? {}) ? item.headings : now.headings,
  };
}

/** Of the items that the file lacks: those it never had, open ones that were worked on since, and their parents. */
function keptWithoutFile(list: TodoList, before: Map<string, FileItem>, inFile: Set<string>): (item: Item) => boolean {
  const wanted = list.items.filter((item) => {
    const old = before.get(item.id);
    if (inFile.has(item.id)) return false;
    return !old || (isOpen(item) && (item.text !== old.text || item.status !== old.status));
  });
  const ids = new Set([...wanted.map(({ id }) => id), ...ancestorsOf(list.items, wanted)]);
  return ({ id }) => ids.has(id);
}

function isReordered(earlier: FileItem[], now: FileItem[]): boolean {
  const shared = (items: FileItem[], others: FileItem[]): string => {
    const ids = new Set(others.map(({ id }) => id));
    return items.flatMap(({ id }) => (ids.has(id) ? id : [])).join();
  };
  return shared(earlier, now) !== shared(now, earlier);
}

/** The list's own order, with each new item after the one that it follows in the file. */
function inListOrder(earlier: Item[], written: Item[], kept: (item: Item) => boolean): Item[] {
  const updates = new Map(written.map((item) => [item.id, item]));
  const staying = earlier.flatMap((item) => updates.get(item.id) ?? (kept(item) ? item : []));
  const sharesAny = earlier.some(({ id }) => updates.has(id));
  return sharesAny ? interleave(written, staying, () => true) : [...staying, ...written];
}

/** New open work reopens the items above it, as it does in the list, unless the file itself has them closed. */
function reopened(items: Item[], stored: Map<string, Item>, version: FileItem[]): Item[] {
  const opened = items.filter((item) => isOpen(item) && !isOpen(stored.get(item.id) ?? { status: "completed" }));
  const above = ancestorsOf(items, opened);
  const closedInFile = new Set(version.filter((item) => !isOpen(item)).map(({ id }) => id));
  return items.map((item) =>
    above.has(item.id) && !isOpen(item) && !closedInFile.has(item.id) ? { ...item, status: "pending" } : item,
  );
}
