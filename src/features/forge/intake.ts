import type { Books } from "./books.ts";
import { type Act, numberOf } from "./model.ts";
import type { Ignored } from "./receive/translate.ts";

/** Logs a delivery or a poll's find and, unless it is ignored on sight, queues its decision. Returns its id. */
export function queueAct(books: Books, repository: string, event: string, act: Act | Ignored, delay = 0): string {
  if (act.type === "ignored") {
    return books.log({ repository, event, number: act.number, fate: "ignored", reason: act.reason });
  }
  const number = numberOf(act);
  const actor = act.type === "polled" ? undefined : act.actor.login;
  const id = books.log({ repository, event, number, actor, fate: "received", reason: "waiting to be decided" });
  const due = books.context.now + delay;
  books.queue({ kind: "decide", id: `decide ${id}`, repository, number, deliveries: [id], due, act });
  return id;
}
