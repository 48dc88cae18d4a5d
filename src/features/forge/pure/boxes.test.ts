import fc from "fast-check";
import { expect, test } from "vitest";
import { ownBoxes, traceBoxes } from "../../../checklist/diff.ts";
import { keyOfBox, noteEdit, recordOf, settleBoxes, vouchedFor } from "./boxes.ts";

const LABELS = ["alpha", "beta", "gamma"];
const textOf = (states) => LABELS.map((label, box) => `- [${states[box] ? "x" : " "}] ${label}`).join("\n");

/** Clicks, some within one second, each with the places in line of its one or two deliveries. */
const windows = (...roles) => {
  const click = fc.record({
    box: fc.nat(LABELS.length - 1),
    role: fc.constantFrom(...roles),
    gap: fc.nat(1),
    arrivals: fc.array(fc.nat(99), { minLength: 1, maxLength: 2 }),
  });
  return fc.array(fc.array(click, { minLength: 1, maxLength: 8 }), { maxLength: 3 });
};

/** Plays one window after another, and reports on each. */
function play(clickWindows, check) {
  const states = LABELS.map(() => false);
  const record = recordOf(textOf(states), 0);
  let at = 0;
  for (const clicks of clickWindows) {
    const start = [...states];
    at += 15;
    const deliveries = clicks.flatMap(({ box, role, gap, arrivals }) => {
      const before = textOf(states);
      states[box] = !states[box];
      at += gap;
      return arrivals.map((place) => ({ place, role, at, trace: traceBoxes(before, textOf(states)) }));
    });
    for (const { trace, role, at } of deliveries.sort((a, b) => a.place - b.place)) {
      noteEdit(record, trace, { role, login: role }, at);
    }
    const keys = ownBoxes(textOf(states)).map(keyOfBox);
    const flips = settleBoxes(record, textOf(states)).map(({ key, checked }) => [keys.indexOf(key), checked]);
    check({ clicks, start, states, flips, shown: vouchedFor(record, textOf(states)).body });
  }
}

test("however deliveries are reordered and repeated, writers' clicks settle into exactly the net change", () => {
  const check = ({ start, states, flips, shown }) => {
    expect(flips).toEqual(states.flatMap((state, box) => (state === start[box] ? [] : [[box, state]])));
    expect(shown).toBe(textOf(states));
  };
  fc.assert(
    fc.property(windows("writer"), (all) => play(all, check)),
    { seed: 7, numRuns: 300 },
  );
});

test("a box that a stranger touched last never flips, and one that only writers touched always does", () => {
  fc.assert(
    fc.property(windows("writer", "foreign"), (all) => {
      const touched = new Set();
      play(all, ({ clicks, start, states, flips }) => {
        for (const { box, role } of clicks) if (role === "foreign") touched.add(box);
        for (const box of LABELS.keys()) {
          const flipped = flips.some(([index]) => index === box);
          if (clicks.findLast((click) => click.box === box)?.role === "foreign") expect(flipped).toBe(false);
          if (!touched.has(box)) expect(flipped).toBe(states[box] !== start[box]);
        }
      });
    }),
    { seed: 7, numRuns: 300 },
  );
});
