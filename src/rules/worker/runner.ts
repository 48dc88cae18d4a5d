import { MINUTE } from "../../core/duration.ts";
import { type Call, WorkerProcess, type WorkerWatcher } from "./process.ts";
import type { TaskResult } from "./protocol.ts";

const IDLE_LIFETIME = MINUTE;

/**
 * Runs users' code in one shared worker, started on demand. When the worker stalls or dies with several rules in
 * flight, each is run again alone, so that only the culprit fails. A culprit gets a worker of its own from then on.
 */
export class WorkerRunner implements WorkerWatcher {
  readonly #cacheFolder: string;
  readonly #isWanted: () => boolean;
  readonly #workers = new Set<WorkerProcess>();
  readonly #suspects = new Set<string>();
  #shared: WorkerProcess | undefined;
  #idleTimer: NodeJS.Timeout | undefined;

  /** `isWanted` keeps an idle worker alive: a hook cannot wait for one to start. */
  constructor(cacheFolder: string, isWanted: () => boolean) {
    this.#cacheFolder = cacheFolder;
    this.#isWanted = isWanted;
  }

  run(request: Omit<Call, "resolve" | "reject">): Promise<TaskResult> {
    return new Promise((resolve, reject) => {
      request.signal.throwIfAborted();
      const call = { ...request, resolve, reject };
      if (this.#suspects.has(call.module.path)) this.#runAlone(call);
      else {
        this.#shared ??= this.#spawn();
        this.#shared.start(call);
        this.#retireWhenIdle();
      }
    });
  }

  /** A file has changed. Node never forgets a module, so the next call gets a new worker. */
  refresh(path: string): void {
    this.#suspects.delete(path);
    this.#retireShared();
  }

  close(): void {
    clearTimeout(this.#idleTimer);
    for (const worker of this.#workers) {
      for (const call of worker.kill()) call.reject(new Error("Tactful is stopping"));
    }
  }

  stalled(worker: WorkerProcess): void {
    if (worker !== this.#shared) return;
    const { loneRule } = worker;
    // A lone rule may just be slow. It keeps this worker until its deadline.
    if (loneRule) this.#suspects.add(loneRule);
    else for (const call of worker.kill()) this.#runAlone(call);
    this.#retireShared();
  }

  died(worker: WorkerProcess, calls: Call[], cause: string): void {
    const wasShared = worker === this.#shared;
    this.#workers.delete(worker);
    if (wasShared) this.#shared = undefined;
    for (const call of calls) {
      if (wasShared || new Set(calls.map(({ module }) => module.path)).size > 1) this.#runAlone(call);
      else {
        this.#suspects.add(call.module.path);
        call.reject(new Error(`it ended its own process (${cause})`));
      }
    }
  }

  #runAlone(call: Call): void {
    const { path } = call.module;
    call.signal.addEventListener("abort", () => this.#suspects.add(path));
    const worker = this.#spawn();
    worker.start(call);
    worker.retire();
  }

  #spawn(): WorkerProcess {
    const worker = new WorkerProcess(this.#cacheFolder, this);
    this.#workers.add(worker);
    return worker;
  }

  #retireShared(): void {
    this.#shared?.retire();
    this.#shared = undefined;
  }

  #retireWhenIdle(): void {
    clearTimeout(this.#idleTimer);
    this.#idleTimer = setTimeout(
      () => (this.#isWanted() ? this.#retireWhenIdle() : this.#retireShared()),
      IDLE_LIFETIME,
    );
  }
}
