import { isWithin, MINUTE } from "../../../core/duration.ts";
import type { Translation } from "../api/forge.ts";
import { cue } from "../follow/follows.ts";
import { subjectOf } from "../model.ts";
import type { ForgeStore } from "../store.ts";
import { arrivals, type DecideJob } from "../tables.ts";
import type { Bursts } from "./bursts.ts";

/** Logs a delivery or a poll's find and, unless its fate is plain on sight, queues its decision. Returns its id. */
export function queueAct(
  store: ForgeStore,
  repository: string,
  event: string,
  act: Translation["act"],
  { delay = 0, bursts }: { delay?: number; bursts?: Bursts } = {},
): string {
  if (act.type === "ignored") {
    return store.log({ repository, event, subject: act.subject, fate: "ignored", reason: act.reason });
  }
  if (act.type === "changed") {
    const [follow] = cue(store, repository, act);
    const { subject, branch } = follow ?? act;
    const line = { repository, event, subject, branch };
    return follow
      ? store.log({ ...line, fate: "noted", reason: "what it is about is read again" })
      : store.log({ ...line, fate: "ignored", reason: "no conversation follows it" });
  }
  const subject = subjectOf(act);
  if (act.type === "written" && act.text.isPull) cue(store, repository, { subject });
  const actor = act.type === "polled" ? undefined : act.actor.login;
  const id = store.log({ repository, event, subject, actor, fate: "received", reason: "waiting to be decided" });
  const due = store.context.now + delay;
  const job: DecideJob = { kind: "decide", id: `decide ${id}`, repository, subject, deliveries: [id], due, act };
  if (bursts) bursts.queue(store, job);
  else store.queue(job);
  return id;
}

export function noteArrival({ context }: ForgeStore, repository: string): void {
  const rows = context.table(arrivals);
  if (!isWithin(rows.get(repository), MINUTE, context.now)) rows.put(repository, context.now);
}
