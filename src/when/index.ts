import { casual } from "chrono-node/en";
import { DAY, isDuration, parseDuration, SECOND } from "../core/duration.ts";
import { Refusal } from "../core/errors.ts";

export interface When {
  due: number;
  /** Milliseconds between repeats. */
  every?: number;
}

const MOST_WORDS = 6;
const MONTH_AT_END = /\b(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*$/i;
const EXAMPLES = 'Try "30m", "1h30m", "at 3pm", "tomorrow 9:00" or "every 2h".';

/**
 * Splits words such as `at 3pm call Sam` into the time and the rest. A first word that holds spaces, having been
 * quoted, is the whole time. `utcOffset`, in minutes, is the speaker's, where it may differ from this process's.
 */
export function splitWhen(words: readonly string[], now: number, utcOffset?: number): When & { rest: string[] } {
  const [first = "", ...others] = words;
  if (/^me$/i.test(first) && others.length > 0) {
    const { rest, ...when } = splitWhen(others, now, utcOffset);
    return { ...when, rest: rest[0] === "to" ? rest.slice(1) : rest };
  }
  if (others.length > 0 && /\s/.test(first.trim())) return { ...parseWhen(first, now, utcOffset), rest: others };
  const all = others.length === 0 ? first.trim().split(/\s+/) : words;
  for (let count = Math.min(all.length, MOST_WORDS); count > 0; count--) {
    const when = read(all.slice(0, count).join(" "), now, utcOffset);
    if (!when) continue;
    const next = all[count] ?? "";
    const isDayAlone = !/\d/.test(all.slice(0, count).join(""));
    if (isDayAlone && /^(\d{1,2}[:.]\d\d|\d{3,4}$)/.test(next))
      throw new Refusal(`"${next}" is not a time of day. Try "9:30".`);
    return { ...when, rest: all.slice(count) };
  }
  throw notATime(/^(at|in|on|every)$/i.test(all[0] ?? "") ? all.slice(0, 2).join(" ") : (all[0] ?? ""));
}

export function parseWhen(text: string, now: number, utcOffset?: number): When {
  const when = read(text.trim(), now, utcOffset);
  if (!when) throw notATime(text);
  return when;
}

/** The first repeat after `now`, and how many were passed over. Whole days keep their time across a clock change. */
export function nextRepeat(due: number, every: number, now: number): { due: number; missed: number } {
  const after = (count: number): number =>
    every % DAY === 0 ? new Date(due).setDate(new Date(due).getDate() + (count * every) / DAY) : due + count * every;
  let count = Math.max(1, Math.floor((now - due) / every));
  while (after(count) <= now) count++;
  return { due: after(count), missed: count - 1 };
}

function read(text: string, now: number, utcOffset: number | undefined): When | undefined {
  const [, period, start] = /^every (.+?)(?: (at .+))?$/i.exec(text) ?? [];
  if (period !== undefined) {
    const every = spanOf(/^(minute|hour|day|week)$/i.test(period) ? `1 ${period}` : period);
    const due = start === undefined ? every && now + every : instantOf(start, now, utcOffset);
    return every && due ? { due, every } : undefined;
  }
  const span = spanOf(text.replace(/^in /i, ""));
  if (span) return { due: now + span };
  // Words after a duration are the reminder's own: "30m Friday deploy" is not on Friday.
  if (isDuration(text.replace(/^in /i, "").split(" ", 1)[0] ?? "") || /^[-+]/.test(text)) return undefined;
  const due = instantOf(text, now, utcOffset);
  return due === undefined ? undefined : { due };
}

/** Each part must be smaller than the one before, so that in "30m 45m workout" the second is text. */
function spanOf(text: string): number | undefined {
  if (!isDuration(text)) return undefined;
  const units = [...text.matchAll(/[a-z]+/gi)].map(([unit]) => parseDuration(`1${unit}`));
  if (units.some((unit, index) => unit >= (units[index - 1] ?? Infinity))) return undefined;
  const span = parseDuration(text);
  if (span < SECOND) throw new Refusal(`"${text}" is too soon: the least is 1s.`);
  return span;
}

function instantOf(text: string, now: number, utcOffset: number | undefined): number | undefined {
  const instant = new Date(now);
  // A zone knows its daylight saving, and a bare offset does not.
  const timezone = utcOffset === -instant.getTimezoneOffset() ? undefined : utcOffset;
  const [result] = casual.parse(text, { instant, timezone }, { forwardDate: true });
  if (result?.text !== text || result.end) return undefined;
  // A month's name without a day is a word of the text, as in "9am may need review".
  if (MONTH_AT_END.test(text) && !result.start.isCertain("day")) return undefined;
  const smallHour = /\bat ([1-7])$/i.exec(text)?.[1];
  if (smallHour) throw new Refusal(`"${text}" could be day or night. Did you mean "${text}pm"?`);
  const due = result.date().getTime();
  if (due <= now) throw new Refusal(`"${text}" is in the past.`);
  return due;
}

function notATime(text: string): Refusal {
  const [, amount, unit = "m"] = /^(?:in |every )?-?(\d{1,9})\s*([smhdw])?[a-z]*$/i.exec(text) ?? [];
  return new Refusal(`"${text}" is not a time. ${amount ? `Did you mean "${amount}${unit}"?` : EXAMPLES}`);
}
