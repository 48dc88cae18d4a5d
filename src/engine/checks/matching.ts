import { surroundingsAt } from "../../compile/local.ts";
import type { Rule } from "../../compile/rule.ts";
import { ALWAYS, type Facts, factsOf, type Judgement, Sieve } from "../../conditions/index.ts";
import type { Event, Route } from "../../core/event.ts";
import { policyOf } from "../../core/policy.ts";
import type { Scope } from "../../core/rule.ts";
import type { RuleState } from "../../store/rule-states.ts";
import type { Base } from "../base.ts";
import type { CheckRequest } from "./check-context.ts";
import { type Place, placesFor, stateKey } from "./places.ts";

export type Match = Pick<CheckRequest, "rule" | "place" | "matched">;

/** Says which rules an event is for. It makes no context, and runs none of their code. */
export class Matching {
  readonly #base: Base;
  /** By the list of a project's rules on one kind, which is a new one whenever they change. */
  readonly #sieves = new WeakMap<readonly Rule[], { sieve: Sieve<Rule>; lastEventAt: number }>();

  constructor(base: Base) {
    this.#base = base;
  }

  /** Counts towards `after`, and notes each miss for `why`. An event that comes `again` is not counted twice. */
  matches(event: Event, { again = false } = {}): Match[] {
    const { registry, store } = this.#base;
    const view = registry.view(event.project);
    if (event.kind === "context.compacted") this.#rearm(view.byName.values(), event);
    const rules = view.byKind.get(event.kind);
    if (!rules) return [];
    // A rule that counts must see its misses too.
    const sieve =
      this.#sieves.get(rules)?.sieve ?? new Sieve(rules, (rule) => (rule.after > 1 ? undefined : rule.condition));
    this.#sieves.set(rules, { sieve, lastEventAt: event.at });

    const facts = this.factsAt(event, event);
    const places: Partial<Record<Scope, Place[]>> = {};
    const matches: Match[] = [];
    for (const rule of sieve.sift(facts)) {
      if (again && rule.after > 1) continue;
      places[rule.scope] ??= placesFor(rule, event, store);
      const own = places[rule.scope] ?? [];
      for (const place of own.length === 0 && rule.scope === "conversation" ? this.#withNobody(rule, event) : own) {
        const seen = place.route.conversation === event.conversation ? facts : this.factsAt(place.route, event);
        const match = this.#match(rule, place, seen, event.at);
        if (match) matches.push(match);
      }
    }
    return matches;
  }

  factsAt(route: Route, event: Parameters<typeof factsOf>[0] = {}): Facts {
    const { store, machine } = this.#base;
    const conversation = store.conversations.get(route.conversation);
    return factsOf(
      event,
      conversation,
      surroundingsAt(route.project ?? conversation?.cwd ?? machine.home, machine.home),
    );
  }

  /** For `why`: the latest event that the index may have kept from this rule, and the condition that it indexes. */
  lastSifted(project: string | undefined, rule: Rule): RuleState["quiet"] {
    const { byKind } = this.#base.registry.view(project);
    const [latest] = rule.on
      .flatMap((kind) => this.#sieves.get(byKind.get(kind) ?? []) ?? [])
      .sort((a, b) => b.lastEventAt - a.lastEventAt);
    const unmet = latest?.sieve.reasonFor(rule);
    return latest && unmet ? { at: latest.lastEventAt, unmet } : undefined;
  }

  #match(rule: Rule, place: Place, facts: Facts, now: number): Match | undefined {
    const { condition, after, once } = rule;
    if (!condition && after === 1 && !once) return { rule, place, matched: () => ALWAYS.judge(facts).matched() };
    const { controls, store } = this.#base;
    const isOff = !controls.isEnabled(rule) || controls.snoozedUntil(rule.name, now) !== undefined;
    if (isOff && policyOf(rule).disabled !== "hold") return undefined;
    let judgement: Judgement;
    try {
      judgement = (condition ?? ALWAYS).judge(facts);
    } catch (error) {
      // A condition that throws is treated as a check that throws: the rule is reported as broken, and backs off.
      return { rule: { ...rule, isPlain: false, check: () => Promise.reject(error) }, place };
    }

    const key = stateKey(rule, place);
    const { streak = 0, hasSpoken, checkedAt = 0 } = store.ruleStates.get(rule.name, place.scope) ?? {};
    const count = judgement.failed ? 0 : streak + 1;
    if (count % after !== streak) this.#base.write(() => store.ruleStates.update({ ...key, streak: count % after }));
    const unmet =
      judgement.failed ??
      (once && hasSpoken ? '"once": it has spoken here, and will again after a compaction' : undefined) ??
      (count < after ? `"after: ${after}": this was match ${count} in a row` : undefined);
    if (unmet === undefined && judgement.failed === undefined) return { rule, place, matched: judgement.matched };
    store.ruleStates.noteCheck(key.rule, key.scope, key.project, checkedAt, { at: now, unmet });
    return undefined;
  }

  #rearm(rules: Iterable<Rule>, event: Event): void {
    const { store, write } = this.#base;
    for (const rule of [...rules].filter(({ once }) => once)) {
      for (const { scope } of placesFor(rule, event, store)) write(() => store.ruleStates.rearm(rule.name, scope));
    }
  }

  /** No conversation is there for the event. A rule still runs if its finding would go to the person instead. */
  #withNobody(rule: Rule, event: Event): Place[] {
    const scope = `project:${event.project ?? ""}`;
    if (policyOf(rule).noAgent === "inbox") return [{ scope, route: event }];
    const quiet = { at: event.at, note: "there was no live conversation" };
    this.#base.store.ruleStates.noteCheck(rule.name, scope, event.project, event.at, quiet);
    return [];
  }
}
