// The parts that patterns are made of, as sources of regular expressions.

export const WE = "(we|i|you)";
export const OPEN = "(left|remaining|remains?|open|pending|outstanding|unfinished|incomplete|undone|unchecked)";
export const DONE = "(done|finished|completed?|accomplished|checked|ticked|crossed)";
export const TODOS = "((todo|task|work|check|punch) ?lists?|todos?|tasks|action items)";
export const THINGS = "(task|items?|steps?|things?|ones|work|stuff)";
/** Such as "our todo list", "the plan" and "current status". */
export const THE_LIST = `((the|my|our|your) )?(\\w+ )??(${TODOS}|status|progress|list|plan|agenda|plate)( status)?`;

/** One expression for each source. Joined into one, they would take the first hook's whole time to compile. */
export function patterns(...sources: string[]): RegExp[] {
  return sources.map((source) => new RegExp(source));
}

export function fits(words: string, candidates: RegExp[]): boolean {
  return candidates.some((pattern) => pattern.test(words));
}
