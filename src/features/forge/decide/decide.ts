import { type TracedBox, traceBoxes } from "../../../checklist/diff.ts";
import type { JobRun } from "../jobs/run.ts";
import type { Edited, Text, Written } from "../model.ts";
import { isAgentsAct, isAgentsText } from "../pure/authorship.ts";
import { type Editor, noteEdit } from "../pure/boxes.ts";
import { subjectKey } from "../repositories.ts";
import type { ForgeStore } from "../store.ts";
import { boxRecords, type DecideJob, pushRights } from "../tables.ts";
import { addsMention, decideMention, ignoreMention, mentionBy } from "./mention-rule.ts";
import { decidePolled } from "./polled.ts";
import { decideReview } from "./reviews.ts";
import { rightsOf, unknownRights, whyIgnored } from "./rights.ts";
import { addToWindow } from "./settle.ts";

/** Gives one delivery its fate: ignored, refused, part of a settling window, or a turn. */
export async function decide(run: JobRun, job: DecideJob): Promise<void> {
  const { act } = job;
  if (act.type === "reviewed") return decideReview(run, job, act);
  if (act.type === "polled") return decidePolled(run, job, act);

  const { mayPush, actor } = act;
  if (mayPush !== undefined) {
    await run.transact(({ context }) =>
      context.table(pushRights, job.repository).put(actor.login.toLowerCase(), mayPush),
    );
  }
  return act.type === "written" ? decideWritten(run, job, act) : decideEdited(run, job, act);
}

function decideWritten(run: JobRun, job: DecideJob, act: Written): Promise<void> {
  if (!isAgentsAct(run.repository, act)) return decideMention(run, job, act);
  return run.transact((store) => {
    store.noteAgentsText(job, act.text);
    store.finish(job, "ignored", "self-written");
  });
}

async function decideEdited(run: JobRun, job: DecideJob, act: Edited): Promise<void> {
  const trace = traceBoxes(act.before, act.text.body);
  const note = (store: ForgeStore, role: Editor["role"]): void => noteEditIn(store, job, act, trace, role);

  if (isAgentsAct(run.repository, act)) {
    return run.transact((store) => {
      note(store, "agent");
      ignoreMention(run, store, job, act, "self-edited");
    });
  }
  if (!trace.some(({ change }) => change)) {
    await run.transact((store) => note(store, "foreign"));
    return decideMention(run, job, act);
  }
  if (!(await tookPart(run, job, act.text))) return decideMention(run, job, act, "the agent has not taken part");

  const rights = await rightsOf(run, act.actor, act.mayPush).catch(async (error) => {
    await run.transact((store) => note(store, "foreign"));
    throw error;
  });
  if (rights === "write") {
    return run.transact((store) => {
      note(store, "writer");
      addToWindow(run, store, job, act, trace, addsMention(run, act) ? mentionBy(store, job, act, false) : undefined);
    });
  }
  await run.transact((store) => note(store, "foreign"));
  if (rights === "unknown") throw unknownRights(run, act.actor);
  if (whyIgnored(run, act.actor) || addsMention(run, act)) return decideMention(run, job, act);
  return run.transact((store) => store.finish(job, "refused", `${act.actor.login} has no write access`));
}

function noteEditIn(store: ForgeStore, job: DecideJob, act: Edited, trace: TracedBox[], role: Editor["role"]): void {
  const records = store.context.table(boxRecords, subjectKey(job));
  const known = records.get(act.text.id);
  if (!known && !trace.some(({ change }) => change || role === "agent")) return;
  const record = known ?? { boxes: {}, seenAt: 0 };
  noteEdit(record, trace, { role, login: act.actor.login }, act.text.updatedAt);
  records.put(act.text.id, record);
}

/** Whether the agent wrote this text, opened its subject or commented there. */
async function tookPart(run: JobRun, job: DecideJob, text: Text): Promise<boolean> {
  const { repository } = run;
  if (isAgentsText(repository, text)) return true;
  // What a following conversation posts by its own means, under the person's account, cannot be told from theirs.
  const known = await run.transact((store) => store.subject(job).joined || (repository.shared && store.follower(job)));
  if (known) return true;
  const joined = (await run.api.conversation(job.subject)).some((each) => isAgentsText(repository, each));
  if (joined) await run.transact((store) => store.updateSubject(job, { joined }));
  return joined;
}
