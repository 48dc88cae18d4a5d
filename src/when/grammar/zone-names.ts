import { fixedZone, knownZone, type Zone } from "../zones.ts";
import { type Form, form, type Parts } from "./parts.ts";
import { zonesOfPlace } from "./places.ts";

/** People say "EST" all year round, so an abbreviation stands for its place and not for one offset. */
const ABBREVIATIONS: Record<Zone, string> = {
  "America/New_York": "et est edt",
  "America/Chicago": "ct cdt",
  "America/Denver": "mt mst mdt",
  "America/Los_Angeles": "pt pst pdt",
  "America/Anchorage": "akst akdt",
  "America/Sao_Paulo": "brt",
  "Pacific/Honolulu": "hst",
  "Pacific/Auckland": "nzst nzdt nzt",
  "Europe/London": "bst",
  "Europe/Berlin": "cet cest mez mesz",
  "Europe/Athens": "eet eest",
  "Europe/Moscow": "msk",
  "Africa/Johannesburg": "sast",
  "Asia/Tokyo": "jst",
  "Asia/Seoul": "kst",
  "Asia/Singapore": "sgt",
  "Asia/Hong_Kong": "hkt",
  "Australia/Sydney": "aest aedt aet",
  "Australia/Adelaide": "acst acdt",
  "Australia/Perth": "awst",
};

/** What goes before "time", and is no place. */
const ADJECTIVES: Record<Zone, string> = {
  "America/New_York": "eastern",
  "America/Chicago": "central",
  "America/Denver": "mountain",
  "America/Los_Angeles": "pacific",
  "Europe/London": "british",
  "Europe/Berlin": "german european",
  "Asia/Kolkata": "indian",
};

const REGIONS = "africa|america|antarctica|arctic|asia|atlantic|australia|europe|indian|pacific|etc|us|canada";
const UNKNOWN = 'names no time zone that is known. Try one such as "Europe/Berlin" or "UTC+2".';

function lookUp(table: Record<Zone, string>, name: string): Zone | undefined {
  return Object.keys(table).find((zone) => table[zone]?.split(" ").includes(name));
}

const inZone = (zone: Zone | undefined): Parts | undefined => (zone ? { zone } : undefined);

export function inPlace(name: string): Parts | undefined {
  const [zone, other] = zonesOfPlace(name);
  return other ? { problem: "could be in several zones. Name a city." } : inZone(zone);
}

/** `z`, `+2`, `-0530` or `+05:30`. */
export function offsetZone(offset = "z"): Parts {
  if (offset === "z") return { zone: "UTC" };
  const [, sign, hours, minutes = "0"] = /^([+-])(\d\d?):?([0-5]\d)?$/.exec(offset) ?? [];
  if (!(Number(hours) <= 14)) return { problem: UNKNOWN };
  return { zone: fixedZone((sign === "-" ? -1 : 1) * (Number(hours) * 60 + Number(minutes))) };
}

export const ZONES: Form[] = [
  form("(?:in )?(?:utc|gmt)(?: ?([+-][\\d:]+))?(?: time)?", ([offset]) => offsetZone(offset)),
  form("(\\+\\d\\d:?\\d\\d|-0\\d:?\\d\\d)", ([offset]) => offsetZone(offset)),
  form(`(?:in )?((?:${REGIONS})/[\\w/+-]+)`, ([name = ""]) => inZone(knownZone(name)) ?? { problem: UNKNOWN }),
  form("cst|ist", () => ({
    problem: 'could be in several zones. Name one, such as "America/Chicago" or "Asia/Kolkata".',
  })),
  form("([a-z]{2,4})(?: time)?", ([name = ""]) => inZone(lookUp(ABBREVIATIONS, name))),
  form("(?:my|local) time", () => ({})),
  form(
    "(?:in |us |central )?([a-z]+) (?:standard |daylight |summer )?time",
    ([name = ""]) => inZone(lookUp(ADJECTIVES, name)) ?? inPlace(name),
  ),
  form("(?:in )?(\\S+(?: \\S+){0,2}?) time", ([name = ""]) => inPlace(name)),
  form("(eastern|central|mountain|pacific)", ([name = ""]) => inZone(lookUp(ADJECTIVES, name))),
];
