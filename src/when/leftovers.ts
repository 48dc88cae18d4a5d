import { DAY, HOUR } from "../core/duration.ts";
import { isSlip, Refusal } from "../core/errors.ts";
import { MONTH_NAMES, WEEKDAY_NAMES } from "./grammar/days.ts";
import { firstPiece } from "./grammar/index.ts";
import { NUMBER_WORD, type Parts } from "./grammar/parts.ts";
import { firstPlace } from "./grammar/places.ts";
import { roughLength, UNIT, WEEK } from "./grammar/spans.ts";
import { hasDay, INTRODUCED, isApartFromText, isByStopwatch, isRepeat, type Phrase, standsAlone } from "./phrase.ts";
import { LIKE_A_ZONE, SOMEONES_TIME, UNREAD, UNREAD_BEFORE, UNREAD_CLOCK, UNREAD_DAY, WEAK } from "./unread.ts";
import type { Words } from "./words.ts";

export const USE_A_COLON = 'If it belongs to the text, end the time with a colon, as in "tomorrow 9:00: …".';

const JOINER =
  /^(?:(?:and )?(?:then|again|repeat(?:ing|ed)?)|and|or|to|until|till|til|through|thru|before|after|past|plus|but|&|\+|[-–—])(?= )/;
const LEAVES_OUT = /^(?:not|skip(?:ping)?|apart from|other than)(?= )/;
const NUMBER = new RegExp(`^(?:${NUMBER_WORD})$`);
/** After these, a zone is what the text is about: "store the dates in UTC". */
const NAMES_A_ZONE = /^(?:in|to|into|from|as|of|for|with|about|the|a|on|use|is|are|not|and|or)$/;
const MORE_OF_AN_HOUR = new RegExp(`^(?:\\d\\d|oh|o|five|ten|past|(?!second )${UNIT})(?= |$)`);
const END_OF_REPEAT =
  /^(?:until|till|til|through|thru|except|excluding|unless|between|during|ending|only|twice|\w+ times|x\d+|\d+x)(?= |$)/;

const lengthOf = (text: string | undefined): number => text?.split(" ").length ?? 0;

function joinedAfter(words: Words, { parts, end }: Phrase): number {
  const joiner = (JOINER.exec(words.from(end)) ?? (isRepeat(parts) ? LEAVES_OUT.exec(words.from(end)) : null))?.[0];
  if (!joiner) return 0;
  const next = end + lengthOf(joiner);
  const piece = firstPiece(words.from(next));
  const isDash = /^[-–—]$/.test(joiner);
  if (piece && !piece.isZone && (!isDash || piece.parts.clock)) return next - end + piece.length;
  const isNumber =
    /^\d\d?$/.test(words.plain(next)) || (NUMBER.test(words.plain(next)) && standsAlone(words, next + 1));
  return !isDash && isNumber ? next - end + 1 : 0;
}

function weakAfter(words: Words, { start, end }: Phrase, pattern: RegExp): number {
  const length = lengthOf(pattern.exec(words.from(end))?.[0]);
  const after = end + length;
  if (/[,:]$/.test(words.typed[after - 1] ?? "")) return 0;
  return words.plain(after) !== "to" && isApartFromText(words, start, after) ? length : 0;
}

function unknownZoneAt(words: Words, index: number): number {
  if (LIKE_A_ZONE.test(words.typed[index] ?? "")) return 1;
  if (SOMEONES_TIME.test(words.typed.slice(index, index + 3).join(" "))) return 2;
  const place = words.plain(index) === "in" && firstPlace(words.from(index + 1));
  return place ? 1 + lengthOf(place) : 0;
}

/** How many of the words after a phrase look like more of its time. */
function unreadAfter(words: Words, phrase: Phrase): number {
  const { parts, start, end } = phrase;
  const { clock, span } = parts;
  const [next, rest] = [words.plain(end), words.from(end)];
  const unread = UNREAD.exec(rest)?.[0];
  if (unread && !(span && /^(?:\d|eod|eow|this|next|last|bi|\w+s$)/.test(unread))) return lengthOf(unread);
  const joined = joinedAfter(words, phrase);
  if (joined) return joined;
  if (clock) {
    if (/^(?:\d\d?|[a-z]+)$/.test(words.plain(end - 1)) && !clock.isExact && MORE_OF_AN_HOUR.test(rest)) return 1;
    const lacksDay = !hasDay(parts) && !span && !isRepeat(parts);
    if (lacksDay && /^\d\d?\.\d\d?\.$/.test(words.typed[end] ?? "")) return 1;
    const day = lacksDay ? lengthOf(UNREAD_DAY.exec(rest)?.[0]) || weakAfter(words, phrase, WEAK.day) : 0;
    return day || (parts.zone ? 0 : unknownZoneAt(words, end));
  }
  // "1h after the deploy" is not counted from now.
  if (span && /^(?:before|after)$/.test(next) && !INTRODUCED.test(words.from(start))) return 1;
  const length = span ?? parts.period;
  if (length && isByStopwatch(parts)) {
    if (length.milliseconds % HOUR !== 0) return 0;
    return /^(?:15|30|45)$/.test(next) ? 1 : weakAfter(words, phrase, WEAK.minutes);
  }
  if (!span && /^\d[\d.:h-]*(?:ish|[ap]|st|nd|rd|th)?$/.test(next)) return 1;
  return lengthOf(UNREAD_CLOCK.exec(rest)?.[0]) || weakAfter(words, phrase, WEAK.clock);
}

