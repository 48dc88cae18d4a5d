import { distance } from "fastest-levenshtein";

/** A label without its numbering, case, punctuation and formatting. */
export interface Wording {
  words: string[];
  /** The words of each name that has several, such as `react-dom` or `@types/node`. */
  compounds: string[][];
  /** Its HTML comment, which bots use to name a row. */
  marker: string | undefined;
}

// Comparing two labels takes bounded time, however long they are.
const MAX_WORDS = 64;
const MAX_WORD_LENGTH = 40;
const ORDINAL = /^\d+[.)]\s/;
const JOINED = /[a-z\d][-_/][a-z\d]/;

// Scripts that are written without spaces count one character as a word.
const UNSPACED = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}`;
const WORD = new RegExp(
  String.raw`[${UNSPACED}]|(?:(?![${UNSPACED}])[\p{L}\p{M}\p{N}]){1,${MAX_WORD_LENGTH}}[+#]*`,
  "gu",
);

export function wordingOf(label: string): Wording {
  const opens = label.indexOf("<!--");
  const closes = opens < 0 ? -1 : label.indexOf("-->", opens);
  const visible = closes < 0 ? label : `${label.slice(0, opens)} ${label.slice(closes + 3)}`;
  const text = visible.normalize("NFKC").toLowerCase().replace(ORDINAL, "");
  const names = JOINED.test(text) ? text.split(/[\s()[\]]+/, MAX_WORDS) : [];
  return {
    words: wordsIn(text),
    compounds: names.filter((name) => JOINED.test(name) && !name.includes("://")).map(wordsIn),
    marker: closes < 0 ? undefined : label.slice(opens + 4, closes).trim(),
  };
}

function wordsIn(text: string): string[] {
  return (text.match(WORD) ?? []).slice(0, MAX_WORDS);
}

/**
 * Whether one label is the other with words added, removed, inflected or respelled. A word that was swapped for a
 * different one makes another item: "Deploy staging" is not "Deploy production".
 */
export function isRewording(a: Wording, b: Wording): boolean {
  if (namedApart(a, b) || extendsName(a, b) || extendsName(b, a)) return false;
  const [short, long] = a.words.length <= b.words.length ? [a.words, b.words] : [b.words, a.words];
  if (short.length === 0) return false;
  const standsAt = (offset: number): boolean => short.every((word, i) => isSameWord(word, long[offset + i] ?? ""));
  if (standsAt(0) || standsAt(long.length - short.length)) return true;
  return short.length * 2 >= long.length && isSubsequence(short, long);
}

/** The weighted share of words that two labels have in common, from 0 to 1. */
export function overlap(a: Wording, b: Wording, weight: (word: string) => number): number {
  if (namedApart(a, b)) return 0;
  const total = (words: string[]): number => words.reduce((sum, word) => sum + weight(word), 0);
  const shared = (from: Wording, other: Wording): number => total(from.words.filter((w) => other.words.includes(w)));
  return (shared(a, b) + shared(b, a)) / (total(a.words) + total(b.words) || 1);
}

function namedApart(a: Wording, b: Wording): boolean {
  return a.marker !== undefined && b.marker !== undefined && a.marker !== b.marker;
}

/** Whether a name in one label is a word of the other with more joined on: `react-dom` is not `react`. */
function extendsName(long: Wording, short: Wording): boolean {
  if (long.compounds.length === 0 || long.words.length <= short.words.length) return false;
  const known = new Set(short.words);
  // A word that also stands elsewhere, as in "Fix login (branch fix-12)", has not been replaced by the name.
  const isExtended = (word: string): boolean =>
    known.has(word) && long.words.indexOf(word) === long.words.lastIndexOf(word);
  return long.compounds.some((name) => name.some(isExtended) && name.some((word) => !known.has(word)));
}

function isSubsequence(short: string[], long: string[]): boolean {
  let matched = 0;
  for (const word of long) if (isSameWord(short[matched] ?? "", word)) matched++;
  return matched >= short.length;
}

function isSameWord(a: string, b: string): boolean {
  if (a === b) return true;
  const [short, long] = a.length <= b.length ? [a, b] : [b, a];
  // One character is all that tells "v4" from "v5", or plan "a" from plan "b".
  if (short.length < 3 || /\d/.test(a + b)) return false;
  const sharesStem = long.startsWith(short.slice(0, Math.max(3, short.length - 1)));
  if (sharesStem) return true;
  if (long.length - short.length > 1) return false;
  const edits = distance(a, b);
  const sorted = (word: string): string => [...word].sort().join("");
  return (edits === 1 && short.length > 3) || (edits === 2 && sorted(a) === sorted(b));
}
