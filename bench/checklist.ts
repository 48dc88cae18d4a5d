import { diffCheckboxes, parseTaskItems } from "../src/checklist/index.ts";
import { type Figure, median, millisecondsOf } from "./figure.ts";

const lines = (count: number, line: (index: number) => string): string =>
  Array.from({ length: count }, (_, index) => line(index)).join("\n");

/** Repeats a line until the text has this many bytes. */
const filled = (bytes: number, line: string): string => `${line}\n`.repeat(bytes / (line.length + 1));

/** Each prepares its work for a share of the full size. */
const CASES: Record<string, (share: number) => () => unknown> = {
  "parse 10,000 items": (share) => parsing(lines(10_000 * share, (n) => `- [ ] Port module ${n}`)),
  "parse a 1 MB log": (share) => parsing(filled(1e6 * share, "[12:00:01] INFO request served in 3 ms")),
  "parse 1 MB of quotes with lazy lines": (share) => parsing(filled(1e6 * share, "> # A quoted heading\nand a line")),
  "diff 10,000 items, one ticked": (share) => diffing(10_000 * share, (n) => `Port module ${n}`),
  "diff 10,000 items, all reworded and reversed": (share) =>
    diffing(10_000 * share, (n) => `Port module ${10_000 * share - 1 - n} (soon)`),
};

function parsing(markdown: string): () => unknown {
  return () => parseTaskItems(markdown);
}

function diffing(count: number, label: (index: number) => string): () => unknown {
  const before = lines(count, (n) => `- [ ] Port module ${n}`);
  const after = lines(count, (n) => `- [${n === 7 ? "x" : " "}] ${label(n)}`);
  return () => {
    if (diffCheckboxes(before, after)?.flips?.length !== 1) throw new Error("The tick was not found.");
  };
}

export default async function measure(): Promise<Figure[]> {
  const figures: Figure[] = [];
  for (const [name, prepare] of Object.entries(CASES)) {
    const [whole, tenth] = [prepare(1), prepare(0.1)];
    const wholes: number[] = [];
    const tenths: number[] = [];
    whole();
    for (let round = 0; round < 7; round++) {
      wholes.push(await millisecondsOf(whole));
      // Ten runs make as much garbage as the whole does, so both pay for collecting it.
      tenths.push((await millisecondsOf(() => Array.from({ length: 10 }, tenth))) / 10);
    }
    const baseline = { name: "a tenth of it", value: median(tenths) };
    figures.push({ name, unit: "ms", value: median(wholes), baseline, target: { atMost: 15 } });
  }
  return figures;
}
