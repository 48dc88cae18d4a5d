import type { EventDraft } from "../../core/event.ts";
import type { Awaitable } from "../../core/rule.ts";
import type { Base } from "../base.ts";
import { Context } from "../checks/context.ts";
import { isPromiseLike } from "../checks/deadline.ts";
import type { Dispatcher, Pending } from "../checks/dispatcher.ts";
import type { Journal, Parent, Recorded } from "./journal.ts";

/** The way in for everything but checks: it writes atomically, then lets the rules see the events. */
export class Intake {
  readonly #base: Base;
  readonly #journal: Journal;
  readonly #dispatcher: Dispatcher;

  constructor(base: Base, journal: Journal, dispatcher: Dispatcher) {
    this.#base = base;
    this.#journal = journal;
    this.#dispatcher = dispatcher;
  }

  /** `emit` records an event as part of the same unit, and says whether it is new. */
  transact<Result>(
    work: (emit: (draft: EventDraft, parent?: Parent) => boolean, now: number) => Result,
    awaited?: Pending,
  ): Result {
    const now = this.#base.clock.now();
    const recorded: Recorded[] = [];
    const emit = (draft: EventDraft, parent: Parent = { origin: "outside" }): boolean => {
      const events = this.#journal.append(draft, parent, now);
      recorded.push(...events);
      return events.length > 0;
    };
    const result = this.#base.store.db.atomically(() => work(emit, now));
    this.#dispatcher.dispatch(recorded, awaited);
    return result;
  }

  /** Runs a feature's code, and resolves once what it wrote is on disk. */
  run<Result>(parent: Parent, work: (context: Context) => Awaitable<Result>): Promise<Result> {
    return this.#base.store.db.durably(() => {
      const context = new Context(this.#base, parent, this.#base.clock.now());
      const commit = (result: Result): Result => {
        this.commit(context, parent);
        return result;
      };
      // Code that does not wait commits before any other runs, so it can read, change and write a row safely.
      const result = work(context);
      return isPromiseLike(result) ? Promise.resolve(result).then(commit) : commit(result);
    });
  }

  commit({ changes }: Context, parent: Parent): void {
    if (!changes || changes.isEmpty) return;
    const { store, clock, notices } = this.#base;
    this.#dispatcher.dispatch(store.db.atomically(() => this.#journal.apply(changes, parent, clock.now())));
    notices.changed();
  }
}
