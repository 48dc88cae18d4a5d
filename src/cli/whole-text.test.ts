import { expect, it } from "vitest";
import { wholeText } from "./whole-text.ts";

it.each(["tell owl fix it --json", "tell owl --json fix it", "tell owl -- fix it"])("takes the text of %s", (line) => {
  expect(wholeText(["fix", "it"], line.split(" "))).toBe("fix it");
});

it.each([
  ["tell owl add a --json flag", "add a flag"],
  ["tell owl run npm test -- --watch", "run npm test --watch"],
])("refuses %s, which would lose a word", (line, left) => {
  expect(() => wholeText(left.split(" "), line.split(" "))).toThrow("put the text in quotes");
});
