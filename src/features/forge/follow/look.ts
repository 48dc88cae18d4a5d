import type { Context } from "../../../core/context.ts";
import { isBusy } from "../../../core/conversation.ts";
import { DAY, MINUTE } from "../../../core/duration.ts";
import type { JobKind } from "../../../core/feature.ts";
import { newReviews } from "../decide/reviews.ts";
import { LOOK } from "../jobs/kinds.ts";
import { isFinal, type JobRun, reasonFor, restAskedIn, runOn, transact, unlessFileIsDamaged } from "../jobs/run.ts";
import type { PullRequest } from "../model.ts";
import { lookInterval } from "../pure/pace.ts";
import { forgeSettings } from "../settings.ts";
import { ForgeStore } from "../store.ts";
import { type Follow, follows } from "../tables.ts";
import { readChecks, recordChecks } from "./checks.ts";
import { assign, describe, end } from "./follows.ts";

/** How long a forge may take to show a push, or to work out whether it conflicts. */
const LAG = 2 * MINUTE;
const LONGEST_QUIET = { branch: 3 * DAY, pull: 14 * DAY };

/** Each follow has one, which reads the forge and sets the time of its own next run. */
export const lookJobs: JobKind<string> = {
  ...LOOK,
  async run(runtime, id, signal) {
    const follow = await runtime.run({}, ({ table }) => table(follows).get(id));
    if (!follow || (await runOn(runtime, follow.repository, signal, (run) => look(run, follow)))) return;
    await transact(runtime, (store) => end(store, follow, "its repository was removed"));
  },
  failed: (context, id, { error, wait }) => unlessFileIsDamaged(context, () => noteFailure(context, id, error, wait)),
};

async function look(run: JobRun, before: Follow): Promise<void> {
  const { api } = run;
  const { branch = "", cues } = before;
  // The search is dear, and a poll or a delivery gives the cue when some pull request changes.
  const subject = before.subject ?? (before.searchedFor === cues ? undefined : await api.pullRequestOf(branch));
  const pull = subject === undefined ? undefined : await api.pullRequest(subject);
  const isOpen = pull?.state === "open";
  const head = isOpen ? pull.head : subject === undefined ? await api.headOf(branch) : undefined;
  const checks = head === undefined ? undefined : await readChecks(run, before, head, pull);
  const earlierReviews = isOpen && !before.url ? await api.reviewTexts(pull.subject) : [];

  await run.transact((store) => {
    const { context } = store;
    const stored = context.table(follows).get(before.id);
    // What was read before a push is about the head before it. The push has asked for another look.
    if (!stored || stored.pushedAt !== before.pushedAt) return;
    if (subject !== undefined && !pull) return endForIssue(store, stored, subject);
    let follow: Follow | undefined = pull && !stored.url ? link(store, stored, pull) : stored;
    if (!follow) return;
    if (pull && !isOpen) return endWithPull(run, store, follow, pull, stored.url !== undefined);
    if (!pull && isOthers(context, follow, head)) return end(store, follow, "the branch has moved on");

    newReviews(run, store, earlierReviews);
    follow = context.table(follows).get(follow.id) ?? follow;
    const known = JSON.stringify(follow.checks);
    const judged = checks && recordChecks(run, store, follow, checks);
    follow = judged?.follow ?? follow;
    if (pull) follow = recordConflict(run, store, follow, pull);

    const changedAt = JSON.stringify(follow.checks) === known ? follow.changedAt : context.now;
    const quietFor = context.now - changedAt;
    if (quietFor > LONGEST_QUIET[pull ? "pull" : "branch"] && !(pull && store.isLive(follow.conversation)))
      return end(store, follow, "nothing has happened there for days");
    const isUnsettled = follow.checks.state === "running" || follow.unheard.some(({ about }) => about === "checks");
    const usual = context.now + lookInterval(run.settings, { isUnsettled, quietFor });
    const at = stored.cues === cues ? Math.min(usual, judged?.ripeAt ?? usual) : context.now;
    store.queueLook({ ...follow, changedAt, lookedAt: context.now, searchedFor: cues, refused: undefined }, at);
  });
}

