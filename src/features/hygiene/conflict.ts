import { Refusal } from "../../core/errors.ts";
import { defineRule, type RuleContext } from "../../core/rule.ts";
import { plural, printable } from "../../core/text.ts";
import { asRemoteBranch, pushTarget, shortName } from "../../git/branches.ts";
import { conflictingFiles } from "../../git/conflicts.ts";
import { branchesSharing, findDefaultBranch, findForkPoint } from "../../git/history.ts";
import { hasLanded } from "../../git/landed.ts";
import { withSettings } from "../../git/quiet.ts";
import { branchHandlers, logAction, STATE_CHANGED } from "./actions.ts";
import { afterPolling, latestPoll, polledCommits, remoteTip } from "./polling.ts";
import { pushedIn } from "./pushed.ts";
import { type BranchSnapshot, branchSnapshot, trackedWork, unlessPartial } from "./snapshot.ts";

const MOST_NAMED = 3;
/** Such a branch, and one that starts from it, is not meant to meet the default branch again. */
const RELEASE_LINE =
  /^((releases?|stable|maint|maintenance|support|lts|gh-pages)($|\/|[_-]v?\d)|v?\d+([.-](\d+|x))+($|[_-](stable|maint)))/;

export const conflictAhead = defineRule({
  name: "conflict_ahead",
  label: "Conflict ahead",
  description: "The default branch has moved so that this one would conflict with it.",
  every: "30m",
  timeout: "60s",
  priority: "low",
  between_turns: true,
  exact_evidence: true,
  async check(context) {
    const snapshot = await branchSnapshot(context);
    if (!snapshot) return;
    const { branch, head } = snapshot.checkout;
    const trunk = asRemoteBranch(await findDefaultBranch(context.git.run, snapshot.config), snapshot.config);
    if (!trunk) return context.explain("no remote has a default branch");
    if (trunk.ref === `refs/heads/${branch}`) return context.explain("this is the default branch");

    const name = shortName(trunk);
    // Whoever has switched that rule off expects no contact with the remote.
    const { tip, run } = context.isEnabled("review_incoming")
      ? await afterPolling(context, snapshot, trunk.remote, (poll) => remoteTip(context, trunk, poll))
      : await remoteTip(context, trunk, undefined);
    const fork = await findForkPoint(run, tip);
    context.explain(`it has no conflict with ${name}`);
    if (!tip || !fork || fork === tip || fork === head) return;
    const files = (await unlessPartial(context, snapshot, conflictingFiles(run, fork, head, tip))) ?? [];
    if (files.length === 0) return;
    if ((await branchesSharing(run, fork, head)).some((other) => RELEASE_LINE.test(other)))
      return context.explain("this branch belongs to a release");
    if ((await unlessPartial(context, snapshot, isFinished(context, snapshot, tip))) !== false)
      return context.explain("this branch was merged or closed");

    context.explain(`${name} has changed the same lines`);
    const rest = files.length > MOST_NAMED ? ` and ${plural(files.length - MOST_NAMED, "more file")}` : "";
    return {
      key: branch,
      text: printable(
        `${name} has moved, and ${branch} would conflict with it in ${files.slice(0, MOST_NAMED).join(", ")}${rest}.`,
      ),
      // Neither side's further commits are news. A rebase or a merge starts afresh.
      evidence: [branch, fork],
      actions: [
        logAction(`${fork}..${tip}`),
        { id: "merge", label: "Merge it in", handler: "merge", args: [branch, trunk.remote, trunk.ref] },
      ],
    };
  },
  handlers: {
    log: branchHandlers.log,
    async merge(context, { args }) {
      const [branch, remote, ref] = args as [string, string, string];
      const snapshot = await branchSnapshot(context);
      if (snapshot?.branch !== branch) throw new Refusal(STATE_CHANGED);
      if (trackedWork(snapshot).length > 0) throw new Refusal("Commit or stash your changes first.");
      return { argv: ["git", "pull", "--no-rebase", "--ff", remote, ref], cwd: snapshot.root };
    },
  },
});

/** A squash conflicts with the branch that it came from, all the more after a reviewer has added to that. */
async function isFinished(context: RuleContext, snapshot: BranchSnapshot, trunk: string): Promise<boolean> {
  const { branch, head, upstream } = snapshot.checkout;
  const run = withSettings(context.git.run, [], polledCommits(context, snapshot.commonDir));
  const mayDiffer = pushedIn(context, snapshot).get(branch)?.whole === head;
  const target = pushTarget(snapshot.checkout, snapshot.config);
  const theirs = target && (await remoteTip(context, target, await latestPoll(context, snapshot, target.remote)));
  if (!theirs?.tip)
    return (target !== undefined && target === upstream) || hasLanded(run, head, [trunk], { mayDiffer });
  const isBehind = theirs.tip !== head && (await findForkPoint(run, theirs.tip)) === head;
  return (await hasLanded(run, head, [trunk])) || (isBehind && hasLanded(run, theirs.tip, [trunk]));
}
