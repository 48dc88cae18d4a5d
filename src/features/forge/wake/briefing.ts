import { isAgentsText, withoutStamps } from "../decide/authorship.ts";
import { vouchedFor } from "../decide/boxes.ts";
import { isHeard } from "../decide/rights.ts";
import type { Desk } from "../desk.ts";
import type { Text } from "../model.ts";
import { subjectOf } from "../repositories.ts";
import { boxRecords, type TurnJob } from "../tables.ts";
import type { Audience, Briefing, Entry } from "./prompt.ts";

/** Reads the subject, and keeps what the agent may see of it. Undefined if the text that triggered the turn is gone. */
export async function gather(desk: Desk, job: TurnJob, audience: Audience): Promise<Briefing | undefined> {
  const { trigger } = job;
  const all = await desk.forge.conversation(job.number);
  const current = all.find(({ id }) => id === trigger.text.id);
  if (!current) return undefined;

  const widened = desk.policy.mentions_from === "anyone" && audience === "started";
  // The actors have just been checked, with a delivery's evidence that the API may not be able to repeat.
  const heard = new Map(trigger.actors.map((login) => [login, true]));
  const texts = all.filter(({ kind, body }) => kind === "description" || body.trim() !== "");
  const shown: Text[] = [];
  for (const text of texts) {
    const { login } = text.author;
    const own = isAgentsText(desk.repository, text);
    if (!own && !heard.has(login)) heard.set(login, await isHeard(desk, text.author, widened));
    if (own || heard.get(login)) shown.push(text);
  }

  const subject = subjectOf(job);
  const description = shown[0]?.kind !== "description";
  // An author who may not trigger can go on editing, so the agent gets only the version that an actor saw.
  const asItStands = trigger.reason === "checkbox-change" && shown.includes(current);
  return desk.transact(({ context }) => {
    const entryOf = (text: Text): Entry => {
      const { body, reverted } = vouchedFor(context.table(boxRecords, subject).get(text.id), text.body);
      return { ...text, body: withoutStamps(body), reverted, own: isAgentsText(desk.repository, text) };
    };
    return {
      subject,
      trigger,
      focus: entryOf(asItStands ? current : { ...current, body: trigger.text.body }),
      conversation: shown.map(entryOf),
      leftOut: { description, comments: texts.length - shown.length - Number(description) },
    };
  });
}
