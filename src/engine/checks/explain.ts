import type { Rule } from "../../compile/rule.ts";
import { formatDuration, formatRelative, isWithin } from "../../core/duration.ts";
import type { Decision } from "../../core/nudge.ts";
import type { RuleState } from "../../store/rule-states.ts";
import type { Base } from "../base.ts";
import { withNote } from "../decide/transition.ts";
import type { Checks } from "./checks.ts";

/** A rule as `list` shows it. */
export interface RuleStatus
  extends Pick<Rule, "name" | "label" | "description" | "source" | "trigger" | "scope" | "to" | "priority"> {
  /** Its trigger in words: `every 5m`, `on turn.ended` or `manual`. */
  when: string;
  on: readonly string[];
  enabled: boolean;
  state: "on" | "off" | "snoozed" | "broken";
  /** For a guard: what it does while the daemon is stopped. */
  withoutDaemon?: "holds" | "lets go";
  error?: string;
  snoozedUntil?: number;
  lastCheckedAt?: number;
  lastFiredAt?: number;
  /** When it next may speak, in words. */
  next: string;
}

/** A decision, or the rule's present standing where that explains more. */
export interface Explanation extends Omit<Decision, "outcome"> {
  outcome: Decision["outcome"] | "disabled" | "snoozed" | "waiting";
  next?: string;
}

/** Says what each rule is doing, and why. */
export class Explainer {
  readonly #base: Base;
  readonly #checks: Checks;
  readonly #isActive: (project: string | undefined) => boolean;

  constructor(base: Base, checks: Checks, isActive: (project: string | undefined) => boolean) {
    this.#base = base;
    this.#checks = checks;
    this.#isActive = isActive;
  }

  rules(project: string | undefined): RuleStatus[] {
    const states = this.#statesByRule(project);
    const isActive = this.#isActive(project);
    return [...this.#base.registry.view(project).byName.values()].map((rule) =>
      this.#statusOf(rule, project, states.get(rule.name) ?? [], isActive),
    );
  }

  /** The newest first. Each rule's first line also says when it next may speak. */
  why(project: string | undefined, only: string | undefined): Explanation[] {
    const { store, clock } = this.#base;
    const now = clock.now();
    const states = this.#statesByRule(project);
    const lines: Explanation[] = store.history.recent(project, only, only === undefined ? 100 : 50);
    const statuses = this.rules(project).filter(({ name }) => only === undefined || name === only);
    for (const { name: rule, state, snoozedUntil, error } of statuses) {
      if (error && !lines.some((line) => line.rule === rule && line.reason === error)) {
        lines.unshift({ at: now, rule, outcome: "broken", reason: error });
      }
      const quiet = this.#lastQuiet(project, rule, states.get(rule) ?? []);
      if (quiet) {
        const reason = quiet.unmet ?? withNote("it checked and found nothing", quiet.note);
        lines.push({ at: quiet.at, rule, outcome: "quiet", reason });
      }
      if (snoozedUntil)
        lines.unshift({ at: now, rule, outcome: "snoozed", reason: "the rule is snoozed", until: snoozedUntil });
      if (state === "off" && (only !== undefined || states.has(rule))) {
        lines.unshift({ at: now, rule, outcome: "disabled", reason: "the rule is disabled" });
      }
    }
    if (only !== undefined && lines.length === 0)
      lines.push({ at: now, rule: only, outcome: "waiting", reason: "it has not run here yet" });
    lines.sort((a, b) => b.at - a.at);
    for (const { name, next } of statuses) Object.assign(lines.find(({ rule }) => rule === name) ?? {}, { next });
    return lines;
  }

  #lastQuiet(project: string | undefined, name: string, states: RuleState[]): RuleState["quiet"] {
    const sifted = this.#checks.matching.lastSifted(project, this.#base.registry.require(project, name));
    const [noted] = states.flatMap(({ quiet }) => quiet ?? []).sort((a, b) => b.at - a.at);
    const lastSeenAt = Math.max(noted?.at ?? 0, ...states.map(({ checkedAt }) => checkedAt));
    return sifted && sifted.at > lastSeenAt ? sifted : noted;
  }

  #statesByRule(project: string | undefined): Map<string, RuleState[]> {
    const states = new Map<string, RuleState[]>();
    for (const state of this.#base.store.ruleStates.forProject(project)) {
      if (!states.get(state.rule)?.push(state)) states.set(state.rule, [state]);
    }
    return states;
  }

  #statusOf(rule: Rule, project: string | undefined, states: RuleState[], isActive: boolean): RuleStatus {
    const { controls, clock } = this.#base;
    const now = clock.now();
    const { name, label, description, source, trigger, on, scope, to, priority } = rule;
    const enabled = controls.isEnabled(rule);
    const snoozedUntil = controls.snoozedUntil(name, now);
    const failure = this.#checks.health.failure(name, project) ?? this.#checks.health.failure(name, undefined);
    const lastCheckedAt =
      Math.max(0, ...states.map(({ checkedAt, quiet }) => Math.max(checkedAt, quiet?.at ?? 0))) || undefined;
    const lastFiredAt = Math.max(0, ...states.map(({ notifiedAt = 0 }) => notifiedAt)) || undefined;

    const endOf = (since: number | undefined, span: number): number =>
      isWithin(since, span, now) ? (since ?? 0) + span : 0;
    const [latest] = states;
    const pauses = [
      failure?.retryAt ?? 0,
      endOf(latest?.notifiedAt, rule.cooldown),
      endOf(latest?.checkedAt, rule.checkInterval),
    ];
    const blockedUntil = Math.max(snoozedUntil ?? 0, ...(rule.guard ? [] : pauses));
    return {
      name,
      label,
      description,
      source,
      trigger,
      on,
      scope,
      to,
      priority,
      enabled,
      withoutDaemon: rule.guard && (rule.isPlain || rule.guard.onError === "deny" ? "holds" : "lets go"),
      snoozedUntil,
      when:
        trigger === "timer"
          ? `every ${rule.checkInterval > 0 ? formatDuration(rule.checkInterval) : "tick"}`
          : trigger === "event"
            ? `on ${on.join(", ")}`
            : trigger,
      state: !enabled ? "off" : failure || rule.fault ? "broken" : snoozedUntil ? "snoozed" : "on",
      error: rule.fault ?? failure?.error,
      lastCheckedAt,
      lastFiredAt,
      next: this.#nextChance(rule, blockedUntil > now ? formatRelative(blockedUntil, now) : undefined, isActive),
    };
  }

  #nextChance(rule: Rule, wait: string | undefined, isActive: boolean): string {
    const { controls } = this.#base;
    if (rule.fault) return "once its file is fixed";
    if (controls.switches.disabled) return "after `tactful enable`";
    if (!controls.isEnabled(rule)) return `after \`tactful enable ${rule.name}\``;
    if (rule.priority === "none" && !rule.guard) return "never, as its priority is none";
    if (rule.trigger === "manual") return `when you run \`tactful check ${rule.name}\``;
    if (rule.trigger === "event")
      return `on the next ${rule.on.join(" or ")}${wait ? `, ${wait} at the earliest` : ""}`;
    if (!isActive && rule.scope !== "user")
      return "once an editor, agent or panel is open here, or after `tactful watch`";
    return wait ?? "at the next tick";
  }
}
