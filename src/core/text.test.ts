import { expect, it } from "vitest";
import { clipToTokens, estimateTokens, printable, printableJson } from "./text.ts";

const HOSTILE = "a\u001b[2J\u009b31m\u0007\r\u202e\u007fb";

it("lets no control character reach a terminal, as text or as JSON", () => {
  expect(printable(HOSTILE)).toMatch(/^[ -~]+$/);
  expect(printableJson({ text: HOSTILE })).toMatch(/^[ -~]+$/);
  expect(JSON.parse(printableJson({ text: HOSTILE }, 2))).toEqual({ text: HOSTILE });
});

it.each(["word ", "語", "🎉"])("clips a run of %j to a number of tokens", (piece) => {
  const clipped = clipToTokens(piece.repeat(1000), 100);
  expect(estimateTokens(clipped)).toBeLessThanOrEqual(100);
  expect(estimateTokens(clipped)).toBeGreaterThan(90);
  expect(clipped.isWellFormed()).toBe(true);
});
