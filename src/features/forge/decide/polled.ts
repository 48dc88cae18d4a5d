import { traceBoxes } from "../../../checklist/diff.ts";
import type { JobRun } from "../jobs/run.ts";
import type { Edited, Polled, Text } from "../model.ts";
import { isAgentsText } from "../pure/authorship.ts";
import { keyOfBox, noteUnattributed, recordOf, unattributedIn } from "../pure/boxes.ts";
import { countMentions } from "../pure/mentions.ts";
import { queueAct } from "../receive/intake.ts";
import { type Subject, subjectKey, subjectName } from "../repositories.ts";
import type { ForgeStore } from "../store.ts";
import { boxRecords, type DecideJob } from "../tables.ts";
import { claim, decideMention, hasHandledMention } from "./mention-rule.ts";
import { rightsOf } from "./rights.ts";

/** Takes note of a text that a poll found, and says whether it needs a decision. */
export function isNews(run: JobRun, store: ForgeStore, place: Subject, act: Polled): boolean {
  const { text } = act;
  const records = store.context.table(boxRecords, subjectKey(place));
  const record = records.get(text.id);
  if (unattributedIn(record, text.body, text.updatedAt).size > 0) return true;

  if (isAgentsText(run.repository, text)) store.noteAgentsText(place, text);
  else if (!record && store.subject(place).joined) {
    const first = recordOf(text.body, text.updatedAt);
    if (Object.keys(first.boxes).length > 0) records.put(text.id, first);
  }
  return hasNewMention(run, store, place, text);
}

function hasNewMention({ repository }: JobRun, store: ForgeStore, place: Subject, text: Text): boolean {
  if (text.createdAt < repository.addedAt || isAgentsText(repository, text)) return false;
  return !hasHandledMention(store, place, text) && countMentions(text.body, repository.handle) > 0;
}

/** A poll shows a text and its author, but not who last edited it. What cannot be pinned on someone wakes nothing. */
export async function decidePolled(run: JobRun, job: DecideJob, { text, isNew }: Polled): Promise<void> {
  const { mentioned, moved, seenAt } = await run.transact((store) => {
    const record = store.context.table(boxRecords, subjectKey(job)).get(text.id);
    return {
      mentioned: hasNewMention(run, store, job, text),
      moved: unattributedIn(record, text.body, text.updatedAt),
      seenAt: record?.seenAt ?? 0,
    };
  });
  const toggled = moved.size > 0;
  if (!mentioned && !toggled) return run.transact((store) => store.finish(job, "ignored", "a delivery brought it"));

  const unedited = text.updatedAt === text.createdAt;
  if (!toggled && (unedited || (isNew && (await run.api.onlyWritersEditOthers())))) {
    return decideMention(run, job, { type: "written", actor: text.author, text });
  }

  const edits = await run.api.editsOf(text);
  const fromStranger = !toggled && (await rightsOf(run, text.author)) === "none";
  await run.transact((store) => {
    if (mentioned) claim(store, job, text, "seen");
    if (edits) {
      const missed = edits.filter(
        (edit) => edit.text.updatedAt >= Math.max(seenAt, run.repository.addedAt) || moves(edit, moved),
      );
      for (const edit of missed) queueAct(store, job.repository, "poll", edit);
      return store.finish(job, "ignored", "its edits follow, each with its editor");
    }
    if (fromStranger) return store.finish(job, "refused", `${text.author.login} has no write access`);

    const records = store.context.table(boxRecords, subjectKey(job));
    const record = records.get(text.id);
    if (record) {
      noteUnattributed(record, text.body, text.updatedAt);
      records.put(text.id, record);
    }
    const what = toggled ? "A box was ticked or unticked" : "An edited text mentions the agent";
    store.notify({
      key: `polled ${subjectKey(job)} ${text.id}`,
      text: `${what} on ${subjectName(run.repository, job.subject)}. The forge does not say who did it, so the agent was not woken.`,
      url: text.url,
    });
    store.finish(job, "inbox", "the forge does not name the editor");
  });
}

function moves({ before, text }: Edited, boxes: Map<string, boolean>): boolean {
  return traceBoxes(before, text.body).some(({ box, change }) => change && boxes.has(keyOfBox(box)));
}
