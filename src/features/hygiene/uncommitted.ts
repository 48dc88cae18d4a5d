import { existsSync, statSync } from "node:fs";
import { join } from "node:path";
import { digest } from "../../core/digest.ts";
import { formatDuration, MINUTE } from "../../core/duration.ts";
import { Refusal } from "../../core/errors.ts";
import type { Action, Finding } from "../../core/finding.ts";
import type { RuleContext } from "../../core/rule.ts";
import { defineRule } from "../../core/rule.ts";
import { clip, plural, printable } from "../../core/text.ts";
import { ownCommitTimes } from "../../git/reflog.ts";
import { selfCommand } from "../../system/self.ts";
import { STATE_CHANGED } from "./actions.ts";
import { gitSettings } from "./settings.ts";
import { type Snapshot, settledSnapshot, trackedWork } from "./snapshot.ts";
import { arrivalsAmong, stageOf, type WaitingFile, waitingWork } from "./waiting-work.ts";

const MOST_NAMED = 3;

const REVIEW: Action = { id: "review", label: "Review the changes", harmless: true, handler: "review" };

export const uncommittedChanges = defineRule({
  name: "uncommitted_changes",
  label: "Uncommitted changes",
  description: "Work has sat uncommitted for too long (git.commit_after).",
  every: "5m",
  cooldown: "45m",
  priority: "high",
  between_turns: true,
  async check(context) {
    const snapshot = await settledSnapshot(context);
    if (!snapshot) return;
    if (await isInJujutsu(context, snapshot)) return context.explain("jj records the work here");
    const { files, count, forgotten } = await waitingWork(context, snapshot);
    const findings = [await uncommitted(context, snapshot, files, count), neverAdded(context, snapshot, forgotten)];
    return findings.filter((finding) => finding !== undefined);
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

/**
 * Jujutsu's current change looks like edits to git, whose commit would duplicate it. HEAD stays on its branch until jj
 * first moves it, so only a commit by git since jj last ran shows that the person has gone back.
 */
async function isInJujutsu({ git }: RuleContext, { root, branch }: Snapshot): Promise<boolean> {
  if (!existsSync(join(root, ".jj"))) return false;
  if (branch === undefined) return true;
  const usedAt = statSync(join(root, ".jj", "working_copy"), { throwIfNoEntry: false })?.mtimeMs ?? 0;
  return usedAt > ((await ownCommitTimes(git.run, 1))[0] ?? 0);
}

/** Further edits to the same files do not void it. Untracked files are shown when it runs, so they are not part of it. */
function commitState(snapshot: Snapshot): string {
  return digest([snapshot.branch, snapshot.head, trackedWork(snapshot).map(({ path }) => path)]);
}

function commitAction(snapshot: Snapshot): Action {
  return { id: "commit", label: "Commit", handler: "commit", args: commitState(snapshot) };
}

async function uncommitted(
  context: RuleContext,
  snapshot: Snapshot,
  files: WaitingFile[],
  count: number,
): Promise<Finding | undefined> {
  if (!files[0]) return void context.explain("there is nothing to commit");
  const waited = context.now - Math.max(files[0].since, (await context.git.head())?.at ?? 0);
  const limit = context.settings(gitSettings).commit_after;
  const age = formatDuration(waited < MINUTE ? Math.max(0, waited) : waited - (waited % MINUTE));
  if (waited < limit)
    return void context.explain(`the work is ${age} old, and git.commit_after is ${formatDuration(limit)}`);

  const { branch, head, truncated } = snapshot;
  const amount = `${truncated ? "Over " : ""}${plural(count, "file")}`;
  const place = branch === undefined ? "a detached HEAD" : printable(branch);
  const hasConflicts = snapshot.work.some(({ kind }) => kind === "conflicted");
  const advice = hasConflicts ? " Resolve the conflicts first." : "";
  const stage = stageOf(context, snapshot, { files: count, waited });
  return {
    text: `${amount} uncommitted on ${place} for ${age}: ${listed(files, truncated ? undefined : count)}.${advice}`,
    evidence: [branch ?? null, head ?? null, ...(stage > 0 ? [stage] : [])],
    actions: hasConflicts ? [REVIEW] : [REVIEW, commitAction(snapshot)],
  };
}

function neverAdded(context: RuleContext, snapshot: Snapshot, forgotten: WaitingFile[]): Finding | undefined {
  const limit = context.settings(gitSettings).commit_after;
  const files = forgotten.filter(({ since }) => context.now - since >= limit).reverse();
  if (files.length === 0) return undefined;
  return {
    key: "never added",
    text: `${plural(files.length, "source file")} never added to git: ${listed(files, files.length)}.`,
    evidence: arrivalsAmong(context, snapshot, files),
    actions: [REVIEW, commitAction(snapshot)],
  };
}

/** Without a count, it is not known how many more there are. */
function listed(files: WaitingFile[], count: number | undefined): string {
  const names = files.slice(0, MOST_NAMED).map(({ path }) => clip(printable(path), 60));
  if (count === undefined) return `${names.join(", ")} and more`;
  return names.join(", ") + (count > names.length ? ` and ${count - names.length} more` : "");
}
