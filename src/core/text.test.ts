import { expect, it } from "vitest";
import { closingQuestion } from "./question.ts";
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

it.each([
  "Shall I go on?",
  "Done with A.\n\n**Should I also do B?**",
  "Which one?\n\n1. Postgres\n2. SQLite",
  "Want me to push? I can wait.",
  "続けますか？",
  "Shall I drop it?\n\n```sql\nDROP TABLE x;\n```\nThis cannot be undone.",
  "A or B?\n\nEither works, but A is simpler.",
  "Let me know which you prefer.",
  "Is that right?\n\n[thread:login]",
])("finds the question in %j", (reply) => {
  expect(closingQuestion(reply)).toBeDefined();
});

it.each([
  "Done.",
  "## What changed?\n\nThe parser.",
  "Was it the port?\nYes.\nI changed it.\nAll tests pass.",
  "Why did it fail? The port was taken.\n\nIt is fixed now.",
  "I used `a ? b : c` here.",
  "See https://example.com/?q=1 for more.",
  "Here it is:\n```\nok?\n```",
  "All green. Let me know if you need anything else.",
])("finds no question in %j", (reply) => {
  expect(closingQuestion(reply)).toBeUndefined();
});
