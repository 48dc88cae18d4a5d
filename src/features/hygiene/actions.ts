import { existsSync } from "node:fs";
import { join } from "node:path";
import { Refusal } from "../../core/errors.ts";
import type { Action, Step } from "../../core/finding.ts";
import type { HandlerCall, RuleContext } from "../../core/rule.ts";
import type { RemoteBranch } from "../../git/branches.ts";
import { countCommits } from "../../git/history.ts";
import { type RunGit, withSettings } from "../../git/quiet.ts";
import { selfCommand } from "../../system/self.ts";
import { polledCommits } from "./polling.ts";
import { branchSnapshot, type Snapshot, trackedWork } from "./snapshot.ts";

export const STATE_CHANGED = "The repository has changed since this was offered. Run `tactful` to see how it stands.";

export const PULL_UNDOES_REWRITE = "A pull could undo your rewrite, so cherry-pick what others have pushed.";

export function logAction(range: string): Action {
  return { id: "log", label: "Show the commits", harmless: true, handler: "log", args: range };
}

async function log(context: RuleContext, { args }: HandlerCall): Promise<Step> {
  const variables = Object.entries(polledCommits(context, (await context.git.status())?.commonDir ?? ""));
  const env = ["env", ...variables.map((variable) => variable.join("="))];
  return { argv: [...env, ...selfCommand("step", "log", String(args))], cwd: context.root, shows: "log" };
}

export function pushStep({ config, root }: Snapshot, branch: string, { remote, ref }: RemoteBranch): Step {
  const flags = config.has(`branch.${branch}.merge`) ? [] : ["--set-upstream"];
  // Nobody could check out a commit that names a submodule's unpushed one.
  if (existsSync(join(root, ".gitmodules")) && !config.has("push.recursesubmodules")) {
    flags.push("--recurse-submodules=check");
  }
  return { argv: ["git", "push", ...flags, remote, `refs/heads/${branch}:${ref}`], cwd: root };
}

interface PullOffer {
  branch: string;
  remote: string;
  ref: string;
  tip: string;
}

/** It is not bound to HEAD, so that it still works after the commit that has to come first. */
export function pullAction(offer: PullOffer): Action {
  return { id: "pull", label: "Pull with rebase", handler: "pull", args: offer };
}

async function pull(context: RuleContext, { args }: HandlerCall): Promise<Step> {
  const { branch, remote, ref, tip } = args as PullOffer;
  const snapshot = await branchSnapshot(context);
  const upstream = snapshot?.checkout.upstream;
  if (snapshot?.branch !== branch || upstream?.remote !== remote || upstream.ref !== ref) {
    throw new Refusal(STATE_CHANGED);
  }
  const run = withSettings(context.git.run, [], polledCommits(context, snapshot.commonDir));
  const isDirty = trackedWork(snapshot).length > 0;
  if (isDirty && !(await survivesStash(run, snapshot, tip))) {
    throw new Refusal("Commit or stash your changes first: the pull would disturb them.");
  }
  // A plain rebase would flatten the person's own merges.
  const hasMerges = (await countCommits(run, ["--merges", `${tip}..HEAD`])) > 0;
  const flags = [hasMerges ? "--rebase=merges" : "--rebase", ...(isDirty ? ["--autostash"] : [])];
  return { argv: ["git", "pull", ...flags, remote, ref], cwd: snapshot.root };
}

/** An automatic stash forgets what was staged, and it stays behind if the rebase stops or the same file comes in. */
async function survivesStash(run: RunGit, snapshot: Snapshot, tip: string): Promise<boolean> {
  const work = trackedWork(snapshot);
  if (work.some(({ staged, kind }) => staged || kind !== "modified")) return false;
  const touched = async (range: string): Promise<string[]> =>
    (await run(["diff", "--name-only", "--no-renames", "-z", range, "--"])).stdout.split("\0").filter(Boolean);
  const incoming = new Set(await touched(`HEAD...${tip}`));
  return ![...work.map(({ path }) => path), ...(await touched(`${tip}...HEAD`))].some((path) => incoming.has(path));
}

/** The handlers of `logAction` and `pullAction`. */
export const branchHandlers = { log, pull };

/** How to bring a branch that is behind in line with its upstream, in an order that works. Empty if a pull will do. */
export function catchUpAdvice(snapshot: Snapshot, ahead: number): string {
  const isDirty = trackedWork(snapshot).length > 0;
  const steps = [...(isDirty ? ["commit your changes"] : []), "pull with rebase", ...(ahead > 0 ? ["push"] : [])];
  return steps.length > 1 ? ` First ${steps.join(", then ")}.` : "";
}
