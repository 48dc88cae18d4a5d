import type { Context } from "../../core/context.ts";
import type { InboxNote } from "./contracts.ts";
import { AGENT, DECIDE, LOOK, POLL, TURN } from "./jobs/kinds.ts";
import type { Text } from "./model.ts";
import { recordOf } from "./pure/boxes.ts";
import { type Subject, subjectKey } from "./repositories.ts";
import {
  boxRecords,
  type Delivery,
  deliveries,
  type Fate,
  type Follow,
  follows,
  type Job,
  jobs,
  type SubjectState,
  subjects,
} from "./tables.ts";

/** The feature's tables and jobs, within one write. */
export class ForgeStore {
  readonly context: Context;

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
    this.start(job);
  }

  /** Gives a stored job to the engine. Each subject has two lanes, so that deciding goes on while an agent runs. */
  start(job: Job): void {
    const decides = job.kind === "decide" || job.kind === "settle";
    const kind = decides ? DECIDE : job.kind === "turn" && job.startsAgent ? AGENT : TURN;
    const lane = `forge ${decides ? "decide" : "turn"} ${subjectKey(job)}`;
    this.context.enqueue(kind, { id: `forge ${job.id}`, at: job.due, lane, data: job.id });
  }

  queuePoll(repository: string, at?: number): void {
    this.context.enqueue(POLL, { id: `forge poll ${repository}`, at, data: repository });
  }

  queueLook(follow: Follow, at?: number): void {
    this.context.table(follows).put(follow.id, follow);
    this.context.enqueue(LOOK, { id: `forge look ${follow.id}`, at, data: follow.id });
  }

  followsIn(repository: string): Follow[] {
    return this.context
      .table(follows)
      .list()
      .filter((follow) => follow.repository === repository);
  }

  followOf({ repository, subject }: Subject): Follow | undefined {
    return this.followsIn(repository).find((follow) => follow.subject === subject);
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

  notify(note: InboxNote): void {
    this.context.emit({ kind: "forge.noticed", origin: "outside", data: note });
  }

  subject(place: Subject): SubjectState {
    return this.context.table(subjects).get(subjectKey(place)) ?? {};
  }

  updateSubject(place: Subject, change: SubjectState): void {
    this.context.table(subjects).put(subjectKey(place), { ...this.subject(place), ...change });
  }

  /** The conversation that follows the subject, unless it has ended. */
  follower(place: Subject): string | undefined {
    const { follower } = this.subject(place);
    return follower !== undefined && this.isLive(follower) ? follower : undefined;
  }

  isLive(conversation: string): boolean {
    const found = this.context.findConversation(conversation);
    return found !== undefined && found.endedAt === undefined;
  }

  /** Remembers that the agent took part, and the boxes as it wrote them. */
  noteAgentsText(place: Subject, text: Text): void {
    this.updateSubject(place, { joined: true });
    const records = this.context.table(boxRecords, subjectKey(place));
    const record = recordOf(text.body, text.updatedAt);
    if (Object.keys(record.boxes).length > 0 && !records.get(text.id)) records.put(text.id, record);
  }
}
