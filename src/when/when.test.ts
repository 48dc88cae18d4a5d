import { expect, it } from "vitest";
import { formatDuration, HOUR, MINUTE, parseDuration } from "../core/duration.ts";
import { splitWhen } from "./index.ts";

const now = new Date(2026, 0, 5, 10, 0).getTime();
const on = (day: number, hour: number, minute = 0) => new Date(2026, 0, day, hour, minute).getTime();

it.each([
  ["30m Stand up", on(5, 10, 30), "Stand up"],
  ["1h30m Tea", on(5, 11, 30), "Tea"],
  ["1h 30m Tea", on(5, 11, 30), "Tea"],
  ["in 2 hours Tea", on(5, 12), "Tea"],
  ["30m 45m workout", on(5, 10, 30), "45m workout"],
  ["30m Friday deploy", on(5, 10, 30), "Friday deploy"],
  ["at 3pm Call", on(5, 15), "Call"],
  ["at 9am Call", on(6, 9), "Call"],
  ["9am may need review", on(6, 9), "may need review"],
  ["me in 10m to stretch", on(5, 10, 10), "stretch"],
  ["9am 20 jan Renew", on(20, 9), "Renew"],
  ["15:30 Call", on(5, 15, 30), "Call"],
  ["tomorrow 9:00 Review 3 branches", on(6, 9), "Review 3 branches"],
  ["friday at 5pm Ship", on(9, 17), "Ship"],
])("reads %j", (line, due, text) => {
  expect(splitWhen(line.split(" "), now)).toEqual({ due, rest: text.split(" ") });
});

it("takes a quoted time whole", () => {
  expect(splitWhen(["at 3pm", "tomorrow", "is", "the", "demo"], now).due).toBe(on(5, 15));
});

it.each([
  ["every 2h Water", on(5, 12), 2 * HOUR],
  ["every day at 9:00 Plan", on(6, 9), 24 * HOUR],
])("repeats %j", (line, due, every) => {
  expect(splitWhen(line.split(" "), now)).toMatchObject({ due, every });
});

it("reads a time of day in the speaker's zone", () => {
  const noonUtc = Date.UTC(2026, 0, 5, 12);
  expect(splitWhen(["at", "3pm", "Call"], noonUtc, -310).due).toBe(Date.UTC(2026, 0, 5, 20, 10));
});

it.each([
  ["30 Tea", 'Did you mean "30m"?'],
  ["-5m Tea", 'Did you mean "5m"?'],
  ["30x Tea", 'Did you mean "30m"?'],
  ["soonish Tea", 'Try "30m"'],
  ["at 3 call", 'Did you mean "at 3pm"?'],
  ["tomorrow 25:00 Tea", "not a time of day"],
  ["0s Tea", "too soon"],
  ["yesterday Tea", "in the past"],
  ["99999d Tea", "ten years"],
])("refuses %j", (line, message) => {
  expect(() => splitWhen(line.split(" "), now)).toThrow(message);
});

it("writes durations as it reads them", () => {
  for (const text of ["45s", "1m30s", "1h", "1h30m", "2d3h"]) expect(formatDuration(parseDuration(text))).toBe(text);
  expect(parseDuration("1.5H")).toBe(90 * MINUTE);
});
