import { DAY, HOUR } from "../../core/duration.ts";
import type { Finding } from "../../core/finding.ts";
import type { RuleContext } from "../../core/rule.ts";
import { defineRule } from "../../core/rule.ts";
import { plural, printable } from "../../core/text.ts";
import { pushTarget, type RemoteBranch, shortName } from "../../git/branches.ts";
import { countCommits, resolveCommit } from "../../git/history.ts";
import type { RunGit } from "../../git/quiet.ts";
import { rewrittenFrom } from "../../git/reflog.ts";
import { branchHandlers, catchUpAdvice, logAction, PULL_UNDOES_REWRITE, pullAction } from "./actions.ts";
import { speaksFor } from "./claims.ts";
import { afterPolling, forgetFailures, type Poll, remoteTip } from "./polling.ts";
import { gitSettings } from "./settings.ts";
import { type BranchSnapshot, branchSnapshot } from "./snapshot.ts";

/** Being offline for a while is no news. */
const OFFLINE_GRACE = DAY;
const OFFLINE_ATTEMPTS = 5;

export const reviewIncoming = defineRule({
  name: "review_incoming",
  label: "Incoming commits",
  description: "The upstream branch has commits that this one lacks.",
  every: "30m",
  cooldown: "30m",
  timeout: "60s",
  priority: "normal",
  between_turns: true,
  async check(context) {
    const snapshot = await branchSnapshot(context);
    if (!snapshot) return;
    const { upstream } = snapshot.checkout;
    if (!upstream) return context.explain("this branch has no upstream on a remote");

    return afterPolling(context, snapshot, upstream.remote, async (poll) => {
      const { auto_fetch, fetch_interval } = context.settings(gitSettings);
      const incoming = await incomingCommits(context, snapshot, upstream, poll);
      const unknown = auto_fetch ? unknownRemote(upstream.remote, poll) : undefined;
      const mine = (matter: string): boolean =>
        speaksFor(context, snapshot, matter, Math.max(2 * fetch_interval, HOUR));
      return [
        ...(incoming && mine(`incoming ${shortName(upstream)}`) ? [incoming] : []),
        ...(unknown && mine(`unknown ${upstream.remote}`) ? [unknown] : []),
      ];
    });
  },
  handlers: {
    ...branchHandlers,
    async retry(context, { args }) {
      const remote = String(args);
      context.state.retrying = [(await branchSnapshot(context))?.commonDir ?? "", remote];
      // It lets git ask for a login and save it, and unlike a fetch it moves no ref.
      return { argv: ["git", "ls-remote", "--", remote, "HEAD"], cwd: context.root };
    },
  },
  acted(context, action) {
    if (action === "retry") forgetFailures(context, ...(context.state.retrying as [string, string]));
  },
});

async function incomingCommits(
  context: RuleContext,
  snapshot: BranchSnapshot,
  upstream: RemoteBranch,
  poll: Poll | undefined,
): Promise<Finding | undefined> {
  const { branch, head } = snapshot.checkout;
  const name = shortName(upstream);
  const { tip, run } = await remoteTip(context, upstream, poll);
  if (!tip) return void context.explain(`${name} is gone`);
  const behind = tip === head ? 0 : await countCommits(run, [`${head}..${tip}`]);
  if (behind === 0) {
    const isDoubtful = poll?.failure !== undefined || poll?.slowAt !== undefined;
    return void context.explain(isDoubtful ? `${upstream.remote} did not answer` : `${name} has nothing new`);
  }
  const ahead = await countCommits(run, [`${tip}..${head}`]);
  const rewritten = ahead > 0 ? await rewrittenFrom(run, branch, tip) : undefined;
  if (rewritten === tip) {
    return void context.explain(`${name} has only what this branch had before it was rewritten`);
  }
  const count = rewritten ? await countCommits(run, [tip, "--not", head, rewritten]) : behind;
  const fact = printable(`${name} has ${plural(count, "new commit")} that ${branch} lacks.`);
  const [evidence, log] = [[branch, tip], logAction(`${rewritten ?? head}..${tip}`)];
  if (rewritten) return { text: `${fact} ${PULL_UNDOES_REWRITE}`, evidence, actions: [log] };
  if (ahead > 0 && (await isPushedElsewhere(run, snapshot, tip, ahead)))
    return { text: fact, evidence, actions: [log] };
  const pull = pullAction({ branch, remote: upstream.remote, ref: upstream.ref, tip });
  return { text: fact + catchUpAdvice(snapshot, ahead), evidence, actions: [log, pull] };
}

/** A branch that follows `origin/main` is pushed under its own name, and a rebase would rewrite what is there. */
async function isPushedElsewhere(run: RunGit, snapshot: BranchSnapshot, tip: string, ahead: number): Promise<boolean> {
  const { checkout, config } = snapshot;
  const target = pushTarget(checkout, config);
  const pushed = target !== checkout.upstream && target?.trackingRef && (await resolveCommit(run, target.trackingRef));
  return Boolean(pushed && (await countCommits(run, [checkout.head, "--not", tip, pushed])) < ahead);
}

function unknownRemote(remote: string, poll: Poll | undefined): Finding | undefined {
  if (!poll?.failure) return undefined;
  const { kind, since, count } = poll.failure;
  const isRefused = kind === "refused";
  if (!isRefused && (count < OFFLINE_ATTEMPTS || poll.at - since < OFFLINE_GRACE)) return undefined;
  const reason = isRefused
    ? "needs a login, so it is not asked again until you retry"
    : "has not answered for over a day";
  return {
    key: "remote",
    text: printable(`Remote state unknown: ${remote} ${reason}.`),
    evidence: [remote, isRefused],
    actions: [{ id: "retry", label: "Retry in the terminal", handler: "retry", args: remote }],
  };
}
