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
 * The commit, `tip` or one before it, that a branch stood at and was rewritten from, so that a pull would undo the
 * rewrite. A reset counts only away from the person's own commit: behind someone else's, it may be a look at the past.
 */
export async function rewrittenFrom(run: RunGit, branch: string, tip: string): Promise<string | undefined> {
  const ref = `refs/heads/${branch}`;
  const moves = await movesOf(run, ref);
  const lacking = new Set(records((await run(["rev-list", tip, "--not", ref, "--"])).stdout, "\n"));
  const since = moves.findIndex((move) => lacking.has(move.commit));
  const commit = moves[since]?.commit;
  const isOwn = moves.some((move) => move.commit === commit && OWN_WORK.test(move.why));
  return commit && (isOwn || moves.slice(0, since).some(({ why }) => REWRITE.test(why))) ? commit : undefined;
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
