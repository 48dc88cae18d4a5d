import { HOUR, isWithin, SECOND } from "../../core/duration.ts";
import { messageOf } from "../../core/errors.ts";
import type { JobKind } from "../../core/feature.ts";
import type { Base } from "../base.ts";
import type { Checks } from "../checks/checks.ts";
import type { Agents } from "../deliver/agents.ts";
import { JobRunner } from "./jobs.ts";
import { Ticks } from "./ticks.ts";
import { keepInboxTrue, prune, SNOOZE_END } from "./upkeep.ts";

/** Timers stand still while the machine sleeps, so with a job pending the wall clock is read at least this often. */
const LONGEST_NAP = 15 * SECOND;

/** The engine's one timer. It turns time into ticks, jobs and upkeep. */
export class Scheduler {
  readonly #base: Base;
  readonly #agents: Agents;
  readonly #ticks: Ticks;
  readonly #jobs: JobRunner;
  readonly #attached = new Set<{ project: string }>();
  #next: { at: number; cancel(): void } | undefined;
  #prunedAt: number | undefined;
  #closed = false;

  constructor(base: Base, checks: Checks, agents: Agents, ownJobs: JobKind[]) {
    const lookAgain = (): void => this.#wakeAt(base.clock.now());
    this.#base = base;
    this.#agents = agents;
    this.#ticks = new Ticks(base, checks, lookAgain);
    const snoozeEnd: JobKind = { name: SNOOZE_END, run: () => keepInboxTrue(base), failed: (_, __, { wait }) => wait };
    this.#jobs = new JobRunner(base, [...ownJobs, snoozeEnd], lookAgain);
    base.bulletins.subscribe((bulletin) => {
      // A project or a job may be new, or a nudge no longer held.
      if (bulletin.type === "changed") lookAgain();
      if (bulletin.type === "event" && bulletin.event.kind === "turn.ended") this.#ticks.turnEnded();
    });
    lookAgain();
  }

  /** Keeps a project's timer rules running until the returned function is called. */
  attach(project: string): () => void {
    const attachment = { project };
    this.#attached.add(attachment);
    this.#wakeAt(this.#base.clock.now());
    return () => this.#attached.delete(attachment);
  }

  /** Those with a live editor, panel or conversation, and the watched ones. */
  activeProjects(): string[] {
    const { store, controls } = this.#base;
    const users = [...this.#attached, ...store.conversations.live()].flatMap(({ project }) => project ?? []);
    return [...new Set([...users, ...controls.switches.watched])];
  }

  close(): void {
    this.#closed = true;
    this.#next?.cancel();
    this.#jobs.close();
  }

  #wakeAt(at: number): void {
    const { clock } = this.#base;
    if (this.#closed || this.#next?.at === at) return;
    this.#next?.cancel();
    this.#next = { at, cancel: clock.after(Math.max(0, at - clock.now()), () => this.#wake()) };
  }

  #wake(): void {
    const now = this.#base.clock.now();
    const nap = now + LONGEST_NAP;
    this.#next = undefined;
    const nextTick = this.#try(() => this.#ticks.startDue(this.activeProjects(), now, () => this.#keepHouse())) ?? nap;
    const nextJob = this.#try(() => this.#jobs.startDue(now)) ?? nap;
    this.#try(() => this.#base.bulletins.offerQueued());
    if (!this.#next) this.#wakeAt(nextJob === Infinity ? nextTick : Math.min(nextTick, nextJob, nap));
  }

  #keepHouse(): void {
    if (this.#closed) return;
    const now = this.#base.clock.now();
    this.#try(() => this.#agents.sweep(now));
    this.#try(() => keepInboxTrue(this.#base));
    if (isWithin(this.#prunedAt, HOUR, now)) return;
    this.#prunedAt = now;
    this.#try(() => prune(this.#base));
  }

  /** One kind of work that fails must not stop the others. */
  #try<Result>(work: () => Result): Result | undefined {
    try {
      return work();
    } catch (error) {
      return void this.#base.log(`A tick failed: ${messageOf(error)}`);
    }
  }
}
