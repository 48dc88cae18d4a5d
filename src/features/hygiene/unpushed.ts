import { DAY, formatDuration, HOUR } from "../../core/duration.ts";
import { Refusal } from "../../core/errors.ts";
import type { Finding } from "../../core/finding.ts";
import type { RuleContext } from "../../core/rule.ts";
import { defineRule } from "../../core/rule.ts";
import { defineTable } from "../../core/table.ts";
import { plural, printable } from "../../core/text.ts";
import { type Checkout, pushTarget, type RemoteBranch, shortName } from "../../git/branches.ts";
import { isSingleBranch, remotesOf } from "../../git/config.ts";
import { countCommits, oldestCommitTime } from "../../git/history.ts";
import { hasLanded } from "../../git/landed.ts";
import type { RunGit } from "../../git/quiet.ts";
import { movesOf, publishedFor, rewrittenFrom } from "../../git/reflog.ts";
import {
  branchHandlers,
  catchUpAdvice,
  logAction,
  PULL_UNDOES_REWRITE,
  pullAction,
  pushStep,
  STATE_CHANGED,
} from "./actions.ts";
import { speaksFor } from "./claims.ts";
import { latestPoll, remoteTip } from "./polling.ts";
import { pushedIn } from "./pushed.ts";
import { gitSettings } from "./settings.ts";
import { type BranchSnapshot, branchSnapshot, unlessPartial } from "./snapshot.ts";

/** By work tree: when the oldest of the commits was made that the person asked about before their time. */
export const earlyAsks = defineTable<{ since: number }>("git_early_asks", { lifetime: 7 * DAY });

export const unpushedCommits = defineRule({
  name: "unpushed_commits",
  label: "Unpushed commits",
  description: "Commits on this branch have sat unpushed for too long (git.push_after).",
  every: "5m",
  cooldown: "30m",
  priority: "normal",
  between_turns: true,
  exact_evidence: true,
  async check(context) {
    const snapshot = await branchSnapshot(context);
    if (!snapshot) return;
    const { branch, head } = snapshot.checkout;
    const target = pushTarget(snapshot.checkout, snapshot.config);
    if (!target) return context.explain("there is no remote");
    if (!target.trackingRef) return context.explain(`this clone does not keep track of ${shortName(target)}`);

    const { tip, tracked, run } = await remoteTip(context, target, await latestPoll(context, snapshot, target.remote));
    const known = tip ?? tracked;
    const finding = await (known
      ? aheadOf(context, run, snapshot, target, known)
      : unpublished(context, snapshot, target));
    if (finding && (await isTooEarly(context, run, snapshot.checkout, known))) return;
    // Work trees that were just branched from one another have the very same commits to push.
    if (!finding || !speaksFor(context, snapshot, `unpushed ${head}`, HOUR)) return;
    return { ...finding, evidence: [branch, head] };
  },
  handlers: {
    ...branchHandlers,
    async push(context, { args }) {
      const snapshot = await branchSnapshot(context);
      const target = snapshot && pushTarget(snapshot.checkout, snapshot.config);
      if (!target || pushState(snapshot, target) !== args) throw new Refusal(STATE_CHANGED);
      return pushStep(snapshot, snapshot.checkout.branch, target);
    },
  },
});

/** Someone who asks is told at once, and the entry that they got then stays. */
async function isTooEarly(
  context: RuleContext,
  run: RunGit,
  { branch, head }: Checkout,
  known: string | undefined,
): Promise<boolean> {
  const { push_after } = context.settings(gitSettings);
  // What a merge or a rebase took from a remote is old, but has waited here only since the branch moved.
  const oldest = await oldestCommitTime(run, [head, "--not", "--remotes", ...(known ? [known] : [])]);
  const since = Number.isFinite(oldest) ? oldest : ((await movesOf(run, `refs/heads/${branch}`))[0]?.at ?? 0);
  // A commit from a clock that runs far ahead would otherwise wait until that time.
  if (Math.abs(context.now - since) >= push_after) return false;
  const asked = context.table(earlyAsks);
  if (context.cause === "forced") asked.put(context.root, { since });
  if (context.cause !== "timer" || asked.get(context.root)?.since === since) return false;
  context.explain(`the commits are newer than git.push_after, which is ${formatDuration(push_after)}`);
  return true;
}

function pushState({ checkout }: BranchSnapshot, { remote, ref }: RemoteBranch): string {
  return [checkout.branch, checkout.head, remote, ref].join(" ");
}

