import type { Rule } from "../../compile/rule.ts";
import { messageOf } from "../../core/errors.ts";
import type { Event } from "../../core/event.ts";
import type { Awaitable } from "../../core/rule.ts";
import type { Base, Recorded } from "../base.ts";
import { LONGEST_WAIT_FOR_RULES, Pending } from "../waiting.ts";
import type { Check, CheckOutcome, Checks } from "./checks.ts";

/** The work that a hook waits for. If it has `follow`, that is given every check and decides which to wait for. */
export type HookWait = Pending & { follow?(check: Check, outcome: Awaitable<CheckOutcome>): void };

interface Dispatch {
  trigger: Recorded;
  awaited?: HookWait;
  /** It was being handled when Tactful last stopped. */
  again?: boolean;
  /** The store has it as unhandled, to be taken up again after a crash. */
  isOpen?: boolean;
}

/** Gives stored events to the rules that want them, in order. */
export class Dispatcher {
  /** The events whose checks are in flight. */
  readonly inFlight = new Pending();
  readonly #base: Base;
  readonly #checks: Checks;
  /** Rules to the person whose latest check outlasted a hook's wait and showed nothing. No hook waits for them. */
  readonly #laggards = new WeakSet<Rule["check"]>();
  #queue: Dispatch[] = [];
  #closed = false;

  constructor(base: Base, checks: Checks) {
    this.#base = base;
    this.#checks = checks;
  }

  dispatch(dispatch: Dispatch): void {
    const loading = this.#base.machine.prepare(dispatch.trigger.event.project);
    if (loading || this.#closed) this.#keepOpen(dispatch);
    if (!loading) this.#enqueue(dispatch);
    else
      this.#track(
        loading.then(() => this.#enqueue(dispatch)),
        dispatch.awaited,
      );
  }

  /** Finishes the events that a crash cut short. */
  recover(): void {
    for (const stored of this.#base.store.events.unhandled()) {
      this.dispatch({ trigger: { ...stored, depth: 1 }, again: true, isOpen: true });
    }
  }

  /** Events not yet handled stay so in the store, for the next start. */
  close(): void {
    this.#closed = true;
  }

  /** Call it before anything is awaited, so that it is part of the commit that stores the event. */
  #keepOpen(dispatch: Dispatch): void {
    if (!dispatch.isOpen) this.#base.store.events.setHandled(dispatch.trigger.seq, false);
    dispatch.isOpen = true;
  }

  /** An event that a check emits waits until every rule has been given the one before it. */
  #enqueue(dispatch: Dispatch): void {
    if (this.#queue.push(dispatch) > 1) return;
    try {
      for (const next of this.#queue) if (!this.#closed) this.#handle(next);
    } finally {
      this.#queue = [];
    }
  }

  #handle(dispatch: Dispatch): void {
    const { trigger, awaited, again } = dispatch;
    const { store } = this.#base;
    const { event, seq } = trigger;
    const followsCall = awaited?.follow !== undefined;
    const running: Promise<unknown>[] = [];
    for (const { rule, place, matched } of this.#checks.matching.matches(event, { again })) {
      if (again && (store.ruleStates.get(rule.name, place.scope)?.lastEvent ?? 0) >= seq) continue;
      const check = { rule, place, matched, cause: "event", event, trigger, awaited, followsCall } as const;
      const outcome = this.#checks.run(check);
      awaited?.follow?.(check, outcome);
      if (!(outcome instanceof Promise)) continue;
      if (!followsCall && rule.reachesHosts && !this.#laggards.has(rule.check)) awaited?.add(outcome);
      running.push(outcome.then((found) => this.#notePace(rule, event, found)));
    }
    const markHandled = (): void => {
      if (dispatch.isOpen && !this.#closed) store.events.setHandled(seq, true);
    };
    if (running.length === 0) markHandled();
    else {
      this.#keepOpen(dispatch);
      this.#track(Promise.all(running).then(markHandled));
    }
  }

  #notePace(rule: Rule, { at }: Event, { findings }: CheckOutcome): void {
    const isLate = this.#base.clock.now() - at > LONGEST_WAIT_FOR_RULES;
    const lags = isLate && rule.to === "person" && !findings.some(({ outlet }) => outlet === "display");
    this.#laggards[lags ? "add" : "delete"](rule.check);
  }

  #track(work: Promise<unknown>, awaited?: Pending): void {
    const logged = work.catch((error) => this.#base.log(`An event could not be handled: ${messageOf(error)}`));
    for (const pending of [this.#base.work, this.inFlight, awaited]) pending?.add(logged);
  }
}
