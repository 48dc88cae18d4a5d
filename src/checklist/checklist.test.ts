import { readFileSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { checklistBlocks, diffCheckboxes, parseTaskItems, parseTasks } from "./index.ts";

const cases = (file) =>
  readFileSync(new URL(`../../test/fixtures/forge/${file}`, import.meta.url), "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
const list = (...items) => items.map((item) => `- ${item}`).join("\n");

describe("parseTaskItems", () => {
  test.each(cases("task-lists.jsonl"))("draws what Gitea draws: $name", ({ markdown, boxes }) => {
    expect(parseTaskItems(markdown)).toStrictEqual(boxes);
  });

  test.each([
    ["a used footnote, last", "[^n]: - [ ] note\n\nSee[^n]\n\n- [ ] body", ["body", "note"]],
    ["an unused footnote", "[^n]: text\n\n    - [ ] note\n\n- [ ] body", ["body"]],
    ["a definition", "Term\n: - [ ] one\n  - [ ] two", ["one", "two"]],
    ["a colon with no term", ": - [ ] one", []],
    ["a box below its bullet", "*\n  [ ] late", ["late"]],
    ["a first line of one dash, which opens front matter", "-\n  [ ] late", []],
    ["dollars that open no math", "$$5 each\n\n- [ ] one", ["one"]],
    ["lone carriage returns", "- [ ] one\r- [ ] two", ["one", "two"]],
    ["a table head", "- [ ] a | b\n  --|--\n- [ ] c", ["c"]],
    ["math on one line", "$$x$$\n- [ ] one", ["one"]],
    ["math that ends with its item", "- [ ] one\n  $$\n  - [ ] hidden\n- [ ] two", ["one", "two"]],
  ])("%s", (_, markdown, labels) => {
    expect(parseTaskItems(markdown).map(({ label }) => label)).toEqual(labels);
  });
});

test("a long text reads as its parts do", () => {
  const parts = Array.from(
    { length: 300 },
    (_, n) => `${"text\n\n".repeat(n % 7)}> [!TIP]\n> - [x] a\n\n- [ ] term\n  : b\n- [ ] ${n}\n\n# h\n\n`,
  );
  const read = (markdown) => parseTasks(markdown).map(({ label, alert }) => [label, alert]);
  expect(read(parts.join(""))).toEqual(parts.flatMap(read));
});

test("parseTasks gives each box's depth, line and heading", () => {
  const markdown =
    "---\na: 1\n---\n- [ ] top\r\n\r\n## Next\n- plain\n  - [x] one\n    - [ ] two\n\n> [!TIP]\n> - [ ] tip";
  expect(parseTasks(markdown)).toMatchObject([
    { label: "top", depth: 0, line: 4, heading: undefined, alert: false },
    { label: "one", depth: 0, line: 8, heading: "Next" },
    { label: "two", depth: 1, line: 9, heading: "Next" },
    { label: "tip", depth: 0, line: 12, quoted: true, alert: true },
  ]);
});

test("checklistBlocks gives whole lists, without prose, code or plain quotes", () => {
  const markdown =
    "Hi\r\n\r\n- [ ] a\r\n  - note\r\n\r\nOr\n\n- plain\n\n> - [ ] theirs\n\n```\n- [ ] code\n```\n1. [x] b";
  expect(checklistBlocks(markdown)).toEqual(["- [ ] a\n  - note", "1. [x] b"]);
});

describe("diffCheckboxes", () => {
  test.each(cases("checklist-edits.jsonl"))("$name", ({ before, after, expect: change }) => {
    expect(diffCheckboxes(before, after)).toStrictEqual(change);
  });

  test.each([
    ["Update the changelog", "Update changelog"],
    ["Send teh report", "Sent the report"],
    ["Write the docs", "**Write** the documentation ✅"],
    ["Book a room", "Done: book a room"],
    ["1. Plan", "2. Plan"],
    ["Fix sign in", "Fix sign-in today"],
    ["Fix login", "Fix login (branch fix-12)"],
    ["Fix login", "[Fix login](https://example.test/fix-12)"],
    ["更新文档", "更新文档（已完成）"],
    ["<!-- zod -->Update zod to v4", "<!-- zod -->Update zod to v5"],
  ])("a tick survives rewording %s as %s", (old, label) => {
    const change = diffCheckboxes(list(`[ ] ${old}`, "[ ] other"), list("[ ] other", `[x] ${label}`));
    expect(change).toEqual({ flips: [{ label, checked: true }] });
  });

  test.each([
    ["Delete the old staging database", "Delete the old production database"],
    ["Close #12", "Close #13"],
    ["Plan A", "Plan B"],
    ["Fix login", "Fix logout"],
    ["Use C", "Use C++"],
    ["Update dependency react to v19", "Update dependency react-dom to v19"],
    ["Update @types/node", "Update node"],
  ])("%s is not taken for %s", (old, label) => {
    expect(diffCheckboxes(list(`[ ] ${old}`), list(`[x] ${label}`))).toEqual({ flips: null });
    expect(diffCheckboxes(list(`[x] ${old}`), list(`[ ] ${label}`))).toBeNull();
  });

  test("rows that start alike are told apart by their rare words", () => {
    const rows = (first) => list(`[x] Update dependency ${first}`, "[ ] Update dependency vite to v7");
    expect(diffCheckboxes(rows("zod to v4"), rows("zod to v5"))).toBeNull();
    expect(diffCheckboxes(rows("zod to v4"), rows("pino to v9"))).toEqual({ flips: null });
  });

  test("equal labels follow their heading or parent", () => {
    expect(diffCheckboxes("# A\n- [x] ok\n# B\n- [ ] ok", "# B\n- [ ] ok\n# A\n- [x] ok")).toBeNull();
    expect(diffCheckboxes("- A\n  - [x] ok\n- B\n  - [ ] ok", "- B\n  - [x] ok")).toEqual({
      flips: [{ label: "ok", checked: true }],
    });
  });

  test.each([
    (name, state) => `**${name}**\n- [${state}] ok\n\n`,
    (name, state) => `<details><summary>${name}</summary>\n\n- [${state}] ok\n\n</details>\n\n`,
  ])("equal labels follow the text that introduces them (%#)", (part) => {
    const before = part("Linux", "x") + part("macOS", " ");
    expect(diffCheckboxes(before, part("macOS", " ") + part("Linux", "x"))).toBeNull();
    expect(diffCheckboxes(before, part("Debian", "x") + part("Darwin", "x"))).toEqual({
      flips: [{ label: "ok", checked: true }],
    });
  });

  test("a ticked item may be reworded, but one that names another choice is a new tick", () => {
    expect(diffCheckboxes(list("[x] Write the parser tests"), list("[x] Add the parser tests"))).toBeNull();
    expect(diffCheckboxes(list("[x] Use Postgres"), list("[x] Use SQLite"))).toEqual({ flips: null });
  });

  test("an item that was split in two is not guessed at", () => {
    const after = list("[x] Add tests for the parser", "[ ] Add tests for errors");
    expect(diffCheckboxes(list("[ ] Add tests"), after)).toEqual({ flips: null });
  });

  test("a tick is found in a long list whose every label changed", () => {
    const rows = (row) => list(...Array.from({ length: 500 }, (_, n) => row(n)));
    const after = rows((n) => `[${n === 492 ? "x" : " "}] Port module ${499 - n} (soon)`);
    expect(
      diffCheckboxes(
        rows((n) => `[ ] Port module ${n}`),
        after,
      ),
    ).toEqual({ flips: [{ label: "Port module 7 (soon)", checked: true }] });
  });

  test("whatever the order, the flips are exactly the boxes that changed", () => {
    const item = fc.record({
      label: fc.stringMatching(/^[a-c]{1,4}( [a-c]{1,4})?$/),
      was: fc.boolean(),
      is: fc.boolean(),
    });
    const lists = fc
      .uniqueArray(item, { selector: ({ label }) => label })
      .chain((items) => fc.tuple(fc.constant(items), fc.shuffledSubarray(items, { minLength: items.length })));
    const text = (items, state) => list(...items.map((each) => `[${each[state] ? "x" : " "}] ${each.label}`));
    fc.assert(
      fc.property(lists, ([before, after]) => {
        const flips = after.filter(({ was, is }) => was !== is).map(({ label, is }) => ({ label, checked: is }));
        expect(diffCheckboxes(text(before, "was"), text(after, "is"))).toEqual(flips.length ? { flips } : null);
      }),
      { seed: 7 },
    );
  });
});
