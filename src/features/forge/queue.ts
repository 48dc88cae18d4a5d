import { setMaxListeners } from "node:events";
import { formatDuration, MINUTE, SECOND } from "../../core/duration.ts";
import { messageOf } from "../../core/errors.ts";
import type { FeatureRuntime } from "../../core/feature.ts";
import { clip } from "../../core/text.ts";
import { connect } from "./api/connect.ts";
import { ForgeError } from "./api/http.ts";
import { Books } from "./books.ts";
import { decide } from "./decide/decide.ts";
import { settle } from "./decide/settle.ts";
import { type Desk, NeedsPerson } from "./desk.ts";
import { queueAct } from "./intake.ts";
import type { Act } from "./model.ts";
import { Slices, Slots } from "./pacing.ts";
import type { Ignored } from "./receive/translate.ts";
import { keyOf, policyOf, type Repository, subjectOf } from "./repositories.ts";
import { withoutSecrets } from "./secrets.ts";
import { type ForgeSettings, forgeSettings } from "./settings.ts";
import { type Job, jobs } from "./tables.ts";
import { post } from "./wake/post.ts";
import { takeTurn } from "./wake/turn.ts";

const PARALLEL_DECISIONS = 4;
const FIRST_WAIT = 5 * SECOND;
const LONGEST_WAIT = 15 * MINUTE;
const MOST_FAILURES = 16;
const LONGEST_REASON = 500;

/**
 * Runs the stored jobs when they are due. A job is removed in the transaction that records its result, so one that a
 * crash cuts short runs again. Each subject has two lanes, so that deciding goes on while an agent runs.
 */
export class Queue {
  readonly #runtime: FeatureRuntime;
  readonly #repositories: () => Repository[];
  /** For each repository that has had a desk, what cuts its work short. */
  readonly #aborts = new Map<string, AbortController>();
  readonly #timers = new Map<string, () => void>();
  readonly #lanes = new Map<string, Promise<void>>();
  readonly #decisions = new Slots();
  readonly #slices = new Slices();
  readonly #agents = new Slots();
  #stopped = false;

  constructor(runtime: FeatureRuntime, repositories: () => Repository[]) {
    this.#runtime = runtime;
    this.#repositories = repositories;
  }

  /** Takes up a stored job or, given no id, all of them. */
  load(id?: string): Promise<void> {
    return this.transact(({ context, queued }) => {
      const stored = context.table(jobs);
      for (const job of id ? [stored.get(id)] : stored.list()) if (job) queued.push(job);
    });
  }

  /** Stores a delivery, and resolves with its id once it is on disk. */
  receive(repository: Repository, event: string, act: Act | Ignored): Promise<string> {
    this.#slices.giveWay();
    return this.transact((books) => queueAct(books, keyOf(repository), event, act));
  }

