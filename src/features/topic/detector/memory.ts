import { pattern } from "./pattern.ts";
import { hash, names, terms, withoutPasswords } from "./words.ts";

const RECENT_TURNS = 10;
const TERMS_PER_TURN = 100;
const LINKS_PER_TURN = 60;
const OLDER_TERMS = 400;

export type Role = "user" | "assistant";

/** What is kept of a turn: sorted hashes and a few flags, from which its sentences cannot be rebuilt. */
export interface Trace {
  role: Role;
  terms: number[];
  names: number[];
  /** Neighbouring terms, hashed as pairs. */
  pairs: number[];
  asks: boolean;
  /** It commits, pushes or signs off. */
  wrapsUp: boolean;
  /** It says that work was finished. */
  reportsDone: boolean;
}

export interface Memory {
  /** Newest first. */
  recent: Trace[];
  /** Terms of the turns before those, newest first. */
  older: number[];
}

const WRAPS_UP = pattern`\b(?:commit(?:ted)?(?: (?:this|it|that|and|the|these|as|all)|\W*$)|committed|pushed|push (?:it|this)|merged|(?:open|create|opened|created) (?:a |the )?(?:pr|pull request)|thanks|thank you|looks good|lgtm)\b`;
const REPORTS_DONE = pattern`\b(?:done|fixed|complete[d]?|implemented|added|updated|(?:tests?|checks?) (?:now )?pass(?:es|ed|ing)?|successfully)\b`;

const distinct = (values: number[], limit: number): number[] => [...new Set(values)].slice(0, limit);
const sorted = (values: number[], limit: number): number[] => distinct(values, limit).sort((a, b) => a - b);

export function trace(role: Role, text: string): Trace {
  const kept = withoutPasswords(text);
  const sequence = terms(kept);
  const pairs = sequence.slice(1).map((term, i) => hash(`${sequence[i]} ${term}`));
  return {
    role,
    terms: sorted(sequence, TERMS_PER_TURN),
    names: sorted(names(kept), LINKS_PER_TURN),
    pairs: sorted(pairs, LINKS_PER_TURN),
    asks: /\?[^?]{0,40}$/.test(text),
    wrapsUp: WRAPS_UP.test(text),
    reportsDone: REPORTS_DONE.test(text),
  };
}

export function memorise({ recent, older }: Memory, turn: Trace): Memory {
  const leaving = recent.slice(RECENT_TURNS - 1).flatMap((old) => old.terms);
  return { recent: [turn, ...recent.slice(0, RECENT_TURNS - 1)], older: distinct([...leaving, ...older], OLDER_TERMS) };
}
