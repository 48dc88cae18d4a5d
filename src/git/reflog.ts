import { type RunGit, records } from "./quiet.ts";

const MOST_MOVES = 200;
const REWRITE = /^(commit \(amend\)|rebase|pull.* \(finish\))/;
const OWN_WORK = /^(commit|cherry-pick|revert|rebase|pull.* \(finish\)|.*: Merge made by)/;
const FETCH = /^(fetch(?!.* \. )|pull(?!.* \. ).*: Fast-forward|(branch: .*|merge |reset: moving to )FETCH_HEAD)/;

/** One entry of a ref's log: where it went, when, and git's words for why. */
export interface Move {
  commit: string;
  at: number;
  why: string;
}

/** The latest moves of a ref, newest first. */
export async function movesOf(run: RunGit, ref: string): Promise<Move[]> {
  const args = ["log", "--walk-reflogs", `--max-count=${MOST_MOVES}`, "--date=unix", "--format=%H %gd %gs", ref, "--"];
  return records((await run(args)).stdout, "\n").map((line) => {
    const [commit = "", selector = "", ...why] = line.split(" ");
    return { commit, at: Number(/(\d+)\}$/.exec(selector)?.[1]) * 1000, why: why.join(" ") };
  });
}

/**
 * Whether a branch that has parted from this commit once stood at it, so that a pull would undo a rewrite. A reset
 * counts only away from the person's own commit: behind someone else's, it may just be a look at the past.
 */
export async function wasRewrittenFrom(run: RunGit, branch: string, commit: string): Promise<boolean> {
  const moves = await movesOf(run, `refs/heads/${branch}`);
  const since = moves.findIndex((move) => move.commit === commit);
  if (since <= 0) return false;
  const isOwn = moves.some((move) => move.commit === commit && OWN_WORK.test(move.why));
  return isOwn || moves.slice(0, since).some(({ why }) => REWRITE.test(why));
}

/** What is on a remote, for `--not`. A fetched pull request leaves no remote-tracking ref, but only a move of its branch. */
export async function publishedFor(run: RunGit, branch: string): Promise<string[]> {
  const fetched = (await movesOf(run, `refs/heads/${branch}`)).find(({ why }) => FETCH.test(why));
  return ["--remotes", ...(fetched ? [fetched.commit] : [])];
}

/** When the latest commits were made in this work tree, newest first. Those that a pull brought are not among them. */
export async function ownCommitTimes(run: RunGit, limit: number): Promise<number[]> {
  const selection = ["--walk-reflogs", "--grep-reflog=^commit", `--max-count=${limit}`];
  const { stdout } = await run(["log", ...selection, "--format=%ct", "HEAD", "--"]);
  return records(stdout, "\n").map((seconds) => Number(seconds) * 1000);
}
