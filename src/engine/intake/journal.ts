import { randomUUID } from "node:crypto";
import { messageOf, Refusal } from "../../core/errors.ts";
import { EVENT_KIND, type Event, type EventDraft, type Origin, type Route, routeOf } from "../../core/event.ts";
import type { Listener } from "../../core/feature.ts";
import type { StoredEvent } from "../../store/events.ts";
import type { Base } from "../base.ts";
import { Context } from "../checks/context.ts";
import type { Changes, Withdrawal } from "./changes.ts";

/** What an event takes from whatever caused it, unless its draft says otherwise. */
export interface Parent extends Route {
  origin: Origin;
  turn?: string;
  subagent?: string;
  /** How many events led to it. */
  depth?: number;
}

export interface Recorded extends StoredEvent {
  depth: number;
}

const LONGEST_CHAIN = 8;
const LARGEST_DATA = 64 * 1024;
const EVENTS_KEPT = 50_000;
const PRUNE_EVERY = 1000;

/** Writes events and changes to the store. Call it within `atomically`, and give what it returns to the dispatcher. */
export class Journal {
  readonly #base: Base;
  readonly #listeners = new Map<string, Listener[]>();

  constructor(base: Base) {
    this.#base = base;
    for (const listener of base.features.flatMap(({ listeners = [] }) => listeners)) {
      for (const kind of listener.on) this.#listeners.set(kind, [...(this.#listeners.get(kind) ?? []), listener]);
    }
  }

  /** Returns the event and those that listeners emitted for it; nothing if it is a repeat. */
  append(draft: EventDraft, parent: Parent, now: number): Recorded[] {
    const { store, notices } = this.#base;
    const depth = (parent.depth ?? 0) + 1;
    if (depth > LONGEST_CHAIN)
      throw new Refusal(`${draft.kind} would be one of more than ${LONGEST_CHAIN} events in a chain.`);
    const event = this.#complete(draft, parent, now);
    const seq = store.events.add(event, draft.id);
    if (seq === undefined) return [];
    if (seq % PRUNE_EVERY === 0) store.events.keepNewest(EVENTS_KEPT);
    notices.send({ type: "event", event });
    const recorded = [{ seq, event, depth }];
    for (const listener of this.#listeners.get(event.kind) ?? [])
      recorded.push(...this.#listen(listener, event, depth));
    return recorded;
  }

  apply(changes: Changes | undefined, parent: Parent, now: number): Recorded[] {
    if (!changes) return [];
    const { store, controls, notices } = this.#base;
    for (const { table, partition, rows } of changes.tables.values()) {
      for (const [id, json] of rows) store.rows.put(table, partition, id, json && JSON.parse(json), now);
    }
    for (const [id, alarm] of changes.alarms) {
      if (alarm) store.alarms.put({ ...alarm, event: { ...this.#routeFor(alarm.event, parent), ...alarm.event } });
      else store.alarms.delete(id);
    }
    for (const withdrawal of changes.withdrawals) this.withdraw(withdrawal, now);
    if (changes.agentHold) controls.set(changes.agentHold);
    if (changes.alarms.size > 0 || changes.agentHold) notices.changed();
    return changes.events.flatMap((draft) => this.append(draft, parent, now));
  }

  /** A dismissal goes too: what comes back after it was fixed is news. */
  withdraw({ rule, scope, key, ...route }: Withdrawal, now: number, reason = "it no longer applies"): void {
    const { store, notices } = this.#base;
    const parts = Object.entries(route).filter(([, part]) => part !== undefined) as [keyof Route, string][];
    for (const nudge of store.nudges.unsent(rule, { conversation: route.conversation, key })) {
      if (scope !== undefined && nudge.scope !== scope) continue;
      if (parts.every(([name, part]) => nudge.route[name] === part)) notices.removed(nudge, "cleared", reason, now);
    }
  }

  #listen(listener: Listener, event: Event, depth: number): Recorded[] {
    const context = new Context(this.#base, event, event.at);
    try {
      listener.handle(context, event);
    } catch (error) {
      this.#base.log(`A listener failed on ${event.kind}: ${messageOf(error)}`);
      return [];
    }
    return this.apply(context.changes, { ...event, depth }, event.at);
  }

  #complete(draft: EventDraft, parent: Parent, at: number): Event {
    const { id = randomUUID(), kind, data = {}, content = {} } = draft;
    if (!EVENT_KIND.test(kind) || kind.length > 100) {
      throw new Refusal(`"${kind}" is not an event kind. Use dotted words, such as "ci.failed".`);
    }
    if (JSON.stringify(data).length > LARGEST_DATA)
      throw new Refusal(`The data of ${kind} is over the limit of 64 KB.`);
    const route = this.#routeFor(draft, parent);
    const { turn, subagent } = route.conversation === parent.conversation ? { ...parent, ...draft } : draft;
    // Neither guard can be shed by emitting another event.
    const guarded = parent.origin === "nudge" || parent.origin === "replay";
    const origin = guarded ? parent.origin : (draft.origin ?? parent.origin);
    return { id, kind, origin, at, ...route, turn, subagent, data, content };
  }

  /** An event for another conversation belongs to that one's project, not to its cause's. */
  #routeFor(draft: EventDraft, parent: Parent): Route {
    if (draft.conversation === undefined || draft.conversation === parent.conversation) {
      return routeOf({ ...parent, ...draft });
    }
    return routeOf({ project: this.#base.store.conversations.get(draft.conversation)?.project, ...draft });
  }
}
