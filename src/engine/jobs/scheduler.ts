import type { Rule } from "../../core/compile.ts";
import { isWithin, SECOND } from "../../core/duration.ts";
import { messageOf } from "../../core/errors.ts";
import type { Base } from "../base.ts";
import type { Checks } from "../checks/checks.ts";
import type { Dispatcher } from "../checks/dispatcher.ts";
import { keyOf } from "../checks/lanes.ts";
import { type Place, placesFor } from "../checks/places.ts";
import type { Agents } from "../deliver/agents.ts";
import type { Inbox } from "../deliver/inbox.ts";
import type { Intake } from "../intake/intake.ts";
import { Upkeep } from "./upkeep.ts";

/** Timers stand still while the machine sleeps, so with an alarm pending the wall clock is read at least this often. */
const LONGEST_NAP = 15 * SECOND;

export interface SchedulerParts {
  checks: Checks;
  dispatcher: Dispatcher;
  intake: Intake;
  inbox: Inbox;
  agents: Agents;
}

/** Turns time into work: ticks for the active projects, alarms, and upkeep. */
export class Scheduler {
  readonly #base: Base;
  readonly #parts: SchedulerParts;
  readonly #attached = new Set<{ project: string }>();
  /** By project; `undefined` stands for the user's own tick. */
  #tickedAt = new Map<string | undefined, number>();
  /** Rules and scopes whose finding waits for a turn to end, and those that are due whatever their interval. */
  readonly #awaitingTurnEnd = new Set<string>();
  readonly #dueEarly = new Set<string>();
  readonly #upkeep: Upkeep;
  #next: { at: number; cancel(): void } | undefined;
  #closed = false;

  constructor(base: Base, parts: SchedulerParts) {
    this.#base = base;
    this.#parts = parts;
    this.#upkeep = new Upkeep(base, parts.dispatcher);
    base.notices.subscribe((notice) => {
      if (notice.type === "changed") this.wakeSoon();
      if (notice.type !== "event" || notice.event.kind !== "turn.ended") return;
      for (const key of this.#awaitingTurnEnd) this.#dueEarly.add(key);
      this.#awaitingTurnEnd.clear();
    });
    this.wakeSoon();
  }

  /** Keeps a project's timer rules running until the returned function is called. */
  attach(project: string): () => void {
    const attachment = { project };
    this.#attached.add(attachment);
    this.wakeSoon();
    return () => this.#attached.delete(attachment);
  }

  /** Those with a live editor, panel or conversation, and the watched ones. */
  activeProjects(): string[] {
    const { store, controls } = this.#base;
    const users = [...this.#attached, ...store.conversations.live()].flatMap(({ project }) => project ?? []);
    return [...new Set([...users, ...controls.switches.watched])];
  }

  /** Looks again for what is due: a project or an alarm may be new, or a nudge no longer held. */
  wakeSoon(): void {
    const now = this.#base.clock.now();
    if (this.#next?.at !== now) this.#wakeAt(now, now);
  }

  close(): void {
    this.#closed = true;
    this.#next?.cancel();
  }

  #wakeAt(at: number, now: number): void {
    this.#next?.cancel();
    if (!this.#closed) this.#next = { at, cancel: this.#base.clock.after(Math.max(0, at - now), () => this.#wake()) };
  }

  #wake(): void {
    const { clock, store, log } = this.#base;
    const now = clock.now();
    let next = now + LONGEST_NAP;
    try {
      const nextTick = this.#tickAll(now);
      this.#ringAlarms(now);
      this.#parts.agents.offerQueued();
      const alarm = store.alarms.nextTime();
      next = alarm === undefined ? nextTick : Math.min(nextTick, alarm, next);
    } catch (error) {
      log(`A tick failed: ${messageOf(error)}`);
    }
    this.#wakeAt(next, now);
  }

  #ringAlarms(now: number): void {
    const { alarms } = this.#base.store;
    for (let alarm = alarms.firstDue(now); alarm; alarm = alarms.firstDue(now)) {
      const { id, event } = alarm;
      this.#parts.intake.transact((emit) => {
        alarms.delete(id);
        emit(event);
      });
    }
  }

  /** Returns when the next tick is due. */
  #tickAll(now: number): number {
    const tickedAt = new Map<string | undefined, number>();
    let next = Infinity;
    for (const project of [undefined, ...this.activeProjects()]) {
      const interval = this.#base.settings(project).tick_interval;
      const last = this.#tickedAt.get(project);
      const isDue = last === undefined || !isWithin(last, interval, now);
      tickedAt.set(project, isDue ? now : last);
      next = Math.min(next, (isDue ? now : last) + interval);
      if (!isDue) continue;
      const tick = this.#tick(project).catch((error) => this.#base.log(`A tick failed: ${messageOf(error)}`));
      this.#parts.dispatcher.all.add(tick);
    }
    this.#tickedAt = tickedAt;
    return next;
  }

  async #tick(project: string | undefined): Promise<void> {
    const { machine, registry, store, clock } = this.#base;
    if (project !== undefined && !machine.exists(project)) return;
    const loading = machine.prepare(project);
    if (loading) await loading;
    if (this.#closed) return;
    const now = clock.now();
    if (project === undefined) this.#keepHouse(now);

    const round = new Map();
    for (const rule of registry.view(project).timers) {
      if (rule.scope !== "conversation" && (rule.scope === "user") !== (project === undefined)) continue;
      for (const place of placesFor(rule, { project }, store)) {
        if (!this.#isDue(rule, place, now)) continue;
        const check = this.#parts.dispatcher.run({ rule, place, cause: "timer", round }).then(({ awaitsTurnEnd }) => {
          if (awaitsTurnEnd) this.#awaitingTurnEnd.add(keyOf(rule.name, place.scope));
        });
        this.#parts.dispatcher.all.add(check);
      }
    }
  }

  #isDue({ name, checkInterval }: Rule, { scope }: Place, now: number): boolean {
    if (this.#parts.checks.isRunning(name, scope)) return false;
    if (this.#dueEarly.delete(keyOf(name, scope))) return true;
    // Ticks and checks read the clock a moment apart, which must not cost a whole tick.
    return !isWithin(this.#base.store.ruleStates.get(name, scope)?.checkedAt, checkInterval * 0.999, now);
  }

  #keepHouse(now: number): void {
    this.#parts.agents.sweep(now);
    this.#parts.inbox.endSnoozes(now);
    this.#parts.inbox.releaseHeld(now);
    this.#upkeep.run(new Set([undefined, ...this.activeProjects()]), now);
  }
}
