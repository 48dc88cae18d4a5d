import { looksLikePassword, MASK, maskSecrets } from "../../../secrets/index.ts";
import { COMMONPLACE_WORDS, FUNCTION_WORDS } from "./lexicon.ts";

const HEAD_CHARS = 2000;
const TAIL_CHARS = 500;
/** Read beyond each cut, where the words that give a secret away may stand. */
const MARGIN_CHARS = 200;
const WORD = /[\p{L}\p{N}][\p{L}\p{M}\p{N}]*(?:'\p{L}+)?/gu;
const NAME = /[\w-]+(?:[./_][\w-]+)+|\b[A-Za-z][a-z\d]+(?:[A-Z][a-z\d]+)+\b|--[a-z][\w-]+/g;
export const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]/u;

let sharedSegmenter: Intl.Segmenter | undefined;

function ends(text: string, margin = 0): string {
  const [head, tail] = [HEAD_CHARS + margin, TAIL_CHARS + margin];
  return text.length > head + tail ? `${text.slice(0, head)}\n${text.slice(-tail)}` : text;
}

/**
 * People put their own words before or after a paste, so its middle is never read. This bounds all later work.
 * Secrets are left out.
 */
export function readable(text: string): string {
  return ends(maskSecrets(ends(text.trim(), MARGIN_CHARS).normalize("NFKC")))
    .replaceAll(MASK, "")
    .replace(/\r\n?/g, "\n")
    .replace(/(?<=\p{L})’(?=\p{L})/gu, "'");
}

/** Nothing need announce a password, so no word that looks like one is kept, even as a hash. */
export function withoutPasswords(text: string): string {
  return text.replace(/[A-Za-z\d!@#$%^&*+]{5,}/g, (word) => (looksLikePassword(word) ? "" : word));
}

/** Words in order, as written. Scripts without spaces are split by the ICU dictionaries. */
export function words(text: string): string[] {
  return (text.match(WORD) ?? []).flatMap((run) => {
    if (!UNSPACED.test(run)) return run;
    sharedSegmenter ??= new Intl.Segmenter("und", { granularity: "word" });
    const segmenter = sharedSegmenter;
    // Its time grows with the square of the length.
    const pieces = run.match(/.{1,200}/gu) ?? [];
    return pieces.flatMap((piece) => Array.from(segmenter.segment(piece), ({ segment }) => segment));
  });
}

/** A path or a hyphenated word is one word; a run of Chinese, Japanese or Thai is several. */
export function countWords(text: string): number {
  const sizes = text.split(/\s+/).map((token) => Math.min(words(token).length, UNSPACED.test(token) ? Infinity : 1));
  return sizes.reduce((sum, size) => sum + size, 0);
}

/** Folds inflections together. Cutting at six letters also serves compounds and most inflected languages. */
function stem(word: string): string {
  const root = word
    .replace(/'s$/, "")
    .replace(/(?<=..)(?:ies|ied)$/, "y")
    .replace(/(?<=..[^su])s$/, "")
    .replace(/(?<=...)(?:ing|ed)$/, "")
    .replace(/(?<=...)e$/, "")
    .replace(/(?<=..)([b-df-hj-np-tv-z])\1$/, "$1");
  return root.slice(0, /\p{sc=Hangul}/u.test(root) ? 2 : 6);
}

/** FNV-1a cut to 24 bits: short in JSON, and wide enough for the thousand terms that a conversation keeps. */
export function hash(term: string): number {
  let value = 0x811c9dc5;
  for (let i = 0; i < term.length; i++) value = Math.imul(value ^ term.charCodeAt(i), 0x01000193);
  return value >>> 8;
}

const COMMONPLACE = new Set(COMMONPLACE_WORDS.map((word) => hash(stem(word))));

export const isSpecific = (term: number): boolean => !COMMONPLACE.has(term);

export const weightOf = (some: number[]): number => some.reduce((sum, term) => sum + (isSpecific(term) ? 1 : 0.3), 0);

/** Japanese writes its grammar in hiragana, which the dictionaries cut into scraps. */
const carriesMeaning = (word: string): boolean =>
  !FUNCTION_WORDS.has(word) && !/^\p{sc=Hiragana}+$/u.test(word) && (word.length > 1 || /\p{sc=Han}/u.test(word));

/** The hashed stems of those words that carry meaning, in order. */
export const termsOf = (some: string[]): number[] =>
  some
    .map((word) => word.toLowerCase())
    .filter(carriesMeaning)
    .map((word) => hash(stem(word)));

/** `parseHeader` gives the terms of `parse` and `header`. */
export const terms = (text: string): number[] => termsOf(words(text.replace(/(?<=\p{Ll})(?=\p{Lu}\p{Ll})/gu, " ")));

export const specificTerms = (text: string): number[] => [...new Set(terms(text))].filter(isSpecific);

/** Hashed file names, identifiers and flags. A path counts by its last part, however it was spelled. */
export function names(text: string): number[] {
  const found = text.split(/\s+/).flatMap((token) => (token.length > 200 ? [] : (token.match(NAME) ?? [])));
  return found.filter((name) => /[a-z]{3}/i.test(name)).map((name) => hash(name.replace(/.*\//, "").toLowerCase()));
}

/** What the writer says in their own voice: code, quotations and links each become one `§`. */
export function ownVoice(text: string): string {
  return text
    .replace(/(```|~~~)[\s\S]*?(?:\1|$)/g, " § ")
    .replace(/^[ \t]*>.*$/gm, " § ")
    .replace(/`[^`\n]*`|"[^"\n]*"|[“„«「『][^“”»」』\n]*[“”»」』]|https?:\/\/\S+/g, " § ")
    .replace(/(?<![\p{L}\p{N}])['‘][^\n]{1,120}?['’](?![\p{L}\p{N}])/gu, " § ");
}
