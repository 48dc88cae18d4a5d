import { BUILT_IN, type Rule } from "../../core/compile.ts";
import { messageOf } from "../../core/errors.ts";
import type { Event } from "../../core/event.ts";
import type { Nudge } from "../../core/nudge.ts";
import type { Scope } from "../../core/rule.ts";
import type { Base } from "../base.ts";
import type { Recorded } from "../intake/journal.ts";
import type { Check, CheckOutcome, Checks } from "./checks.ts";
import type { Round } from "./context.ts";
import { type Place, placesFor } from "./places.ts";

/** Work under way, which may start more. */
export class Pending {
  readonly #promises = new Set<Promise<unknown>>();

  get isEmpty(): boolean {
    return this.#promises.size === 0;
  }

  add(promise: Promise<unknown>): void {
    const forget = (): boolean => this.#promises.delete(promise);
    this.#promises.add(promise);
    promise.then(forget, forget);
  }

  async settled(): Promise<void> {
    while (this.#promises.size > 0) await Promise.allSettled(this.#promises);
  }
}

interface Job {
  recorded: Recorded;
  /** Collects the checks that someone is waiting for. */
  awaited: Pending | undefined;
  /** It was being handled when Tactful last stopped. */
  again?: boolean;
  /** The store has it as unhandled, to be taken up again after a crash. */
  isOpen?: boolean;
}

/** Gives stored events to the rules that want them, in order. */
export class Dispatcher {
  /** Every check in flight, and those of them that answer an event. */
  readonly all = new Pending();
  readonly forEvents = new Pending();
  readonly #base: Base;
  readonly #checks: Checks;
  #queue: Job[] = [];
  #draining = false;
  #closed = false;

  constructor(base: Base, checks: Checks) {
    this.#base = base;
    this.#checks = checks;
  }

  /** `awaited` gets the checks that may have something for the conversation; a hook need not wait for the rest. */
  dispatch(events: readonly Recorded[], awaited?: Pending): void {
    for (const recorded of events) this.#admit({ recorded, awaited });
  }

  /** Finishes the events that a crash cut short. */
  recover(): void {
    for (const stored of this.#base.store.events.unhandled()) {
      this.#admit({ recorded: { ...stored, depth: 1 }, awaited: undefined, again: true, isOpen: true });
    }
  }

  /** Runs a check that no event asked for, and dispatches the events that it causes. */
  async run(check: Check): Promise<CheckOutcome> {
    const work = (async () => {
      const outcome = await this.#checks.run(check);
      this.dispatch(outcome.recorded);
      return outcome;
    })();
    this.all.add(work);
    return work;
  }

  /** Runs a standing nudge's check again, which refreshes, replaces or clears it. */
  async recheck({ rule: name, scope, route }: Nudge, round: Round = new Map()): Promise<CheckOutcome | undefined> {
    await this.#base.machine.prepare(route.project);
    const rule = this.#base.registry.find(route.project, name);
    if (!rule || rule.trigger === "event") return undefined;
    return this.run({ rule, place: { scope, route }, cause: "recheck", round });
  }

  /** Events not yet handled stay so in the store, for the next start. */
  close(): void {
    this.#closed = true;
    this.#checks.close();
  }

  #admit(job: Job): void {
    const loading = this.#base.machine.prepare(job.recorded.event.project);
    if (loading || this.#closed) this.#keepOpen(job);
    if (loading)
      this.#track(
        loading.then(() => this.#enqueue(job)),
        job.awaited,
      );
    else this.#enqueue(job);
  }

  /** Call it before anything is awaited, so that it is part of the commit that stores the event. */
  #keepOpen(job: Job): void {
    if (!job.isOpen) this.#base.store.events.setHandled(job.recorded.seq, false);
    job.isOpen = true;
  }

  /** An event that a check emits waits until every rule has been given the one before it. */
  #enqueue(job: Job): void {
    this.#queue.push(job);
    if (this.#draining) return;
    this.#draining = true;
    try {
      for (const next of this.#queue) if (!this.#closed) this.#handle(next);
    } finally {
      this.#queue = [];
      this.#draining = false;
    }
  }

  #handle(job: Job): void {
    const { recorded: trigger, awaited, again } = job;
    const { store, registry } = this.#base;
    const { event, seq } = trigger;
    const running: Promise<void>[] = [];
    const places: Partial<Record<Scope, Place[]>> = {};
    for (const rule of registry.view(event.project).byKind.get(event.kind) ?? []) {
      places[rule.scope] ??= placesFor(rule, event, store);
      const own = places[rule.scope] ?? [];
      for (const place of own.length === 0 && rule.scope === "conversation" ? this.#withNobody(rule, event) : own) {
        if (again && (store.ruleStates.get(rule.name, place.scope)?.lastEvent ?? 0) >= seq) continue;
        const outcome = this.#checks.run({ rule, place, cause: "event", event, trigger });
        if (outcome instanceof Promise) {
          const done = outcome.then(({ recorded }) => this.dispatch(recorded, awaited));
          if (mayAddressConversation(rule)) awaited?.add(done);
          running.push(done);
        } else this.dispatch(outcome.recorded, awaited);
      }
    }
    const markHandled = (): void => {
      if (job.isOpen && !this.#closed) store.events.setHandled(seq, true);
    };
    if (running.length === 0) markHandled();
    else {
      this.#keepOpen(job);
      this.#track(Promise.all(running).then(markHandled), undefined);
    }
  }

  /** No conversation is there for the event. A kept rule still runs, and its finding goes to the person. */
  #withNobody(rule: Rule, event: Event): Place[] {
    const scope = `project:${event.project ?? ""}`;
    if (rule.keep) return [{ scope, route: event }];
    const quiet = { at: event.at, note: "there was no live conversation" };
    this.#base.store.ruleStates.noteCheck(rule.name, scope, event.project, event.at, quiet);
    return [];
  }

  #track(work: Promise<unknown>, awaited: Pending | undefined): void {
    const logged = work.catch((error) => this.#base.log(`An event could not be handled: ${messageOf(error)}`));
    for (const pending of [this.all, this.forEvents, awaited]) pending?.add(logged);
  }
}

function mayAddressConversation(rule: Rule): boolean {
  return rule.to === "agent" || rule.source === BUILT_IN;
}
