import type { Zone } from "../zones.ts";

/** Months have no fixed length, so they are counted apart. */
export interface Span {
  milliseconds: number;
  months: number;
}

export interface ClockTime {
  hour: number;
  /** Below zero in "quarter to". */
  minute: number;
  second?: number;
  /** It says which half of the day it is in: `3pm`, `15:00` and `03:00` do. */
  isExact: boolean;
  isMidnight?: boolean;
}

export type DayPart = "morning" | "afternoon" | "evening" | "night";

export interface DateParts {
  year?: number;
  month?: number;
  day: number;
  /** Written in digits, day first: the locale decides whether day and month change places. */
  mayBeSwapped?: boolean;
}

/** What a phrase says. Each part is said at most once. */
export interface Parts {
  span?: Span;
  clock?: ClockTime;
  dayPart?: DayPart;
  /** Today is 0. */
  daysAhead?: number;
  next?: "week" | "month";
  date?: DateParts;
  /** Monday is 0. */
  weekdays?: number[];
  /** Weekdays that are left out. */
  except?: number[];
  nth?: number;
  /** The weekdays are said to come round: "every monday", "mondays". */
  recurs?: boolean;
  period?: Span;
  /** The day or time is where a repeat begins. */
  starts?: boolean;
  zone?: Zone;
  /** Why these words, though meant as a time, cannot be one. */
  problem?: string;
}

/** One way to say a part. It is matched against whole words, in lower case and without punctuation. */
export interface Form {
  pattern: RegExp;
  read(groups: (string | undefined)[]): Parts | undefined;
}

export function form(source: string, read: Form["read"]): Form {
  return { pattern: new RegExp(`^(?:${source})(?= |$)`), read };
}

const ONES = `one two three four five six seven eight nine ten
  eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen`.split(/\s+/);
const TENS = ["twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"];

export const HOUR_WORD = ONES.slice(0, 12).join("|");
export const NUMBER_WORD = `(?:${TENS.join("|")})(?:[ -](?:${ONES.slice(0, 9).join("|")}))?|${ONES.toReversed().join("|")}`;

/** Reads digits, or a `NUMBER_WORD`. */
export function numberOf(text = "0"): number {
  if (/^[\d.]/.test(text)) return Number(text);
  const wordValue = (word: string): number => ONES.indexOf(word) + 1 || (TENS.indexOf(word) + 2) * 10;
  return text.split(/[ -]/).reduce((sum, word) => sum + wordValue(word), 0);
}
