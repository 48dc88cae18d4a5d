import { isHeard } from "../decide/rights.ts";
import type { JobRun } from "../jobs/run.ts";
import type { Text } from "../model.ts";
import { isAgentsText, withoutStamps } from "../pure/authorship.ts";
import { vouchedFor } from "../pure/boxes.ts";
import { reviewsIn } from "../pure/reviews.ts";
import { subjectKey, subjectName } from "../repositories.ts";
import { boxRecords, type TurnJob } from "../tables.ts";
import type { Audience, Briefing, Entry } from "./prompt.ts";

/** Reads the subject, and keeps what the agent may see of it. Undefined if the text that triggered the turn is gone. */
export async function gather(run: JobRun, job: TurnJob, audience: Audience): Promise<Briefing | undefined> {
  const { trigger } = job;
  const all = await run.api.conversation(job.subject);
  const current = all.find(({ id }) => id === trigger.text.id);
  if (!current) return undefined;

  const widened = run.policy.mentions_from === "anyone" && audience === "started";
  // The actors have just been checked, with a delivery's evidence that the API may not be able to repeat.
  const heard = new Map(trigger.actors.map((login) => [login, true]));
  const texts = all.filter(({ kind, body }) => kind === "description" || body.trim() !== "");
  const shown: Text[] = [];
  for (const text of texts) {
    const { login } = text.author;
    const own = isAgentsText(run.repository, text);
    if (!own && !heard.has(login)) heard.set(login, await isHeard(run, text.author, widened));
    if (own || heard.get(login)) shown.push(text);
  }

  const subject = subjectKey(job);
  const description = shown[0]?.kind !== "description";
  // An author who may not trigger can go on editing, so the agent gets only the version that an actor saw.
  const asItStands = trigger.reason === "checkbox-change" && shown.includes(current);
  const isReview = trigger.reason === "review" || (trigger.reason === "mention" && current.kind === "review");
  const review = isReview ? reviewsIn(all).find(({ body }) => body.id === current.id) : undefined;
  return run.transact(({ context }) => {
    const entryOf = (text: Text): Entry => {
      const { body, reverted } = vouchedFor(context.table(boxRecords, subject).get(text.id), text.body);
      return { ...text, body: withoutStamps(body), reverted, own: isAgentsText(run.repository, text) };
    };
    return {
      subject: subjectName(run.repository, job.subject),
      trigger,
      focus: entryOf(asItStands ? current : { ...current, body: trigger.text.body }),
      review: review ? [review.body, ...review.comments].filter(({ body }) => body.trim() !== "").map(entryOf) : [],
      conversation: shown.map(entryOf),
      leftOut: { description, comments: texts.length - shown.length - Number(description) },
    };
  });
}
