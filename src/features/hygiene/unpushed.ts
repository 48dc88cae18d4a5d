import { DAY, formatDuration, HOUR } from "../../core/duration.ts";
import { Refusal } from "../../core/errors.ts";
import type { Finding } from "../../core/finding.ts";
import type { RuleContext } from "../../core/rule.ts";
import { defineRule } from "../../core/rule.ts";
import { defineTable } from "../../core/table.ts";
import { plural, printable } from "../../core/text.ts";
import { pushTarget, type RemoteBranch, shortName } from "../../git/branches.ts";
import { isSingleBranch } from "../../git/config.ts";
import { countCommits, isMergedInto, oldestCommitTime, wasRewrittenFrom } from "../../git/history.ts";
import type { RunGit } from "../../git/quiet.ts";
import { branchHandlers, catchUpAdvice, logAction, pullAction, pushStep, STATE_CHANGED } from "./actions.ts";
import { speaksFor } from "./claims.ts";
import { latestPoll, remoteTip } from "./polling.ts";
import { gitSettings } from "./settings.ts";
import { type BranchSnapshot, branchSnapshot, unlessPartial } from "./snapshot.ts";

/** By work tree: when the oldest of the commits was made that the person asked about before their time. */
export const earlyAsks = defineTable<{ since: number }>("git_early_asks", { lifetime: 7 * DAY });

export const unpushedCommits = defineRule({
  name: "unpushed_commits",
  label: "Unpushed commits",
  description: "This branch has commits that the remote has lacked for git.push_after.",
  every: "5m",
  cooldown: "30m",
  priority: "normal",
  between_turns: true,
  async check(context) {
    const snapshot = await branchSnapshot(context);
    if (!snapshot) return;
    const { branch, head, upstream } = snapshot.checkout;
    const target = pushTarget(snapshot.checkout, snapshot.config);
    if (!target) return context.explain("there is no remote");
    if (!target.trackingRef) return context.explain(`this clone does not keep track of ${shortName(target)}`);

    const { tip, tracked, run } = await remoteTip(context, target, await latestPoll(context, snapshot, target.remote));
    const known = tip ?? tracked;
    // Without an upstream, git keeps no trace of a pushed branch once it is pruned.
    const wasPushed = known !== undefined || target === upstream || context.state.pushed === branch;
    context.state.pushed = wasPushed ? branch : undefined;
    const finding = await (known
      ? aheadOf(context, run, snapshot, target, known)
      : unpublished(context, snapshot, target, wasPushed));
    if (finding && (await isTooEarly(context, run, [head, "--not", known ?? "--remotes"]))) return;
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
async function isTooEarly(context: RuleContext, run: RunGit, commits: string[]): Promise<boolean> {
  const { push_after } = context.settings(gitSettings);
  const since = await oldestCommitTime(run, commits);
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
  if (ahead === 0) return void context.explain(`${name} has every commit`);
  const fact = `${branch} has ${plural(ahead, "commit")} not pushed to ${name}`;
  const behind = await countCommits(run, [`${head}..${tip}`]);
  if (behind === 0) return offerPush(snapshot, target, `${fact}.`);

  const compare = logAction(`${tip}...${head}`);
  if (await wasRewrittenFrom(run, branch, tip)) {
    const text = `${fact}. It was rewritten since its last push, so it needs \`git push --force-with-lease\`.`;
    return { text: printable(text), actions: [compare] };
  }
  const diverged = printable(`${fact}, which has ${plural(behind, "new commit")}.`);
  if (target !== upstream) return { text: diverged, actions: [compare] };
  const pull = pullAction({ branch, remote: target.remote, ref: target.ref, tip });
  return { text: diverged + catchUpAdvice(snapshot, ahead), actions: [compare, pull] };
}

/** For a branch that the remote does not have: it was never pushed, or was deleted there. */
async function unpublished(
  context: RuleContext,
  snapshot: BranchSnapshot,
  target: RemoteBranch,
  wasPushed: boolean,
): Promise<Finding | undefined> {
  const { git } = context;
  const { branch, head, upstream } = snapshot.checkout;
  const count = await countCommits(git.run, [head, "--not", "--remotes"]);
  if (count === 0) return void context.explain("the remote has every commit");
  const commits = plural(count, "commit");
  const name = shortName(target);
  if (!wasPushed) {
    const isTraceless = isSingleBranch(snapshot.config, target.remote);
    // A push would leave no trace and set no upstream, so nothing could end the nudge.
    if (isTraceless && upstream) return void context.explain(`this clone does not keep track of ${name}`);
    const lack = isTraceless ? "no upstream on" : "was never pushed to";
    return offerPush(snapshot, target, `${branch} has ${commits} and ${lack} ${target.remote}.`);
  }
  const trunk = await git.defaultBranch();
  if (trunk?.startsWith("refs/remotes/")) {
    context.explain("its upstream is gone, and its work was merged");
    if ((await unlessPartial(context, snapshot, isMergedInto(git.run, trunk))) !== false) return undefined;
    context.explain("its upstream is gone, and its work was not merged");
  }
  const gone = target === upstream ? `its upstream ${name} does not exist` : `${name} no longer exists`;
  return offerPush(snapshot, target, `${branch} has ${commits} not pushed, and ${gone}.`);
}
