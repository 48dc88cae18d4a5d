import stringWidth from "string-width";
import { expect, it } from "vitest";
import wrapAnsi from "wrap-ansi";
import { widthOf, wrapped } from "./columns.ts";

it("measures each character as the Unicode tables do", () => {
  const characters = Array.from({ length: 0x2800 - 0x20 }, (_, index) => String.fromCodePoint(0x20 + index));
  expect(characters.filter((each) => widthOf(`${each}a`) !== stringWidth(`${each}a`))).toEqual([]);
});

it.each(["", "  two  gaps ", "exactly ten", "ten here ✓", "\x1b[1mbold\x1b[0m", "漢字漢字漢字"])("wraps %j", (text) => {
  expect(wrapped(text, 10)).toEqual(wrapAnsi(text, 10, { hard: true }).split("\n"));
});
