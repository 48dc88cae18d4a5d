import { stripVTControlCharacters } from "node:util";
import fc from "fast-check";
import stringWidth from "string-width";
import { expect, test } from "vitest";
import { listOf } from "../../../../test/support/todo-sketch.ts";
import { draw } from "./draw.ts";
import { STYLE_NAMES } from "./styles.ts";

const sample = listOf("[x] Reproduce", "[>] Back off between attempts, with jitter", "  [ ] 翻译 🌏", "[-] Captcha");
const numbered = (count, mark, from = 1) =>
  Array.from({ length: count }, (_, index) => `[${mark}] Step ${from + index}`);

test("the five looks", () => {
  expect(`\n${STYLE_NAMES.map((style) => draw(sample, { style, width: 36 })).join("\n\n")}\n`).toMatchInlineSnapshot(`
    "
      Plan                         1/3
      ━━━━━━━━━──────────────────  33%

      1  ✓  Reproduce
      2  ●  Back off between attempts,
            with jitter
      3    ○  翻译 🌏
      4  –  Captcha

    █▀▀▀▀▀▀▀▀▀▀▀▀▀▀▀▀▀▀▀▀▀▀▀▀▀▀▀▀▀▀▀▀▀▀█
    █ PLAN                         1/3 █
    █ █████████░░░░░░░░░░░░░░░░░░  33% █
    █▄▄▄▄▄▄▄▄▄▄▄▄▄▄▄▄▄▄▄▄▄▄▄▄▄▄▄▄▄▄▄▄▄▄█
    █ 1 [■] Reproduce                  █
    █ 2 [►] Back off between attempts, █
    █       with jitter                █
    █ 3   [ ] 翻译 🌏                  █
    █ 4 [-] Captcha                    █
    █▄▄▄▄▄▄▄▄▄▄▄▄▄▄▄▄▄▄▄▄▄▄▄▄▄▄▄▄▄▄▄▄▄▄█

    ╔══════════════════════════════════╗
    ║ $ Plan                       1/3 ║
    ║ [=======>·················]  33% ║
    ╟──────────────────────────────────╢
    ║ 1  ok Reproduce                  ║
    ║ 2 >>> Back off between attempts, ║
    ║       with jitter                ║
    ║ 3   ··· 翻译 🌏                  ║
    ║ 4  -- Captcha                    ║
    ╚══════════════════════════════════╝

    ╭──────────────────────────────────╮
    │ Plan                         1/3 │
    │ ●●●●●●●●●··················  33% │
    │                                  │
    │ 1  ✓  Reproduce                  │
    │ 2  ▸  Back off between attempts, │
    │       with jitter                │
    │ 3    ◇  翻译 🌏                  │
    │ 4  ×  Captcha                    │
    ╰──────────────────────────────────╯

      Plan                         1/3
      [########-----------------]  33%
      1 [x] Reproduce
      2 [>] Back off between attempts,
            with jitter
      3   [ ] 翻译 🌏
      4 [-] Captcha
    "
  `);
});

test("columns line up, and no text is lost, at any width", () => {
  const pieces = [
    "a",
    "word",
    " ",
    " ",
    "漢字",
    "한글",
    "ｶﾅ",
    "🎉",
    "👨‍👩‍👧",
    "🇯🇵",
    "❤️",
    "1️⃣",
    "👍🏽",
    "é",
    "e\u0301",
    "x".repeat(40),
  ];
  const text = fc.array(fc.constantFrom(...pieces), { maxLength: 25 }).map((parts) => `a${parts.join("")}`.trim());
  const width = fc.oneof(fc.integer({ min: 30, max: 36 }), fc.integer({ min: 30, max: 200 }));
  const texts = fc.array(text, { minLength: 1, maxLength: 10 });
  const property = fc.property(texts, text, width, fc.boolean(), (items, title, width, colour) => {
    const list = { ...listOf(...items.map((item, depth) => `${"  ".repeat(depth)}[ ] ${item}`)), title };
    for (const style of STYLE_NAMES) {
      const widths = draw(list, { style, width, colour })
        .split("\n")
        .map((line) => stringWidth(line));
      if (style === "minimalist" || style === "plain") expect(Math.max(...widths)).toBe(width - 2);
      else expect(new Set(widths)).toEqual(new Set([width]));
    }
    const unwrapped = draw(list, { style: "plain", width }).replace(/\s/g, "");
    for (const item of items) expect(unwrapped).toContain(item.normalize().replace(/\s/g, ""));
  });
  fc.assert(property, { seed: 1, numRuns: 60 });
});

test("every style puts an item's text in the same column", () => {
  const column = (style) => /^(.*)Reproduce/m.exec(draw(sample, { style, width: 40 }))[1].length;
  expect(new Set(STYLE_NAMES.map(column)).size).toBe(1);
});

test("colour changes nothing but colour, and the plain form is ASCII", () => {
  const coloured = draw(sample, { style: "modern", width: 40, colour: true });
  expect(coloured).toContain("\x1b[");
  expect(stripVTControlCharacters(coloured)).toBe(draw(sample, { style: "modern", width: 40 }));
  const long = listOf(...numbered(9, "x"), ...numbered(20, " "), `[>] ${"long ".repeat(99)}`);
  expect(draw(long, { style: "plain", width: 40, colour: true, rows: 5 })).toMatch(/^[ -~\n]+$/);
});

test("control characters never reach the terminal", () => {
  const list = { ...listOf("[ ] a\x1b[2Jb\u202ec"), title: "t\x07" };
  expect(draw(list, { style: "plain", width: 60 })).toMatch(/t\\u0007[\s\S]*a\\u001b\[2Jb\\u202ec/);
});

test("a long list folds what is done, but not what has just been done", () => {
  const list = listOf(...numbered(10, "x"), "[-] Dropped", ...numbered(2, " ", 12));
  expect(
    draw(list, { style: "plain", width: 40, rows: 12, fresh: ["10"] })
      .split("\n")
      .slice(2),
  ).toEqual(["     [x] ... 9 done, 1 cancelled", "  10 [x] Step 10", "  12 [ ] Step 12", "  13 [ ] Step 13"]);
  expect(draw(list, { style: "plain", width: 40, rows: 13 })).toContain("Step 1\n");
});

test("a very long one keeps what is in progress, under its parent", () => {
  const list = listOf(...numbered(998, " "), "[x] Parent", "  [>] Busy");
  expect(draw(list, { style: "plain", width: 40, rows: 3 }).split("\n").slice(2)).toEqual([
    "     1 [ ] Step 1",
    "   999 [x] Parent",
    "  1000   [>] Busy",
    "           ... 997 more to do",
  ]);
});

test("the bar is neither empty nor full until the list is", () => {
  const bar = (...lines) => draw(listOf(...lines), { style: "plain", width: 30 }).split("\n")[1];
  expect(bar("[x] a", ...numbered(999, " "))).toMatch(/\[#-+\] +1%/);
  expect(bar("[ ] a", ...numbered(999, "x"))).toMatch(/\[#+-\] +99%/);
  expect(bar("[x] a", "[-] b")).toMatch(/\[#+\] 100%/);
});
