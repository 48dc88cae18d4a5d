import { expect, test } from "vitest";
import { crossValidate, examplesOf, figuresOf, measureDialogue, parseDialogues, predict, train } from "./index.ts";

const line = (value: unknown) => JSON.stringify(value);
const user = (text: string, more = {}) => ({ role: "user", text, ...more });
const agent = (text: string) => ({ role: "assistant", text });

/** Dialogues that differ only in the pause before each prompt, so that a model can learn nothing else. */
function paused(repo: string | undefined, shiftsAfterPause: boolean, count = 30) {
  const prompt = (gap_s: number) =>
    user("tune the parser cache size", { gap_s, shift: gap_s > 100 === shiftsAfterPause });
  const dialogue = (id: number) => ({
    id,
    repo,
    turns: [user("tune the parser cache size"), prompt(id % 2 ? 5000 : 5)],
  });
  return examplesOf(
    parseDialogues(Array.from({ length: count }, (_, id) => line(dialogue(id))).join("\n"), "data"),
    false,
  );
}

test("figures are counted over the turns, and equal scores stand together", () => {
  const scores = [
    [0.9, true],
    [0.8, false],
    [0.5, true],
    [0.5, false],
    [0.1, false],
    [0, false],
  ] as const;
  const figures = figuresOf(scores.map(([confidence, shift]) => ({ confidence, shift })));
  expect(figures.suggest).toMatchObject({ recall: 1, precision: 0.5, falseAlarms: 0.5 });
  expect(figures.auto).toMatchObject({ recall: 0.5, precision: 0.5, falseAlarms: 0.25 });
  expect(figures.best.f1).toBeCloseTo(2 / 3);
  expect(figures.averagePrecision).toBeCloseTo(0.75);
});

test("training learns what the labels say", () => {
  const model = train([paused("a", true)]);
  expect(figuresOf(predict(model, paused("b", true))).averagePrecision).toBe(1);
  expect(figuresOf(predict(model, paused("b", false))).averagePrecision).toBe(0.5);
});

test("a repository is scored by weights that saw none of it, in any file", () => {
  const agreeing = crossValidate([paused("a", true), paused("b", true)]);
  const opposed = crossValidate([paused("a", true), paused("a", true), paused("b", false)]);
  expect(agreeing.map((result) => figuresOf(result.predictions).averagePrecision)).toEqual([1, 1]);
  expect(opposed.map((result) => figuresOf(result.predictions).averagePrecision)).toEqual([0.5, 0.5, 0.5]);
  expect(opposed[0]).toMatchObject({ heldOut: "repository", folds: 2 });
});

test("a file without repositories is split by dialogue, unless it is too small to learn from", () => {
  const [large, small] = crossValidate([paused(undefined, true), paused(undefined, true, 8)]);
  expect(large).toMatchObject({ heldOut: "dialogue", folds: 5 });
  expect(large.predictions).toHaveLength(30);
  expect(small).toBeUndefined();
  expect(() => train([paused("a", true, 8)])).toThrow("at least 10 shifts");
});

test("a turn is judged from earlier turns alone, and borderline turns are not scored", () => {
  const turns = [
    agent("Hello"),
    user("fix the cache"),
    agent("Fixed"),
    user("write a haiku about autumn", { borderline: true }),
  ];
  const [short, long] = parseDialogues(
    [turns, [...turns, agent("An autumn haiku"), user("thanks")]].map((turns) => line({ id: 1, turns })).join("\n"),
    "data",
  );
  expect(measureDialogue(long, false).map(({ turn }) => turn)).toEqual([3, 5]);
  expect(measureDialogue(long, true).map(({ turn }) => turn)).toEqual([1, 2, 3, 4, 5]);
  expect(measureDialogue(long, false)[0]).toEqual(measureDialogue(short, false)[0]);
  expect(examplesOf([long], false)).toHaveLength(1);
});

test("a byte-order mark, CRLF, blank lines and the case of a role change nothing", () => {
  const clean = line({ id: "a", turns: [user("hello")] });
  expect(parseDialogues(`\ufeff${clean.replace("user", "User")}\r\n\r\n`, "data")).toEqual(
    parseDialogues(clean, "data"),
  );
});

test.each([
  ["{oops", /^data:2: .*JSON/],
  [line({ id: "b", turns: [{ role: "user" }] }), /^data:2: turns\.0\.text/],
  [line({ id: "b", turns: [{ role: "usr", text: "" }] }), /Did you mean "user"/],
])("a bad line is named: %s", (bad, message) => {
  expect(() => parseDialogues(`${line({ id: "a", turns: [] })}\n${bad}`, "data")).toThrow(message);
});
