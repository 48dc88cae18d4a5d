import { isWithin, SECOND } from "../../../core/duration.ts";
import type { JobKind } from "../../../core/feature.ts";
import { transact } from "../jobs/run.ts";
import type { ForgeStore } from "../store.ts";
import { type DecideJob, jobs } from "../tables.ts";

/** A burst is more than this many deliveries, each within `GAP` of the last. */
const SHORTEST = 10;
const GAP = 100;
const WAIT = SECOND;
const LONGEST_WAIT = 10 * SECOND;
const AT_A_TIME = 200;

/** A forge gives a delivery one try and a few seconds, so a burst is stored first and decided afterwards. */
export class Bursts {
  #length = 0;
  #lastAt = 0;
  /** The job that will queue the decisions of the deliveries from this number on. */
  #backlog: { from: number; since: number; renewedAt: number } | undefined;

  queue(store: ForgeStore, job: DecideJob): void {
    const { now, table, enqueue } = store.context;
    this.#length = isWithin(this.#lastAt, GAP, now) ? this.#length + 1 : 1;
    this.#lastAt = now;
    if (this.#length <= SHORTEST) {
      store.queue(job);
      return;
    }
    table(jobs).put(job.id, job);
    const backlog = this.#backlog;
    if (isWithin(backlog?.renewedAt, WAIT / 2, now)) return;
    const goesOn = backlog && isWithin(backlog.renewedAt, WAIT, now) && isWithin(backlog.since, LONGEST_WAIT, now);
    const { from, since } = goesOn ? backlog : { from: Number(job.deliveries[0]), since: now };
    this.#backlog = { from, since, renewedAt: now };
    enqueue(backlogJobs, { id: `forge backlog ${from}`, at: now + WAIT, data: { from } });
  }

  /** After a failed write, which may have been that of the job. */
  forgetBacklog(): void {
    this.#backlog = undefined;
  }
}

export const backlogJobs: JobKind<{ from: number; to?: number }> = {
  name: "forge.job.backlog",
  run: (runtime, { from, to: given }) =>
    transact(runtime, (store) => {
      const to = given ?? store.context.nextNumber("forge_delivery");
      const next = Math.min(from + AT_A_TIME, to);
      for (let id = from; id < next; id++) {
        const job = store.context.table(jobs).get(`decide ${id}`);
        if (job?.due !== undefined) store.start(job);
      }
      if (next < to)
        store.context.enqueue(backlogJobs, { id: `forge backlog ${next}-${to}`, data: { from: next, to } });
    }),
  failed: (_context, _data, { wait }) => wait,
};
