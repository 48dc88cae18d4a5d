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
