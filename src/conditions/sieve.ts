import { HAYSTACKS, type Key } from "./clauses.ts";
import type { Condition } from "./condition.ts";
import type { Facts } from "./facts.ts";

type Requirement = Condition["required"][number];

/** Up to this many conditions are judged sooner than a long text is scanned. */
const FEW = 8;

/**
 * Finds the few of many rules whose conditions may hold, in time that depends on the event alone. Each rule is filed
 * under three letters in a row that one of its clauses cannot match without: those that the fewest others need too.
 */
export class Sieve<Item> {
  readonly #items: readonly Item[];
  readonly #unfiled: number[] = [];
  readonly #filed = new Map<Key, Map<number, number[]>>();
  readonly #reasons = new Map<Item, string>();

  /** An item without a condition always passes. */
  constructor(items: readonly Item[], conditionOf: (item: Item) => Condition | undefined) {
    this.#items = items;
    const options = items.map((item) => (conditionOf(item)?.required ?? []).flatMap(optionOf));
    const isWorthIt = options.filter((each) => each.length > 0).length > FEW;
    const demand = new Map<number, number>();
    for (const triple of options.flat().flatMap(({ triples }) => triples.flat()))
      demand.set(triple, (demand.get(triple) ?? 0) + 1);
    const rarest = (triples: number[]): number => least(triples, (triple) => demand.get(triple) ?? 0) ?? 0;

    for (const [position, item] of items.entries()) {
      const choices = (options[position] ?? []).map((option) => ({ ...option, triples: option.triples.map(rarest) }));
      const best = least(choices, ({ triples }) => triples.reduce((sum, triple) => sum + (demand.get(triple) ?? 0), 0));
      if (!best || !isWorthIt) {
        this.#unfiled.push(position);
        continue;
      }
      const drawer = this.#filed.get(best.key) ?? new Map<number, number[]>();
      this.#filed.set(best.key, drawer);
      for (const triple of best.triples) if (!drawer.get(triple)?.push(position)) drawer.set(triple, [position]);
      this.#reasons.set(item, best.failed);
    }
  }

  /** Those that still need judging, in their order. */
  sift(facts: Facts): readonly Item[] {
    if (this.#filed.size === 0) return this.#items;
    const hits = new Set<number[]>();
    for (const [key, drawer] of this.#filed) {
      forEachTriple(HAYSTACKS[key]?.(facts) ?? "", (triple) => {
        const positions = drawer.get(triple);
        if (positions) hits.add(positions);
      });
    }
    const positions = new Set(this.#unfiled.concat([...hits].flat()));
    return [...positions].sort((a, b) => a - b).map((position) => this.#items[position] as Item);
  }

  /** The clause that failed whenever `sift` left this item out; undefined if it never does. */
  reasonFor(item: Item): string | undefined {
    return this.#reasons.get(item);
  }
}

/** A clause can be filed if each of its alternatives has a clue of three letters. */
function optionOf({ key, failed, clues }: Requirement): { key: Key; failed: string; triples: number[][] }[] {
  const triples = clues.map((pieces) => {
    const found: number[] = [];
    for (const piece of pieces) forEachTriple(piece, (triple) => found.push(triple));
    return found;
  });
  return HAYSTACKS[key] && triples.every((each) => each.length > 0) ? [{ key, failed, triples }] : [];
}

/** As numbers, alike for both letter cases. Some different triples share one, which only costs a judgement. */
function forEachTriple(text: string, visit: (triple: number) => void): void {
  let triple = 0;
  for (let index = 0; index < text.length; index++) {
    triple = ((triple << 8) | (text.charCodeAt(index) & 0xff) | 0x20) & 0xffffff;
    if (index >= 2) visit(triple);
  }
}

function least<Value>(values: Value[], costOf: (value: Value) => number): Value | undefined {
  return values.reduce((best, value) => (best === undefined || costOf(value) < costOf(best) ? value : best), values[0]);
}
