import { DAY, HOUR } from "../../core/duration.ts";
import { DAY_PART } from "./clock-times.ts";
import {
  MONTH,
  namedDate,
  ORDINAL,
  ordinalOf,
  WEEKDAY,
  WEEKDAY_LIST,
  WEEKEND,
  WORKING_DAYS,
  weekdaysOf,
} from "./days.ts";
import { type DayPart, type Form, form, type Parts, type Span } from "./parts.ts";
import { inMonths, lasting, spanForms, UNIT, unitOf, WEEK } from "./spans.ts";

const EVERY = "(?:once )?(?:every|each) ";
const OF_EVERY_MONTH = " of (?:the|every|each) month";
const WORKING_DAY = "(?:week ?day|work(?:ing)? ?day|business day)";

const ADVERBS: Record<string, Span> = {
  hourly: lasting(HOUR),
  daily: lasting(DAY),
  everyday: lasting(DAY),
  weekly: lasting(WEEK),
  fortnightly: lasting(2 * WEEK),
  monthly: inMonths(1),
  quarterly: inMonths(3),
  yearly: inMonths(12),
  annually: inMonths(12),
};

export const ADVERB = Object.keys(ADVERBS).join("|");

const onDays = (weekdays: number[]): Parts => ({ weekdays, recurs: true });

function times(count: number, { milliseconds, months }: Span): Span {
  return { milliseconds: count * milliseconds, months: count * months };
}

function nthWeekday([nth, day]: (string | undefined)[]): Parts {
  const parts = { nth: ordinalOf(nth), weekdays: weekdaysOf(day) };
  return parts.nth > 4 || parts.nth === 0 ? { ...parts, problem: 'is not in every month. Try "last".' } : parts;
}

export const REPEATS: Form[] = [
  form(`(?:${EVERY}|on |on the |the )?${ORDINAL} (${WEEKDAY})${OF_EVERY_MONTH}`, (groups) => ({
    ...nthWeekday(groups),
    period: inMonths(1),
  })),
  form(`on the ${ORDINAL} (${WEEKDAY})`, nthWeekday),
  form(`${EVERY}${ORDINAL} ${WEEKDAY}`, () => ({
    problem: 'could count weeks, or days of a month. Try "every other monday" or "every 2nd monday of the month".',
  })),
  form(
    `(?:${EVERY}${ORDINAL}(?: day)?${OF_EVERY_MONTH}|(?:on )?(?:the )?${ORDINAL}(?: day)? of (?:every|each) month)`,
    (groups) => ({
      period: inMonths(1),
      date: { day: ordinalOf(groups[0] ?? groups[1]) },
    }),
  ),
  form(`${EVERY}${MONTH} (\\d{1,2})(?:st|nd|rd|th)?`, (groups) => ({ ...namedDate(...groups), period: inMonths(12) })),
  form(`${EVERY}(\\d{1,2})(?:st|nd|rd|th)? (?:of )?${MONTH}`, ([day, month]) => ({
    ...namedDate(month, day),
    period: inMonths(12),
  })),
  form(`${EVERY}other ${WEEKDAY_LIST}`, ([list]) => ({ ...onDays(weekdaysOf(list)), period: lasting(2 * WEEK) })),
  form(`${EVERY}(other|second|third|fourth|[1-9](?:st|nd|rd|th)) (${UNIT})`, ([count, unit]) => ({
    period: times(count === "other" ? 2 : ordinalOf(count), unitOf(unit)),
  })),
  form(`${EVERY}(\\d{1,2})(?:st|nd|rd|th)`, ([day]) => ({ period: inMonths(1), date: { day: Number(day) } })),
  form(`${EVERY}${WEEKDAY_LIST}`, ([list]) => onDays(weekdaysOf(list))),
  form(`${EVERY}${WORKING_DAY}s?|(?:on )?${WORKING_DAY}s`, () => onDays(WORKING_DAYS)),
  form(`${EVERY}weekend(?: day)?|(?:on |at )?weekends`, () => onDays(WEEKEND)),
  form(`(?:except|but not|excluding) (?:on |for )?(?:${WEEKDAY_LIST}|(?:the )?weekends?)`, ([list]) => ({
    except: list ? weekdaysOf(list) : WEEKEND,
  })),
  form(`${EVERY}${DAY_PART}`, ([dayPart]) => ({ period: lasting(DAY), dayPart: dayPart as DayPart })),
  form(`${EVERY}quarter(?! (?:of|hour|past|to)\\b)`, () => ({ period: inMonths(3) })),
  ...spanForms(EVERY, "", (period) => ({ period })),
  form(`(?:${EVERY}|once (?:an?|per) )(${UNIT})`, ([unit]) => ({ period: unitOf(unit) })),
  form(`(${ADVERB})`, ([adverb = ""]) => ({ period: ADVERBS[adverb] })),
];