/** Refuses a phrase that the words before it may belong to. */
export function requireCleanStart(words: Words, { start, end }: Phrase): void {
  const before = [3, 2, 1].map((back) => words.plain(start - back)).join(" ");
  for (const [opens, pattern] of UNREAD_BEFORE) {
    const unread = opens.test(words.from(start)) && pattern.exec(before)?.[0];
    if (unread) throw cannotJoin(words.quote(start - lengthOf(unread), start), words.quote(start, end));
  }
}

/** Refuses a phrase that the words after it may belong to. */
export function requireCleanEnd(words: Words, phrase: Phrase): void {
  const { start, end, doubtful } = phrase;
  if (words.followsColon(end)) return;
  if (isRepeat(phrase.parts) && END_OF_REPEAT.test(words.from(end))) throw endless(words.quote(end, end + 2));
  const unread = doubtful?.length ?? unreadAfter(words, phrase);
  if (unread === 0) return;
  const [time, more] = [words.quote(start, end), words.quote(end, end + unread)];
  if (/^"\d\d?"$/.test(more) && !phrase.parts.clock && !isByStopwatch(phrase.parts)) {
    const hour = words.plain(end);
    throw new Refusal(
      `${more} after ${time} could be an hour or a count. For an hour, say "at ${hour}". ${USE_A_COLON}`,
    );
  }
  if (doubtful?.isZone && !phrase.parts.zone) {
    const zone = `${time.slice(0, -1)} ${more.slice(1, -1)} time"`;
    throw new Refusal(`${more} after ${time} could be its time zone. For that, say ${zone}. ${USE_A_COLON}`);
  }
  throw cannotJoin(more, time);
}

function cannotJoin(more: string, time: string): Refusal {
  return new Refusal(`${more} looks like more of the time, but cannot be read together with ${time}. ${USE_A_COLON}`);
}

/** Refuses a zone that stands apart from its time of day: "at 3pm call Sam, Berlin time". */
export function requireNoStrayZone(words: Words, isText: (index: number) => boolean): void {
  for (let index = 0; index < words.length; index++) {
    if (!isText(index) || NAMES_A_ZONE.test(words.plain(index - 1))) continue;
    const piece = firstPiece(words.from(index));
    if (!piece?.isZone || !(piece.parts.zone ?? piece.parts.problem)) continue;
    const after = index + piece.length;
    const isSaidInFull = piece.text.endsWith(" time");
    const isAbbreviation = /^\(?[A-Z]{3}|^\([A-Z]{2}\)|\//.test(words.typed[index] ?? "");
    if (isSaidInFull || (isAbbreviation && (after === words.length || !isText(after)))) {
      const zone = words.quote(index, after);
      throw new Refusal(`${zone} looks like a time zone. If it is, put it right after the time. ${USE_A_COLON}`);
    }
  }
}

/** Refuses a text that holds a limit to its repeat, or a time of day that was not understood. */
export function requireCleanText(words: Words, parts: Parts, isText: (index: number) => boolean): void {
  const period = parts.period ? roughLength(parts.period) : parts.weekdays?.length === 1 ? WEEK : DAY;
  for (let index = 0; index < words.length; index++) {
    if (!isText(index)) continue;
    const word = words.plain(index);
    const meant = misspeltAt(words, index, parts);
    if (meant) throw new Refusal(`${words.quote(index, index + 1)} looks like a misspelt "${meant}". ${USE_A_COLON}`);
    if (isRepeat(parts) && (word === "for" || END_OF_REPEAT.test(word))) {
      const piece = firstPiece(words.from(index + 1).replace(/^the next /, ""));
      const isLimit = word === "for" ? piece?.parts.span && roughLength(piece.parts.span) > period : piece;
      if (piece && isLimit) throw endless(words.quote(index, index + 1 + piece.length));
    }
    const unread = parts.clock || isByStopwatch(parts) ? undefined : UNREAD.exec(words.from(index))?.[0];
    if (unread && /^(?:at|after|before|around|by|between|twice|\d\S*[-–])/.test(unread) && !/^at \d+$/.test(unread)) {
      const quoted = words.quote(index, index + unread.split(" ").length);
      throw new Refusal(`${quoted} looks like a time of day, but cannot be read. Give one such as "at 3pm".`);
    }
  }
}

/** The word that was probably meant, if it would say something that the time leaves open. */
function misspeltAt(words: Words, index: number, parts: Parts): string | undefined {
  if (parts.span || isRepeat(parts)) return undefined;
  const word = words.plain(index);
  const isDate = [index - 1, index + 1].some((at) => /^\d\d?(?:st|nd|rd|th)?$/.test(words.plain(at)));
  const days = [...WEEKDAY_NAMES, "tomorrow", ...(isDate ? MONTH_NAMES.filter(({ length }) => length > 5) : [])];
  const undoubled = (text: string): string => text.replace(/(.)\1/g, "$1");
  const isMisspelt = (name: string): boolean => {
    const right = name.toLowerCase();
    return word[0] === right[0] && !word.startsWith(right) && isSlip(undoubled(word), undoubled(right));
  };
  const day = hasDay(parts) ? undefined : days.find(isMisspelt);
  return day ?? (isMisspelt("every") && firstPiece(`every ${words.from(index + 1)}`) ? "every" : undefined);
}

function endless(limit: string): Refusal {
  return new Refusal(`A repeat goes on until you cancel it, so ${limit} cannot be kept. ${USE_A_COLON}`);
}
