import type { Locality } from "../core/clock.ts";
import { DAY, MINUTE } from "../core/duration.ts";

/** An IANA name, or a fixed offset such as `UTC+05:30`. */
export type Zone = string;

const FIXED = /^(?:UTC|GMT)([+-])(\d\d):(\d\d)$/;
const formats = new Map<Zone, Intl.DateTimeFormat>();

export function fixedZone(minutes: number): Zone {
  return `UTC${minutes < 0 ? "-" : "+"}${new Date(Math.abs(minutes) * MINUTE).toISOString().slice(11, 16)}`;
}

/** The zone's proper name, or undefined if there is no such zone. */
export function knownZone(name: string): Zone | undefined {
  try {
    return formatFor(name).resolvedOptions().timeZone;
  } catch {
    return undefined;
  }
}

/** A name knows its summer time, so it is preferred, unless the caller's own clock contradicts it. */
export function zoneOf({ zone, utcOffset }: Locality, now: number): Zone {
  const named = (zone && knownZone(zone)) || new Intl.DateTimeFormat().resolvedOptions().timeZone;
  if (named && (utcOffset === undefined || offsetAt(now, named) === utcOffset * MINUTE)) return named;
  return fixedZone(utcOffset ?? -new Date(now).getTimezoneOffset());
}

function offsetAt(instant: number, zone: Zone): number {
  const [, sign, hours = 0, minutes = 0] = FIXED.exec(FIXED.test(zone) ? zone : offsetName(instant, zone)) ?? [];
  return (sign === "-" ? -1 : 1) * (Number(hours) * 60 + Number(minutes)) * MINUTE;
}

/** They are slow to make. */
function formatFor(zone: Zone): Intl.DateTimeFormat {
  const format = formats.get(zone) ?? new Intl.DateTimeFormat("en", { timeZone: zone, timeZoneName: "longOffset" });
  formats.set(zone, format);
  return format;
}

function offsetName(instant: number, zone: Zone): string {
  return (
    formatFor(zone)
      .formatToParts(instant)
      .find(({ type }) => type === "timeZoneName")?.value ?? ""
  );
}

/** What the zone's clocks show at an instant, counted as if they showed UTC. */
export function wallTime(instant: number, zone: Zone): number {
  return instant + offsetAt(instant, zone);
}

/** A time that clocks show twice gives the first. One that they skip is moved on by the length of the skip. */
export function instantOf(wall: number, zone: Zone): number {
  const [before, after] = [wall - offsetAt(wall - DAY, zone), wall - offsetAt(wall + DAY, zone)];
  return [before, after].find((instant) => wallTime(instant, zone) === wall) ?? before;
}
