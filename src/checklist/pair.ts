import { isRewording, overlap, type Wording, wordingOf } from "./wording.ts";

export interface Box {
  label: string;
  checked: boolean;
  /** The heading and parent item, which tell boxes with one label apart. */
  place: string;
  /** The prose that introduces its list, such as `**Linux**`. It is often edited, so it only breaks ties. */
  lead?: string;
}

export interface Pairing<T> {
  /** For each box of the new text that survives from the old one, the box that it was. */
  earlier: Map<T, T>;
  /** Boxes that share their label with others, one of which changed state, with nothing to say which. */
  unclear: Set<T>;
}

type Worded<T> = Wording & { box: T };

// Only rare words nominate candidates, so the work stays linear when every label of a long list changes.
const RARE = 8;
const WORDS_TRIED = 3;

/** Finds out which boxes of an edited text are which: by whole label, then by similarity, then by position. */
export function pairBoxes<T extends Box>(before: T[], after: T[]): Pairing<T> {
  // A click changes no label, and then every stage below would come to pairing by position.
  const isUnmoved = (box: T, index: number): boolean =>
    box.label === before[index]?.label && box.place === before[index].place && box.lead === before[index].lead;
  if (before.length === after.length && after.every(isUnmoved)) {
    return { earlier: new Map(samePosition(after, before)), unclear: new Set() };
  }
  const pairs = new Pairs(before, after);
  pairEqual(pairs, (box) => (box.lead ?? "") + box.place + box.label);
  pairEqual(pairs, (box) => box.place + box.label);
  pairEqual(pairs, (box) => box.label);
  const unclear = pairRepeated(pairs);
  if (pairs.oldLeft().length > 0 && pairs.newLeft().length > 0) pairReworded(pairs, before, after);
  return { earlier: pairs.earlier, unclear };
}

class Pairs<T> {
  readonly earlier = new Map<T, T>();
  readonly #taken = new Set<T>();
  readonly #before: T[];
  readonly #after: T[];

  constructor(before: T[], after: T[]) {
    this.#before = before;
    this.#after = after;
  }

  /** Does nothing if either box is missing or already has a partner. */
  join(old: T | undefined, now: T | undefined): void {
    if (!old || !now || this.#taken.has(old) || this.earlier.has(now)) return;
    this.#taken.add(old);
    this.earlier.set(now, old);
  }

  joinInOrder(olds: T[], news: T[]): void {
    for (const [index, old] of olds.entries()) this.join(old, news[index]);
  }

  oldLeft(): T[] {
    return this.#before.filter((box) => !this.#taken.has(box));
  }

  newLeft(): T[] {
    return this.#after.filter((box) => !this.earlier.has(box));
  }
}

export function groupBy<T>(items: T[], keys: (item: T) => Iterable<string>): Map<string, T[]> {
  const groups = new Map<string, T[]>();
  for (const item of items) {
    for (const key of keys(item)) {
      const group = groups.get(key);
      if (group) group.push(item);
      else groups.set(key, [item]);
    }
  }
  return groups;
}

function* matchingGroups<T>(pairs: Pairs<T>, key: (box: T) => string): Generator<[T[], T[]]> {
  const news = groupBy(pairs.newLeft(), (box) => [key(box)]);
  for (const [name, olds] of groupBy(pairs.oldLeft(), (box) => [key(box)])) yield [olds, news.get(name) ?? []];
}

function pairEqual<T>(pairs: Pairs<T>, key: (box: T) => string): void {
  for (const [olds, news] of matchingGroups(pairs, key)) if (olds.length === news.length) pairs.joinInOrder(olds, news);
}

/** Where a repeated label gained or lost a box, position means nothing, so only boxes in one state are paired. */
function pairRepeated<T extends Box>(pairs: Pairs<T>): Set<T> {
  for (const [olds, news] of matchingGroups(pairs, (box) => `${box.checked}${box.label}`)) {
    pairs.joinInOrder(olds, news);
  }
  return new Set([...matchingGroups(pairs, (box) => box.label)].flatMap(([, news]) => news));
}

function pairReworded<T extends Box>(pairs: Pairs<T>, before: T[], after: T[]): void {
  const wordings = new Map([...before, ...after].map((box) => [box, { ...wordingOf(box.label), box }]));
  const worded = (boxes: T[]): Worded<T>[] => boxes.flatMap((box) => wordings.get(box) ?? []);
  const [oldUses, newUses] = [byWord(worded(before)), byWord(worded(after))];
  // What many rows share, such as a dashboard's "Update dependency", says little about which row this is.
  const weight = (word: string): number =>
    Math.max(oldUses.get(word)?.length ?? 1, newUses.get(word)?.length ?? 1) ** -2;
  const left = (): [Worded<T>[], Worded<T>[]] => [worded(pairs.oldLeft()), worded(pairs.newLeft())];
  const join = (found: [Worded<T>, Worded<T>][]): void => {
    for (const [old, now] of found) pairs.join(old.box, now.box);
  };
  const matching = (test: (a: Worded<T>, b: Worded<T>) => boolean): [Worded<T>, Worded<T>][] =>
    candidates(...left()).filter(([a, b]) => test(a, b));

  join(unrivalled(matching((a, b) => a.words.length === b.words.length && isRewording(a, b))));
  join(unrivalled(matching((a, b) => a.marker !== undefined && a.marker === b.marker && overlap(a, b, weight) >= 0.3)));
  join(unrivalled(matching(isRewording)));
  join(samePosition(...left()).filter(([a, b]) => isRewording(a, b)));
  // A looser likeness may show that nothing flipped, but is never the evidence for a flip.
  join(matching((a, b) => a.box.checked === b.box.checked && (isRewording(a, b) || overlap(a, b, weight) > 0.5)));
}

function byWord<W extends Wording>(wordings: W[]): Map<string, W[]> {
  return groupBy(wordings, ({ words }) => new Set(words));
}

function samePosition<W>(olds: W[], news: W[]): [W, W][] {
  if (olds.length !== news.length) return [];
  return olds.flatMap((old, index): [W, W][] => (news[index] ? [[old, news[index]]] : []));
}

function candidates<W extends Wording>(olds: W[], news: W[]): [W, W][] {
  if (olds.length <= RARE && news.length <= RARE) return olds.flatMap((old) => news.map((now): [W, W] => [old, now]));
  const uses = byWord(news);
  const opposite = new Map(samePosition(olds, news));
  return olds.flatMap((old) => {
    const sharing = old.words
      .map((word) => uses.get(word) ?? [])
      .filter((users) => users.length > 0 && users.length <= RARE)
      .sort((a, b) => a.length - b.length)
      .slice(0, WORDS_TRIED);
    return [...new Set([opposite.get(old), ...sharing.flat()])].flatMap((now): [W, W][] => (now ? [[old, now]] : []));
  });
}

/** The matches in which neither side matches anything else. */
function unrivalled<W>(matches: [W, W][]): [W, W][] {
  const counts = new Map<W, number>();
  for (const side of matches.flat() as W[]) counts.set(side, (counts.get(side) ?? 0) + 1);
  return matches.filter(([old, now]) => counts.get(old) === 1 && counts.get(now) === 1);
}
