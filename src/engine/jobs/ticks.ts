import type { Rule } from "../../compile/rule.ts";
import { isWithin, SECOND } from "../../core/duration.ts";
import { messageOf } from "../../core/errors.ts";
import type { Nudge } from "../../core/nudge.ts";
import { policyOf } from "../../core/policy.ts";
import type { Base } from "../base.ts";
import type { Checks } from "../checks/checks.ts";
import { keyOf } from "../checks/lanes.ts";
import { type Place, placesFor } from "../checks/places.ts";
import { atMost } from "../waiting.ts";

/** Starting a program blocks for a moment, so hooks would stall if many projects began their checks together. */
const PROJECTS_AT_ONCE = 2;
/** A project whose checks take longer than this, such as on a dead remote, lets the next one begin. */
const LONGEST_LEAD = 2 * SECOND;

/** Runs the timer rules of each active project, and rechecks the standing entries of the others. */
export class Ticks {
  readonly #base: Base;
  readonly #checks: Checks;
  readonly #lookAgain: () => void;
  /** By project; `undefined` stands for the user's own tick. */
  #tickedAt = new Map<string | undefined, number>();
  readonly #waiting = new Map<string, () => Promise<unknown>>();
  #running = 0;
  /** By rule and scope: findings held until a turn ends. They then move to `#dueEarly`, for the next tick to check. */
  readonly #awaitingTurnEnd = new Set<string>();
  readonly #dueEarly = new Set<string>();

  constructor(base: Base, checks: Checks, lookAgain: () => void) {
    this.#base = base;
    this.#checks = checks;
    this.#lookAgain = lookAgain;
  }

  /** Returns when the next tick is due. `keepHouse` runs with the user's own. */
  startDue(active: readonly string[], now: number, keepHouse: () => void): number {
    const tickedAt = new Map<string | undefined, number>();
    let next = Infinity;
    for (const project of [undefined, ...active]) {
      const interval = this.#base.settings(project).tick_interval;
      const last = this.#tickedAt.get(project) ?? 0;
      const isDue = !isWithin(last, interval, now);
      tickedAt.set(project, isDue ? now : last);
      next = Math.min(next, (isDue ? now : last) + interval);
      if (!isDue) continue;
      if (project !== undefined) this.#waiting.set(project, () => this.#tick(project));
      else this.#track(this.#tick(undefined, () => this.#queueRechecks(active, keepHouse)));
    }
    this.#tickedAt = tickedAt;
    for (const [project, tick] of this.#waiting) {
      if (this.#running >= PROJECTS_AT_ONCE) break;
      this.#waiting.delete(project);
      this.#running++;
      this.#track(atMost(LONGEST_LEAD, this.#track(tick()), this.#base.clock).then(() => this.#makeWay()));
    }
    return next;
  }

  turnEnded(): void {
    for (const key of this.#awaitingTurnEnd) this.#dueEarly.add(key);
    this.#awaitingTurnEnd.clear();
  }

  #makeWay(): void {
    this.#running--;
    if (this.#waiting.size > 0) this.#lookAgain();
  }

  #track(work: Promise<unknown>): Promise<unknown> {
    const logged = work.catch((error) => this.#base.log(`A tick failed: ${messageOf(error)}`));
    this.#base.work.add(logged);
    return logged;
  }

  async #tick(project: string | undefined, first?: () => void): Promise<unknown> {
    const { machine, registry, store } = this.#base;
    if (project !== undefined && !machine.exists(project)) return undefined;
    const loading = machine.prepare(project);
    if (loading) await loading;
    first?.();
    const round = new Map();
    const checks = registry
      .view(project)
      .timers.filter(({ scope }) => scope === "conversation" || (scope === "user") === (project === undefined))
      .flatMap((rule) => placesFor(rule, { project }, store).map((place) => ({ rule, place })))
      .filter(({ rule, place }) => this.#isDue(rule, place))
      .map(async ({ rule, place }) => {
        const { awaitsTurnEnd } = await this.#checks.run({ rule, place, cause: "timer", round });
        if (awaitsTurnEnd) this.#awaitingTurnEnd.add(keyOf(rule.name, place.scope));
      });
    return Promise.all(checks);
  }

  #isDue({ name, checkInterval }: Rule, { scope }: Place): boolean {
    const { store, clock } = this.#base;
    if (this.#checks.lanes.last(name, scope)) return false;
    if (this.#dueEarly.delete(keyOf(name, scope))) return true;
    // The last check began just after its tick, so a full interval would put every check off by one tick.
    return !isWithin(store.ruleStates.get(name, scope)?.checkedAt, checkInterval * 0.999, clock.now());
  }

  /** No timer runs for an inactive project, and its entries must still clear when they are fixed. */
  #queueRechecks(active: readonly string[], keepHouse: () => void): void {
    const { store, registry, clock } = this.#base;
    keepHouse();
    const due = new Map<string, Map<string, Nudge>>();
    for (const notice of store.nudges.withStatus("open")) {
      const { project } = notice.route;
      if (project === undefined || !policyOf(notice).stands || active.includes(project)) continue;
      const rule = registry.find(project, notice.rule);
      if (rule?.trigger !== "timer" || isWithin(notice.updatedAt, rule.checkInterval * 0.999, clock.now())) continue;
      if (this.#checks.health.isBackingOff(rule.name, project, clock.now())) continue;
      due.set(project, (due.get(project) ?? new Map()).set(keyOf(notice.rule, notice.scope), notice));
    }
    for (const [project, notices] of due) {
      const round = new Map();
      this.#waiting.set(project, () =>
        Promise.all([...notices.values()].map((each) => this.#checks.recheck(each, round))),
      );
    }
    if (due.size > 0) this.#lookAgain();
  }
}
