import { type DayPart, type Form, form, HOUR_WORD, NUMBER_WORD, numberOf, type Parts } from "./parts.ts";

const AT = "(?:(?:at|by) (?:about |around )?|around |@ ?)";
const HOUR = `(\\d{1,2}|${HOUR_WORD})`;
const HALF_OF_DAY = "([ap])\\.?m";
const SPOKEN_MINUTES = `(?=fifteen|twenty|thirty|forty|fifty)(?:${NUMBER_WORD})`;
const SHARP = "(?: sharp)?";

export const DAY_PART = "(morning|afternoon|evening|night)";

export function clockTime(hours = "", minutes?: string, seconds?: string, half?: string): Parts {
  const [hour, minute, second] = [numberOf(hours), numberOf(minutes), numberOf(seconds)];
  const isValid = minute < 60 && second < 60 && (half ? hour >= 1 && hour <= 12 : hour < 24);
  const clock = {
    hour: half ? (hour % 12) + (half === "p" ? 12 : 0) : hour,
    minute,
    second,
    isExact: half !== undefined || hour > 12 || hours.startsWith("0"),
  };
  return isValid ? { clock } : { clock, problem: 'is not a time of day. Try "9:30" or "3pm".' };
}

function offTheHour([amount = "", direction, hour, half]: (string | undefined)[]): Parts {
  const parts = clockTime(hour, undefined, undefined, half);
  const minutes = amount === "half" ? 30 : amount === "quarter" ? 15 : numberOf(amount);
  return { ...parts, clock: parts.clock && { ...parts.clock, minute: direction === "to" ? -minutes : minutes } };
}

export const CLOCK_TIMES: Form[] = [
  form(`${AT}?(?:12(?::00)? ?)?(?:noon|midday)`, () => clockTime("12", "0", "0", "p")),
  form(`${AT}?(?:12(?::00)? ?)?midnight`, () => ({ clock: { hour: 0, minute: 0, isExact: true, isMidnight: true } })),
  form(`${AT}?(?:a )?(quarter) (to) ${HOUR}(?: ?${HALF_OF_DAY})?`, offTheHour),
  form(`${AT}?(?:a )?(half|quarter|[1-2]?\\d|five|ten|twenty) (past) ${HOUR}(?: ?${HALF_OF_DAY})?`, offTheHour),
  form(`${AT}?(\\d{1,2})(?:[:.]?(\\d\\d)(?::(\\d\\d))?)? ?${HALF_OF_DAY}${SHARP}`, (groups) => clockTime(...groups)),
  form(`${AT}?${HOUR}(?: (${SPOKEN_MINUTES}|\\d\\d))? ${HALF_OF_DAY}`, ([hour, minute, half]) =>
    clockTime(hour, minute, undefined, half),
  ),
  form(`${AT}?(\\d{1,2}):(\\d\\d)(?::(\\d\\d))?${SHARP}`, (groups) => clockTime(...groups)),
  form(`${AT}?${HOUR} o'?clock(?: ${HALF_OF_DAY})?${SHARP}`, ([hour, half]) => clockTime(hour, "0", "0", half)),
  // Without "at", each of these could as well be a count, a version or a duration.
  form(`${AT}(\\d{1,2})[.h]?(\\d\\d)`, (groups) => clockTime(...groups)),
  form(`${AT}(${HOUR_WORD}) (${SPOKEN_MINUTES})`, (groups) => clockTime(...groups)),
  form(`${AT}${HOUR}h?${SHARP}`, (groups) => clockTime(...groups)),
  form(`${HOUR}(?= in the ${DAY_PART}| at night| tonight)`, ([hour]) => clockTime(hour)),
  form(`(?:in the |at )?${DAY_PART}`, ([dayPart]) => ({ dayPart: dayPart as DayPart })),
];
