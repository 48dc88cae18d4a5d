import parse from "parse-duration";
import { Refusal } from "./errors.ts";

/** A span of time as people write it: `"90s"`, `"1h30m"`, `"2 days"`. */
export type Duration = string;

export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

const LONGEST = 3650 * DAY;
const LATE_AFTER = 2 * SECOND;
const UNIT = "ms|s|secs?|seconds?|m|mins?|minutes?|h|hrs?|hours?|d|days?|w|weeks?";
// parse-duration alone would take "-5m", and read "30" as milliseconds.
const WELL_FORMED = new RegExp(`^(?:\\d{1,9}(?:\\.\\d{1,9})? ?(?:${UNIT})(?![a-z]) ?){1,6}$`, "i");

/** Milliseconds. A refusal names the nearest well-formed duration. */
export function parseDuration(text: Duration): number {
  if (!WELL_FORMED.test(text.trim())) {
    const nearest = nearestDuration(text);
    const hint = nearest ? `Did you mean "${nearest}"?` : 'Give one such as "2h".';
    throw new Refusal(`"${text}" is not a duration. ${hint} Units are s, m, h, d, w.`);
  }
  const milliseconds = Math.round(parse(text) ?? 0);
  if (milliseconds > LONGEST) throw new Refusal(`"${text}" is too long: the limit is ten years.`);
  return milliseconds;
}

/** None for words, or for a time of day. */
function nearestDuration(text: string): Duration | undefined {
  if (/^\d+h\d+$/.test(text)) return `${text}m`;
  const [, amount, unit = "m"] =
    /^\W*(?=\d(?!.*[ap]m))(\d{1,9}(?:[.,]\d\d?)?)\s*([smhdw])?/.exec(text.toLowerCase()) ?? [];
  return amount && `${amount.replace(",", ".")}${unit}`;
}

const UNITS = [
  ["d", DAY],
  ["h", HOUR],
  ["m", MINUTE],
  ["s", SECOND],
] as const;

/** The largest unit and its neighbour, such as `1h30m`. */
export function formatDuration(milliseconds: number): Duration {
  let rest = Math.round(Math.abs(milliseconds) / SECOND) * SECOND;
  const largest = UNITS.findIndex(([, size]) => rest >= size);
  if (largest === -1) return "0s";
  let text = "";
  for (const [unit, size] of UNITS.slice(largest, largest + 2)) {
    if (rest >= size) text += `${Math.floor(rest / size)}${unit}`;
    rest %= size;
  }
  return text;
}

/** For prose: seconds are left out past a minute. */
export function formatSpan(milliseconds: number): string {
  const span = Math.abs(milliseconds);
  return formatDuration(span < MINUTE ? span : Math.round(span / MINUTE) * MINUTE);
}

/** `in 5m`, `2h ago` or `just now`. */
export function formatRelative(instant: number, now: number): string {
  if (Math.abs(instant - now) < SECOND) return "just now";
  return instant > now ? `in ${formatSpan(instant - now)}` : `${formatSpan(instant - now)} ago`;
}

/** Such as `5m late`. Undefined for what is on time, or as good as. */
export function formatLateness(due: number, now: number): string | undefined {
  return now - due >= LATE_AFTER ? `${formatSpan(now - due)} late` : undefined;
}

/** A time in the future means that the clock was set back, and must not silence a rule until it catches up. */
export function isWithin(since: number | undefined, span: number, now: number): boolean {
  return since !== undefined && since > 0 && since <= now && now - since < span;
}
