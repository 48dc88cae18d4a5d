import { randomUUID } from "node:crypto";
import { Refusal, Stopped } from "../../core/errors.ts";
import { EVENT_KIND, type Event, type EventDraft, type Route, routeOf } from "../../core/event.ts";
import type { Base, Parent, Recorded, Unit } from "../base.ts";
import { CheckContext } from "../checks/check-context.ts";
import { EngineContext, SCHEDULED_EVENT } from "../checks/context.ts";
import { withdraw } from "../decide/transition.ts";
import { contained } from "../faults.ts";
import type { Changes } from "./changes.ts";
import { book, bookQuestion } from "./reports.ts";

const LONGEST_CHAIN = 8;
const LARGEST_DATA = 64 * 1024;
const EVENTS_KEPT = 50_000;
const PRUNE_EVERY = 1000;

/** One `write`: what it stores, and the events that the rules get once it has succeeded. */
export class Intake implements Unit {
  readonly now: number;
  readonly recorded: Recorded[] = [];
  readonly #base: Base;

  constructor(base: Base) {
    this.#base = base;
    this.now = base.clock.now();
  }

  emit(draft: EventDraft, parent: Parent = { origin: "outside" }): boolean {
    const { store, bulletins, registry, write } = this.#base;
    const depth = (parent.depth ?? 0) + 1;
    if (depth > LONGEST_CHAIN)
      throw new Refusal(`${draft.kind} would be one of more than ${LONGEST_CHAIN} events in a chain.`);
    const event = this.#complete(draft, parent);
    const seq = store.events.add(event, draft.id);
    if (seq === undefined) return false;
    if (seq % PRUNE_EVERY === 0) store.events.keepNewest(EVENTS_KEPT);
    bulletins.send({ type: "event", event });
    this.recorded.push({ seq, event, depth });
    if (registry.countsAsPrompt(event.kind)) book(this.#base, event.conversation, { type: "addressed" });
    if (event.kind === "interrupt.ordered") book(this.#base, event.conversation, { type: "cancelled" });
    bookQuestion(this.#base, event);

    for (const { listener, feature } of registry.listenersFor(event.kind)) {
      const byPerson = event.kind === "prompt.submitted" && event.origin === "person";
      const context = new EngineContext(this.#base, event, { author: feature, now: this.now, byPerson });
      contained(this.#base, feature, `a listener on ${event.kind}`, () => {
        listener.handle(context, event);
        if (context.changes) write((unit) => unit.save(context.changes, { depth, ...event }));
      });
    }
    return true;
  }

  save(changes: Changes | undefined, parent: Parent): void {
    if (!changes) return;
    const { store, bulletins, unsaved } = this.#base;
    for (const { table, partition, writes } of changes.tables.values()) {
      for (const [id, json] of writes) store.rows.putJson(table, partition, id, json, this.now);
    }
    for (const [id, job] of changes.jobs) {
      if (!job) store.jobs.delete(id);
      else if (job.kind !== SCHEDULED_EVENT) store.jobs.put(job);
      else {
        const draft = job.data as EventDraft;
        store.jobs.put({ ...job, data: { ...this.#routeFor(draft, parent), ...draft, content: undefined } });
      }
    }
    if (changes.jobs.size > 0) bulletins.changed();
    for (const withdrawal of changes.withdrawals) withdraw(this.#base, withdrawal);
    for (const [conversation, grant] of changes.grants) book(this.#base, conversation, { type: "granted", grant });
    for (const draft of changes.events) this.emit(draft, parent);
    // This comes last, since a rollback could not restart a check.
    for (const other of unsaved) {
      other.changes?.noteSaved(changes);
      if (other instanceof CheckContext && changes.withdrawals.some((each) => other.isWithdrawnBy(each))) {
        other.controller.abort(new Stopped("what it could find was withdrawn"));
      }
    }
  }

  #complete(draft: EventDraft, parent: Parent): Event {
    const { id = randomUUID(), kind, data = {}, content = {} } = draft;
    if (!EVENT_KIND.test(kind) || kind.length > 100) {
      throw new Refusal(`"${kind}" is not an event kind. Use dotted words, such as "ci.failed".`);
    }
    if (JSON.stringify(data).length > LARGEST_DATA)
      throw new Refusal(`The data of ${kind} is over the limit of 64 KB.`);
    const route = this.#routeFor(draft, parent);
    const { turn, subagent } = route.conversation === parent.conversation ? Object.assign({}, parent, draft) : draft;
    // The origin is handed down, or a rule could get past the loop and replay gates by emitting another event.
    const guarded = parent.origin === "nudge" || parent.origin === "replay";
    const origin = guarded ? parent.origin : (draft.origin ?? parent.origin);
    return { id, kind, origin, at: this.now, ...route, turn, subagent, data, content };
  }

  /** An event for another conversation belongs to that one's project, not to its cause's. */
  #routeFor(draft: EventDraft, parent: Parent): Route {
    if (draft.conversation === undefined || draft.conversation === parent.conversation) {
      return routeOf(Object.assign({}, parent, draft));
    }
    return routeOf({ project: this.#base.store.conversations.get(draft.conversation)?.project, ...draft });
  }
}
