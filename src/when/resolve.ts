import { DAY, HOUR, MINUTE, SECOND } from "../core/duration.ts";
import {
  addMonths,
  type Calendar,
  type Day,
  dateOf,
  dayAt,
  dayOf,
  daysIn,
  LAST,
  nextRing,
  weekdayOf,
} from "./calendar.ts";
import { WEEKDAY_NAMES } from "./grammar/days.ts";
import type { DateParts, DayPart, Parts, Span } from "./grammar/parts.ts";
import { isWholeDays, roughLength, WEEK } from "./grammar/spans.ts";
import { languageTag } from "./locality.ts";
import { hasDay, isRepeat } from "./phrase.ts";
import { instantOf, wallTime, type Zone } from "./zones.ts";

export interface When {
  due: number;
  /** Milliseconds between repeats, where they are evenly spaced. A `calendar` overrules it. */
  every?: number;
  calendar?: Calendar;
}

/** Where and when a phrase was said. */
export interface Setting {
  now: number;
  zone: Zone;
  locale: string | undefined;
  /** The phrase as typed. */
  said: string;
  /** Throws a refusal that begins with the phrase. */
  refuse(cause: string): never;
}

const TEN_YEARS = 3653 * DAY;
const TOO_LONG = "is too far off: the limit is ten years.";
const CONTRADICTS = "says two things that do not fit together. Give one day and one time.";
const USUAL_HOURS: Record<DayPart, number> = { morning: 9, afternoon: 15, evening: 18, night: 20 };
/** Up to here, an hour alone is as likely in the afternoon as in the morning. */
const LAST_UNSURE_HOUR = 7;

export function resolve(parts: Parts, setting: Setting): When {
  if (parts.problem) setting.refuse(parts.problem);
  for (const length of [parts.span, parts.period]) {
    if (!length) continue;
    if (roughLength(length) < SECOND) setting.refuse("is too soon: the least is 1s.");
    if (roughLength(length) > TEN_YEARS) setting.refuse(TOO_LONG);
    if (!Number.isInteger(length.months)) setting.refuse("is not a whole number of months. Give it in days.");
  }
  const when = isRepeat(parts) ? repeating(parts, setting) : { due: once(parts, setting) };
  if (when.due <= setting.now) setting.refuse("is in the past.");
  if (when.due > setting.now + TEN_YEARS) setting.refuse(TOO_LONG);
  return when;
}

/** Milliseconds after the day's start. The small hours of a night belong to the day before, so it may pass 24 hours. */
function timeOfDay(parts: Parts, { refuse, said }: Setting): number | undefined {
  const { clock, dayPart } = parts;
  if (!clock) return dayPart && USUAL_HOURS[dayPart] * HOUR;
  let { hour } = clock;
  if (dayPart) {
    if (!clock.isExact) hour = (hour % 12) + (dayPart === "morning" || (dayPart === "night" && hour % 12 < 5) ? 0 : 12);
    if (dayPart === "night" && hour < 5) hour += hasDay(parts) ? 24 : 0;
    else if (hour < 12 !== (dayPart === "morning")) refuse(CONTRADICTS);
  } else if (clock.isMidnight && hasDay(parts)) {
    if (parts.daysAhead !== 0) refuse('could be the start of that day or its end. Say "00:00" or "23:59".');
    hour = 24;
  } else if (!clock.isExact && hour <= LAST_UNSURE_HOUR) {
    const guess = /\d$/.test(said) ? `Did you mean "${said}pm"?` : 'Add "am" or "pm".';
    refuse(`could be day or night. ${guess}`);
  }
  return hour * HOUR + clock.minute * MINUTE + (clock.second ?? 0) * SECOND;
}