function offerPush(snapshot: BranchSnapshot, target: RemoteBranch, text: string): Finding {
  const args = pushState(snapshot, target);
  return { text: printable(text), actions: [{ id: "push", label: "Push", handler: "push", args }] };
}

async function aheadOf(
  context: RuleContext,
  run: RunGit,
  snapshot: BranchSnapshot,
  target: RemoteBranch,
  tip: string,
): Promise<Finding | undefined> {
  const { branch, head, upstream } = snapshot.checkout;
  const name = shortName(target);
  const ahead = tip === head ? 0 : await countCommits(run, [`${tip}..${head}`]);
  const pushed = pushedIn(context, snapshot);
  const before = pushed.get(branch);
  const whole = ahead === 0 ? head : before?.whole;
  if (!before || before.whole !== whole) pushed.put(branch, { whole });
  if (ahead === 0) return void context.explain(`${name} has every commit`);
  const source = await pulledFrom(run, snapshot, target);
  if (source) return void context.explain(`every commit came from ${source}`);
  const fact = `${branch} has ${plural(ahead, "commit")} not pushed to ${name}`;
  const behind = await countCommits(run, [`${head}..${tip}`]);
  if (behind === 0) return offerPush(snapshot, target, `${fact}.`);

  const compare = logAction(`${tip}...${head}`);
  const rewritten = await rewrittenFrom(run, branch, tip);
  if (rewritten === tip) {
    const text = `${fact}. It was rewritten since its last push, so it needs \`git push --force-with-lease\`.`;
    return { text: printable(text), actions: [compare] };
  }
  const diverged = printable(`${fact}, which has ${plural(behind, "new commit")}.`);
  if (rewritten) return { text: `${diverged} ${PULL_UNDOES_REWRITE}`, actions: [compare] };
  if (target !== upstream) return { text: diverged, actions: [compare] };
  const pull = pullAction({ branch, remote: target.remote, ref: target.ref, tip });
  return { text: diverged + catchUpAdvice(snapshot, ahead), actions: [compare, pull] };
}

/** The other remote that this branch only mirrors, as a fork's `main` does. One that it was pushed to does not count. */
async function pulledFrom(
  run: RunGit,
  { checkout, config }: BranchSnapshot,
  target: RemoteBranch,
): Promise<string | undefined> {
  for (const remote of remotesOf(config).filter((name) => name !== target.remote)) {
    const [last] = await movesOf(run, `refs/remotes/${remote}/${checkout.branch}`);
    if (!last || last.why === "update by push") continue;
    if ((await countCommits(run, [`${last.commit}..${checkout.head}`])) === 0) return remote;
  }
  return undefined;
}

/** For a branch that the remote does not have: it was never pushed, or was deleted there. */
async function unpublished(
  context: RuleContext,
  snapshot: BranchSnapshot,
  target: RemoteBranch,
): Promise<Finding | undefined> {
  const { git } = context;
  const { branch, head, upstream } = snapshot.checkout;
  const published = await publishedFor(git.run, branch);
  const count = await countCommits(git.run, [head, "--not", ...published]);
  const pushed = pushedIn(context, snapshot);
  const seen = pushed.get(branch);
  // The next work under this name starts afresh.
  if (count === 0 && seen) pushed.delete(branch);
  if (count === 0) return void context.explain("the remote has every commit");
  const wasPushed = target === upstream || seen !== undefined;
  const landed = hasLanded(git.run, head, published, { mayDiffer: seen?.whole === head });
  if ((await unlessPartial(context, snapshot, landed)) ?? wasPushed) return void context.explain("its work was merged");
  const commits = plural(count, "commit");
  const name = shortName(target);
  if (!wasPushed) {
    const isTraceless = isSingleBranch(snapshot.config, target.remote);
    // A push would leave no trace and set no upstream, so nothing could end the nudge.
    if (isTraceless && upstream) return void context.explain(`this clone does not keep track of ${name}`);
    const lack = isTraceless ? "no upstream on" : "was never pushed to";
    return offerPush(snapshot, target, `${branch} has ${commits} and ${lack} ${target.remote}.`);
  }
  const gone = target === upstream ? `its upstream ${name} does not exist` : `${name} no longer exists`;
  return offerPush(snapshot, target, `${branch} has ${commits} not pushed, and ${gone}.`);
}
