import { existsSync } from "node:fs";
import { join } from "node:path";
import { DAY, formatRelative } from "../../core/duration.ts";
import { Refusal } from "../../core/errors.ts";
import type { NoticeFinding } from "../../core/finding.ts";
import { type Awaitable, defineRule, type RuleContext } from "../../core/rule.ts";
import { defineTable } from "../../core/table.ts";
import { plural, printable } from "../../core/text.ts";
import { pushTarget } from "../../git/branches.ts";
import { isSingleBranch } from "../../git/config.ts";
import { countCommits, resolveCommit } from "../../git/history.ts";
import { hasLanded } from "../../git/landed.ts";
import { detachedTips, idleBranches, outermost, stashes, type Tip } from "../../git/out-of-sight.ts";
import { records } from "../../git/quiet.ts";
import { publishedFor } from "../../git/reflog.ts";
import { branchHandlers, logAction, pushStep, STATE_CHANGED } from "./actions.ts";
import { isFirstToSay } from "./claims.ts";
import { pushedIn } from "./pushed.ts";
import { type Snapshot, settledSnapshot, unlessPartial } from "./snapshot.ts";

const LEFT_AFTER = DAY;
/** Older commits were given up, and a long-lived clone has many. */
const GIVEN_UP_AFTER = 30 * DAY;
const OLD_STASH = 7 * DAY;
const MOST_OF_A_KIND = 3;
/** In one check. Those that have landed are remembered, so the next check goes further back. */
const MOST_COMPARED = 15;
const MOST_AFTER_MERGE = 3;

/** By the repository's common dir and a commit. It takes several calls of git to find, and clones keep hundreds. */
export const landedTips = defineTable<true>("git_landed", { lifetime: GIVEN_UP_AFTER });

export const forgottenWork = defineRule({
  name: "forgotten_work",
  label: "Forgotten work",
  description: "A branch that you left is unpushed, commits are on no branch, or a stash is old.",
  every: "30m",
  timeout: "60s",
  priority: "low",
  between_turns: true,
  exact_evidence: true,
  async check(context) {
    const snapshot = await settledSnapshot(context);
    if (!snapshot?.head) return;
    const [detached, left, stashed] = await Promise.all([
      // Jujutsu keeps its changes on a detached HEAD.
      existsSync(join(snapshot.root, ".jj")) ? [] : detachedCommits(context, snapshot),
      leftBranches(context, snapshot),
      oldStash(context),
    ]);
    const shared = [...left, ...stashed];
    return [...detached, ...shared.filter(({ evidence }) => isFirstToSay(context, snapshot, String(evidence)))];
  },
  handlers: {
    log: branchHandlers.log,
    async push(context, { args }) {
      const { name: branch, commit: head } = args as Tip;
      const snapshot = await settledSnapshot(context);
      const target = snapshot && pushTarget({ branch, upstream: undefined }, snapshot.config);
      if (!target || (await resolveCommit(context.git.run, `refs/heads/${branch}`)) !== head) {
        throw new Refusal(STATE_CHANGED);
      }
      return pushStep(snapshot, branch, target);
    },
    async branch(context, { args, input = "" }) {
      const [name, commit] = [input.trim(), String(args)];
      const { code } = await context.git.run(["check-ref-format", `refs/heads/${name}`]);
      if (code !== 0 || name.startsWith("-")) throw new Refusal(`"${name}" cannot be the name of a branch.`);
      const status = await context.git.status();
      const isHere = status?.head === commit && status.branch === undefined;
      return { argv: isHere ? ["git", "switch", "-c", name] : ["git", "branch", name, commit], cwd: context.root };
    },
    async pop(context, { args }) {
      const stash = (await stashes(context.git.run)).find(({ commit }) => commit === args);
      if (!stash) throw new Refusal(STATE_CHANGED);
      return { argv: ["git", "stash", "pop", stash.name], cwd: context.root };
    },
  },
});

/** The latest few of these that hold work which their homes lack, each with that many commits. */
async function withOwnWork(
  context: RuleContext,
  snapshot: Snapshot,
  tips: Tip[],
  homesOf: (tip: Tip) => Awaitable<string[]>,
): Promise<(Tip & { count: number })[]> {
  const found: (Tip & { count: number })[] = [];
  const landed = context.table(landedTips, snapshot.commonDir);
  for (const tip of tips.filter(({ commit }) => !landed.get(commit)).slice(0, MOST_COMPARED)) {
    const count = await unlessPartial(context, snapshot, countOwnWork(context, snapshot, tip, await homesOf(tip)));
    if (count === 0) landed.put(tip.commit, true);
    if (count && found.push({ ...tip, count }) === MOST_OF_A_KIND) break;
  }
  return found;
}

