import type { Commit, FileDiff } from "../core/git.ts";
import { readConfig, remotesOf } from "./config.ts";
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

export async function findDefaultBranch(run: RunGit): Promise<string | undefined> {
  if ((await run(["rev-parse", "--git-dir"])).code !== 0) return undefined;
  const candidates = [
    ...remotesOf(await readConfig(run)).flatMap((remote) =>
      ["HEAD", ...USUAL_DEFAULTS].map((name) => `refs/remotes/${remote}/${name}`),
    ),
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

/** Whether `target` has all of `tip`'s work, be it merged, rebased or squashed. */
export async function isMergedInto(run: RunGit, target: string, tip = "HEAD"): Promise<boolean> {
  if ((await countCommits(run, ["--cherry-pick", "--right-only", "--no-merges", `${target}...${tip}`])) === 0)
    return true;
  const fork = await findForkPoint(run, target, tip);
  if (!fork) return false;
  const patchIds = async (args: string[]): Promise<string[]> => {
    const input = outputOf(await run([...args, ...PLAIN_DIFF, "--no-renames", "--"]));
    return records(outputOf(await run(["patch-id", "--stable"], { input })), "\n").map(
      (line) => line.split(" ")[0] ?? "",
    );
  };
  const [squashed] = await patchIds(["diff", fork, tip]);
  if (squashed === undefined) return true;
  const landed = await patchIds(["log", "--patch", "--format=commit %H", "--max-count=200", `${fork}..${target}`]);
  return landed.includes(squashed);
}

/** Whether the branch once stood at this commit and was then amended or rebased, so that a pull would undo that. */
export async function wasRewrittenFrom(run: RunGit, branch: string, commit: string): Promise<boolean> {
  const args = ["log", "--walk-reflogs", "--max-count=200", "--format=%H %gs", `refs/heads/${branch}`, "--"];
  const moves = records((await run(args)).stdout, "\n");
  const since = moves.findIndex((move) => move.startsWith(commit));
  return since > 0 && moves.slice(0, since).some((move) => /^\w+ (commit \(amend\)|rebase)/.test(move));
}

/** When the latest commits were made in this work tree, newest first. Those that a pull brought are not among them. */
export async function ownCommitTimes(run: RunGit, limit: number): Promise<number[]> {
  const selection = ["--walk-reflogs", "--grep-reflog=^commit", `--max-count=${limit}`];
  const { stdout } = await run(["log", ...selection, "--format=%ct", "HEAD", "--"]);
  return records(stdout, "\n").map((seconds) => Number(seconds) * 1000);
}
