import { readdir, stat } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { digest } from "../../core/digest.ts";
import { DAY, HOUR, MINUTE, SECOND } from "../../core/duration.ts";
import type { RuleContext } from "../../core/rule.ts";
import { defineTable } from "../../core/table.ts";
import { asRemoteBranch, type RemoteBranch } from "../../git/branches.ts";
import { type RemoteAccess, readConnection } from "../../git/connection.ts";
import { findDefaultBranch, resolveCommit } from "../../git/history.ts";
import { type RunGit, withSettings } from "../../git/quiet.ts";
import { askRemote, borrowing, type RemoteFailure } from "../../git/remote.ts";
import { withDownload } from "./downloads.ts";
import { gitSettings } from "./settings.ts";
import type { Snapshot } from "./snapshot.ts";

/** What the latest attempts to reach one remote found. */
export interface Poll {
  at: number;
  /** By ref: its commit on the remote (none if it is gone), and where its remote-tracking ref stood at the time. */
  seen: Record<string, { tip?: string; tracked?: string }>;
  /** The folder with the commits in `seen` that the repository lacks. */
  objects?: string;
  failure?: { kind: RemoteFailure; since: number; count: number; contact: string };
  /** When an attempt last ran out of time. */
  slowAt?: number;
}

/** By the repository's common dir and the remote's name, so that work trees share one. */
export const polls = defineTable<Poll>("git_polls", { lifetime: 90 * DAY });

const TIMER_PATIENCE = 45 * SECOND;
/** Someone is waiting at a terminal. */
const FORCED_PATIENCE = 3 * SECOND;
const FORCED_REST = 5 * MINUTE;
const LONGEST_BACK_OFF = 4 * HOUR;

/** Polls that the table does not have yet, because the check that began them has not ended. */
const underWay = new Map<string, Attempt>();

interface Attempt {
  began: number;
  /** Undefined if none was due. */
  poll: Promise<Poll | undefined>;
}

function keyOf({ commonDir }: Snapshot, remote: string): string {
  return `${commonDir}\0${remote}`;
}

function outcomeWithin({ began, poll }: Attempt, patience: number): Promise<Poll | undefined | "late"> {
  const left = Math.max(0, began + patience - performance.now());
  return Promise.race([poll.catch(() => undefined), delay(left, "late" as const, { ref: false })]);
}

/** What is known of the remote, without asking it. A poll that has just begun gets a moment to finish. */
export async function latestPoll(context: RuleContext, snapshot: Snapshot, remote: string): Promise<Poll | undefined> {
  const attempt = underWay.get(keyOf(snapshot, remote));
  const poll = attempt && (await outcomeWithin(attempt, FORCED_PATIENCE));
  return poll && poll !== "late" ? poll : context.table(polls, snapshot.commonDir).get(remote);
}

/** Asks the remote if that is due, or joins another work tree that is asking, and then runs the rest of the check. */
export async function afterPolling<Result>(
  context: RuleContext,
  snapshot: Snapshot,
  remote: string,
  rest: (poll: Poll | undefined) => Promise<Result>,
): Promise<Result> {
  const rows = context.table(polls, snapshot.commonDir);
  if (context.cause === "recheck" || !context.settings(gitSettings).auto_fetch) return rest(rows.get(remote));

  const key = keyOf(snapshot, remote);
  const other = underWay.get(key);
  // That no poll was due for the other check need not hold for this one.
  const joined = other && (await outcomeWithin(other, patienceOf(context)));
  if (joined) return rest(joined === "late" ? rows.get(remote) : joined);

  const own = { began: performance.now(), poll: pollIfDue(context, snapshot, remote, rows.get(remote)) };
  underWay.set(key, own);
  try {
    const poll = await own.poll;
    if (poll) rows.put(remote, poll);
    return await rest(poll ?? rows.get(remote));
  } finally {
    if (underWay.get(key) === own) underWay.delete(key);
  }
}

function patienceOf({ cause }: RuleContext): number {
  return cause === "forced" ? FORCED_PATIENCE : TIMER_PATIENCE;
}

