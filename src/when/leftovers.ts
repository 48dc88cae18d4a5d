import { DAY, HOUR } from "../core/duration.ts";
import { Refusal } from "../core/errors.ts";
import { MONTH } from "./grammar/days.ts";
import { firstPiece } from "./grammar/index.ts";
import type { Parts } from "./grammar/parts.ts";
import { roughLength, UNIT, WEEK } from "./grammar/spans.ts";
import { zoneOfCity } from "./grammar/zone-names.ts";
import { isByStopwatch, isRepeat, type Phrase } from "./phrase.ts";
import type { Words } from "./words.ts";

export const USE_A_COLON = 'If it belongs to the text, end the time with a colon, as in "tomorrow 9:00: …".';

const JOINER = /^(?:and|or|to|until|till|til|through|thru|before|after|past|plus|then|but|&|\+|[-–—])$/;
const MEAL = "(?:breakfast|lunch|dinner|supper|work|school|bed|dawn|dusk|sunrise|sunset)(?: ?time)?";

/** Words about time that the grammar cannot read. Left in the text, they would be a part of the time that is dropped. */
const UNREAD = new RegExp(
  `^(?:${[
    "ago|[ap]\\.?m(?! i\\b)|o'?clock|ish|or so|eod|eow|cob|lunchtime|bedtime|first thing|bi-?(?:weekly|monthly)",
    "(?:at |by )?(?:the )?(?:end|start|close) of (?:the )?(?:day|week|business|play)",
    `(?:at|after|before|around|by) ${MEAL}`,
    "(?:early|late|mid)[ -](?:morning|afternoon|evening)|(?:morning|afternoon|evening|night)s",
    `(?:in|of|during) ${MONTH}|(?:this|next|last) (?:week|weekend|year)|after next|on (?:day )?\\d\\d?|on the (?:(?:half )?hour|\\d\\w+)`,
    "(?:at|around|between|from) (?::?\\d\\S*|half|quarter)|(?:twice|thrice|\\w+ times) (?:a|an|per|daily|weekly)",
    "every other|and a (?:half|quarter|bit)|\\d[\\d:.]*(?:[ap]m)?[-–]\\d[\\d:.]*[ap]m|\\d\\d?:\\d\\d\\S*",
  ].join("|")})(?= |$)`,
);
const MORE_OF_AN_HOUR = new RegExp(`^(?:\\d\\d|oh|o|five|ten|past|(?!second )${UNIT})(?= |$)`);
const LIKE_A_ZONE = /^(?:[+-]\d\d?|Z|[A-Z]{1,2}[SD]T|WET|[CEW]AT|ICT|P[HK]T|WIB|[A-Z][a-z]+\/[A-Z][a-z]\w*)$/;
const END_OF_REPEAT =
  /^(?:until|till|til|through|thru|except|excluding|unless|between|during|ending|only|\w+ times|x\d+|\d+x)(?= |$)/;

/** How many of the words after a phrase look like more of its time. */
function unreadAfter(words: Words, { parts, end }: Phrase): number {
  const { clock, span } = parts;
  const [next, rest] = [words.plain(end), words.from(end)];
  const unread = UNREAD.exec(rest)?.[0];
  if (unread && !(span && /^(?:\d|eod|eow|this|next|last|bi|\w+s$)/.test(unread))) return unread.split(" ").length;
  if (JOINER.test(next)) {
    const piece = firstPiece(words.from(end + 1));
    const isDash = /^[-–—]$/.test(next);
    if (piece && !piece.isZone && (!isDash || piece.parts.clock)) return 1 + piece.length;
    if (!isDash && /^\d\d?$/.test(words.plain(end + 1))) return 2;
  }
  if (clock) {
    if (/^(?:\d\d?|[a-z]+)$/.test(words.plain(end - 1)) && !clock.isExact && MORE_OF_AN_HOUR.test(rest)) return 1;
    if (LIKE_A_ZONE.test(words.typed[end] ?? "")) return 1;
    if (/^\w+(?:an|ish|ese|ern|ic) time\b/.test(rest)) return 2;
    return next === "in" && zoneOfCity(words.plain(end + 1)) ? 2 : 0;
  }
  const length = span ?? parts.period;
  if (length && isByStopwatch(parts)) return length.milliseconds % HOUR === 0 && /^(?:15|30|45)$/.test(next) ? 1 : 0;
  return !span && /^\d[\d.:h-]*(?:ish|[ap]|st|nd|rd|th)?$/.test(next) ? 1 : 0;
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
  throw new Refusal(`${more} looks like more of the time, but cannot be read together with ${time}. ${USE_A_COLON}`);
}

/** Refuses a text that holds a limit to its repeat, or a time of day that was not understood. */
export function requireCleanText(words: Words, parts: Parts, isText: (index: number) => boolean): void {
  const period = parts.period ? roughLength(parts.period) : parts.weekdays?.length === 1 ? WEEK : DAY;
  for (let index = 0; index < words.length; index++) {
    if (!isText(index)) continue;
    const word = words.plain(index);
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

function endless(limit: string): Refusal {
  return new Refusal(`A repeat goes on until you cancel it, so ${limit} cannot be kept. ${USE_A_COLON}`);
}
