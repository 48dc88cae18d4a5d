import { traceBoxes } from "../../../checklist/diff.ts";
import type { Books } from "../books.ts";
import type { Desk } from "../desk.ts";
import { queueAct } from "../intake.ts";
import type { Edited, Polled, Text } from "../model.ts";
import { type Place, subjectOf } from "../repositories.ts";
import { boxRecords, type DecideJob } from "../tables.ts";
import { isAgentsText, noteAgentsText } from "./authorship.ts";
import { keyOfBox, noteUnattributed, recordOf, unattributedIn } from "./boxes.ts";
import { claim, decideMention, hasHandledMention } from "./mention-rule.ts";
import { countMentions } from "./mentions.ts";
import { rightsOf } from "./rights.ts";

/** Takes note of a text that a poll found, and says whether it needs a decision. */
export function isNews(desk: Desk, books: Books, place: Place, act: Polled): boolean {
  const { text } = act;
  const records = books.context.table(boxRecords, subjectOf(place));
  const record = records.get(text.id);
  if (unattributedIn(record, text.body, text.updatedAt).size > 0) return true;

  if (isAgentsText(desk.repository, text)) noteAgentsText(books, place, text);
  else if (!record && books.subject(place).joined) {
    const first = recordOf(text.body, text.updatedAt);
    if (Object.keys(first.boxes).length > 0) records.put(text.id, first);
  }
  return hasNewMention(desk, books, place, text);
}

function hasNewMention({ repository }: Desk, books: Books, place: Place, text: Text): boolean {
  if (text.createdAt < repository.addedAt || isAgentsText(repository, text)) return false;
  return !hasHandledMention(books, place, text) && countMentions(text.body, repository.handle) > 0;
}

/** A poll shows a text and its author, but not who last edited it. What cannot be pinned on someone wakes nothing. */
export async function decidePolled(desk: Desk, job: DecideJob, { text, isNew }: Polled): Promise<void> {
  const { mentioned, moved, seenAt } = await desk.transact((books) => {
    const record = books.context.table(boxRecords, subjectOf(job)).get(text.id);
    return {
      mentioned: hasNewMention(desk, books, job, text),
      moved: unattributedIn(record, text.body, text.updatedAt),
      seenAt: record?.seenAt ?? 0,
    };
  });
  const toggled = moved.size > 0;
  if (!mentioned && !toggled) return desk.transact((books) => books.finish(job, "ignored", "a delivery brought it"));

  const unedited = text.updatedAt === text.createdAt;
  if (!toggled && (unedited || (isNew && (await desk.forge.onlyWritersEditOthers())))) {
    return decideMention(desk, job, { type: "written", actor: text.author, text });
  }

  const edits = await desk.forge.editsOf(text);
  const fromStranger = !toggled && (await rightsOf(desk, text.author)) === "none";
  await desk.transact((books) => {
    if (mentioned) claim(books, job, text, "seen");
    if (edits) {
      const missed = edits.filter(
        (edit) => edit.text.updatedAt >= Math.max(seenAt, desk.repository.addedAt) || moves(edit, moved),
      );
      for (const edit of missed) queueAct(books, job.repository, "poll", edit);
      return books.finish(job, "ignored", "its edits follow, each with its editor");
    }
    if (fromStranger) return books.finish(job, "refused", `${text.author.login} has no write access`);

    const records = books.context.table(boxRecords, subjectOf(job));
    const record = records.get(text.id);
    if (record) {
      noteUnattributed(record, text.body, text.updatedAt);
      records.put(text.id, record);
    }
    const what = toggled ? "A box was ticked or unticked" : "An edited text mentions the agent";
    books.notify({
      key: `polled ${subjectOf(job)} ${text.id}`,
      text: `${what} on ${subjectOf(job)}. The forge does not say who did it, so the agent was not woken.`,
      url: text.url,
    });
    books.finish(job, "inbox", "the forge does not name the editor");
  });
}

function moves({ before, text }: Edited, boxes: Map<string, boolean>): boolean {
  return traceBoxes(before, text.body).some(({ box, change }) => change && boxes.has(keyOfBox(box)));
}