async function pollIfDue(
  context: RuleContext,
  snapshot: Snapshot,
  remote: string,
  last?: Poll,
): Promise<Poll | undefined> {
  const { git, now } = context;
  const trunk =
    context.isEnabled("conflict_ahead") &&
    asRemoteBranch(await findDefaultBranch(git.run, snapshot.config), snapshot.config);
  const wanted = [...snapshot.checkouts.map(({ upstream }) => upstream), trunk || undefined];
  const branches = wanted.flatMap((branch) => (branch?.remote === remote ? branch : []));
  const connection = await readConnection(git.run, snapshot.config);
  const contact = await contactStamp(context, snapshot, remote, connection);
  // After the person's own fetch or push, or with a new URL or set-up, earlier failures say nothing.
  const failure = last?.failure?.contact === contact ? last.failure : undefined;
  if (last && !isDue(context, { ...last, failure }, branches) && failure === last.failure) return undefined;

  const refs = new Map<string, string | undefined>();
  for (const branch of branches) refs.set(branch.ref, await trackedTip(context, branch));
  const question = { remote, refs: [...refs.keys()], connection, patience: patienceOf(context) };
  const earlier = last?.objects;
  const answer = await withDownload(context.stateFolder, keyOf(snapshot, remote), earlier, (fresh) =>
    askRemote(git.run, { ...question, folders: { earlier, fresh } }),
  );
  context.signal.throwIfAborted();
  if ("tips" in answer) {
    const seen = [...refs].map(([ref, tracked]) => [ref, { tip: answer.tips[ref], tracked }]);
    return { at: now, seen: Object.fromEntries(seen), objects: answer.objects };
  }
  const slowAt = answer.failure === "slow" ? now : undefined;
  const known = { seen: last?.seen ?? {}, objects: earlier, slowAt };
  // A forced check gives up early, which is no reason to hold back the timer's patient one.
  if (context.cause === "forced" && answer.failure === "slow") return { ...known, at: last?.at ?? 0, failure };
  const count = (failure?.count ?? 0) + (context.cause === "forced" && failure ? 0 : 1);
  return { ...known, at: now, failure: { kind: answer.failure, since: failure?.since ?? now, count, contact } };
}

function isDue(context: RuleContext, { at, seen, failure, slowAt }: Poll, branches: RemoteBranch[]): boolean {
  if (failure?.kind === "refused") return false;
  if (context.cause === "forced") return slowAt === undefined || context.now - slowAt >= FORCED_REST;
  if (!failure && branches.some(({ ref }) => !(ref in seen))) return true;
  const interval = context.settings(gitSettings).fetch_interval;
  const wait = Math.max(interval, Math.min(interval * 2 ** (failure?.count ?? 0), LONGEST_BACK_OFF));
  // Checks are an interval apart only roughly, and one that came a moment early would lose a whole round.
  return context.now - at >= wait - interval / 10 || context.now < at;
}

/** Changes when the remote's URL or the way to it does, and when the person's own git has reached it. */
async function contactStamp(
  { git }: RuleContext,
  { commonDir, config }: Snapshot,
  remote: string,
  connection: RemoteAccess,
): Promise<string> {
  const linked = await readdir(join(commonDir, "worktrees")).catch(() => []);
  const gitDirs = [commonDir, ...linked.map((name) => join(commonDir, "worktrees", name))];
  const files = await Promise.all(gitDirs.map((folder) => stat(join(folder, "FETCH_HEAD")).catch(() => undefined)));
  // A fetch that fails leaves the file empty.
  const fetchedAt = Math.max(...files.map((file) => (file?.size ? file.mtimeMs : 0)));
  const refs = await git.run(["for-each-ref", "--format=%(objectname)", `refs/remotes/${remote}`]);
  return digest([config.get(`remote.${remote}.url`), connection, fetchedAt, refs.stdout]);
}

async function trackedTip({ git }: RuleContext, { trackingRef }: RemoteBranch): Promise<string | undefined> {
  return trackingRef && resolveCommit(git.run, trackingRef);
}

interface RemoteTip {
  /** Undefined if the remote has no such branch, as far as is known. */
  tip: string | undefined;
  /** Where the person's own git last saw it. */
  tracked: string | undefined;
  /** A git that can read `tip`, which the repository may lack. */
  run: RunGit;
}

/** Where a remote's branch stands: as the poll saw it, unless the person has fetched or pushed since. */
export async function remoteTip(
  context: RuleContext,
  branch: RemoteBranch,
  poll: Poll | undefined,
): Promise<RemoteTip> {
  const tracked = await trackedTip(context, branch);
  const seen = poll?.seen[branch.ref];
  const run = withSettings(context.git.run, [], borrowing(poll?.objects ? [poll.objects] : []));
  if (!seen || seen.tracked !== tracked || !context.settings(gitSettings).auto_fetch)
    return { tip: tracked, tracked, run };
  // A download does not last for ever.
  return { tip: seen.tip && ((await resolveCommit(run, seen.tip)) ?? tracked), tracked, run };
}

/** The variable that lets git read what the polls of this repository's remotes have downloaded. */
export function polledCommits(context: RuleContext, commonDir: string): Record<string, string> {
  const rows = context.table(polls, commonDir).list();
  return borrowing(rows.flatMap(({ objects }) => objects ?? []));
}

/** The person has signed in, so the next check may ask again. */
export function forgetFailures(context: RuleContext, commonDir: string, remote: string): void {
  const rows = context.table(polls, commonDir);
  const { seen = {}, objects } = rows.get(remote) ?? {};
  rows.put(remote, { at: 0, seen, objects });
}
