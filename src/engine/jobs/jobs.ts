import { backoff } from "../../core/backoff.ts";
import { MINUTE, SECOND } from "../../core/duration.ts";
import { messageOf } from "../../core/errors.ts";
import type { EventDraft } from "../../core/event.ts";
import type { JobKind } from "../../core/feature.ts";
import type { DueJob } from "../../store/jobs.ts";
import type { Base } from "../base.ts";
import { EngineContext, SCHEDULED_EVENT } from "../checks/context.ts";
import { runtimeOf } from "../checks/perform.ts";
import { ENGINE } from "../checks/registry.ts";
import { contained } from "../faults.ts";
import { problemFound } from "../own-rules.ts";
import { isPromiseLike } from "../waiting.ts";

const AT_ONCE = 4;
const FIRST_WAIT = 5 * SECOND;
const LONGEST_WAIT = 15 * MINUTE;
const MOST_TRIES_TO_EMIT = 3;

type OwnedKind = JobKind & { feature: string };

/** Runs the stored jobs as they fall due. A job stays on disk until it is done, and one that fails holds up no other. */
export class JobRunner {
  readonly #base: Base;
  readonly #lookAgain: () => void;
  /** Each kind, with the lanes in which one of its jobs is running. */
  readonly #kinds: Map<OwnedKind, Set<string>>;
  readonly #closing = new AbortController();

  constructor(base: Base, ownKinds: JobKind[], lookAgain: () => void) {
    this.#base = base;
    this.#lookAgain = lookAgain;
    const features = [{ name: ENGINE, jobs: [scheduledEvents(base), ...ownKinds] }, ...base.features];
    const kinds = features.flatMap(({ name, jobs = [] }) => jobs.map((kind) => ({ ...kind, feature: name })));
    this.#kinds = new Map(kinds.map((kind) => [kind, new Set()]));
  }

  /** Returns when the next job falls due. */
  startDue(now: number): number {
    const { jobs } = this.#base.store;
    const earliest = jobs.nextTime(-1) ?? Infinity;
    if (earliest > now) return earliest;
    for (const [kind, lanes] of this.#kinds) {
      while (this.#hasRoom(kind, lanes.size)) {
        const busy = [...this.#kinds.values()].flatMap((each) => [...each]);
        const job = jobs.firstDue(kind.name, now, busy);
        if (!job) break;
        this.#start(kind, job, lanes);
      }
    }
    return jobs.nextTime(now) ?? Infinity;
  }

  close(): void {
    this.#closing.abort();
  }

  #hasRoom({ atOnce = AT_ONCE }: JobKind, running: number): boolean {
    return running === 0 || running < (typeof atOnce === "number" ? atOnce : atOnce(new EngineContext(this.#base, {})));
  }

  #start(kind: OwnedKind, job: DueJob, lanes: Set<string>): void {
    const { store, write, work, log } = this.#base;
    try {
      // A job that does not wait is done exactly once, since it is removed in the same write.
      write(() => {
        const running = kind.run(runtimeOf(this.#base, kind.feature), job.data, this.#closing.signal);
        if (!isPromiseLike(running)) return store.jobs.finish(job);
        lanes.add(job.lane);
        const done = Promise.resolve(running)
          .then(
            () => write(() => store.jobs.finish(job)),
            (error) => this.#putOff(kind, job, error),
          )
          // On a full disk the job comes back, and must not run again at once.
          .then(() => store.db.durably(() => {}))
          .then(this.#lookAgain, (error) => log(`A job's end could not be recorded: ${messageOf(error)}`));
        return work.add(done.finally(() => lanes.delete(job.lane)));
      });
    } catch (error) {
      this.#putOff(kind, job, error);
    }
  }

  #putOff(kind: OwnedKind, job: DueJob, error: unknown): void {
    const { store, write } = this.#base;
    if (this.#closing.signal.aborted) return;
    write((unit) => {
      if (!store.jobs.finish(job)) return;
      const count = (job.failures ?? 0) + 1;
      const context = new EngineContext(this.#base, {}, { author: kind.feature, now: unit.now });
      const usual = backoff(count, FIRST_WAIT, LONGEST_WAIT);
      const putOff = (wait: number): void =>
        store.jobs.put({ ...job, at: unit.now + Math.max(1, wait), failures: count });
      const isHandled = contained(this.#base, kind.feature, `its job ${kind.name}`, () =>
        write((own) => {
          const wait = kind.failed(context, job.data, { error, count, wait: usual });
          if (wait !== undefined) putOff(wait);
          own.save(context.changes, { origin: "outside" });
          return true;
        }),
      );
      // Its feature failed to put it off. Left due, it would be picked again ahead of every later job of its kind.
      if (!isHandled) putOff(usual);
    });
  }
}

function scheduledEvents({ write }: Base): JobKind<EventDraft> {
  return {
    name: SCHEDULED_EVENT,
    run: (_, event) => void write((unit) => unit.emit(event)),
    failed({ emit }, { kind }, { error, count, wait }) {
      if (count < MOST_TRIES_TO_EMIT) return wait;
      emit(problemFound(`event:${kind}`, `A scheduled ${kind} event was given up: ${messageOf(error)}`));
      return undefined;
    },
  };
}
