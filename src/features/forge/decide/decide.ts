import { type TracedBox, traceBoxes } from "../../../checklist/diff.ts";
import type { Books } from "../books.ts";
import type { Desk } from "../desk.ts";
import type { Edited, Text, Written } from "../model.ts";
import { subjectOf } from "../repositories.ts";
import { boxRecords, type DecideJob, pushRights } from "../tables.ts";
import { isAgentsAct, isAgentsText, noteAgentsText } from "./authorship.ts";
import { type Editor, noteEdit } from "./boxes.ts";
import { addsMention, decideMention, decideReview, ignoreMention, mentionBy } from "./mention-rule.ts";
import { decidePolled } from "./polled.ts";
import { rightsOf, unknownRights, whyIgnored } from "./rights.ts";
import { addToWindow } from "./settle.ts";

/** Gives one delivery its fate: ignored, refused, part of a settling window, or a turn. */
export async function decide(desk: Desk, job: DecideJob): Promise<void> {
  const { act } = job;
  if (act.type === "reviewed") return decideReview(desk, job, act);
  if (act.type === "polled") return decidePolled(desk, job, act);

  const { mayPush, actor } = act;
  if (mayPush !== undefined) {
    await desk.transact(({ context }) =>
      context.table(pushRights, job.repository).put(actor.login.toLowerCase(), mayPush),
    );
  }
  return act.type === "written" ? decideWritten(desk, job, act) : decideEdited(desk, job, act);
}

function decideWritten(desk: Desk, job: DecideJob, act: Written): Promise<void> {
  if (!isAgentsAct(desk.repository, act)) return decideMention(desk, job, act);
  return desk.transact((books) => {
    noteAgentsText(books, job, act.text);
    books.finish(job, "ignored", "self-written");
  });
}

async function decideEdited(desk: Desk, job: DecideJob, act: Edited): Promise<void> {
  const trace = traceBoxes(act.before, act.text.body);
  const note = (books: Books, role: Editor["role"]): void => noteEditIn(books, job, act, trace, role);

  if (isAgentsAct(desk.repository, act)) {
    return desk.transact((books) => {
      note(books, "agent");
      ignoreMention(desk, books, job, act, "self-edited");
    });
  }
  if (!trace.some(({ change }) => change)) {
    await desk.transact((books) => note(books, "foreign"));
    return decideMention(desk, job, act);
  }
  if (!(await tookPart(desk, job, act.text))) return decideMention(desk, job, act, "the agent has not taken part");

  const rights = await rightsOf(desk, act.actor, act.mayPush).catch(async (error) => {
    await desk.transact((books) => note(books, "foreign"));
    throw error;
  });
  if (rights === "write") {
    return desk.transact((books) => {
      note(books, "writer");
      addToWindow(desk, books, job, act, trace, addsMention(desk, act) ? mentionBy(books, job, act, false) : undefined);
    });
  }
  await desk.transact((books) => note(books, "foreign"));
  if (rights === "unknown") throw unknownRights(desk, act.actor);
  if (whyIgnored(desk, act.actor) || addsMention(desk, act)) return decideMention(desk, job, act);
  return desk.transact((books) => books.finish(job, "refused", `${act.actor.login} has no write access`));
}

function noteEditIn(books: Books, job: DecideJob, act: Edited, trace: TracedBox[], role: Editor["role"]): void {
  const records = books.context.table(boxRecords, subjectOf(job));
  const known = records.get(act.text.id);
  if (!known && !trace.some(({ change }) => change || role === "agent")) return;
  const record = known ?? { boxes: {}, seenAt: 0 };
  noteEdit(record, trace, { role, login: act.actor.login }, act.text.updatedAt);
  records.put(act.text.id, record);
}

/** Whether the agent wrote this text, opened its subject or commented there. */
async function tookPart(desk: Desk, job: DecideJob, text: Text): Promise<boolean> {
  const { repository } = desk;
  if (isAgentsText(repository, text)) return true;
  // What a following conversation posts by its own means, under the person's account, cannot be told from theirs.
  const known = await desk.transact((books) => books.subject(job).joined || (repository.shared && books.follower(job)));
  if (known) return true;
  const joined = (await desk.forge.conversation(job.number)).some((each) => isAgentsText(repository, each));
  if (joined) await desk.transact((books) => books.updateSubject(job, { joined }));
  return joined;
}
