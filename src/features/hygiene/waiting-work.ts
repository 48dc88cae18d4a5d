import { lstat } from "node:fs/promises";
import { dirname, join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { DAY, SECOND } from "../../core/duration.ts";
import type { Change } from "../../core/git.ts";
import type { RuleContext } from "../../core/rule.ts";
import { defineTable } from "../../core/table.ts";
import { ownCommitTimes } from "../../git/reflog.ts";
import { fileKinds } from "./files.ts";
import type { Snapshot } from "./snapshot.ts";

const MOST_TIMED = 2000;
const MOST_REMEMBERED = 20;
const MUCH_MORE = { files: 10, waited: DAY };

export interface WaitingFile {
  path: string;
  since: number;
}

/** The size of uncommitted work, in files and milliseconds. */
interface Size {
  files: number;
  waited: number;
}

interface Memory {
  /** What `oldest` and `stage` hold for. */
  head?: string | undefined;
  oldest?: WaitingFile[];
  stage?: Size & { number: number };
  /** The forgotten files when a new one last joined them, and how often that has happened. */
  forgotten?: { paths: string[]; arrivals: number };
}

/** By work tree. Not a rule's state, which a check that the person asks for does not keep. */
export const workMemories = defineTable<Memory>("git_work", { lifetime: 365 * DAY });

function recall(context: RuleContext, { root, head }: Snapshot): Memory {
  const memory = context.table(workMemories, root).get("") ?? {};
  return memory.head === head ? memory : { head, forgotten: memory.forgotten };
}

function remember<Part extends keyof Memory>(
  context: RuleContext,
  snapshot: Snapshot,
  part: Part,
  value: Memory[Part],
): void {
  const memory = recall(context, snapshot);
  if (!isDeepStrictEqual(memory[part], value))
    context.table(workMemories, snapshot.root).put("", { ...memory, [part]: value });
}

interface WaitingWork {
  /** The oldest first. */
  files: WaitingFile[];
  /** Includes those that are too many to be timed. */
  count: number;
  /** Source files that were never added, though commits have passed them by. */
  forgotten: WaitingFile[];
}

/** Saving a file again does not make its work young, so the oldest are remembered between checks. */
export async function waitingWork(context: RuleContext, snapshot: Snapshot): Promise<WaitingWork> {
  const remembered = recall(context, snapshot).oldest ?? [];
  const hasUntracked = snapshot.work.some(({ kind }) => kind === "untracked");
  const commitTimes = hasUntracked ? await ownCommitTimes(context.git.run, 2) : [];
  const timed = await Promise.all(
    snapshot.work.slice(0, MOST_TIMED).map(async (change) => {
      const at = await changedAt(context, snapshot.root, change);
      const earlier = remembered.find(({ path }) => path === change.path)?.since ?? context.now;
      const isPassedBy = change.kind === "untracked" && isScratch(context, at, commitTimes);
      return { isPassedBy, file: { path: change.path, since: Math.floor(Math.min(at, earlier)) } };
    }),
  );
  timed.sort((left, right) => left.file.since - right.file.since);
  const files = timed.flatMap(({ isPassedBy, file }) => (isPassedBy ? [] : file));
  remember(context, snapshot, "oldest", files.slice(0, MOST_REMEMBERED));
  const { isSource } = fileKinds(context);
  return {
    files,
    count: files.length + Math.max(0, snapshot.work.length - MOST_TIMED),
    forgotten: timed.flatMap(({ isPassedBy, file }) => (isPassedBy && isSource(file.path) ? file : [])),
  };
}

/** How often the work on this HEAD has grown or aged much since it was first pointed out. */
export function stageOf(context: RuleContext, snapshot: Snapshot, size: Size): number {
  const { stage } = recall(context, snapshot);
  const hasGrown = (from: Size, measure: keyof Size): boolean =>
    size[measure] >= from[measure] + Math.max(from[measure], MUCH_MORE[measure]);
  if (stage && !hasGrown(stage, "files") && !hasGrown(stage, "waited")) return stage.number;
  const number = stage ? stage.number + 1 : 0;
  remember(context, snapshot, "stage", { ...size, number });
  return number;
}

/** A number that changes only when one of these files was not forgotten before. */
export function arrivalsAmong(context: RuleContext, snapshot: Snapshot, files: WaitingFile[]): number {
  const before = recall(context, snapshot).forgotten ?? { paths: [], arrivals: 0 };
  const [known, paths] = [new Set(before.paths), files.map(({ path }) => path)];
  if (paths.every((path) => known.has(path))) return before.arrivals;
  remember(context, snapshot, "forgotten", { paths, arrivals: before.arrivals + 1 });
  return before.arrivals + 1;
}

/** An untracked file was left out on purpose if two commits passed it by, or one in a conversation that it predates. */
function isScratch(context: RuleContext, writtenAt: number, [last, beforeLast]: number[]): boolean {
  if (last === undefined) return false;
  if (beforeLast !== undefined && writtenAt < Math.min(last, beforeLast)) return true;
  const conversations = context.conversations().filter(({ project }) => project === context.project);
  // Git rounds a commit's time down to the second.
  return conversations.some(({ startedAt }) => writtenAt < startedAt && startedAt < last + SECOND);
}

async function changedAt({ git, now }: RuleContext, root: string, change: Change): Promise<number> {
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
