import type { Context } from "../../../core/context.ts";
import type { Route } from "../../../core/event.ts";
import type { CurrentChecks } from "../contracts.ts";
import type { Changed } from "../model.ts";
import { awaitingChecks } from "../pure/checks.ts";
import {
  keyOf,
  loadRepositories,
  type Repository,
  type Subject,
  subjectKey,
  subjectName,
  urlOf,
} from "../repositories.ts";
import type { ForgeStore } from "../store.ts";
import { type Follow, follows, subjects } from "../tables.ts";
import { withdrawNews } from "./news.ts";

/** Where a follow's events go, and what they call it. */
export function describe(
  repository: Repository,
  { conversation, project, subject, branch, url }: Follow,
): { route: Route & { origin: "outside" }; data: { name: string; url: string } } {
  const key = subject && subjectKey({ repository: keyOf(repository), subject });
  const name = subject
    ? subjectName(repository, subject)
    : `the branch ${branch} of ${repository.owner}/${repository.name}`;
  return {
    route: { origin: "outside", conversation, project, subject: key },
    data: { name, url: url ?? urlOf(repository) },
  };
}

function begin(
  { context }: ForgeStore,
  what: Pick<Follow, "repository" | "branch" | "subject">,
  conversation: string,
): Follow {
  const { now } = context;
  const [id, project] = [String(context.nextNumber("forge_follow")), context.findConversation(conversation)?.project];
  const checks = awaitingChecks(undefined, now);
  return { ...what, id, conversation, project, since: now, changedAt: now, cues: 0, checks, unheard: [] };
}

/** Gives a follow to a conversation, and has the forge read again. */
export function assign(store: ForgeStore, follow: Follow, conversation: string): Follow {
  const { repository, subject, cues } = follow;
  const project = store.context.findConversation(conversation)?.project;
  const assigned = { ...follow, conversation, project, cues: cues + 1, changedAt: store.context.now };
  if (subject) store.updateSubject({ repository, subject }, { follower: conversation });
  store.queueLook(assigned);
  return assigned;
}

/** The first look finds out whether it is a pull request. An issue has nothing to look at, and keeps only its follower. */
export function followSubject(store: ForgeStore, place: Subject, conversation: string): void {
  assign(store, store.followOf(place) ?? begin(store, place, conversation), conversation);
}

export function unfollowSubject(store: ForgeStore, place: Subject): void {
  const follow = store.followOf(place);
  store.updateSubject(place, { follower: undefined });
  if (follow) end(store, follow, "it is no longer followed");
  if (follow?.branch)
    store.context
      .table(subjects)
      .put(branchKey(follow.repository, follow.branch), { unfollowedBy: follow.conversation });
}

export function end(store: ForgeStore, follow: Follow, reason: string): void {
  withdrawNews(store, follow, reason);
  store.context.table(follows).delete(follow.id);
  store.context.unschedule(`forge look ${follow.id}`);
}

/** For a branch that a conversation has pushed, or a pull request that it has opened. It is told the first time. */
export function followOwnWork(
  store: ForgeStore,
  repository: Repository,
  conversation: string,
  { isNew, ...what }: { branch: string; isNew: boolean } | { subject: string; isNew?: undefined },
): void {
  const { context } = store;
  const key = keyOf(repository);
  const known = store
    .followsIn(key)
    .find(({ branch, subject }) => ("branch" in what ? branch === what.branch : subject === what.subject));
  const unfollowedBy = "branch" in what && context.table(subjects).get(branchKey(key, what.branch))?.unfollowedBy;
  if (!known && unfollowedBy === conversation) return;
  let follow: Follow = { ...(known ?? begin(store, { repository: key, ...what }, conversation)), isOwnWork: true };
  if (isNew) {
    follow = withdrawNews(store, follow, "the branch was pushed again", "checks");
    follow = { ...follow, pushedAt: context.now, checks: awaitingChecks(follow.checks, context.now) };
  }
  const { route, data } = describe(repository, assign(store, follow, conversation));
  if (known?.conversation === conversation) return;
  store.log({ repository: key, ...what, event: "following", fate: "noted", reason: `${conversation} follows it` });
  // It is about no turn, so it neither continues this one nor ends with it. A subagent's push is its conversation's.
  context.emit({ kind: "forge.followed", ...route, turn: undefined, subagent: undefined, data });
}

/** A branch has a row among the subjects only to say who has stopped following it. */
function branchKey(repository: string, branch: string): string {
  return `${repository} ${branch}`;
}

/** Has the forge read again for the follows that a change may concern, and returns those. */
export function cue(store: ForgeStore, repository: string, { subject, head, branch }: Omit<Changed, "type">): Follow[] {
  const all = store.followsIn(repository);
  const exact = all.filter((each) =>
    subject ? each.subject === subject : head ? each.checks.head === head : each.branch === branch,
  );
  // An unknown pull request may be that of a followed branch.
  const others = subject && exact.length === 0 ? all.filter((each) => !each.subject) : [];
  for (const follow of [...exact, ...others]) store.queueLook({ ...follow, cues: follow.cues + 1 });
  return exact;
}

/** Starts looking at the subjects that live conversations follow and that have never been looked at. */
export function adoptFollowers(store: ForgeStore): void {
  for (const [key, { follower, isIssue }] of store.context.table(subjects).entries()) {
    if (!follower || isIssue || !store.isLive(follower)) continue;
    const place = { repository: key.slice(0, key.indexOf("#")), subject: key.slice(key.indexOf("#") + 1) };
    if (!store.followOf(place)) followSubject(store, place, follower);
  }
}

export function currentChecks(context: Context): CurrentChecks | undefined {
  if (loadRepositories(context.stateFolder).length === 0) return undefined;
  const latest = ({ pushedAt, since }: Follow): number => pushedAt ?? since;
  const [follow] = context
    .table(follows)
    .list()
    .filter(({ conversation, isOutsiders }) => conversation === context.conversation?.id && !isOutsiders)
    .sort((a, b) => latest(b) - latest(a));
  if (!follow) return { state: "none" };
  const { state, head, reported } = follow.checks;
  return { state, head, detail: state === "failed" ? reported.join(", ") : undefined };
}
