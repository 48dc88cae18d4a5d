import { SECOND } from "../../../core/duration.ts";
import { describe } from "../follow/follows.ts";
import type { JobRun } from "../jobs/run.ts";
import { type Reviewed, sameName, type Text } from "../model.ts";
import { isAgentsText } from "../pure/authorship.ts";
import { countMentions } from "../pure/mentions.ts";
import { asksForWork, isUnedited, onlyReplies, type Review, reviewsIn } from "../pure/reviews.ts";
import { queueAct } from "../receive/intake.ts";
import { keyOf, type Subject, subjectKey } from "../repositories.ts";
import type { ForgeStore } from "../store.ts";
import { type DecideJob, mentions } from "../tables.ts";
import { queueTurn } from "../wake/turn.ts";
import { claim, hasHandledMention } from "./mention-rule.ts";
import { rightsOf, unknownRights, whyIgnored } from "./rights.ts";

/** A delivery can be ahead of the API. */
const SHOWN_WITHIN = 30 * SECOND;

/** A review's row stands among those of the mentions, under a name that no text has. */
function rowOf(review: string | undefined): string {
  return `whole review ${review}`;
}

function isHandled({ context }: ForgeStore, place: Subject, review: string | undefined): boolean {
  return context.table(mentions, subjectKey(place)).get(rowOf(review)) !== undefined;
}

function mentioning(run: JobRun, store: ForgeStore, place: Subject, { body, comments }: Review): Text[] {
  return [body, ...comments].filter(
    (text) => countMentions(text.body, run.repository.handle) > 0 && !hasHandledMention(store, place, text),
  );
}

/** Queues a decision for each review that no delivery has brought, and returns their texts. */
export function newReviews(run: JobRun, store: ForgeStore, texts: Text[]): Text[] {
  const repository = keyOf(run.repository);
  return reviewsIn(texts).flatMap((found) => {
    const { subject, review, author: actor, createdAt } = found.body;
    const place = { repository, subject };
    if (createdAt < run.repository.addedAt || isHandled(store, place, review)) return [];
    const isFollowed = createdAt + SECOND > (store.followOf(place)?.since ?? Infinity);
    // Who put a mention into an edited text is for that text's own decision to find out.
    const isCalled = mentioning(run, store, place, found).some(isUnedited);
    if (!isFollowed && !isCalled) return [];
    queueAct(store, repository, "poll", { type: "reviewed", actor, subject, review });
    return [found.body, ...found.comments];
  });
}

/** Fetches a review whole, and makes one turn of it however many deliveries it came in. */
export async function decideReview(run: JobRun, job: DecideJob, { actor, review: named }: Reviewed): Promise<void> {
  const finish = (reason: string): Promise<void> => run.transact((store) => store.finish(job, "ignored", reason));
  const handled = "this review has been handled";
  if (named && (await run.transact((store) => isHandled(store, job, named)))) return finish(handled);
  const ignored = whyIgnored(run, actor);

  const texts = ignored && named ? [] : await run.api.reviewTexts(job.subject);
  const isMissing = named && !ignored && !texts.some(({ review }) => review === named);
  if (isMissing && run.clock.now() - (job.due ?? 0) < SHOWN_WITHIN)
    throw new Error("the forge does not show this review yet");
  if (isMissing) return finish("the review was deleted");
  const review = await run.transact((store) => {
    const theirs = reviewsIn(texts).filter(({ body }) => sameName(body.author.login, actor.login));
    const meant = named ? theirs.find(({ body }) => body.review === named) : theirs.at(-1);
    // Where a delivery does not name its review, a second one may have overtaken it.
    if (!named)
      newReviews(
        run,
        store,
        texts.filter(({ review }) => review !== meant?.body.review),
      );
    const id = named ?? meant?.body.review;
    if (ignored && id) store.context.table(mentions, subjectKey(job)).put(rowOf(id), { seen: job.id });
    return meant && !isHandled(store, job, id) ? meant : undefined;
  });
  if (ignored || !review) return finish(ignored ?? handled);

  const { body, comments } = review;
  const isOwn = [body, ...comments].some((text) => isAgentsText(run.repository, text));
  const [follow, calls] = await run.transact(
    (store) => [store.followOf(job), mentioning(run, store, job, review).length > 0] as const,
  );
  if (!isOwn && !follow && !calls) return finish("no mention, and no conversation follows it");
  const rights = isOwn ? "none" : await rightsOf(run, actor);
  const isWidened = calls && run.policy.mentions_from === "anyone";
  if (rights === "unknown" && !isWidened) throw unknownRights(run, actor);

  await run.transact((store) => {
    for (const text of mentioning(run, store, job, review)) claim(store, job, text, "written");
    store.context.table(mentions, subjectKey(job)).put(rowOf(body.review), { written: job.id });
    const actors = [actor.login];
    if (isOwn) return store.finish(job, "ignored", "self-written");
    if (rights !== "write" && !isWidened) return store.finish(job, "refused", `${actor.login} has no write access`);
    if (rights !== "write" || !follow)
      return queueTurn(store, job, { reason: "mention", actors, text: body, outsider: rights !== "write" });
    // Under a shared account, these may be the agent's own answers to a review.
    if (!calls && sameName(actor.login, run.repository.account) && onlyReplies(review))
      return store.finish(job, "ignored", "replies under the shared account need a mention");

    const { route, data } = describe(run.repository, follow);
    const facts = { actor: actor.login, verdict: body.verdict ?? "commented", comments: comments.length };
    store.context.emit({ kind: "forge.reviewed", ...route, data: { ...data, ...facts, url: body.url } });
    if (calls || asksForWork(review)) queueTurn(store, job, { reason: "review", actors, text: body, mentions: calls });
    else if (body.verdict === "approved") store.finish(job, "inbox", "approved");
    else store.finish(job, "ignored", "the review is empty");
  });
}
