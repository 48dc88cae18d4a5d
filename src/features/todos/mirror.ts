import type { TodoUpdate } from "../../core/agent.ts";
import { clip } from "../../core/text.ts";
import { type Entry, interleave, pairAlike, pairSurely } from "./identity.ts";
import {
  type Item,
  isOpen,
  isUnfinished,
  LONGEST_ITEM,
  MOST_ITEMS,
  oneLine,
  type TodoList,
  type Writer,
} from "./list.ts";

/** One entry of a host's own list, as the host last wrote it, and the item that it stands for. */
export interface Mirrored extends Entry {
  item: string;
  hostId?: string;
}

export type HostEntry = Omit<Mirrored, "item">;

/** The host's whole list after a call of its tool. Undefined for a change to an entry that was never seen. */
export function hostEntries(mirror: Mirrored[], update: TodoUpdate): (HostEntry | Mirrored)[] | undefined {
  const tidy = (text: string): string => clip(oneLine(text), LONGEST_ITEM);
  if (update.type === "list") {
    return update.items
      .slice(0, MOST_ITEMS)
      .map(({ id, text, status }) => ({ hostId: id, text: tidy(text), status }))
      .filter(({ text }) => text !== "");
  }
  const known = mirror.find(({ hostId }) => hostId === update.id);
  const { status = known?.status ?? "pending" } = update;
  if (status === "deleted") return known && mirror.filter((entry) => entry !== known);
  const text = tidy(update.text ?? "") || known?.text;
  if (text === undefined) return undefined;
  if (known && !createsEntry(mirror, update)) {
    return mirror.map((entry) => (entry === known ? { ...known, text, status } : entry));
  }
  const others = mirror.map((entry) => (entry === known ? { ...known, hostId: undefined } : entry));
  return [...others, { hostId: update.id, text, status }];
}

export function createsEntry(mirror: Mirrored[], update: TodoUpdate): boolean {
  if (update.type === "list" || update.text === undefined) return false;
  const known = mirror.find(({ hostId }) => hostId === update.id);
  // A host that numbers its tasks afresh gives a closed task's id to a new one, which is pending and has other words.
  return !known || (!isOpen(known) && update.status === "pending" && oneLine(update.text) !== known.text);
}

/**
 * Applies what changed between the host's last list and its new one, and nothing else. So whatever the person or
 * another conversation did meanwhile survives a rewrite from a stale copy.
 */
export function merge(
  list: TodoList,
  mirror: Mirrored[],
  entries: HostEntry[],
  writer: Writer,
): { list: TodoList; mirror: Mirrored[] } {
  const items = new Map(list.items.map((item) => [item.id, item]));
  const earlier = pairWithMirror(mirror, entries);
  const claimed = new Set([...earlier.values()].map(({ item }) => item));
  const mirrored = new Map(mirror.map((entry) => [entry.item, entry]));
  const copied = pairSurely(
    list.items.filter((item) => !claimed.has(item.id) && (isOpen(item) || !mirrored.has(item.id))),
    entries.filter((entry) => !earlier.has(entry)),
  );
  // A step that the agent finished and dropped, and now plans again, is new work.
  for (const [entry, item] of copied) {
    if (mirror.length > 0 && item.author === writer.author && !isOpen(item) && isOpen(entry)) copied.delete(entry);
  }

  const written: Item[] = [];
  const next = entries.map((entry): Mirrored => {
    const base = earlier.get(entry);
    const id = base?.item ?? copied.get(entry)?.id ?? writer.nextId();
    const item = items.get(id);
    if (item) written.push(updated(item, base ?? { text: entry.text, status: "pending" }, entry));
    // With a base and no item, somebody removed it, and it stays removed.
    else if (!base) written.push({ id, text: entry.text, status: entry.status, author: writer.author });
    return { ...entry, item: id };
  });
  // Agents drop finished steps from their copy, and know nothing of what other people wrote, moved or subdivided.
  const parents = new Set(list.items.map(({ parent }) => parent));
  const kept = (item: Item): boolean =>
    !isOpen(item) ||
    item.author !== writer.author ||
    item.status !== mirrored.get(item.id)?.status ||
    parents.has(item.id);
  // The agent orders its own list. In someone else's, its additions go last.
  const ordered = mirror.length > 0 && list.author === writer.author;
  const merged = ordered ? interleave(list.items, written, kept) : inPlace(list.items, written, kept);
  return { list: { ...list, items: merged }, mirror: next };
}

/** Whether the host has begun other work. */
export function isNewPlan(list: TodoList, mirror: Mirrored[], entries: HostEntry[]): boolean {
  if (!entries.some(isOpen)) return false;
  const shared = [...pairWithMirror(mirror, entries).keys()];
  // Plans share steps such as "Run the tests", so only one that is still ticked shows that a finished plan goes on.
  const departs =
    isUnfinished(list) || mirror.some(isOpen)
      ? mirror.length > 0 && shared.length === 0
      : shared.length < entries.length && shared.every(isOpen);
  return departs && !isCopyOf(list, entries);
}

/** Whether most of the entries are items of the list. */
export function isCopyOf(list: TodoList, entries: HostEntry[]): boolean {
  return pairSurely(list.items, entries).size * 2 > entries.length;
}

/** Whether every open item of the list is among the entries. */
export function covers(list: TodoList, entries: HostEntry[]): boolean {
  const open = list.items.filter(isOpen);
  return open.length > 0 && pairSurely(open, entries).size === open.length;
}

function pairWithMirror(mirror: Mirrored[], entries: (HostEntry | Mirrored)[]): Map<HostEntry, Mirrored> {
  const byItem = new Map(mirror.map((entry) => [entry.item, entry]));
  const pairs = new Map<HostEntry, Mirrored>();
  for (const entry of entries) {
    const base = "item" in entry ? byItem.get(entry.item) : undefined;
    if (!base) continue;
    pairs.set(entry, base);
    byItem.delete(base.item);
  }
  const rest = entries.filter((entry) => !pairs.has(entry));
  return new Map([...pairs, ...pairAlike([...byItem.values()], rest)]);
}

function updated(item: Item, base: Entry, entry: Entry): Item {
  const closedByAnother = !isOpen(item) && item.status !== base.status;
  return {
    ...item,
    text: entry.text !== base.text && item.text === base.text ? entry.text : item.text,
    status: entry.status === base.status || closedByAnother ? item.status : entry.status,
  };
}

function inPlace(earlier: Item[], written: Item[], kept: (item: Item) => boolean): Item[] {
  const writtenIds = new Set(written.map(({ id }) => id));
  const remaining = earlier.filter((item) => writtenIds.has(item.id) || kept(item));
  // A Map keeps a key's first place and its last value.
  return [...new Map([...remaining, ...written].map((item) => [item.id, item])).values()];
}
