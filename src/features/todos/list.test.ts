import { expect, test } from "vitest";
import { listOf, sketchOf, writerFrom } from "../../../test/support/todo-sketch.ts";
import { outline, progressOf, withAdded, without, withStatus, withText } from "./list.ts";

const nested = () => listOf("[ ] a", "  [x] b", "  [ ] c", "    [>] d", "[ ] e");

test("a sub-item stands under its parent, wherever it was added", () => {
  const list = withAdded(nested(), ["  f\n g "], "1", writerFrom(6));
  expect(sketchOf(list)).toEqual(["[ ] a", "  [x] b", "  [ ] c", "    [>] d", "  [ ] f g", "[ ] e"]);
});

test("closing an item closes what is open below it, and leaves the rest", () => {
  expect(sketchOf(withStatus(nested(), ["1"], "cancelled"))).toEqual([
    "[-] a",
    "  [x] b",
    "  [-] c",
    "    [-] d",
    "[ ] e",
  ]);
});

test("the last sub-item does not complete its parent", () => {
  expect(sketchOf(withStatus(nested(), ["3"], "completed"))[0]).toBe("[ ] a");
});

test("an open sub-item reopens everything above it", () => {
  const done = withStatus(nested(), ["1"], "completed");
  expect(sketchOf(withStatus(done, ["4"], "pending"))).toEqual(["[ ] a", "  [x] b", "  [ ] c", "    [ ] d", "[ ] e"]);
  expect(sketchOf(withAdded(done, ["f"], "2", writerFrom(6))).slice(0, 3)).toEqual(["[ ] a", "  [ ] b", "    [ ] f"]);
});

test("removing an item removes its sub-items", () => {
  expect(sketchOf(without(nested(), ["3"]))).toEqual(["[ ] a", "  [x] b", "[ ] e"]);
});

test("an item whose parent is gone is not lost", () => {
  expect(outline(nested().items.slice(1)).map(({ text }) => text)).toEqual(["b", "c", "d", "e"]);
});

test("cancelled items count neither way", () => {
  expect(progressOf(listOf("[x] a", "[-] b", "[>] c"))).toEqual({ done: 1, total: 2 });
});

test("bad edits are refused with their cause", () => {
  expect(() => withStatus(nested(), ["9"], "completed")).toThrow('no item 9 in "Plan"');
  expect(() => withText(nested(), "1", " \n", "person")).toThrow("needs some text");
  expect(() => withAdded(nested(), ["x".repeat(2001)], undefined, writerFrom(6))).toThrow("at most 2000 characters");
});
