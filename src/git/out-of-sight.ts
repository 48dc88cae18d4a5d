import { outputOf, type RunGit, records } from "./quiet.ts";

/** A commit by the name that leads to it, with the time when it was made. */
export interface Tip {
  name: string;
  commit: string;
  at: number;
}

const MOST_MOVES = 200;

function tipsOf(output: string): Tip[] {
  return records(output, "\n")
    .filter(Boolean)
    .map((line) => {
      const [commit = "", seconds, ...name] = line.split(" ");
      return { name: name.join(" "), commit, at: Number(seconds) * 1000 };
    });
}

/** The branches that no work tree has checked out, newest first. One that was deleted on its remote is finished. */
export async function idleBranches(run: RunGit): Promise<Tip[]> {
  const tip = "%(objectname) %(committerdate:unix) %(refname:lstrip=2)";
  const format = `%(if)%(worktreepath)%(then)%(else)%(if:notequals=[gone])%(upstream:track)%(then)${tip}%(end)%(end)`;
  return tipsOf(outputOf(await run(["for-each-ref", "--sort=-committerdate", `--format=${format}`, "refs/heads"])));
}

/** Newest first. */
export async function stashes(run: RunGit): Promise<Tip[]> {
  return tipsOf((await run(["log", "--walk-reflogs", "--format=%H %ct stash", "refs/stash", "--"])).stdout).map(
    (stash, index) => ({ ...stash, name: `stash@{${index}}` }),
  );
}

/** Where each of the latest runs of commits on a detached HEAD ended, newest first. */
export async function detachedTips(run: RunGit, isDetached: boolean): Promise<Tip[]> {
  const args = ["log", "--walk-reflogs", `--max-count=${MOST_MOVES}`, "--format=%H %ct %gs", "HEAD", "--"];
  const moves = tipsOf((await run(args)).stdout);
  return moves.filter(({ name: move, commit }, index) => {
    const wasLeft = index === 0 ? isDetached : moves[index - 1]?.name.startsWith(`checkout: moving from ${commit} `);
    return wasLeft && /^(commit|cherry-pick|revert)/.test(move);
  });
}
