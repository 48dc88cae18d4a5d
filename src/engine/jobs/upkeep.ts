import { DAY, HOUR, isWithin } from "../../core/duration.ts";
import type { Nudge } from "../../core/nudge.ts";
import { EXCERPT_LIFETIME } from "../../store/rows.ts";
import type { Base } from "../base.ts";
import type { Round } from "../checks/context.ts";
import type { Dispatcher } from "../checks/dispatcher.ts";
import { keyOf } from "../checks/lanes.ts";

const HISTORY_LIFETIME = 7 * DAY;
const CONVERSATION_LIFETIME = 30 * DAY;

/** What each tick does besides running rules: it keeps the inbox true and the store within its retention. */
export class Upkeep {
  readonly #base: Base;
  readonly #dispatcher: Dispatcher;
  #recheckedAt = new Map<string, number>();
  #prunedAt: number | undefined;

  constructor(base: Base, dispatcher: Dispatcher) {
    this.#base = base;
    this.#dispatcher = dispatcher;
  }

  run(activeProjects: ReadonlySet<string | undefined>, now: number): void {
    const { store, notices } = this.#base;
    const unattended: Nudge[] = [];
    for (const nudge of store.nudges.withStatus("open")) {
      const reason = this.#reasonToClear(nudge, now);
      if (reason) notices.removed(nudge, "cleared", reason, now);
      else if (nudge.standing && !activeProjects.has(nudge.route.project)) unattended.push(nudge);
    }
    this.#recheck(unattended, now);
    store.ruleStates.flush();
    if (!isWithin(this.#prunedAt, HOUR, now)) this.#prune(now);
  }

  #reasonToClear({ expires = Infinity, standing, route, file, rule: name }: Nudge, now: number): string | undefined {
    const { machine, registry, controls } = this.#base;
    if (expires <= now) return "it went stale";
    if (!standing) return undefined;
    if (route.project !== undefined && !machine.exists(route.project)) return "its project is gone";
    if (file !== undefined && !machine.exists(file)) return "its rule is gone";
    // Until a project's own config has been read, a rule that it enables would look disabled.
    if (machine.prepare(route.project)) return undefined;
    const rule = registry.find(route.project, name);
    return rule && (!controls.isEnabled(rule) || rule.priority === "none") ? "its rule was turned off" : undefined;
  }

  /** No timer runs for these, and they must still clear when they are fixed. */
  #recheck(unattended: Nudge[], now: number): void {
    const recheckedAt = new Map<string, number>();
    const rounds = new Map<string | undefined, Round>();
    for (const nudge of unattended) {
      const { project } = nudge.route;
      const key = keyOf(nudge.rule, nudge.scope);
      const rule = this.#base.registry.find(project, nudge.rule);
      if (rule?.trigger !== "timer" || recheckedAt.has(key)) continue;
      const last = this.#recheckedAt.get(key) ?? nudge.updatedAt;
      const isDue = !isWithin(last, rule.checkInterval, now);
      recheckedAt.set(key, isDue ? now : last);
      rounds.set(project, rounds.get(project) ?? new Map());
      if (isDue) this.#dispatcher.all.add(this.#dispatcher.recheck(nudge, rounds.get(project)));
    }
    this.#recheckedAt = recheckedAt;
  }

  #prune(now: number): void {
    const { store } = this.#base;
    this.#prunedAt = now;
    store.events.deleteBefore(now - HISTORY_LIFETIME);
    store.history.prune(now - HISTORY_LIFETIME);
    store.nudges.deleteSettledBefore(now - HISTORY_LIFETIME);
    store.nudges.removeExcerptsBefore(now - EXCERPT_LIFETIME);
    store.rows.deleteExpired(now);
    store.conversations.deleteEndedBefore(now - CONVERSATION_LIFETIME);
    store.ruleStates.deleteOfUnknownConversations();
    store.db.scrub();
  }
}
