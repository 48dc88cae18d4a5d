import { DONE, fits, OPEN, patterns, THE_LIST, THINGS, TODOS, WE } from "./terms.ts";

/** Taken off in this order, they leave the noun of "all my open tasks for today". */
const TRIMMINGS = patterns(
  [
    `( (again|now|so far|today|${OPEN}|for (me|us|today)))+$`,
    ` (that|which|${WE}) (are|have)( still)?( ${OPEN})?$`,
    ` (on|of|with) ${THE_LIST}$`,
  ].join("|"),
  "^((all |all of )?(the|my|our|your|this|that)|all|an?) ",
  `^((${OPEN}|${DONE}|current|full|whole|entire|latest|updated|overall|active|quick|short|brief|little) )+`,
);

const PLAIN_NOUNS = patterns(
  `^${TODOS}$`,
  "^((todos?|tasks?|work|plan|project) )?(status|progress)( (update|report|check|summary))?$",
  "^sitrep$",
);
const ANY_THINGS = new RegExp(`^(${THINGS}|remaining)$`);
const SAYS_OPEN = new RegExp(`\\b${OPEN}\\b`);
const VAGUE_NOUN = /^(list|plan|agenda|update|rundown|recap)$/;
const VAGUE_NAME = /^(the|my|our|your) (\w+ )?(list|plan|agenda)\b|^an? (\w+ )?(update|rundown|recap)\b/;

function nounOf(words: string): string {
  return TRIMMINGS.reduce((rest, trimming) => rest.replace(trimming, ""), words);
}

/** Whether the words name the list and nothing more. "Open items" are todos, and "items" may be anything. */
export function namesListPlainly(words: string): boolean {
  const noun = nounOf(words);
  return fits(noun, PLAIN_NOUNS) || (ANY_THINGS.test(noun) && SAYS_OPEN.test(words));
}

/** Whether the words may mean the list, as "the plan" and "an update" may. */
export function namesListVaguely(words: string): boolean {
  return VAGUE_NAME.test(words) && VAGUE_NOUN.test(nounOf(words));
}
