import fc from "fast-check";
import { expect, it } from "vitest";
import { DAY } from "../core/duration.ts";
import { Refusal } from "../core/errors.ts";
import { parseWhen, splitWhen } from "./index.ts";
import { NEW_YORK, NOW } from "./when.test-support.ts";

const RUNS = { seed: 20270101, numRuns: 1500 };
const oneOf = (list: string) => fc.constantFrom(...list.split(/\s*\|\s*/));

const times = oneOf(`30m | in 2h and 30m | in an hour | at 3pm | 20:00 | at 9 | at noon | tomorrow | tomorrow 9:00 |
  on monday at 10am | March 20 | 3pm Europe/Berlin | every 2h | every weekday at 9 | every month on the 31st | every day`);
const lookalikes = oneOf(`may | march | second | now | get | cream | minute | day | week | month | last | next | first |
  a | in | on | at | and | other | until | time | mart | satellite | monitor | decide | friday's | v2.10 | #12 | est.ts`);
const anyWord =
  oneOf(`at | in | on | every | other | the | of | and | to | until | next | from | starting | except | 3 |
  10 | 30 | 0 | 31st | 3pm | 9:00 | 03/04 | 2h | 2 | days | week | month | year | second | sat | sun | monday | weekdays | may |
  feb | tomorrow | tonight | night | noon | midnight | daily | last | UTC | Europe/Berlin | milk | call`);
const instants = fc.integer({ min: NOW, max: NOW + 366 * DAY });

function unlessRefused<Result>(read: () => Result): Result | undefined {
  try {
    return read();
  } catch (error) {
    if (error instanceof Refusal) return undefined;
    throw error;
  }
}

it("never changes a time for the text around it, nor takes a word of that text", () => {
  const texts = fc.tuple(lookalikes, oneOf("milk | Bob | tickets")).map((words) => words.join(" "));
  let read = 0;
  fc.assert(
    fc.property(times, texts, instants, fc.boolean(), (time, text, now, isLast) => {
      const words = (isLast ? `${text} ${time}` : `${time} ${text}`).split(" ");
      const when = unlessRefused(() => splitWhen(words, now, NEW_YORK));
      if (!when) return;
      read++;
      expect({ ...when, guess: undefined }).toEqual({ ...parseWhen(time, now, NEW_YORK), rest: text.split(" ") });
    }),
    RUNS,
  );
  expect(read).toBeGreaterThan(0.85 * RUNS.numRuns);
});

it("loses and invents no word: what is not in the text is, read alone, the same time", () => {
  let read = 0;
  fc.assert(
    fc.property(fc.array(anyWord, { minLength: 2, maxLength: 7 }), instants, (words, now) => {
      const result = unlessRefused(() => splitWhen(words, now, NEW_YORK));
      if (!result) return;
      read++;
      const { rest, guess: _, ...when } = result;
      const readings = remainders(words, rest).map((time) =>
        unlessRefused(() => parseWhen(time.join(" "), now, NEW_YORK)),
      );
      expect(readings).toContainEqual(when);
      expect(when.due).toBeGreaterThan(now);
    }),
    RUNS,
  );
  expect(read).toBeGreaterThan(150);
});

/** What is left of `words` by each way of taking `taken` out of them, in order. */
function remainders([first, ...others]: string[], taken: string[]): string[][] {
  if (first === undefined) return taken.length === 0 ? [[]] : [];
  const kept = remainders(others, taken).map((rest) => [first, ...rest]);
  return first === taken[0] ? [...kept, ...remainders(others, taken.slice(1))] : kept;
}
