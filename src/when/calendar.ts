import { DAY } from "../core/duration.ts";
import { instantOf, wallTime, type Zone } from "./zones.ts";

/** A date, as days since 1 January 1970. */
export type Day = number;

/** For a day or a week of the month. */
export const LAST = -1;

/** A repeat that follows the calendar and the clocks of one zone. Its shape is part of the stored format. */
export interface Calendar {
  zone: Zone;
  /** Milliseconds after midnight. */
  time: number;
  /** It rings in every `count`th `unit`, counted from the one that holds `start`. */
  unit: "day" | "week" | "month";
  count: number;
  start: Day;
  /** Monday is 0. */
  weekdays?: number[];
  /** A month that is too short for it rings on its last day. */
  dayOfMonth?: number;
  /** Which of the month's `weekdays`: 1 to 4, or `LAST`. */
  nth?: number;
}

/** Months count from 1, and run over into other years. */
export function dayOf(year: number, month: number, day: number): Day {
  return Date.UTC(year, month - 1, day) / DAY;
}

export function dateOf(day: Day): { year: number; month: number; day: number } {
  const date = new Date(day * DAY);
  return { year: date.getUTCFullYear(), month: date.getUTCMonth() + 1, day: date.getUTCDate() };
}

export function dayAt(instant: number, zone: Zone): Day {
  return Math.floor(wallTime(instant, zone) / DAY);
}

export function weekdayOf(day: Day): number {
  return (day + 3) % 7;
}

export function daysIn(year: number, month: number): number {
  return dayOf(year, month + 1, 1) - dayOf(year, month, 1);
}

export function addMonths(from: Day, months: number): Day {
  const { year, month, day } = dateOf(from);
  return dayOf(year, month + months, Math.min(day, daysIn(year, month + months)));
}

function indexOf(day: Day, unit: Calendar["unit"]): number {
  if (unit === "month") return dateOf(day).year * 12 + dateOf(day).month;
  return unit === "week" ? (day - weekdayOf(day)) / 7 : day;
}

function ringsOn({ unit, count, start, weekdays, dayOfMonth, nth }: Calendar, candidate: Day): boolean {
  if ((indexOf(candidate, unit) - indexOf(start, unit)) % count !== 0) return false;
  if (weekdays && !weekdays.includes(weekdayOf(candidate))) return false;
  const { year, month, day } = dateOf(candidate);
  const last = daysIn(year, month);
  if (nth !== undefined) return nth === LAST ? day + 7 > last : Math.ceil(day / 7) === nth;
  return dayOfMonth === undefined || day === (dayOfMonth === LAST ? last : Math.min(dayOfMonth, last));
}

/** The first ring after an instant. */
export function nextRing(calendar: Calendar, after: number): number {
  const { zone, time, start } = calendar;
  for (let day = Math.max(start, dayAt(after, zone) - 1); ; day++) {
    if (!ringsOn(calendar, day)) continue;
    const instant = instantOf(day * DAY + time, zone);
    if (instant > after) return instant;
  }
}
