import { outputOf, type RunGit, records } from "./quiet.ts";
import { type Move, movesOf } from "./reflog.ts";

/** A commit by the name that leads to it, with the time when it was made. */
export interface Tip {
  name: string;
  commit: string;
  at: number;
  /** Its upstream was deleted on the remote. */
  isGone?: boolean;
}

function tipsOf(output: string): Tip[] {
  return records(output, "\n")
    .filter(Boolean)
    .map((line) => {
      const [commit = "", seconds, name = "", gone] = line.split(" ");
      return { name, commit, at: Number(seconds) * 1000, ...(gone && { isGone: true }) };
    });
}

/** The branches that no work tree has checked out, newest first. */
export async function idleBranches(run: RunGit): Promise<Tip[]> {
  const tip = "%(objectname) %(committerdate:unix) %(refname:lstrip=2)";
  const format = `%(if)%(worktreepath)%(then)%(else)${tip}%(if:equals=[gone])%(upstream:track)%(then) gone%(end)%(end)`;
  const listed = outputOf(await run(["for-each-ref", "--sort=-committerdate", `--format=${format}`, "refs/heads"]));
  return tipsOf(listed);
}

/** Newest first. */
export async function stashes(run: RunGit): Promise<Tip[]> {
  return tipsOf((await run(["log", "--walk-reflogs", "--format=%H %ct stash", "refs/stash", "--"])).stdout).map(
    (stash, index) => ({ ...stash, name: `stash@{${index}}` }),
  );
}

/** Those of the tips that neither `homes` nor another tip contains, so that a stack of branches counts once. */
export async function outermost(run: RunGit, tips: Tip[], homes: string[]): Promise<Tip[]> {
  if (tips.length === 0) return tips;
  const args = ["rev-list", "--parents", ...tips.map(({ commit }) => commit), "--not", ...homes, "--"];
  const lines = records(outputOf(await run(args)), "\n").map((line) => line.split(" "));
  const commits = new Set(lines.map(([commit]) => commit));
  for (const parent of lines.flatMap((line) => line.slice(1))) commits.delete(parent);
  return tips.filter(({ commit }) => commits.delete(commit));
}

/** Where each of the latest runs of commits on a detached HEAD ended, newest first, unless a branch was made there. */
export async function detachedTips(run: RunGit, isDetached: boolean): Promise<Tip[]> {
  const tips: Tip[] = [];
  let last: Move | undefined;
  let hasCommitted = false;
  const keep = ({ commit, at }: Move): void => void tips.unshift({ name: "HEAD", commit, at });
  for (const move of (await movesOf(run, "HEAD")).toReversed()) {
    if (move.why.startsWith("checkout: ")) {
      const wasDetached = move.why.startsWith(`checkout: moving from ${last?.commit} `);
      if (last && hasCommitted && wasDetached && move.commit !== last.commit) keep(last);
      hasCommitted &&= wasDetached && move.commit === last?.commit;
    }
    hasCommitted ||= /^(commit|cherry-pick|revert)/.test(move.why);
    last = move;
  }
  if (last && hasCommitted && isDetached) keep(last);
  return tips;
}