function ordered(date: DateParts, { locale, refuse }: Setting): DateParts {
  const { day, month = day, mayBeSwapped } = date;
  if (!mayBeSwapped || day === month || day > 12) return date;
  const swapped = { ...date, day: month, month: day };
  if (month > 12) return swapped;
  const tag = languageTag(locale);
  const first = tag && new Intl.DateTimeFormat(tag).formatToParts(0)[0]?.type;
  if (first === "day") return date;
  if (first === "month") return swapped;
  return refuse(
    'could have the day or the month first, and your locale does not say. Write it as "4 March" or "2027-03-04".',
  );
}

/** The days that a date may mean, the soonest first: it may leave out its year or its month. */
function daysOfDate(date: DateParts, from: Day, setting: Setting): Day[] {
  const { year, month, day } = ordered(date, setting);
  const today = dateOf(from);
  const days = Array.from({ length: year ? 1 : 9 }, (_, step): Day[] => {
    const [inYear, inMonth] =
      month === undefined ? [today.year, today.month + step] : [year ?? today.year + step, month];
    const last = daysIn(inYear, inMonth);
    return day === 0 || day > last ? [] : [dayOf(inYear, inMonth, day === LAST ? last : day)];
  }).flat();
  if (days.length === 0 || month === 0 || (month ?? 1) > 12) setting.refuse("is not a date in the calendar.");
  return days;
}

/** The days that the parts may mean, the soonest first. */
function candidateDays(parts: Parts, today: Day, setting: Setting): Day[] {
  const { span, daysAhead, next, date, weekdays: [weekday] = [] } = parts;
  if (date && next === "month" && date.month === undefined) {
    const days = daysOfDate(date, addMonths(today, 1), setting).slice(0, 1);
    return days.every((day) => dateOf(day).month === dateOf(addMonths(today, 1)).month)
      ? days
      : setting.refuse("is not a date in the calendar.");
  }
  if ([span, daysAhead, next, date].filter((part) => part !== undefined).length > 1) setting.refuse(CONTRADICTS);
  if (date) return daysOfDate(date, today, setting);
  if (daysAhead !== undefined) return [today + daysAhead];
  if (span) return [addMonths(today, span.months) + span.milliseconds / DAY];
  if (next === "month") return [addMonths(today, 1)];
  if (next) return [today + 7 + (weekday === undefined ? 0 : weekday - weekdayOf(today))];
  if (weekday === undefined) return [today, today + 1];
  const coming = today + ((weekday - weekdayOf(today) + 7) % 7);
  return [coming, coming + 7];
}

function once(parts: Parts, setting: Setting): number {
  const { now, zone, refuse } = setting;
  const { span, weekdays = [], nth, zone: namedZone } = parts;
  const today = dayAt(now, zone);
  const time = timeOfDay(parts, setting);
  if (weekdays.length > 1) refuse('names several days. For a repeat, begin with "every".');
  if (parts.except) refuse(CONTRADICTS);
  if (nth !== undefined) refuse('needs a repeat, as in "every month on the first monday".');
  if (span && time === undefined && !hasDay(parts)) {
    if (span.months === 0) return now + span.milliseconds;
    return instantOf(wallTime(now, zone) + (addMonths(today, span.months) - today) * DAY, zone) + span.milliseconds;
  }
  if (span && !isWholeDays(span)) refuse(CONTRADICTS);
  if (time === undefined && (parts.daysAhead === 0 || namedZone || !hasDay(parts))) {
    refuse('needs a time of day, such as "at 3pm".');
  }

  const wallOn = (day: Day): number => day * DAY + (time ?? USUAL_HOURS.morning * HOUR);
  const days = candidateDays(parts, today, setting);
  // Said in the small hours, "tonight at 2" is this night still.
  if (parts.daysAhead === 0 && time !== undefined && time > DAY) days.unshift(today - 1);
  const day = days.find((each) => instantOf(wallOn(each), zone) > now) ?? refuse("is in the past.");
  if (weekdays.some((weekday) => weekday !== weekdayOf(day))) {
    refuse(`does not fit the calendar: that day is a ${WEEKDAY_NAMES[weekdayOf(day)]}.`);
  }
  const due = instantOf(wallOn(day), zone);
  if (wallTime(due, zone) !== wallOn(day)) refuse(`does not exist in ${zone}: the clocks go forward over it.`);
  return due;
}

