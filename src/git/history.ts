import type { Commit, FileDiff } from "../core/git.ts";
import { type GitConfig, readConfig, remotesOf } from "./config.ts";
import { OFFLINE, outputOf, type RunGit, records } from "./quiet.ts";

const USUAL_DEFAULTS = ["main", "master", "trunk", "develop"];

/** Keeps the repository's diff programs from running, and its colours out of the output. */
export const PLAIN_DIFF = ["--no-ext-diff", "--no-textconv", "--no-color"];

export async function readLog(run: RunGit, range: string, limit: number): Promise<Commit[]> {
  const format = "--format=%H%n%ct%n%an%n%s";
  const { stdout } = await run(["log", "-z", format, `--max-count=${limit}`, "--end-of-options", range, "--"]);
  return records(stdout).map((record) => {
    const [id = "", seconds, author = "", subject = ""] = record.split("\n");
    return { id, at: Number(seconds) * 1000, author, subject };
  });
}

/** The commit that a revision names, if it exists here. */
export async function resolveCommit(run: RunGit, revision: string): Promise<string | undefined> {
  const args = ["rev-parse", "--quiet", "--verify", "--end-of-options", `${revision}^{commit}`];
  const { stdout } = await run(args, { env: OFFLINE });
  return stdout.trim() || undefined;
}

export async function countCommits(run: RunGit, selection: readonly string[]): Promise<number> {
  return Number(outputOf(await run(["rev-list", "--count", ...selection, "--"])));
}

/** Infinity if the selection is empty. */
export async function oldestCommitTime(run: RunGit, selection: readonly string[]): Promise<number> {
  const lines = records(outputOf(await run(["rev-list", "--timestamp", ...selection, "--"])), "\n");
  return lines.reduce((oldest, line) => Math.min(oldest, Number.parseInt(line, 10) * 1000), Infinity);
}

export async function findDefaultBranch(run: RunGit, config?: GitConfig): Promise<string | undefined> {
  if (!config && (await run(["rev-parse", "--git-dir"])).code !== 0) return undefined;
  const settings = config ?? (await readConfig(run));
  // In a fork, the local default branch follows the project, and origin's copy is stale.
  const followed = USUAL_DEFAULTS.map((name) => settings.get(`branch.${name}.remote`)).find(Boolean);
  const remotes = remotesOf(settings).toSorted((a, b) => Number(b === followed) - Number(a === followed));
  const candidates = [
    ...remotes.flatMap((remote) => ["HEAD", ...USUAL_DEFAULTS].map((name) => `refs/remotes/${remote}/${name}`)),
    ...USUAL_DEFAULTS.map((name) => `refs/heads/${name}`),
  ];
  const listed = outputOf(await run(["for-each-ref", "--format=%(refname) %(symref)", ...candidates]));
  const targets = new Map(records(listed, "\n").map((line) => line.split(" ") as [string, string]));
  const found = candidates.find((ref) => targets.has(ref));
  return found && (targets.get(found) || found);
}

export async function findForkPoint(
  run: RunGit,
  revision: string | undefined,
  tip = "HEAD",
): Promise<string | undefined> {
  if (revision === undefined) return undefined;
  return (await run(["merge-base", "--end-of-options", revision, tip])).stdout.trim() || undefined;
}

export async function readDiff(run: RunGit, revision: string): Promise<FileDiff[]> {
  const args = ["diff", ...PLAIN_DIFF, "--numstat", "-z", "--find-renames", "--end-of-options", revision, "--"];
  const lines = records(outputOf(await run(args))).values();
  const files: FileDiff[] = [];
  for (const line of lines) {
    const [added, removed, ...name] = line.split("\t");
    let path = name.join("\t");
    // A rename has no path here: its old and new ones follow as records.
    if (path === "") {
      lines.next();
      path = lines.next().value ?? "";
    }
    files.push({ path, added: Number(added) || 0, removed: Number(removed) || 0 });
  }
  return files;
}

/** The branches, local or remote and without the remote's name, that have `tip`'s first commit after `fork`. */
export async function branchesSharing(run: RunGit, fork: string, tip: string): Promise<string[]> {
  const first = records(outputOf(await run(["rev-list", "--first-parent", `${fork}..${tip}`, "--"])), "\n").at(-1);
  const args = ["for-each-ref", "--format=%(refname)", `--contains=${first ?? tip}`, "refs/heads", "refs/remotes"];
  return records(outputOf(await run(args)), "\n").map((ref) => ref.replace(/^refs\/(heads|remotes\/[^/]+)\//, ""));
}
