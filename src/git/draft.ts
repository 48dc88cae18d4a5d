import { existsSync } from "node:fs";
import { cp, mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { PLAIN_DIFF } from "./history.ts";
import { outputOf, type RunGit, records } from "./quiet.ts";

/** A private copy of the index. Whatever is staged in it, the real one stays as it was. */
interface Draft {
  run: RunGit;
  /** Points any git at the copy. */
  env: Record<string, string>;
}

export async function withDraft<Result>(run: RunGit, work: (draft: Draft) => Promise<Result>): Promise<Result> {
  const index = outputOf(await run(["rev-parse", "--path-format=absolute", "--git-path", "index"])).trimEnd();
  const folder = await mkdtemp(join(tmpdir(), "tactful-index-"));
  const env = { GIT_INDEX_FILE: join(folder, "index") };
  try {
    // Git trusts an entry only if it is older than the index file, so a newer copy would hide a recent edit.
    if (existsSync(index)) await cp(index, env.GIT_INDEX_FILE, { preserveTimestamps: true });
    return await work({ env, run: (args, options) => run(args, { ...options, env: { ...options?.env, ...env } }) });
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

/** `git add` for any number of paths, each taken as it is written. */
export async function addPaths(run: RunGit, paths: readonly string[], flags: readonly string[] = []): Promise<void> {
  if (paths.length === 0) return;
  const args = ["--literal-pathspecs", "add", ...flags, "--pathspec-from-file=-", "--pathspec-file-nul"];
  outputOf(await run(args, { input: paths.join("\0") }));
}

// A row of equals signs is left out: on its own, it underlines a heading.
const MARKER = "(<{7,}|>{7,})( |\r?$)";

/** The files to which the staged changes add a conflict marker. */
export async function filesWithMarkers(run: RunGit): Promise<string[]> {
  const patch = await run(["diff", "--cached", ...PLAIN_DIFF, "--text", "--unified=0", "--no-prefix", `-G^${MARKER}`]);
  if (patch.truncated)
    throw new Error("The changes are too large to search for conflict markers. Commit them with git.");
  const addsMarker = new RegExp(`^\\+${MARKER}`, "m");
  return outputOf(patch)
    .split(/^diff --git /m)
    .filter((section) => addsMarker.test(section))
    .map((section) => /^\+\+\+ ([^\t\n]*)/m.exec(section)?.[1] ?? "");
}

/** Brings the real index up to date with the commits made from a draft, leaving its other entries alone. */
export async function adoptCommit(run: RunGit, before: string): Promise<void> {
  // Quoted paths survive the round trip even when they are not UTF-8.
  const args = ["-c", "core.quotePath=true", "diff-tree", "-r", "--ignore-submodules=none", before, "HEAD", "--"];
  const entries = records(outputOf(await run(args)), "\n").map((line) =>
    line.replace(/^:\d+ (\d+) \w+ (\w+) \w+\t/, "$1 $2\t"),
  );
  outputOf(await run(["update-index", "--index-info"], { input: entries.map((entry) => `${entry}\n`).join("") }));
  await run(["update-index", "-q", "--refresh"]);
}

/** What to compare with where there may be no commit yet. */
export async function headOrEmptyTree(run: RunGit, head: string | undefined): Promise<string> {
  return head ?? outputOf(await run(["hash-object", "-t", "tree", "--stdin"], { input: "" })).trim();
}
