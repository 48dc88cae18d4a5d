import { messageOf } from "../core/errors.ts";
import { outputOf, type RunGit } from "./quiet.ts";

interface Markers {
  /** One for each marker, or with `wholeLines` for each line that has any. */
  found: { path: string; line: number; text: string }[];
  /** There are more than the output limit lets through. */
  truncated: boolean;
}

/** Whole-word matches in the text files that git does not ignore, also outside a repository. */
export async function findMarkers(
  run: RunGit,
  patterns: readonly string[],
  { wholeLines = false } = {},
): Promise<Markers> {
  const isRepository = (await run(["rev-parse", "--git-dir"])).code === 0;
  const files = [isRepository ? "--untracked" : "--no-index", "--exclude-standard", "--no-recurse-submodules", "-I"];
  const format = ["--null", "--line-number", "--no-color", "--no-column", ...(wholeLines ? [] : ["--only-matching"])];
  const result = await run([
    "grep",
    ...files,
    ...format,
    "--word-regexp",
    "--extended-regexp",
    "-e",
    patterns.join("|"),
  ]);
  // Exit code 1 means no match.
  const matches = result.code === 1 ? [] : outputOf(result).matchAll(/([^\0]+)\0(\d+)\0([^\n]*)\n/gy);
  const found = Array.from(matches, ([, path = "", line, text = ""]) => ({ path, line: Number(line), text }));
  return { found, truncated: result.truncated };
}

/** What POSIX spells unlike JavaScript: a set in brackets, an escape, a lone closing bracket, and `{,n}`. */
const POSIX_PART = /\[(?!\^?\][^\]]*$)(\^?\]?(?:\[:\w*:\]|[^\]])*)\]|\\[^1-9]|(\{\d*,?\d*\})|[\]}]/gu;
const POSIX_CLASS = /\[:(alnum|alpha|blank|cntrl|digit|graph|lower|print|punct|space|upper|xdigit):\]/g;

/**
 * Why git could not use a pattern, if it could not. Settings are checked without running a program, so this respells
 * the pattern for JavaScript's parser, keeping its structure and not its meaning.
 */
export function patternProblem(pattern: string): string | undefined {
  let problem: string | undefined;
  const respelled = pattern.replace(POSIX_PART, (part, set?: string, bounds?: string) => {
    // Git would take it for the letter, and find nothing.
    if (part === "\\d") problem = "Write [0-9] for \\d";
    if (/^\\[bB<>]$/.test(part)) return "\\b";
    if (set === undefined) return bounds?.replace("{,", "{0,") ?? "x";
    const members = set.replace(POSIX_CLASS, "x");
    if (members.includes("[:")) problem = "Expected a class such as [[:digit:]]";
    return `[${members.replace(/[[\]\\]/g, "\\$&")}]`;
  });
  if (pattern.replace(POSIX_PART, "x").includes("(?")) return "Groups cannot begin with (?";
  try {
    RegExp(respelled, "u");
    return problem;
  } catch (error) {
    return messageOf(error).split(": ").at(-1);
  }
}