function unitsOf({ milliseconds, months }: Span, hasWeekdays: boolean): Pick<Calendar, "unit" | "count"> {
  if (months > 0) return { unit: "month", count: months };
  if (milliseconds === DAY && hasWeekdays) return { unit: "week", count: 1 };
  return milliseconds % WEEK === 0
    ? { unit: "week", count: milliseconds / WEEK }
    : { unit: "day", count: milliseconds / DAY };
}

function without(except: number[] | undefined, weekdays: number[] | undefined): number[] | undefined {
  return except ? (weekdays ?? [...WEEKDAY_NAMES.keys()]).filter((day) => !except.includes(day)) : weekdays;
}

function repeating(parts: Parts, setting: Setting): When {
  const { now, zone, refuse } = setting;
  const { period = { milliseconds: WEEK, months: 0 }, recurs, starts, nth, ...rest } = parts;
  if (period.months > 0 && period.milliseconds > 0) refuse("mixes months with other units. Give one of them.");
  if (!isWholeDays(period)) {
    if (recurs || parts.except || (hasDay(parts) && !starts && !parts.clock))
      refuse("cannot be kept: a repeat of hours or minutes runs on every day.");
    const every = period.milliseconds;
    return { due: Object.keys(rest).length > 0 ? once(rest, setting) : now + every, every };
  }

  const { span, daysAhead, next } = parts;
  const isStartDate = starts && (period.months === 0 || parts.date?.month !== undefined);
  const isStartWeekday = starts && !recurs && nth === undefined;
  const [date, weekdays] = [
    isStartDate ? undefined : parts.date,
    without(parts.except, isStartWeekday ? undefined : parts.weekdays),
  ];
  const { unit, count } = unitsOf(period, weekdays !== undefined);
  const fitsUnit =
    unit === "month" ? !weekdays === (nth === undefined) && !(date && weekdays) : !date && nth === undefined;
  if (!fitsUnit || (weekdays && unit === "day") || weekdays?.length === 0 || (next && !starts)) refuse(CONTRADICTS);

  if (date?.month && count % 12 !== 0) refuse(CONTRADICTS);

  const today = dayAt(now, zone);
  const first: Parts = { span, daysAhead, next, date: isStartDate || date?.month ? parts.date : undefined };
  if (isStartWeekday) first.weekdays = parts.weekdays;
  const hasStart = span !== undefined || hasDay(first);
  const given = timeOfDay(parts, setting);
  const time = given ?? (hasDay(parts) ? USUAL_HOURS.morning * HOUR : wallTime(now, zone) - today * DAY);
  const isAhead = (day: Day): boolean => instantOf(day * DAY + time, zone) > now;
  const startDays = hasStart ? candidateDays(first, today, setting) : [today];
  const start = startDays.find(isAhead) ?? startDays[0] ?? today;

  const calendar: Calendar = { zone, time, unit, count, start };
  if (unit === "week") calendar.weekdays = weekdays ?? [weekdayOf(start)];
  else if (nth !== undefined) Object.assign(calendar, { weekdays, nth });
  else if (unit === "month") calendar.dayOfMonth = date && !date.month ? date.day : dateOf(start).day;
  if (calendar.dayOfMonth === 0 || (calendar.dayOfMonth ?? 1) > 31) refuse("is not a date in the calendar.");
  // "every other monday" counts from the coming Monday, whichever week that is in.
  if (weekdays || (date && !date.month) || (unit === "day" && given !== undefined)) {
    calendar.start = dayAt(nextRing({ ...calendar, count: 1 }, now) - (time >= DAY ? DAY : 0), zone);
  }
  const isEven = unit === "day" || (unit === "week" && calendar.weekdays?.length === 1);
  return { due: nextRing(calendar, now), ...(isEven && { every: count * (unit === "day" ? DAY : WEEK) }), calendar };
}