/** A branch that was deleted on its remote is finished, except for commits that were added after its merge. */
async function countOwnWork(context: RuleContext, snapshot: Snapshot, tip: Tip, homes: string[]): Promise<number> {
  const { run } = context.git;
  const whole = pushedIn(context, snapshot).get(tip.name)?.whole;
  const isLanded = (commit: string): Promise<boolean> => hasLanded(run, commit, homes, { mayDiffer: commit === whole });
  const count = await countCommits(run, [tip.commit, "--not", ...homes]);
  if (count === 0 || (await isLanded(tip.commit))) return 0;
  if (!tip.isGone) return count;
  const { stdout } = await run(["rev-list", "--first-parent", tip.commit, "--not", ...homes, "--"]);
  const earlier = records(stdout, "\n").slice(1, MOST_AFTER_MERGE + 1);
  for (const [index, commit] of earlier.entries()) if (await isLanded(commit)) return index + 1;
  return 0;
}

function notGivenUp({ now }: RuleContext, tips: Tip[]): Tip[] {
  return tips.filter(({ at }) => now - at < GIVEN_UP_AFTER);
}

async function leftBranches(context: RuleContext, snapshot: Snapshot): Promise<NoticeFinding[]> {
  const { config, checkouts } = snapshot;
  const { git, now } = context;
  const inSight = checkouts.map(({ head }) => head);
  const idle = notGivenUp(context, await idleBranches(git.run));
  const [gone, others] = [idle.filter(({ isGone }) => isGone), idle.filter(({ isGone }) => !isGone)];
  const pushable = [...(await outermost(git.run, others, ["--remotes", ...inSight])), ...gone].filter(
    ({ name: branch, at }) => {
      const target = pushTarget({ branch, upstream: undefined }, config);
      // In a single-branch clone a push leaves no trace, so nothing could end the nudge.
      return now - at >= LEFT_AFTER && target && !isSingleBranch(config, target.remote);
    },
  );
  const homesOf = async ({ name }: Tip): Promise<string[]> => [...(await publishedFor(git.run, name)), ...inSight];
  const left = await withOwnWork(context, snapshot, pushable, homesOf);
  return left.map(({ count, ...tip }) => ({
    key: `branch ${tip.name}`,
    text: printable(`You left ${tip.name} with ${plural(count, "commit")} that no remote has.`),
    evidence: tip.commit,
    actions: [logAction(`HEAD..${tip.commit}`), { id: "push", label: "Push", handler: "push", args: tip }],
  }));
}

async function detachedCommits(context: RuleContext, snapshot: Snapshot): Promise<NoticeFinding[]> {
  const tips = await detachedTips(context.git.run, snapshot.branch === undefined);
  const elsewhere = ["--branches", "--tags", "--remotes"];
  const found = await withOwnWork(context, snapshot, notGivenUp(context, tips), () => elsewhere);
  const findings = new Map<string, NoticeFinding>();
  for (const { commit, count } of found) {
    // The first commit stays the same while more are added.
    const { stdout } = await context.git.run(["rev-list", "--reverse", commit, "--not", ...elsewhere, "--"]);
    const first = stdout.split("\n", 1)[0] ?? "";
    if (findings.has(first)) continue;
    findings.set(first, {
      key: `detached ${first}`,
      text: `You made ${plural(count, "commit")} on a detached HEAD (${commit.slice(0, 7)}) that no branch has.`,
      evidence: first,
      actions: [
        logAction(`${first}^..${commit}`),
        { id: "branch", label: "Make a branch", handler: "branch", args: commit, asks: "Name of the branch:" },
      ],
    });
  }
  return [...findings.values()];
}

/** One entry stands for all, since some people keep dozens. */
async function oldStash({ git, now, root }: RuleContext): Promise<NoticeFinding[]> {
  const [stash, ...older] = (await stashes(git.run)).filter(({ at }) => now - at >= OLD_STASH);
  if (!stash) return [];
  const others =
    older.length > 0 ? `, as ${older.length === 1 ? "is" : "are"} ${plural(older.length, "older one")}` : "";
  const show = ["git", "stash", "show", "--patch", "--include-untracked", stash.commit];
  return [
    {
      key: "stash",
      text: `A stash from ${formatRelative(stash.at, now)} is still there${others}.`,
      evidence: stash.commit,
      actions: [
        { id: "review", label: "Show the changes", harmless: true, argv: show, cwd: root, shows: "diff" },
        { id: "pop", label: "Apply and drop it", handler: "pop", args: stash.commit },
      ],
    },
  ];
}
