import { DAY } from "../../core/duration.ts";
import { wallTime, type Zone } from "../zones.ts";

/** Well-known places that are neither a country nor a zone's own city. */
const OTHER_PLACES: Record<Zone, string> = {
  "America/New_York": "ny,nyc,boston,washington,dc,atlanta,miami,philadelphia,pittsburgh,florida,east coast",
  "America/Toronto": "montreal,ottawa",
  "America/Chicago": "austin,dallas,houston,minneapolis,texas",
  "America/Denver": "colorado,utah,salt lake city",
  "America/Los_Angeles": "california,sf,la,seattle,san francisco,san diego,portland,las vegas,bay area,west coast",
  "America/Phoenix": "arizona",
  "America/Sao_Paulo": "são paulo,rio,rio de janeiro",
  "Pacific/Honolulu": "hawaii",
  "Pacific/Auckland": "nz,new zealand,wellington",
  "Europe/London": "uk,england,scotland,britain,manchester,edinburgh",
  "Europe/Berlin": "munich,münchen,frankfurt,hamburg,cologne,stuttgart",
  "Europe/Zurich": "zürich,geneva",
  "Europe/Madrid": "spain,barcelona",
  "Europe/Lisbon": "portugal,porto",
  "Europe/Rome": "milan",
  "Europe/Warsaw": "krakow",
  "Europe/Kyiv": "kyiv,ukraine",
  "Africa/Johannesburg": "cape town",
  "Asia/Jerusalem": "tel aviv",
  "Asia/Dubai": "uae,abu dhabi",
  "Asia/Kolkata": "delhi,new delhi,mumbai,bangalore,bengaluru,kolkata,chennai,hyderabad,pune",
  "Asia/Kathmandu": "kathmandu",
  "Asia/Ho_Chi_Minh": "hanoi,ho chi minh",
  "Asia/Shanghai": "china,beijing,shenzhen",
  "Asia/Seoul": "korea",
  "Asia/Tokyo": "osaka",
  "Australia/Sydney": "canberra",
};

/** Places that are far more often a plain word or someone's name. They are a zone only with "time" after them. */
const ALSO_A_WORD =
  /^(?:wake|canary|christmas|easter|reunion|center|jersey|midway|oral|resolute|troll|turkey|chad|jordan|georgia|casey|davis|palmer|stanley|dawson|regina|knox)$/;

/** Each place's zones, which for a country are slow to find. It is made on first use. */
let places: Map<string, () => Zone[]> | undefined;

function zonesOfCountry(code: string): Zone[] {
  // Node 20 has the property, and later versions the method.
  const locale = new Intl.Locale(`und-${code}`) as { timeZones?: Zone[]; getTimeZones?(): Zone[] };
  return locale.getTimeZones?.() ?? locale.timeZones ?? [];
}

function listPlaces(): Map<string, () => Zone[]> {
  const found = new Map([["usa", (): Zone[] => zonesOfCountry("US")]]);
  const countries = new Intl.DisplayNames("en", { type: "region", fallback: "none" });
  const letters = [..."ABCDEFGHIJKLMNOPQRSTUVWXYZ"];
  for (const code of letters.flatMap((first) => letters.map((second) => first + second))) {
    const name = countries.of(code);
    if (name) found.set(name.toLowerCase(), () => zonesOfCountry(code));
  }
  for (const zone of Intl.supportedValuesOf("timeZone"))
    found.set(zone.replace(/.*\//, "").replaceAll("_", " ").toLowerCase(), () => [zone]);
  for (const [zone, names] of Object.entries(OTHER_PLACES))
    for (const name of names.split(",")) found.set(name, () => [zone]);
  return found;
}

/** The zones of a city or country: several only if their clocks differ, and none if there is no such place. */
export function zonesOfPlace(name: string): Zone[] {
  places ??= listPlaces();
  const zones = places.get(name)?.() ?? [];
  const winter = Date.UTC(2026, 0);
  const clocksOf = (zone: Zone): string => `${wallTime(winter, zone)} ${wallTime(winter + 180 * DAY, zone)}`;
  return zones.length > 1 && new Set(zones.map(clocksOf)).size === 1 ? zones.slice(0, 1) : zones;
}

/** The place that the words begin with. */
export function firstPlace(text: string): string | undefined {
  const words = text.split(" ");
  return [3, 2, 1]
    .map((length) => words.slice(0, length).join(" "))
    .find((name) => !ALSO_A_WORD.test(name) && zonesOfPlace(name).length > 0);
}
