import type { Context } from "../../../core/context.ts";
import { formatDuration } from "../../../core/duration.ts";
import type { JobKind } from "../../../core/feature.ts";
import { decide } from "../decide/decide.ts";
import { settle } from "../decide/settle.ts";
import { subjectKey } from "../repositories.ts";
import { forgeSettings } from "../settings.ts";
import { ForgeStore } from "../store.ts";
import { type Job, jobs } from "../tables.ts";
import { post } from "../wake/post.ts";
import { takeTurn } from "../wake/turn.ts";
import { AGENT, DECIDE, TURN } from "./kinds.ts";
import { isFinal, type JobRun, reasonFor, restAskedIn, runOn, transact, unlessFileIsDamaged } from "./run.ts";

const MOST_FAILURES = 16;

/** A job's row goes in the write that records its result, so the job does nothing if it runs again after that. */
const ON_A_SUBJECT: Pick<JobKind<string>, "run" | "failed"> = {
  async run(runtime, id, signal) {
    const job = await runtime.run({}, ({ table }) => table(jobs).get(id));
    if (job?.due === undefined) return;
    if (await runOn(runtime, job.repository, signal, (run) => perform(run, job))) return;
    await transact(runtime, (store) => store.finish(job, "ignored", "its repository was removed"));
  },
  failed: (context, id, failure) => unlessFileIsDamaged(context, () => putOff(context, id, failure)),
};

export const decideJobs: JobKind<string> = { ...DECIDE, ...ON_A_SUBJECT, atOnce: 8 };
export const turnJobs: JobKind<string> = { ...TURN, ...ON_A_SUBJECT };
export const agentJobs: JobKind<string> = {
  ...AGENT,
  ...ON_A_SUBJECT,
  atOnce: ({ settings }) => settings(forgeSettings).parallel_turns,
};

function perform(run: JobRun, job: Job): Promise<void> {
  switch (job.kind) {
    case "decide":
      return decide(run, job);
    case "settle":
      return settle(run, job);
    case "turn":
      return takeTurn(run, job);
    case "post":
      return post(run, job);
  }
}

/** A rate limit is waited out, however often it comes. */
function putOff(context: Context, id: string, failure: Parameters<JobKind["failed"]>[2]): number | undefined {
  const job = context.table(jobs).get(id);
  if (!job) return undefined;
  const store = new ForgeStore(context);
  const [reason, asked] = [reasonFor(context, failure.error), restAskedIn(failure.error)];
  if (isFinal(failure.error) || (failure.count >= MOST_FAILURES && asked === 0)) {
    store.park(job, reason);
    const text = `The agent did not answer on ${subjectKey(job)}: ${reason}`;
    store.notify({ key: `failed ${subjectKey(job)}`, text, retry: job.deliveries.at(-1) });
    return undefined;
  }
  const wait = Math.max(asked, failure.wait);
  store.record(job.deliveries, "retrying", `${reason} (next try after ${formatDuration(wait)})`);
  return wait;
}
