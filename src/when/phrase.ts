import { DAY } from "../core/duration.ts";
import { firstPiece, type Piece } from "./grammar/index.ts";
import type { Parts } from "./grammar/parts.ts";
import { firstPlace } from "./grammar/places.ts";
import { ADVERB } from "./grammar/repeats.ts";
import { isWholeDays } from "./grammar/spans.ts";
import { inPlace } from "./grammar/zone-names.ts";
import type { Words } from "./words.ts";

/** Pieces in a row that make one time. */
export interface Phrase {
  parts: Parts;
  start: number;
  end: number;
  /** The piece after it could be more of the time or the start of the text, or says again what it says. */
  doubtful?: Piece;
  /** Its last piece is read as time, though it could begin the text. */
  guessed?: Piece;
}

/** A piece that begins like this is meant as a time. Any other may be a word of the text. */
export const INTRODUCED = /^(?:@|(?:at|in|on|by|after|around|every|each|once|next|this|starting|beginning|except) )/;

const TASK =
  /^(?:to|add|ask|book|bring|buy|call|cancel|check|clean|do|drink|email|feed|finish|fix|get|go|join|leave|look|make|meet|merge|order|pay|phone|pick|prepare|push|put|read|renew|reply|restart|review|ring|run|see|send|ship|stand|start|stretch|submit|take|tell|text|update|visit|walk|water|write)$/;
const ALSO_A_NOUN = /^(?:call|check|email|fix|merge|order|push|reply|restart|review|run|text|update|visit|walk)$/;
const SAT_AS_A_WORD = /^(?:nav|navs?|down|in|on|up|with|exams?|prep|tests?|scores?|solver|phone|practice|results?)$/;
const IS_ADVERB = new RegExp(`^(?:${ADVERB})$`);

type Reading = "time" | "text" | "doubtful";

export function hasDay({ daysAhead, next, date, weekdays }: Parts): boolean {
  return [daysAhead, next, date, weekdays].some((part) => part !== undefined);
}

export function isRepeat({ period, recurs }: Parts): boolean {
  return period !== undefined || recurs === true;
}

/** Whether it is counted in hours or less, and so needs no time of day. */
export function isByStopwatch({ span, period }: Parts): boolean {
  return [span, period].some((length) => length && !isWholeDays(length));
}

export function overlap(one: Parts, other: Parts): boolean {
  return Object.keys(other).some((key) => key in one && key !== "starts");
}

/** For a word with two meanings: it is a time if what follows is more of one, a task, or nothing. */
export function standsAlone(words: Words, after: number): boolean {
  const isPunctuated = /[,:]$/.test(words.typed[after - 1] ?? "");
  return after >= words.length || isPunctuated || TASK.test(words.plain(after)) || !!firstPiece(words.from(after));
}

function readingOf(piece: Piece, before: Parts | undefined, words: Words, after: number): Reading {
  const { text, parts } = piece;
  const isIntroduced = INTRODUCED.test(text);
  if (piece.isZone) {
    if (!before || (!before.clock && !hasDay(before)) || words.typed[after - 1] === "est.") return "text";
    if (/^(?:central|mountain)$/.test(text) && !(before.clock && standsAlone(words, after))) return "text";
    return /^(?:..|eastern|pacific)$/.test(text) && !standsAlone(words, after) ? "doubtful" : "time";
  }
  if (before && isByStopwatch(before)) {
    if (before.period && (parts.starts || (parts.clock && isIntroduced))) return "time";
    return isIntroduced || (before.period && (parts.recurs || parts.daysAhead !== undefined)) ? "doubtful" : "text";
  }
  if (parts.starts && !(before && isRepeat(before))) return before ? "doubtful" : "time";
  if (isIntroduced) return before && isByStopwatch({ span: parts.span }) ? "doubtful" : "time";
  if (/^(?:sun|sat|wed)$/.test(text) && !standsAlone(words, after)) {
    return text === "sun" || (text === "sat" && SAT_AS_A_WORD.test(words.plain(after))) ? "text" : "doubtful";
  }
  const isDayPart = parts.dayPart !== undefined && !hasDay(parts);
  if (!before) return isDayPart ? "text" : "time";
  return bareReadingOf(piece, before, isDayPart, standsAlone(words, after));
}

/** A piece with no word such as "at" or "on" before it, in a phrase that has begun. */
function bareReadingOf({ text, parts }: Piece, before: Parts, isDayPart: boolean, isAlone: boolean): Reading {
  const { clock } = before;
  if (parts.span || (before.span && !parts.clock)) return "text";
  if (parts.weekdays && !parts.recurs && before.period?.milliseconds === DAY) return isAlone ? "doubtful" : "text";
  if (clock && /^(?:noon|midday|midnight)$/.test(text)) return "text";
  if (clock && isDayPart) return clock.isExact || text === "morning" ? "text" : "doubtful";
  if (IS_ADVERB.test(text) && !isAlone) return hasDay(before) || isRepeat(before) ? "text" : "doubtful";
  if (clock && hasDay(parts) && !isAlone) {
    if (hasDay(before)) return parts.daysAhead === undefined ? "text" : "doubtful";
    // "at 3pm 1/2 cup of sugar", "at 3pm the 2nd interview"
    if (/^(?:\d+\/\d+|the \w+)$/.test(text)) return "doubtful";
  }
  return "time";
}

/** A bare name is a zone only where it follows a time of day. */
function placeAt(words: Words, index: number, before: Parts | undefined): Piece | undefined {
  const text = before?.clock && !before.zone && firstPlace(words.from(index));
  const parts = text && inPlace(text);
  return parts ? { parts, text, length: text.split(" ").length, isZone: true } : undefined;
}

/** Whether the words before `after` cannot be the first of the text, as they are in "Berlin call" and "Monday notes". */
export function isApartFromText(words: Words, start: number, after: number): boolean {
  if (/[,:)]$/.test(words.typed[after - 1] ?? "") || /\s/.test(words.typed[after] ?? "")) return true;
  if (after >= words.length) return start > 0;
  return standsAlone(words, after) && !(after === words.length - 1 && ALSO_A_NOUN.test(words.plain(after)));
}

function isBareDay({ text, parts }: Piece): boolean {
  return (parts.date ?? parts.weekdays) !== undefined && !parts.recurs && !INTRODUCED.test(text);
}

/** Reads as far as the words go on being one time. `isWhole` says that none of them can be text. */
export function phraseAt(words: Words, start: number, isWhole = false): Phrase {
  let parts: Parts | undefined;
  let guessed: Piece | undefined;
  let end = start;
  while (end === start || !words.followsColon(end)) {
    const known = firstPiece(words.from(end));
    const piece = known ?? placeAt(words, end, parts);
    if (!piece) break;
    const after = end + piece.length;
    const isApart = (): boolean => isApartFromText(words, start, after);
    const reading = isWhole ? "time" : known ? readingOf(piece, parts, words, after) : isApart() ? "time" : "doubtful";
    if (reading === "text") break;
    if (reading === "doubtful" || (parts && overlap(parts, piece.parts))) {
      return { parts: parts ?? {}, start, end, doubtful: piece };
    }
    parts = { ...parts, ...piece.parts };
    guessed = !known || (isBareDay(piece) && !isApart()) ? piece : undefined;
    end = after;
  }
  return { parts: parts ?? {}, start, end, guessed };
}
