import { digest } from "../../../core/digest.ts";
import type { JobRun } from "../jobs/run.ts";
import { type Edited, type MentionTrigger, sameName, type Text, type Written } from "../model.ts";
import { countMentions } from "../pure/mentions.ts";
import { type Subject, subjectKey } from "../repositories.ts";
import type { ForgeStore } from "../store.ts";
import { type DecideJob, mentions } from "../tables.ts";
import { queueTurn } from "../wake/turn.ts";
import { rightsOf, unknownRights, whyIgnored } from "./rights.ts";

/** Whether the act is a new text with a mention, or an author's edit that adds one. */
export function addsMention(run: JobRun, act: Written | Edited): boolean {
  return sameName(act.actor.login, act.text.author.login) && gainsMention(run, act);
}

function gainsMention({ repository: { handle } }: JobRun, act: Written | Edited): boolean {
  return countMentions(act.text.body, handle) > (act.type === "edited" ? countMentions(act.before, handle) : 0);
}

/** `otherwise` is the reason to record if there is no such mention. */
export async function decideMention(
  run: JobRun,
  job: DecideJob,
  act: Written | Edited,
  otherwise?: string,
): Promise<void> {
  const plain = act.type === "written" ? "no mention" : "no box changed, and its author added no mention";
  const reason = whyIgnored(run, act.actor) ?? (addsMention(run, act) ? undefined : (otherwise ?? plain));
  if (reason) return run.transact((store) => ignoreMention(run, store, job, act, reason));

  const rights = await rightsOf(run, act.actor, act.mayPush);
  const widened = run.policy.mentions_from === "anyone";
  const trigger = await run.transact((store) => {
    const found = mentionBy(store, job, act, rights !== "write");
    if (!found) store.finish(job, "ignored", "this mention has been handled");
    else if (rights === "write" || widened) queueTurn(store, job, found);
    else if (rights === "none") store.finish(job, "refused", `${act.actor.login} has no write access`);
    return found;
  });
  if (trigger && rights === "unknown" && !widened) throw unknownRights(run, act.actor);
}

/** Ends the job, and keeps a later poll or review from crediting a mention that it added to the text's author. */
export function ignoreMention(
  run: JobRun,
  store: ForgeStore,
  job: DecideJob,
  act: Written | Edited,
  reason: string,
): void {
  if (gainsMention(run, act)) claim(store, job, act.text, "seen");
  store.finish(job, "ignored", reason);
}

/** The trigger that the act makes, unless another delivery or a poll has brought it already. */
export function mentionBy(
  store: ForgeStore,
  job: DecideJob,
  act: Written | Edited,
  outsider: boolean,
): MentionTrigger | undefined {
  const { text, actor } = act;
  // A poll that found the text as this edit left it has handled the same mention.
  const version = digest([text.updatedAt, text.body]);
  if (!claim(store, job, text, ...(act.type === "written" ? ["written", version] : [version]))) return undefined;
  return { reason: act.type === "written" ? "mention" : "edited-mention", actors: [actor.login], text, outsider };
}

export function hasHandledMention(store: ForgeStore, place: Subject, text: Text): boolean {
  return store.context.table(mentions, subjectKey(place)).get(text.id) !== undefined;
}

/** Marks a mention as this job's to handle. False if it is another's. */
export function claim(store: ForgeStore, job: DecideJob, text: Text, ...names: string[]): boolean {
  const table = store.context.table(mentions, subjectKey(job));
  const claims = table.get(text.id) ?? {};
  if (names.some((name) => (claims[name] ?? job.id) !== job.id)) return false;
  table.put(text.id, { ...claims, ...Object.fromEntries(names.map((name) => [name, job.id])) });
  return true;
}
