import { looksLikePassword } from "../../../secrets/index.ts";
import type { Trace } from "./memory.ts";
import { ASKING, FILLER, pattern } from "./pattern.ts";
import { terms, termsOf, UNSPACED, weightOf, withoutPasswords, words } from "./words.ts";

const FEWEST_WORDS = 3;
const MOST_WORDS = 8;
const CLAUSES_READ = 6;
const FADE_PER_TURN = 0.8;

const PREAMBLE = pattern`^${FILLER}${ASKING}`;
const CLAUSE_BREAK = /[.,;:!?](?:\s|$)|[。、,\n§()—]/;
/** Keys, hashes, addresses and assignments have no place in something that is stored and shown. */
const UNFIT = /^.{31,}$|^(?=.*\d).{12,}$|\d{5}|.[@=]|\p{C}/u;

interface Token {
  text: string;
  terms: number[];
}

function tokens(clause: string): Token[] {
  return clause
    .trim()
    .replace(PREAMBLE, "")
    .split(/\s+/)
    .flatMap((token) =>
      UNSPACED.test(token) ? words(token) : token.replace(/^[^\p{L}\p{N}]+|[^\p{L}\p{M}\p{N}+#]+$/gu, ""),
    )
    .filter((text) => text !== "" && !UNFIT.test(text) && !looksLikePassword(text))
    .map((text) => ({ text, terms: UNSPACED.test(text) ? termsOf([text]) : terms(text) }));
}

function join(phrase: Token[]): string {
  return phrase.reduce((label, { text }) => {
    const tight = label === "" || (UNSPACED.test(text) && UNSPACED.test(label.slice(-1)));
    return tight ? label + text : `${label} ${text}`;
  }, "");
}

/** How much the turns, newest first, are about these terms. */
function support(phrase: number[], turns: Trace[]): number {
  const distinct = [...new Set(phrase)];
  return turns.reduce(
    (sum, turn, age) => sum + FADE_PER_TURN ** age * weightOf(distinct.filter((term) => turn.terms.includes(term))),
    0,
  );
}

/** Every run of up to eight words in a clause that starts and ends on a word with meaning. */
export function phrasesOf(text: string): Token[][] {
  const carries = (token: Token): boolean => token.terms.length > 0;
  const clauses = withoutPasswords(text)
    .split(CLAUSE_BREAK)
    .filter((clause) => /\p{L}/u.test(clause));
  return clauses
    .slice(0, CLAUSES_READ)
    .map(tokens)
    .flatMap((clause) =>
      clause.flatMap((first, start) => {
        if (!carries(first)) return [];
        const window = clause.slice(start, start + MOST_WORDS);
        return [window.slice(0, window.findLastIndex(carries) + 1)];
      }),
    );
}

/** The phrase that best names what `turns` are about, or `current` if none does better. */
export function chooseLabel(phrases: Token[][], turns: Trace[], current?: string): string | undefined {
  let label = current;
  let most = current === undefined ? 0 : support(terms(current), turns);
  for (const phrase of phrases) {
    const short = phrase.length < FEWEST_WORDS;
    if (short && current !== undefined) continue;
    const value = support(
      phrase.flatMap((token) => token.terms),
      turns,
    );
    if (value <= most) continue;
    most = value;
    label = short ? `work on ${join(phrase)}` : join(phrase);
  }
  return label;
}

/** Brings a label that someone else wrote to the same length and form. */
export function tidyLabel(text: string): string | undefined {
  const phrase = tokens(withoutPasswords(text)).slice(0, MOST_WORDS);
  if (phrase.length === 0) return undefined;
  return phrase.length < FEWEST_WORDS ? `work on ${join(phrase)}` : join(phrase);
}
