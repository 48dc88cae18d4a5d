import type { Locality } from "../core/clock.ts";
import { describeRepeat, splitWhen } from "./index.ts";

/** Friday 1 January 2027, 06:18 in New York. */
export const NOW = Date.parse("2027-01-01T06:18:00-05:00");
export const NEW_YORK = { zone: "America/New_York", locale: "en_US.UTF-8" };

export function onClock(instant: number, timeZone = NEW_YORK.zone): string {
  return new Date(instant).toLocaleString("sv", { timeZone }).replace(/:00$/, "");
}

/** `due | text` or `due | text | repeat`, with this year and the speaker's own zone left out. */
export function reading(line: string | string[], speaker: Locality = NEW_YORK, now = NOW): string {
  const when = splitWhen(typeof line === "string" ? line.split(" ") : line, now, speaker);
  const repeat = describeRepeat(when)?.replace(` ${speaker.zone}`, "");
  return [onClock(when.due, speaker.zone).replace("2027-", ""), when.rest.join(" "), repeat]
    .filter(Boolean)
    .join(" | ");
}

/** Each line is an input, `=>`, and what is expected of it. */
export function cases(table: string): string[][] {
  return table
    .trim()
    .split(/\s*\n\s*/)
    .map((line) => line.split(" => "));
}
