import { pairBoxes } from "../../checklist/pair.ts";
import { isRewording, wordingOf } from "../../checklist/wording.ts";
import type { TodoStatus } from "../../core/agent.ts";
import { type Item, isOpen } from "./list.ts";

export interface Entry {
  text: string;
  status: TodoStatus;
}

/** For each entry of a rewritten list that has the very words of an earlier one, that one. */
function pairSame<Old extends Entry, New extends Entry>(olds: Old[], news: New[]): Map<New, Old> {
  const pairs = new Map<New, Old>();
  const taken = new Set<Old>();
  // Equal states go first, so that a repeated step such as "Run the tests" is not mistaken for its twin.
  for (const key of [(entry: Entry) => `${isOpen(entry)} ${entry.text}`, (entry: Entry) => entry.text]) {
    const waiting = numbered(
      olds.filter((old) => !taken.has(old)),
      key,
    );
    for (const [name, entry] of numbered(
      news.filter((entry) => !pairs.has(entry)),
      key,
    )) {
      const old = waiting.get(name);
      if (!old) continue;
      pairs.set(entry, old);
      taken.add(old);
    }
  }
  return pairs;
}

/** The entries by their key and how often it came before, so that repeats pair in order. */
function numbered<Value>(entries: Value[], key: (entry: Value) => string): Map<string, Value> {
  const counts = new Map<string, number>();
  return new Map(
    entries.map((entry) => {
      const name = key(entry);
      counts.set(name, (counts.get(name) ?? 0) + 1);
      return [`${counts.get(name)} ${name}`, entry];
    }),
  );
}

/** As `pairSame`, and then by rewording. A closed entry is never taken for an open one with other words. */
export function pairAlike<Old extends Entry, New extends Entry>(olds: Old[], news: New[]): Map<New, Old> {
  const pairs = pairSame(olds, news);
  const taken = new Set(pairs.values());
  const box = <Boxed extends Entry>(entry: Boxed) => ({ label: entry.text, checked: !isOpen(entry), place: "", entry });
  const before = olds.filter((old) => !taken.has(old)).map(box<Old | New>);
  const after = news.filter((entry) => !pairs.has(entry)).map(box<Old | New>);
  for (const [now, old] of pairBoxes(before, after).earlier) {
    if (now.checked || !old.checked) pairs.set(now.entry as New, old.entry as Old);
  }
  return pairs;
}

/** For items that someone else wrote, where a wrong match would tick the wrong work: nearly the same words only. */
export function pairSurely<Old extends Entry, New extends Entry>(olds: Old[], news: New[]): Map<New, Old> {
  const open = <Wrapped extends Entry>(entry: Wrapped) => ({ text: entry.text, status: "pending" as const, entry });
  const pairs = pairSame(olds, news);
  const taken = new Set(pairs.values());
  const before = olds.filter((old) => !taken.has(old)).map(open);
  for (const [now, old] of pairAlike(before, news.filter((entry) => !pairs.has(entry)).map(open))) {
    if (isNearlySame(old.text, now.text)) pairs.set(now.entry, old.entry);
  }
  return pairs;
}

function isNearlySame(a: string, b: string): boolean {
  const [first, second] = [wordingOf(a), wordingOf(b)];
  const lengths = [first.words.length, second.words.length];
  return isRewording(first, second) && Math.min(...lengths) > 0.6 * Math.max(...lengths);
}

/** `written` in its own order, with each item of `kept` after the one that it followed in `earlier`. */
export function interleave(earlier: Item[], written: Item[], kept: (item: Item) => boolean): Item[] {
  const writtenIds = new Set(written.map(({ id }) => id));
  const after = new Map<string | undefined, Item[]>();
  let anchor: string | undefined;
  for (const item of earlier) {
    if (writtenIds.has(item.id)) anchor = item.id;
    else if (kept(item)) {
      const followers = after.get(anchor) ?? [];
      followers.push(item);
      after.set(anchor, followers);
    }
  }
  return [...(after.get(undefined) ?? []), ...written.flatMap((item) => [item, ...(after.get(item.id) ?? [])])];
}
