import type { Locality } from "../core/clock.ts";
import { DAY, formatDuration, formatRelative } from "../core/duration.ts";
import { type Calendar, LAST } from "./calendar.ts";
import { languageTag } from "./locality.ts";
import type { When } from "./resolve.ts";
import { wallTime, zoneOf } from "./zones.ts";

const DAYS = ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"];
const SUFFIXES: Record<string, string> = { one: "st", two: "nd", few: "rd", other: "th" };

/** They are slow to make, and the panel shows many times in each frame. */
const formats = new Map<string, Intl.DateTimeFormat>();

function ordinal(number: number): string {
  return number === LAST
    ? "last"
    : number + (SUFFIXES[new Intl.PluralRules("en", { type: "ordinal" }).select(number)] ?? "");
}

function describeDays({ unit, count, weekdays = [], dayOfMonth, nth, start }: Calendar): string {
  const [amount, name] = unit === "month" && count % 12 === 0 ? [count / 12, "year"] : [count, unit];
  const period = amount === 1 ? `every ${name}` : `every ${amount} ${name}s`;
  const days = weekdays.map((day) => DAYS[day]).join(", ");
  if (nth !== undefined) return `${period} on the ${ordinal(nth)} ${days}`;
  if (name === "month") return `${period} on the ${ordinal(dayOfMonth ?? LAST)}${dayOfMonth === LAST ? " day" : ""}`;
  if (name === "year")
    return `${period} on ${dayOfMonth === LAST ? "the last of" : dayOfMonth} ${new Date(start * DAY).toLocaleString("en", { month: "long", timeZone: "UTC" })}`;
  if (unit !== "week") return period;
  return count > 1 ? `${period} on ${days}` : `every ${weekdays.join("") === "01234" ? "weekday" : days}`;
}

/** Such as `every 2h` or `every weekday at 09:00 Europe/Berlin`. Undefined for what rings once. */
export function describeRepeat({ every, calendar }: When): string | undefined {
  if (!calendar) return every === undefined ? undefined : `every ${formatDuration(every)}`;
  return `${describeDays(calendar)} at ${new Date(calendar.time).toISOString().slice(11, 16)} ${calendar.zone}`;
}

/** Such as `Fri 3:00 PM`, on the reader's clock. A weekday names a day only within the week, so a later one has its date. */
export function describeInstant(instant: number, now: number, reader: Locality): string {
  const distance = Math.abs(instant - now);
  const locale = languageTag(reader.locale) ?? "en";
  const options: Intl.DateTimeFormatOptions = {
    timeZone: "UTC",
    weekday: "short",
    ...(distance > 6 * DAY && { month: "short", day: "numeric" }),
    ...(distance > 300 * DAY && { year: "numeric" }),
    hour: "numeric",
    minute: "2-digit",
  };
  const key = JSON.stringify([locale, options]);
  const format = formats.get(key) ?? new Intl.DateTimeFormat(locale, options);
  formats.set(key, format);
  return format.format(wallTime(instant, zoneOf(reader, now)));
}

/** Such as `in 2h (Fri 3:00 PM), then every 2h`. */
export function describeWhen(when: When, now: number, reader: Locality): string {
  const repeat = describeRepeat(when);
  return `${formatRelative(when.due, now)} (${describeInstant(when.due, now, reader)})${repeat ? `, then ${repeat}` : ""}`;
}
