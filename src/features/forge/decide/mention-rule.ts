import { digest } from "../../../core/digest.ts";
import type { Books } from "../books.ts";
import type { Desk } from "../desk.ts";
import { type Edited, type MentionTrigger, type Reviewed, sameName, type Text, type Written } from "../model.ts";
import { type Place, subjectOf } from "../repositories.ts";
import { type DecideJob, jobs, mentions } from "../tables.ts";
import { queueTurn } from "../wake/turn.ts";
import { isAgentsText } from "./authorship.ts";
import { countMentions } from "./mentions.ts";
import { rightsOf, unknownRights, whyIgnored } from "./rights.ts";

/** Whether the act is a new text with a mention, or an author's edit that adds one. */
export function addsMention(desk: Desk, act: Written | Edited): boolean {
  return sameName(act.actor.login, act.text.author.login) && gainsMention(desk, act);
}

function gainsMention({ repository: { handle } }: Desk, act: Written | Edited): boolean {
  return countMentions(act.text.body, handle) > (act.type === "edited" ? countMentions(act.before, handle) : 0);
}

/** `otherwise` is the reason to record if there is no such mention. */
export async function decideMention(
  desk: Desk,
  job: DecideJob,
  act: Written | Edited,
  otherwise?: string,
): Promise<void> {
  const plain = act.type === "written" ? "no mention" : "no box changed, and its author added no mention";
  const reason = whyIgnored(desk, act.actor) ?? (addsMention(desk, act) ? undefined : (otherwise ?? plain));
  if (reason) return desk.transact((books) => ignoreMention(desk, books, job, act, reason));

  const rights = await rightsOf(desk, act.actor, act.mayPush);
  const widened = desk.policy.mentions_from === "anyone";
  const trigger = await desk.transact((books) => {
    const found = mentionBy(books, job, act, rights !== "write");
    if (!found) books.finish(job, "ignored", "this mention has been handled");
    else if (rights === "write" || widened) queueTurn(books, job, found);
    else if (rights === "none") books.finish(job, "refused", `${act.actor.login} has no write access`);
    return found;
  });
  if (trigger && rights === "unknown" && !widened) throw unknownRights(desk, act.actor);
}

/** Ends the job, and keeps a later poll or review from crediting a mention that it added to the text's author. */
export function ignoreMention(desk: Desk, books: Books, job: DecideJob, act: Written | Edited, reason: string): void {
  if (gainsMention(desk, act)) claim(books, job, act.text, "seen");
  books.finish(job, "ignored", reason);
}

/** The trigger that the act makes, unless another delivery or a poll has brought it already. */
export function mentionBy(
  books: Books,
  job: DecideJob,
  act: Written | Edited,
  outsider: boolean,
): MentionTrigger | undefined {
  const { text, actor } = act;
  // A poll that found the text as this edit left it has handled the same mention.
  const version = digest([text.updatedAt, text.body]);
  if (!claim(books, job, text, ...(act.type === "written" ? ["written", version] : [version]))) return undefined;
  return { reason: act.type === "written" ? "mention" : "edited-mention", actors: [actor.login], text, outsider };
}

export function hasHandledMention(books: Books, place: Place, text: Text): boolean {
  return books.context.table(mentions, subjectOf(place)).get(text.id) !== undefined;
}

/** Marks a mention as this job's to handle. False if it is another's. */
export function claim(books: Books, job: DecideJob, text: Text, ...names: string[]): boolean {
  const table = books.context.table(mentions, subjectOf(job));
  const claims = table.get(text.id) ?? {};
  if (names.some((name) => (claims[name] ?? job.id) !== job.id)) return false;
  table.put(text.id, { ...claims, ...Object.fromEntries(names.map((name) => [name, job.id])) });
  return true;
}

/** Fetches what the reviewer wrote, and makes one turn of all its mentions. */
export async function decideReview(desk: Desk, job: DecideJob, { actor }: Reviewed): Promise<void> {
  const { repository } = desk;
  const written = (await desk.forge.conversation(job.number)).filter(
    ({ kind, author }) => (kind === "review" || kind === "inline comment") && sameName(author.login, actor.login),
  );
  const since = Math.min(repository.addedAt, written.findLast(({ kind }) => kind === "review")?.createdAt ?? Infinity);
  const mentioning = written.filter(
    (text) =>
      text.createdAt >= since && !isAgentsText(repository, text) && countMentions(text.body, repository.handle) > 0,
  );
  const act = await desk.transact((books): Written | undefined => {
    const [text, ...others] = mentioning.filter((each) => !hasHandledMention(books, job, each));
    if (!text) return void books.finish(job, "ignored", "no new mention");
    for (const each of [text, ...others]) claim(books, job, each, "written");
    const found: Written = { type: "written", actor, text };
    // The claims make a second search come up empty, so a retry starts from what this one found.
    books.context.table(jobs).put(job.id, { ...job, act: found });
    return found;
  });
  if (act) await decideMention(desk, job, act);
}
