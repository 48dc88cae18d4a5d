import { expect, test } from "vitest";
import { listOf, sketchOf, writerFrom } from "../../../../test/support/todo-sketch.ts";
import { parseTaskItems } from "../../../checklist/index.ts";
import { readMarkdown, writeMarkdown } from "./markdown.ts";
import { mergeFile } from "./merge.ts";

const imported = (markdown, into = listOf()) => mergeFile(into, [], readMarkdown(markdown).tasks, writerFrom(100)).list;
const read = (markdown) => sketchOf(imported(markdown));

test.each([
  ["two spaces", "- [ ] a\n  - [x] b\n- [ ] c\n"],
  ["a byte-order mark and CRLF", "\ufeff- [ ] a\r\n  - [X] b\r\n- [ ] c\r\n"],
  ["tabs and other bullets", "* [ ] a\n\t+ [x] b\n• [ ] c"],
  ["blank lines and trailing spaces", "\n\n- [ ] a  \n\n    - [x] b\n\n\n- [ ] c \n\n"],
  ["too small an indent under a number", "1. [ ] a\n  - [x] b\n2) [ ] c"],
  ["too large an indent", "- [ ] a\n        - [x] b\n- [ ] c"],
  ["an indented whole", "Tasks:\n\n    - [ ] a\n      - [x] b\n    - [ ] c"],
  ["careless boxes", "-[] a\n  - [ x]b\n - [  ] c"],
  ["no bullets", "[ ] a\n  [x] b\n[ ] c"],
  ["symbols and no-break spaces", "☐ a\n\u00a0\u00a0✅ b\n-\u00a0[\u00a0] c"],
  ["squares and ticks", "- ⬜ a\n  - ✔️ b\n□ c"],
  ["colour codes", "\x1b[1m- [ ] a\x1b[0m\n  - [x] b\n- [ ] c"],
  ["an alert", "> [!NOTE]\n> - [ ] a\n>   - [x] b\n> - [ ] c"],
])("reads a list with %s", (_name, markdown) => {
  expect(read(markdown)).toEqual(["[ ] a", "  [x] b", "[ ] c"]);
});

test("reads the common marks for started and cancelled", () => {
  const markdown = "- [/] a\n- [~] b\n- [ ] c (in progress)\n- [-] d\n- [ ] ~~e~~\n- [x] ~~f~~ and ~~g~~";
  expect(read(markdown)).toEqual(["[>] a", "[>] b", "[>] c", "[-] d", "[-] e", "[x] ~~f~~ and ~~g~~"]);
});

test("joins a wrapped item, and leaves notes and prose out", () => {
  expect(read("- [ ] a long\n  line\n  - a note\n- [ ] b\nProse.\n")).toEqual(["[ ] a long line", "[ ] b"]);
});

test("a box under a plain bullet is nobody's sub-item", () => {
  expect(read("- [ ] a\n- Later\n  - [ ] b")).toEqual(["[ ] a", "[ ] b"]);
});

test("skips code, comments, quotations, front matter, links and empty boxes", () => {
  const markdown = [
    "---\n- [ ] front\n---",
    "- [ ] a\n  ```\n  - [ ] code\n  ```",
    "<!--\n- [ ] comment\n-->",
    "> - [ ] quoted",
    "- [x](https://example.com)\n- [ ]\n- [ ] b",
  ].join("\n\n");
  expect(read(markdown)).toEqual(["[ ] a", "[ ] b"]);
});

test("reads boxes inside a details element", () => {
  expect(read("<details>\n<summary>More</summary>\n- [ ] a\n</details>\n")).toEqual(["[ ] a"]);
});

test("the title is the heading that every task stands under", () => {
  expect(readMarkdown("# Launch\n## Now\n- [ ] a").title).toBe("Launch");
  expect(readMarkdown("Now\n---\n- [ ] a\n# Later").title).toBe("Now");
  expect(readMarkdown("- [ ] a").title).toBeUndefined();
  expect(readMarkdown("## Backend\n- [ ] a\n## Later\n- [ ] b").title).toBeUndefined();
});

test.each([
  ["hashes", "# Plan\n- [ ] a\n## Backend\n### API\n- [ ] b\n  - [ ] c\n## Later\n- [ ] d"],
  [
    "underlines and CRLF",
    "Plan\r\n====\r\n[ ] a\r\n\r\nBackend\r\n---\r\n#### API ####\r\n[ ] b\r\n  [ ] c\r\n\r\nLater\r\n---\r\n  [ ] d",
  ],
  [
    "no title, and hashes in code",
    "- [ ] a\n# Backend\n## API\n```\n# no\n```\n- [ ] b\n  - [ ] c\n# Empty\n# Later\n- [ ] d",
  ],
])("headings written with %s keep their items, also through an export", (_name, markdown) => {
  const exported = "# Plan\n\n- [ ] a\n\n## Backend\n\n### API\n\n- [ ] b\n  - [ ] c\n\n## Later\n\n- [ ] d\n";
  expect(writeMarkdown(imported(markdown))).toBe(exported);
  expect(writeMarkdown(imported(exported))).toBe(exported);
});

test("an export is a task list for a forge, and imports to the same list", () => {
  const list = listOf("[>] Use `a[0]` & <b>", "  [x] 翻译 🌏", "    [-] [ ] boxed", "[ ] - dashed");
  const markdown = writeMarkdown(list);
  expect(parseTaskItems(markdown).map(({ checked }) => checked)).toEqual([false, true, true, false]);
  expect(read(markdown)).toEqual(sketchOf(list));
  expect(readMarkdown(markdown).title).toBe("Plan");
});

test("an edited export updates its items, and removes none", () => {
  const list = imported("- [x] Parse\n  - [ ] Fuzz\n- [ ] Ship", listOf("[>] Parse", "[ ] Test", "[ ] Ship"));
  expect(sketchOf(list)).toEqual(["[x] Parse", "  [ ] Fuzz", "[ ] Test", "[ ] Ship"]);
  expect(list.items.map(({ id }) => id).sort()).toEqual(["1", "100", "2", "3"]);
});

test("an exported item that is ticked loses its note, and stays one item", () => {
  const list = listOf("[>] Ship");
  expect(sketchOf(imported(writeMarkdown(list).replace("[ ]", "[x]"), list))).toEqual(["[x] Ship"]);
});

test("a cancelled item with a strike of its own comes back as it was", () => {
  const list = listOf("[-] Use ~~npm~~ pnpm");
  expect(read(writeMarkdown(list))).toEqual(sketchOf(list));
});

test("names the bullets that it leaves out, except in code", () => {
  expect(readMarkdown("- [ ] a\n- [v] b\n\nProse\n\n1. c\n```\n- d\n```").skipped).toEqual([2, 6]);
});

test("refuses what is past a limit, and names the line", () => {
  expect(() => read(`- [ ] a\n- [ ] ${"b".repeat(2001)}`)).toThrow(/^Line 2: .*at most 2000/);
  expect(() => read("- [ ] a\n".repeat(5001))).toThrow("at most 5000 items");
});
