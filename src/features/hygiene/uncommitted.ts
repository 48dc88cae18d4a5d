import { lstat } from "node:fs/promises";
import { dirname, join } from "node:path";
import { digest } from "../../core/digest.ts";
import { formatDuration, MINUTE, SECOND } from "../../core/duration.ts";
import { Refusal } from "../../core/errors.ts";
import { defineFeatureRule } from "../../core/feature.ts";
import type { Action } from "../../core/finding.ts";
import type { Change } from "../../core/git.ts";
import { clip, plural, printable } from "../../core/text.ts";
import { ownCommitTimes } from "../../git/history.ts";
import { selfCommand } from "../../system/self.ts";
import { STATE_CHANGED } from "./actions.ts";
import { gitSettings } from "./settings.ts";
import { type Context, type Snapshot, settledSnapshot, trackedWork } from "./snapshot.ts";

const MOST_TIMED = 2000;
const MOST_REMEMBERED = 20;
const MOST_NAMED = 3;

const REVIEW: Action = { id: "review", label: "Review the changes", harmless: true, handler: "review" };

export const uncommittedChanges = defineFeatureRule({
  name: "uncommitted_changes",
  label: "Uncommitted changes",
  description: "Work has sat uncommitted for git.commit_after.",
  every: "5m",
  cooldown: "45m",
  priority: "high",
  between_turns: true,
  async check(context) {
    const snapshot = await settledSnapshot(context);
    if (!snapshot) return;
    const { branch, head } = snapshot;
    const files = await waitingFiles(context, snapshot);
    if (!files[0]) return context.explain("there is nothing to commit");

    const waited = context.now - Math.max(files[0].since, (await context.git.head())?.at ?? 0);
    const limit = context.settings(gitSettings).commit_after;
    const age = formatDuration(waited < MINUTE ? Math.max(0, waited) : waited - (waited % MINUTE));
    if (waited < limit)
      return context.explain(`the work is ${age} old, and git.commit_after is ${formatDuration(limit)}`);

    const count = files.length + Math.max(0, snapshot.work.length - MOST_TIMED);
    const names = files.slice(0, MOST_NAMED).map(({ path }) => clip(printable(path), 60));
    const more = count > names.length ? ` and ${count - names.length} more` : "";
    const place = branch === undefined ? "a detached HEAD" : printable(branch);
    const hasConflicts = snapshot.work.some(({ kind }) => kind === "conflicted");
    const advice = hasConflicts ? " Resolve the conflicts first." : "";
    return {
      text: `${plural(count, "file")} uncommitted on ${place} for ${age}: ${names.join(", ")}${more}.${advice}`,
      evidence: [branch ?? null, head ?? null],
      actions: hasConflicts ? [REVIEW] : [REVIEW, commitAction(snapshot)],
    };
  },
  handlers: {
    async commit(context, { args }) {
      const snapshot = await settledSnapshot(context);
      if (!snapshot || commitState(snapshot) !== args) throw new Refusal(STATE_CHANGED);
      return { argv: selfCommand("step", "commit"), cwd: snapshot.root };
    },
    review: ({ root }) => ({ argv: selfCommand("step", "review"), cwd: root, shows: "diff" }),
  },
});

/** Further edits to the same files do not void it. Untracked files are shown when it runs, so they are not part of it. */
function commitState(snapshot: Snapshot): string {
  return digest([snapshot.branch, snapshot.head, trackedWork(snapshot).map(({ path }) => path)]);
}

function commitAction(snapshot: Snapshot): Action {
  return { id: "commit", label: "Commit", handler: "commit", args: commitState(snapshot) };
}

interface WaitingFile {
  path: string;
  since: number;
}

/** The oldest first. Saving a file again does not make its work young, so the oldest are remembered between checks. */
async function waitingFiles(context: Context, snapshot: Snapshot): Promise<WaitingFile[]> {
  const { state, now } = context;
  const remembered = state.head === snapshot.head ? ((state.oldest as WaitingFile[] | undefined) ?? []) : [];
  const hasUntracked = snapshot.work.some(({ kind }) => kind === "untracked");
  const commitTimes = hasUntracked ? await ownCommitTimes(context.git.run, 2) : [];
  const timed = await Promise.all(
    snapshot.work.slice(0, MOST_TIMED).map(async (change) => {
      const at = await changedAt(context, snapshot.root, change);
      if (change.kind === "untracked" && isScratch(context, at, commitTimes)) return [];
      const earlier = remembered.find(({ path }) => path === change.path)?.since ?? now;
      return { path: change.path, since: Math.floor(Math.min(at, earlier)) };
    }),
  );
  const files = timed.flat().sort((left, right) => left.since - right.since);
  Object.assign(state, { head: snapshot.head, oldest: files.slice(0, MOST_REMEMBERED) });
  return files;
}

/** An untracked file was left out on purpose if two commits passed it by, or one in a conversation that it predates. */
function isScratch(context: Context, writtenAt: number, [last, beforeLast]: number[]): boolean {
  if (last === undefined) return false;
  if (beforeLast !== undefined && writtenAt < Math.min(last, beforeLast)) return true;
  const conversations = context.conversations().filter(({ project }) => project === context.project);
  // Git rounds a commit's time down to the second.
  return conversations.some(({ startedAt }) => writtenAt < startedAt && startedAt < last + SECOND);
}

async function changedAt({ git, now }: Context, root: string, change: Change): Promise<number> {
  const path = join(root, change.path);
  if (change.submodule?.moved) {
    return Number((await git.run(["log", "-1", "--format=%ct"], { cwd: path })).stdout) * 1000 || now;
  }
  // A deletion leaves its time on the nearest folder that remains.
  for (let place = path; place.length >= root.length; place = dirname(place)) {
    const stats = await lstat(place).catch(() => undefined);
    // Neither a rename nor a new mode counts as a modification.
    if (stats) return change.kind === "renamed" || change.modeChanged ? stats.ctimeMs : stats.mtimeMs;
  }
  return now;
}
