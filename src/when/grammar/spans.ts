import { DAY, HOUR, MINUTE, SECOND } from "../../core/duration.ts";
import { type Form, form, NUMBER_WORD, numberOf, type Parts, type Span } from "./parts.ts";

export const WEEK = 7 * DAY;

export const lasting = (milliseconds: number): Span => ({ milliseconds, months: 0 });
export const inMonths = (months: number): Span => ({ milliseconds: 0, months });

const UNITS: [names: string, size: Span][] = [
  ["years?|yrs?|y", inMonths(12)],
  ["months?|mos?", inMonths(1)],
  ["fortnights?", lasting(2 * WEEK)],
  ["weeks?|wks?|w", lasting(WEEK)],
  ["days?|d", lasting(DAY)],
  ["hours?|hrs?|h", lasting(HOUR)],
  ["ms", lasting(1)],
  ["minutes?|mins?|m", lasting(MINUTE)],
  ["seconds?|secs?|s", lasting(SECOND)],
];

export const UNIT = `(?:${UNITS.map(([names]) => names).join("|")})(?![a-z])`;
const HALF = " and a half";
const TERM = `(?:\\d{1,9}(?:\\.\\d{1,9})?[ -]?|(?:${NUMBER_WORD}|an?) )(?:and a half )?${UNIT}(?:${HALF})?`;
const TERMS = new RegExp(`(\\d[\\d.]*|\\b(?:${NUMBER_WORD}|an?)(?= ))(${HALF})?[ -]?(${UNIT})(${HALF})?`, "g");
const UNIT_PATTERNS = UNITS.map(([names, size]) => [new RegExp(`^(?:${names})$`), size] as const);

export function unitOf(name = ""): Span {
  return UNIT_PATTERNS.find(([pattern]) => pattern.test(name))?.[1] ?? lasting(0);
}

export function roughLength({ milliseconds, months }: Span): number {
  return milliseconds + months * 30 * DAY;
}

/** Whether it leaves the time of day alone. */
export function isWholeDays({ milliseconds }: Span): boolean {
  return milliseconds % DAY === 0;
}

/** Each term must be smaller than the one before, so that in "30m 45m workout" the second is text. */
function sumOf(text = ""): Span | undefined {
  const sum = lasting(0);
  let previous = Infinity;
  for (const [, count = "", halfBefore, name, halfAfter] of text.matchAll(TERMS)) {
    const unit = unitOf(name);
    const amount = (/^an?$/.test(count) ? 1 : numberOf(count)) + (halfBefore || halfAfter ? 0.5 : 0);
    if (roughLength(unit) >= previous) return undefined;
    previous = roughLength(unit);
    sum.milliseconds += Math.round(amount * unit.milliseconds);
    sum.months += amount * unit.months;
  }
  return sum;
}

/** The ways to say a length of time between two other patterns, the longest first. */
export function spanForms(before: string, after: string, read: (span: Span) => Parts): Form[] {
  const around = (source: string): string => `${before}(?:${source})${after}`;
  // "1h a second look" is one hour: only "and" joins a term that has no number.
  const further = `(?: and | ?(?!an? ))${TERM}`;
  return [
    form(around("(?:half an|a half|half)[ -]hour"), () => read(lasting(HOUR / 2))),
    form(around("(?:a )?quarter (?:of an )?hour"), () => read(lasting(HOUR / 4))),
    ...[3, 2, 1, 0].map((more) =>
      form(around(`(${TERM}(?:${further}){${more}})`), ([text]) => {
        const span = sumOf(text);
        return span && read(span);
      }),
    ),
  ];
}

export const SPANS = spanForms(
  "(?:(?:in|after) (?:about |around )?|\\+)?",
  "(?: from (?:now|today)|'s? time| time$)?",
  (span) => ({
    span,
  }),
);
