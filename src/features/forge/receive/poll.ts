import type { Context } from "../../../core/context.ts";
import { digest } from "../../../core/digest.ts";
import { MINUTE, SECOND } from "../../../core/duration.ts";
import type { JobKind } from "../../../core/feature.ts";
import { ForgeError } from "../api/errors.ts";
import { isNews } from "../decide/polled.ts";
import { newReviews } from "../decide/reviews.ts";
import { cue } from "../follow/follows.ts";
import { POLL } from "../jobs/kinds.ts";
import { isFinal, type JobRun, reasonFor, restAskedIn, runOn, unlessFileIsDamaged } from "../jobs/run.ts";
import type { Polled, Text } from "../model.ts";
import { pollInterval } from "../pure/pace.ts";
import { keyOf, loadRepositories, type Repository, urlOf } from "../repositories.ts";
import { forgeSettings } from "../settings.ts";
import { ForgeStore } from "../store.ts";
import { arrivals, type PollState, polls } from "../tables.ts";
import { queueAct } from "./intake.ts";

// A poll makes several requests, and a text can change between two of them.
const OVERLAP = 2 * MINUTE;
/** Forges count whole seconds, so a pull request can change again and keep its time. After this long it cannot. */
const SETTLED_AFTER = 2 * SECOND;

/** Each repository has one, which sets the time of its own next run. A failure loses nothing. */
export const pollJobs: JobKind<string> = {
  ...POLL,
  run: async (runtime, key, signal) => void (await runOn(runtime, key, signal, poll)),
  failed: (context, key, { error }) => unlessFileIsDamaged(context, () => noteFailure(context, key, error)),
};

function stateOf({ table }: Context, repository: Repository): PollState {
  return table(polls).get(keyOf(repository)) ?? { cursor: repository.addedAt, seen: [] };
}

function versionOf({ subject, id, updatedAt, body }: Text): string {
  return digest([subject, id, updatedAt, body]);
}

/** Looks once for what has changed since the last look. With nothing new, that takes two requests. */
async function poll(run: JobRun): Promise<void> {
  const { repository, settings, api } = run;
  const key = keyOf(repository);
  const state = await run.transact(({ context }) => stateOf(context, repository));
  const since = state.cursor - OVERLAP;
  const seen = new Set(state.seen);

  const listed = await api.changedSince(since);
  const listedAt = api.answeredAt ?? run.clock.now();
  const pulls = listed.filter((text) => text.isPull && !seen.has(`pull ${versionOf(text)}`));
  const reviews: Text[][] = [];
  for (const { subject } of pulls) reviews.push(await api.reviewTexts(subject));
  const texts = [...listed, ...reviews.flat().filter(({ updatedAt }) => updatedAt >= since)];
  const fresh = texts.filter((text) => !seen.has(versionOf(text)));
  const asksIfOpen = state.hasOpen === undefined || fresh.some(({ kind }) => kind === "description");
  const hasOpen = asksIfOpen ? await api.hasOpenSubjects() : state.hasOpen;

  await run.transact((store) => {
    const { context } = store;
    for (const { subject } of pulls) cue(store, key, { subject });
    const inReviews = new Set(reviews.flatMap((each) => newReviews(run, store, each)));
    for (const text of fresh.filter((each) => !inReviews.has(each))) {
      const act: Polled = { type: "polled", text, isNew: text.createdAt >= state.cursor };
      // The delivery, which names the editor, may be on its way.
      if (isNews(run, store, { repository: key, subject: text.subject }, act))
        queueAct(store, key, "poll", act, { delay: repository.webhook ? settings.settle : 0 });
    }
    const arrivedAt = context.table(arrivals).get(key) ?? Infinity;
    if (fresh.some(({ createdAt }) => createdAt > arrivedAt + OVERLAP)) context.table(arrivals).delete(key);
    if (state.error) context.withdraw("forge_notice", { key: `token ${key}` });

    const cursor = texts.reduce((newest, { updatedAt }) => Math.max(newest, updatedAt), state.cursor);
    const recent = texts.filter(({ updatedAt }) => updatedAt >= cursor - OVERLAP);
    const settled = recent.filter(({ isPull, updatedAt }) => isPull && listedAt - updatedAt >= SETTLED_AFTER);
    const versions = [...recent.map(versionOf), ...settled.map((text) => `pull ${versionOf(text)}`)];
    const changedAt = fresh.length > 0 ? context.now : (state.changedAt ?? context.now);
    const next = {
      cursor,
      seen: [...new Set([...(cursor === state.cursor ? seen : []), ...versions])],
      changedAt,
      hasOpen,
    };
    if (JSON.stringify(next) !== JSON.stringify(state)) context.table(polls).put(key, next);

    const delivers = repository.webhook !== undefined && context.table(arrivals).get(key) !== undefined;
    const isInUse = hasOpen || store.followsIn(key).length > 0;
    store.queuePoll(
      key,
      context.now + pollInterval(settings, { delivers, isInUse, quietFor: context.now - changedAt }),
    );
  });
}

/** Being offline is ordinary, but a revoked token stays revoked. Returns the wait for the next poll. */
function noteFailure(context: Context, key: string, error: unknown): number | undefined {
  const repository = loadRepositories(context.stateFolder).find((each) => keyOf(each) === key);
  if (!repository) return undefined;
  const [state, reason, url] = [stateOf(context, repository), reasonFor(context, error), urlOf(repository)];
  context.table(polls).put(key, { ...state, error: reason });
  if (isFinal(error) && state.error !== reason) {
    const isToken = error instanceof ForgeError && error.status === 401;
    const what = isToken ? "refuses its token" : `can no longer be read with its token (${reason})`;
    const text = `${url} ${what}. With a new one, run: tactful forge add ${url}`;
    new ForgeStore(context).notify({ key: `token ${key}`, text });
  }
  return Math.max(restAskedIn(error), context.settings(forgeSettings).poll_interval);
}