  async transact<Result>(work: (books: Books) => Result): Promise<Result> {
    const { result, queued } = await this.#runtime.run({}, (context) => {
      const books = new Books(context);
      return { result: work(books), queued: books.queued };
    });
    for (const job of queued) this.#schedule(job);
    return result;
  }

  /** For deciding, which changes nothing outside and is repeated after a crash, so it need not wait for the disk. */
  #transactEagerly<Result>(work: (books: Books) => Result): Promise<Result> {
    return new Promise((resolve, reject) => {
      this.transact((books) => resolve(work(books))).catch(reject);
    });
  }

  deskFor(repository: Repository, settings: ForgeSettings): Desk {
    const key = keyOf(repository);
    const controller = this.#aborts.get(key) ?? new AbortController();
    this.#aborts.set(key, controller);
    const { signal } = controller;
    // Each call in flight listens, and there may be one for every subject.
    setMaxListeners(0, signal);
    return {
      repository,
      forge: connect(repository, signal),
      settings,
      policy: policyOf(settings, repository),
      clock: this.#runtime.clock,
      signal,
      agents: this.#agents,
      transact: (work) => this.transact(work),
    };
  }

  /** Ends the agents and the calls of repositories that are no longer served, so that their tokens are not used again. */
  abortRemoved(): void {
    const served = this.#repositories().map(keyOf);
    for (const [key, controller] of this.#aborts) {
      if (served.includes(key)) continue;
      controller.abort();
      this.#aborts.delete(key);
    }
  }

  async stop(): Promise<void> {
    this.#stopped = true;
    for (const controller of this.#aborts.values()) controller.abort();
    for (const cancel of this.#timers.values()) cancel();
    await Promise.all(this.#lanes.values());
  }

  #schedule(job: Job): void {
    const { id, due } = job;
    this.#timers.get(id)?.();
    this.#timers.delete(id);
    if (due === undefined || this.#stopped) return;
    const { clock } = this.#runtime;
    const deciding = job.kind === "decide" || job.kind === "settle";
    const lane = `${deciding} ${subjectOf(job)}`;
    const attempt = async (): Promise<void> => {
      if (deciding && !this.#stopped) await this.#slices.next();
      await this.#attempt(id, due, (work) => (deciding ? this.#transactEagerly(work) : this.transact(work)));
    };
    const start = (): void => {
      this.#timers.delete(id);
      this.#inLane(lane, deciding ? () => this.#decisions.run(PARALLEL_DECISIONS, attempt) : attempt);
    };
    if (due <= clock.now()) start();
    else this.#timers.set(id, clock.after(due - clock.now(), start));
  }

  #inLane(lane: string, task: () => Promise<void>): void {
    const tail = (this.#lanes.get(lane) ?? Promise.resolve())
      .then(task)
      .catch((error) => this.#runtime.log(`forge: ${messageOf(error)}`))
      .finally(() => this.#lanes.get(lane) === tail && this.#lanes.delete(lane));
    this.#lanes.set(lane, tail);
  }

  async #attempt(id: string, due: number, transact: Desk["transact"]): Promise<void> {
    if (this.#stopped) return;
    const [job, settings] = await transact(
      ({ context }) => [context.table(jobs).get(id), context.settings(forgeSettings)] as const,
    );
    // It was done, forgotten or put off while it waited in its lane, or the queue has stopped since.
    if (job?.due !== due || this.#stopped) return;
    const repository = this.#repositories().find((each) => keyOf(each) === job.repository);
    const drop = (books: Books): void => books.finish(job, "ignored", "its repository was removed");
    if (!repository) return this.transact(drop);
    const desk = { ...this.deskFor(repository, settings), transact };
    try {
      await perform(desk, job);
    } catch (error) {
      if (this.#stopped) return;
      await this.transact(desk.signal.aborted ? drop : (books) => putOff(books, id, error));
    }
  }
}

function perform(desk: Desk, job: Job): Promise<void> {
  switch (job.kind) {
    case "decide":
      return decide(desk, job);
    case "settle":
      return settle(desk, job);
    case "turn":
      return takeTurn(desk, job);
    case "post":
      return post(desk, job);
  }
}

function putOff(books: Books, id: string, error: unknown): void {
  const job = books.context.table(jobs).get(id);
  if (!job) return;
  const failures = (job.failures ?? 0) + 1;
  // Cutting comes last, since part of a secret would not be recognised.
  const reason = clip(withoutSecrets(books.context, messageOf(error)), LONGEST_REASON);
  if (error instanceof NeedsPerson || failures >= MOST_FAILURES) {
    books.park(job, reason);
    const subject = subjectOf(job);
    const text = `The agent did not answer on ${subject}: ${reason}`;
    books.notify({ key: `failed ${subject}`, text, retry: job.deliveries.at(-1) });
    return;
  }
  const asked = error instanceof ForgeError ? error.wait : 0;
  const wait = Math.max(asked, Math.min(FIRST_WAIT * 2 ** (failures - 1), LONGEST_WAIT));
  books.queue({ ...job, failures, due: books.context.now + wait });
  books.record(job.deliveries, "retrying", `${reason} (next try after ${formatDuration(wait)})`);
}
