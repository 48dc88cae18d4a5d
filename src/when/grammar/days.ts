import { LAST } from "../calendar.ts";
import { clockTime, DAY_PART } from "./clock-times.ts";
import { type DayPart, type Form, form, type Parts } from "./parts.ts";
import { offsetZone } from "./zone-names.ts";

export const WEEKDAY_NAMES = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"];
export const WORKING_DAYS = [0, 1, 2, 3, 4];
export const WEEKEND = [5, 6];

export const MONTH_NAMES =
  "january february march april may june july august september october november december".split(" ");
const ORDINALS = ["first", "second", "third", "fourth", "fifth"];

const FULL_WEEKDAY = WEEKDAY_NAMES.join("|").toLowerCase();
export const WEEKDAY = `(?:(?:${FULL_WEEKDAY})s?|mon|tues?|weds?|thu(?:rs?)?|fri|sat|sun)`;
const THROUGH = " ?[-–] ?| (?:to|through|thru) ";
// In "every monday sun cream" the list has ended.
const NEXT_IN_LIST = `(?:${THROUGH}|[,/+&]| (?:and|&|\\+) (?:on |every )?| (?!(?:sat|sun) (?!at |and |sun|\\d)))`;
export const WEEKDAY_LIST = `(${WEEKDAY}(?:${NEXT_IN_LIST}${WEEKDAY}){0,6})`;
export const MONTH = `(${MONTH_NAMES.join("|")}|jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec)`;
export const ORDINAL = `(\\d{1,2}(?:st|nd|rd|th)|${ORDINALS.join("|")}|last)`;

const ON = "(?:on |by )?";
const DAY_NUMBER = `(\\d{1,2}(?:st|nd|rd|th)?|${ORDINALS.join("|")})`;
const YEAR = "(?: ((?:19|2\\d)\\d\\d))?";
const NO_COUNTED_THING = "(?! (?:floor|attempt|line|row|of|day|week)\\b)";

export function ordinalOf(word = ""): number {
  return word === "last" ? LAST : ORDINALS.indexOf(word) + 1 || Number.parseInt(word, 10);
}

export function weekdaysOf(list = ""): number[] {
  const days = new Set<number>();
  let previous = 0;
  for (const [, through, name = ""] of list.matchAll(new RegExp(`(${THROUGH})?(${WEEKDAY})`, "g"))) {
    const day = WEEKDAY_NAMES.findIndex((each) => each.toLowerCase().startsWith(name.slice(0, 3)));
    for (let between = previous; through && between !== day; between = (between + 1) % 7) days.add(between);
    days.add(day);
    previous = day;
  }
  return [...days].sort();
}

export function namedDate(month = "", day?: string, year?: string): Parts {
  const number = MONTH_NAMES.findIndex((name) => name.startsWith(month)) + 1;
  return { date: { year: year ? Number(year) : undefined, month: number, day: ordinalOf(day) } };
}

function isoDate([year, month, day, hour, minute, second, offset]: (string | undefined)[]): Parts {
  return {
    date: { year: Number(year), month: Number(month), day: Number(day) },
    ...(hour && clockTime(`0${hour}`, minute, second)),
    ...(offset && offsetZone(offset)),
  };
}

export const DAYS: Form[] = [
  form("(?:later )?today", () => ({ daysAhead: 0 })),
  form("tomorrow|tmrw?|tomm?orr?ow", () => ({ daysAhead: 1 })),
  form("(?:the )?day after tomorrow", () => ({ daysAhead: 2 })),
  form("yesterday", () => ({ daysAhead: -1 })),
  form("tonight|tonite", () => ({ daysAhead: 0, dayPart: "night" })),
  form(`this ${DAY_PART}`, ([dayPart]) => ({ daysAhead: 0, dayPart: dayPart as DayPart })),
  form("next (week|month)", ([next]) => ({ next: next as Parts["next"] })),
  form(`${ON}next (${WEEKDAY})`, ([day]) => ({ weekdays: weekdaysOf(day), next: "week" })),
  form(`${ON}(?:this coming|this|coming) (${WEEKDAY})`, ([day]) => ({ weekdays: weekdaysOf(day) })),
  form("(?:this|(?:on|at) the) weekend", () => ({ weekdays: WEEKEND.slice(0, 1) })),
  form(`${ON}${WEEKDAY_LIST}`, ([list = ""]) => ({
    weekdays: weekdaysOf(list),
    ...(/days/.test(list) && { recurs: true }),
  })),
  form(
    `${ON}(\\d{4})[-/.](\\d\\d?)[-/.](\\d\\d?)(?:t(\\d\\d):(\\d\\d)(?::(\\d\\d)(?:\\.\\d+)?)?(z|[+-][\\d:]+)?)?`,
    isoDate,
  ),
  form(`${ON}(\\d\\d?)(?:/|[-.](?=\\d+[-.]))(\\d\\d?)(?:[-/.](\\d{4}|\\d\\d))?`, ([day, month, year]) => ({
    date: {
      year: year ? Number(year.padStart(4, "20")) : undefined,
      month: Number(month),
      day: Number(day),
      mayBeSwapped: true,
    },
  })),
  form(`${ON}(?:the )?${DAY_NUMBER}(?: of |[ -])?${MONTH}${YEAR}(?! (?:be|have|not|need)\\b)`, ([day, month, year]) =>
    namedDate(month, day, year),
  ),
  form(`${ON}${MONTH} (?:the )?${DAY_NUMBER}${YEAR}(?! (?:[ap]\\.?m|miles?|km|steps|times)\\b)`, (groups) =>
    namedDate(...groups),
  ),
  form(`(?:on |at )?(?:the )?(?:last day|end) of (?:the |this )?month|on the last day`, () => ({
    date: { day: LAST },
  })),
  form(
    `(?:on |by |on the |by the |the )(\\d{1,2})(?:st|nd|rd|th)(?: of(?= next month)|${NO_COUNTED_THING})`,
    ([day]) => ({
      date: { day: Number(day) },
    }),
  ),
  form(`on the (first)${NO_COUNTED_THING}`, () => ({ date: { day: 1 } })),
];
