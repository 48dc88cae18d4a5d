import type { Context } from "../../core/context.ts";
import type { Notice } from "./events.ts";
import { type Place, subjectOf } from "./repositories.ts";
import { type Delivery, deliveries, type Fate, type Job, jobs, type SubjectState, subjects } from "./tables.ts";

/** The feature's bookkeeping within one transaction. */
export class Books {
  readonly context: Context;
  /** For the queue to take up, once they are on disk. */
  readonly queued: Job[] = [];

  constructor(context: Context) {
    this.context = context;
  }

  /** Starts a line of the log, and returns its id. */
  log(entry: Omit<Delivery, "id" | "at">): string {
    const id = String(this.context.nextNumber("forge_delivery"));
    this.context.table(deliveries).put(id, { id, at: this.context.now, ...entry });
    return id;
  }

  record(ids: string[], fate: Fate, reason: string): void {
    const log = this.context.table(deliveries);
    for (const id of ids) {
      const delivery = log.get(id);
      if (delivery) log.put(id, { ...delivery, fate, reason });
    }
  }

  queue(job: Job): void {
    this.context.table(jobs).put(job.id, job);
    this.queued.push(job);
  }

  /** Queues from a command or an action, which can reach the queue only by an event. */
  queueFromOutside(job: Job): void {
    this.queue(job);
    this.context.emit({ kind: "forge.changed", data: { job: job.id } });
  }

  finish(job: Job, fate: Fate, reason: string): void {
    this.context.table(jobs).delete(job.id);
    this.record(job.deliveries, fate, reason);
  }

  /** Keeps the job for `forge retry`. */
  park(job: Job, reason: string): void {
    this.context.table(jobs).put(job.id, { ...job, due: undefined });
    this.record(job.deliveries, "failed", reason);
  }

  notify(notice: Notice): void {
    this.context.emit({ kind: "forge.noticed", origin: "outside", data: notice });
  }

  subject(place: Place): SubjectState {
    return this.context.table(subjects).get(subjectOf(place)) ?? {};
  }

  updateSubject(place: Place, change: SubjectState): void {
    this.context.table(subjects).put(subjectOf(place), { ...this.subject(place), ...change });
  }

  /** The conversation that follows the subject, unless it has ended. */
  follower(place: Place): string | undefined {
    const { follower } = this.subject(place);
    const conversation = follower ? this.context.findConversation(follower) : undefined;
    return conversation?.endedAt === undefined ? conversation?.id : undefined;
  }
}
