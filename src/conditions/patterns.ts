import type picomatch from "picomatch";
import type { RE2JS } from "re2js";
import type { Patterns } from "../core/conditions.ts";

/** Passed in, so that each is loaded only when a rule needs it, in whatever way its surroundings allow. */
export interface Libraries {
  picomatch(): typeof picomatch;
  re2(): typeof RE2JS;
  /** Runs a pattern with lookaround or back-references, which can take for ever. It throws when its time is up. */
  backtrack(pattern: RegExp, text: string): boolean;
}

/** Something that a rule looks for. */
export interface Matcher<Subject = string> {
  test(subject: Subject): boolean;
  /** It can only match a subject that holds all the pieces of one of these lists, in any letter case. */
  clues: string[][];
}

export interface Expression {
  source: string;
  flags: string;
}

export const NO_CLUES: string[][] = [[]];

export function listOf<Value>(values: Value | readonly Value[] | undefined): Value[] {
  return values === undefined ? [] : ([values].flat() as Value[]);
}

export function anyOf<Subject>(matchers: Matcher<Subject>[]): Matcher<Subject> {
  return {
    test: (subject) => matchers.some(({ test }) => test(subject)),
    clues: matchers.flatMap(({ clues }) => clues),
  };
}

/** Reads `/source/flags`. Undefined for anything else. */
export function slashed(written: string | RegExp): Expression | undefined {
  if (typeof written !== "string") return { source: written.source, flags: written.flags };
  const [, source, flags = ""] = /^\/(.+)\/([gimsu]{0,5})$/s.exec(written) ?? [];
  return source !== undefined && new Set(flags).size === flags.length ? { source, flags } : undefined;
}

export function isPatternSet(written: unknown): written is Exclude<Patterns, string | RegExp | readonly unknown[]> {
  return typeof written === "object" && !Array.isArray(written) && !(written instanceof RegExp);
}

/** In a bare pattern, `^` and `$` hold at each line. One between slashes has just the flags that follow it. */
export function patternsMatcher(written: Patterns, libraries: Libraries): Matcher {
  const compile = (one: string | RegExp): Matcher =>
    regexMatcher(slashed(one) ?? { source: String(one), flags: "m" }, libraries);
  if (!isPatternSet(written)) return anyOf(listOf(written).map(compile));
  const [all, none] = [listOf(written.all).map(compile), anyOf(listOf(written.none).map(compile))];
  return { test: (text) => all.every(({ test }) => test(text)) && !none.test(text), clues: all[0]?.clues ?? NO_CLUES };
}

/** Throws if it is no regular expression. */
export function regexMatcher(expression: Expression, libraries: Libraries): Matcher {
  const [prefix = "", inline = ""] = /^\(\?([ims]+)\)/.exec(expression.source) ?? [];
  const source = expression.source.slice(prefix.length);
  const flags = [..."imsu"].filter((flag) => (expression.flags + inline).includes(flag)).join("");
  const clues = cluesIn(source);
  // With nothing that repeats or branches, the built-in engine is linear too.
  if (!/[*+?{|[]|\\[^\W_bBdDsSwW]/.test(source.replace(/\\\W/g, ""))) {
    const plain = new RegExp(source, flags);
    return { clues, test: (text) => plain.test(text) };
  }
  const re2 = libraries.re2();
  try {
    const modes = flags.replace("u", "");
    const linear = re2.compile((modes && `(?${modes})`) + re2.translateRegExp(source));
    return { clues, test: (text) => linear.test(text) };
  } catch {
    const backtracking = new RegExp(source, flags);
    return { clues, test: (text) => libraries.backtrack(backtracking, text) };
  }
}

/** The runs of plain characters outside groups, for each alternative. It gives up on syntax that it does not know. */
function cluesIn(source: string): string[][] {
  if (/\\[xupPkQc\d]|\[\^?\]|\[:/.test(source)) return NO_CLUES;
  let [outline, depth] = ["", 0];
  for (const token of source.match(/\\.|\[(?:\\.|[^\\\]])*\]|\{[\d,]*\}|./gs) ?? []) {
    if (token === "(") depth++;
    if (depth > 0) outline += "\0";
    else if (token === "|") outline += "\n";
    else if (/^([?*]|\{.+)$/.test(token)) outline = `${outline.replace(/[^\n]$/, "")}\0`;
    else outline += /^(\\[ -/:-@[-`{-~]|(?![.+^$\\[])[ -~])$/.test(token) ? token.at(-1) : "\0";
    if (token === ")") depth--;
  }
  return outline.split("\n").map((alternative) => alternative.split("\0"));
}
