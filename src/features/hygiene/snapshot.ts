import type { Change, Git, Status } from "../../core/git.ts";
import type { RuleContext } from "../../core/rule.ts";
import { type Checkout, readCheckouts } from "../../git/branches.ts";
import { type GitConfig, readConfig } from "../../git/config.ts";
import { committable } from "../../git/status.ts";

export interface Snapshot extends Status {
  /** The changes that a commit here would record. */
  work: Change[];
  config: GitConfig;
  /** The branches of all the repository's work trees. */
  checkouts: Checkout[];
  /** This work tree's. Undefined on a detached HEAD, and before the first commit. */
  checkout: Checkout | undefined;
}

/** The repository as every git rule of this tick sees it. Undefined, with the reason noted, if it is no time to speak. */
export async function settledSnapshot(context: RuleContext): Promise<Snapshot | undefined> {
  const snapshot = await context.shared("git.snapshot", ({ git }) => takeSnapshot(git));
  if (snapshot && !snapshot.operation) return snapshot;
  context.explain(snapshot ? `a ${snapshot.operation} is in progress` : "this is not a git work tree");
  return undefined;
}

/** As `settledSnapshot`, for rules about a branch. */
export async function branchSnapshot(context: RuleContext): Promise<BranchSnapshot | undefined> {
  const snapshot = await settledSnapshot(context);
  if (snapshot?.checkout) return { ...snapshot, checkout: snapshot.checkout };
  if (snapshot) context.explain(snapshot.head ? "HEAD is detached" : "there are no commits yet");
  return undefined;
}

export interface BranchSnapshot extends Snapshot {
  checkout: Checkout;
}

async function takeSnapshot(git: Git): Promise<Snapshot | undefined> {
  const status = await git.status();
  if (!status) return undefined;
  const [work, config] = await Promise.all([committable(git.run, status), readConfig(git.run)]);
  const checkouts = await readCheckouts(git.run, config);
  const checkout = checkouts.find(({ branch }) => branch === status.branch);
  return { ...status, work, config, checkouts, checkout };
}

export function trackedWork({ work }: Snapshot): Change[] {
  return work.filter(({ kind }) => kind !== "untracked");
}

/** A partial clone may lack the old files that a comparison needs, and a check never downloads them. */
export async function unlessPartial<Result>(
  context: RuleContext,
  { config }: Snapshot,
  comparison: Promise<Result>,
): Promise<Result | undefined> {
  try {
    return await comparison;
  } catch (error) {
    if (![...config.keys()].some((key) => /^remote\..*\.promisor$/.test(key))) throw error;
    return void context.explain("this partial clone lacks the files to compare");
  }
}
