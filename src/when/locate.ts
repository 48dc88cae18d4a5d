import { Refusal } from "../core/errors.ts";
import { firstPiece } from "./grammar/index.ts";
import type { Parts } from "./grammar/parts.ts";
import { requireCleanEnd, requireCleanStart, requireCleanText, requireNoStrayZone, USE_A_COLON } from "./leftovers.ts";
import { hasDay, INTRODUCED, isByStopwatch, isRepeat, overlap, type Phrase, phraseAt } from "./phrase.ts";
import type { Words } from "./words.ts";

const EXAMPLES = 'Try "30m", "at 3pm", "tomorrow 9:00", "every 2h" or "every weekday at 9".';

/** After these, a time is what the text is about: "the demo is at 3pm", "slides for tomorrow". */
const STATES_A_TIME = /^(?:is|are|was|were|be|it's|due|starts|ends|begins|opens|closes|expires|leaves|runs|not)$/;
const MAKES_A_NOUN =
  /^(?:the|a|an|my|our|your|his|her|their|for|about|of|from|to|than|since|until|till|before|after|by|re|last|black|good|cyber)$/;
const ENDS_A_CLAUSE = /^(?:about|and|to|for|with|re|if|because|so|please)$/;

/** A phrase within the text. `isFirm` is false where it may as well describe something: "review Friday deploy". */
type Found = Phrase & { isFirm: boolean };

function search(words: Words, from: number): Found[] {
  const found: Found[] = [];
  for (let start = from; start < words.length; ) {
    const phrase = phraseAt(words, start);
    const { end, parts } = phrase;
    const said = words
      .from(start)
      .split(" ")
      .slice(0, end - start)
      .join(" ");
    const before = start > from ? words.plain(start - 1) : "";
    const isIntroduced = INTRODUCED.test(said);
    const isLast = end === words.length || ENDS_A_CLAUSE.test(words.plain(end));
    const isDeadline = from > 0 && /^(?:by|from) /.test(said);
    const isAbout = STATES_A_TIME.test(before) || isDeadline || (!isIntroduced && MAKES_A_NOUN.test(before));
    const mayCount = !isLast && /^(?:(?:at|around) \d+|\d+\/\d+|on the \w+)$/.test(said);
    // "walk 30 minutes", "look at 3 branches"
    const isCount = (parts.span && !isIntroduced) || (mayCount && words.plain(end).endsWith("s"));
    const isOffset = /^(?:week|fortnight)$/.test(before) && said.startsWith("on ");
    if (end > start && !isAbout && !isCount) {
      found.push({
        ...phrase,
        isFirm: !mayCount && !isOffset && (isIntroduced || isLast || parts.daysAhead !== undefined),
      });
    }
    start = parts.span && !isIntroduced ? start + 1 : Math.max(end, start + 1);
  }
  return found;
}

function twoTimes(words: Words, one: Phrase, other: Phrase): Refusal {
  const [first, second] = [one, other].map(({ start, end }) => words.quote(start, end));
  return new Refusal(`There are two times here, ${first} and ${second}. Put the whole time first. ${USE_A_COLON}`);
}

/** With the time first, a later one is text, unless it says what the first left open. */
function withLead(words: Words, lead: Phrase): Phrase[] {
  const { parts } = lead;
  const lacksClock = !parts.clock && !isByStopwatch(parts);
  if (words.followsColon(lead.end) && !lacksClock) return [lead];
  const isIntroduced = INTRODUCED.test(words.from(0));
  const phrases = [lead];
  for (const later of search(words, lead.end)) {
    const more = later.parts;
    // "daily report in 5 min", "5 min break at 3pm"
    if (
      !isIntroduced &&
      (more.span || (parts.period && isRepeat(more))) &&
      later.isFirm &&
      lead.end === 1 &&
      !parts.span &&
      !parts.clock
    )
      return withoutLead(words, 1);
    if (!isIntroduced && parts.span && lead.end > 1 && /^\D+$/.test(words.plain(1)) && later.isFirm) {
      throw twoTimes(words, lead, later);
    }
    const addsClock = lacksClock && (more.clock || more.dayPart) && !hasDay(more) && !isRepeat(more);
    const addsRepeat = isRepeat(more) && later.isFirm;
    const addsDay =
      hasDay(more) && later.isFirm && !parts.span && !hasDay(parts) && (more.daysAhead !== 0 || more.dayPart);
    if (!addsClock && !addsRepeat && !addsDay && !(lacksClock && (more.clock || more.span) && !parts.span)) continue;
    const fits = addsClock || (addsRepeat && !hasDay(parts) && !parts.span && !isRepeat(parts));
    if (!fits || !later.isFirm || phrases.length > 1 || overlap(parts, more)) throw twoTimes(words, lead, later);
    phrases.push(later);
  }
  return phrases;
}

function withoutLead(words: Words, from: number): Phrase[] {
  const found = search(words, from);
  const last = found.at(-1);
  // "review Friday deploy in 5 min" can only mean one thing.
  const [only, other] = last?.parts.span && last.isFirm ? found.filter(({ isFirm }) => isFirm) : found;
  if (only && other) throw twoTimes(words, only, other);
  if (!only?.isFirm) throw notATime(words);
  return [only];
}

export interface Located {
  parts: Parts;
  said: string;
  text: string[];
  /** How words that could be either time or text were read, for the confirmation. */
  guess?: string;
}

function guessIn(words: Words, phrases: Phrase[], said: string): string | undefined {
  const { parts, end, guessed } = phrases.find((phrase) => phrase.guessed) ?? {};
  if (!guessed || !end) return undefined;
  const taken = words.quote(end - guessed.length, end).slice(1, -1);
  if (guessed.isZone) return `"${taken}" was read as the time zone ${parts?.zone}.`;
  const others = said.replace(taken, "").trim();
  // With nothing else to say when, it can only be the time.
  return others ? `"${taken}" was read as the day. To keep it in the text, say "${others}: ${taken} …".` : undefined;
}

/** The time among the words: first, last or between, and in two places only where the second completes the first. */
export function locate(words: Words): Located {
  const lead = phraseAt(words, 0);
  if (lead.end === 0 && lead.doubtful) {
    throw new Refusal(
      `${words.quote(0, 1)} could be a day or a word of the text. Write the day in full, or put the time first.`,
    );
  }
  if (lead.end > 0 && !lead.parts.problem) requireCleanEnd(words, lead);
  const phrases = lead.parts.problem ? [lead] : lead.end > 0 ? withLead(words, lead) : withoutLead(words, 0);
  const parts: Parts = Object.assign({}, ...phrases.map((phrase) => phrase.parts));
  const isText = (index: number): boolean => !phrases.some(({ start, end }) => index >= start && index < end);
  if (!parts.problem) {
    for (const phrase of phrases) {
      requireCleanStart(words, phrase);
      requireCleanEnd(words, phrase);
    }
    if (!words.followsColon(lead.end)) {
      requireCleanText(words, parts, isText);
      if (parts.clock && !parts.zone) requireNoStrayZone(words, isText);
    }
  }
  const said = phrases.map(({ start, end }) => words.quote(start, end).slice(1, -1)).join(" ");
  return { parts, said, text: words.typed.filter((_, index) => isText(index)), guess: guessIn(words, phrases, said) };
}

export function notATime(words: Words): Refusal {
  const length = /^(?:at|in|on|every|next)$/.test(words.plain(0)) ? 2 : 1;
  const said = words.quote(0, length);
  const guess = words.plain(length - 1).replace(/^-/, "");
  const [, amount, unit = "m"] = /^(\d{1,9}(?:h\d\d)?)([smhdw])?[a-z]*$/.exec(guess) ?? [];
  if (amount && words.plain(0) !== "at" && firstPiece(amount + unit))
    return new Refusal(`${said} is not a time. Did you mean "${amount}${unit}"?`);
  return new Refusal(
    `${said} is not a time. ${EXAMPLES}${words.length > length ? " It is surest before the text." : ""}`,
  );
}
