import { expect, it } from "vitest";
import { formatDuration, MINUTE, parseDuration } from "./duration.ts";

it("writes durations as it reads them", () => {
  for (const text of ["45s", "1m30s", "1h", "1h30m", "2d3h"]) expect(formatDuration(parseDuration(text))).toBe(text);
  expect(parseDuration("1.5H")).toBe(90 * MINUTE);
});

it.each([
  ["1,5h", 'Did you mean "1.5h"?'],
  ["until 3pm", "Give one such as"],
  ["3pm", "Give one such as"],
  ["tomorrow", "Give one such as"],
])("suggests for %j only what could be meant", (text, hint) => expect(() => parseDuration(text)).toThrow(hint));