function endForIssue(store: ForgeStore, follow: Follow, subject: string): void {
  store.updateSubject({ repository: follow.repository, subject }, { isIssue: true });
  end(store, follow, "it is no pull request");
}

/** Joins a follow to its pull request. Undefined if it ends there, or goes up in an older one of the same branch. */
function link(store: ForgeStore, follow: Follow, { subject, url, branch, forkOwner }: PullRequest): Follow | undefined {
  const { repository, conversation } = follow;
  const linked = { ...follow, subject, url, branch: forkOwner ? undefined : branch };
  const twin = store
    .followsIn(repository)
    .find((each) => each.id !== follow.id && (each.subject ? each.subject === subject : each.branch === linked.branch));
  if (twin && Number(twin.id) < Number(follow.id)) {
    end(store, follow, "it is followed already");
    const pushed = follow.pushedAt ? { pushedAt: follow.pushedAt } : {};
    return void assign(store, { ...twin, ...pushed, subject }, conversation);
  }
  if (twin) end(store, twin, "it is followed already");
  const follower = twin?.conversation ?? conversation;
  store.updateSubject({ repository, subject }, { follower });
  store.context.table(follows).put(follow.id, { ...linked, conversation: follower });
  // Its reviews come by the repository's poll, which may be dozing.
  store.queuePoll(repository);
  return { ...linked, conversation: follower };
}

/** Whoever follows a pull request that was over already wants its ticks and mentions, and no news of its end. */
function endWithPull(run: JobRun, store: ForgeStore, follow: Follow, pull: PullRequest, wasOpen: boolean): void {
  const place = { repository: follow.repository, subject: pull.subject };
  end(store, follow, `it was ${pull.state}`);
  if (!wasOpen && !follow.isOwnWork) return;
  const { route, data } = describe(run.repository, follow);
  store.updateSubject(place, { follower: undefined });
  store.log({ ...place, event: pull.state, fate: "inbox", reason: "the following has ended" });
  store.context.withdraw("forge_pull", { subject: route.subject, key: "conflict" });
  store.context.emit({ kind: pull.state === "merged" ? "forge.merged" : "forge.closed", ...route, data });
}

/** Without a pull request, a branch is the conversation's only while its head is. Others push to `main` too. */
function isOthers(context: Context, follow: Follow, head: string | undefined): boolean {
  const { checks, since, pushedAt = since, lookedAt = since } = follow;
  if (pushedAt + LAG > lookedAt || (head !== undefined && (checks.head ?? head) === head)) return false;
  // The forge can tell of a push before the agent's tool call has ended.
  const conversation = context.findConversation(follow.conversation);
  return head === undefined || !conversation || !isBusy(conversation, context.now);
}

/** Tells the person once, until the conflict has been resolved. */
function recordConflict(
  run: JobRun,
  store: ForgeStore,
  follow: Follow,
  { conflicts, head, subject }: PullRequest,
): Follow {
  const { context } = store;
  const { route, data } = describe(run.repository, follow);
  const { conflict } = follow;
  if (conflicts === "no" && conflict?.told) context.withdraw("forge_pull", { subject: route.subject, key: "conflict" });
  if (conflicts === "no") return { ...follow, conflict: undefined };
  if (conflicts === undefined || conflict?.told) return follow;
  const since = conflict?.head === head ? conflict.since : context.now;
  if (conflicts === "maybe" && context.now - since < LAG) return { ...follow, conflict: { head, since } };
  store.log({
    repository: follow.repository,
    subject,
    event: "conflict",
    fate: "inbox",
    reason: "it conflicts with its base",
  });
  context.emit({ kind: "forge.conflicted", ...route, data });
  return { ...follow, conflict: { head, since, told: true } };
}

function noteFailure(context: Context, id: string, error: unknown, wait: number): number | undefined {
  const follow = context.table(follows).get(id);
  if (!follow) return undefined;
  if (!isFinal(error))
    return Math.max(restAskedIn(error), Math.min(wait, context.settings(forgeSettings).poll_interval));
  if (!follow.refused) {
    context.table(follows).put(id, { ...follow, refused: true });
    const text = `Checks and merges on ${follow.repository} cannot be followed: ${reasonFor(context, error)}`;
    new ForgeStore(context).notify({ key: `look ${follow.repository}`, text });
  }
  return wait;
}
