import { basename } from "node:path";
import { BUILT_IN, compileRule, type Rule } from "../../compile/rule.ts";
import { Refusal, unknownWord } from "../../core/errors.ts";
import type { Feature, Listener } from "../../core/feature.ts";
import { policyOf } from "../../core/policy.ts";
import { type Settings, type SettingsSource, valuesOf } from "../../core/settings.ts";

/** The rules of one origin: the built-ins, a folder, an editor. */
export interface RuleSet {
  rules: readonly Rule[];
  /** Without it, they apply everywhere. `undefined` stands for outside any project. */
  projects?: readonly (string | undefined)[];
  /** Where two sets have a rule of one name, the higher level wins. */
  level: number;
}

/** The rules of one project, with its config applied. */
export interface RuleView {
  byName: ReadonlyMap<string, Rule>;
  byKind: ReadonlyMap<string, readonly Rule[]>;
  timers: readonly Rule[];
}

/** The author of what no feature wrote: a user's rule, or a script. */
export const OUTSIDER = "outsider";
export const ENGINE = "engine";

const MOST_VIEWS = 500;

export function builtInRules(features: readonly Feature<unknown>[]): Rule[] {
  return features.flatMap(({ name, rules = [] }) =>
    rules.map((rule) => ({ ...compileRule(rule, BUILT_IN), feature: name })),
  );
}

/** The rules in force, and all else that features declare about events. */
export class Registry {
  readonly #settings: SettingsSource;
  readonly #features: readonly Feature<unknown>[];
  readonly #builtIn: Rule[];
  readonly #sets = new Map<string, RuleSet>();
  readonly #views = new Map<string | undefined, { settings: Settings; view: RuleView }>();
  readonly #listeners = new Map<string, { listener: Listener; feature: string }[]>();

  constructor(settings: SettingsSource, features: readonly Feature<unknown>[]) {
    this.#settings = settings;
    this.#features = features;
    this.#builtIn = builtInRules(features);
    this.set(BUILT_IN, { rules: this.#builtIn, level: 0 });
    for (const { name: feature, listeners = [] } of features) {
      for (const listener of listeners) {
        for (const kind of listener.on) this.#listeners.set(kind, [...this.listenersFor(kind), { listener, feature }]);
      }
    }
  }

  listenersFor(kind: string): { listener: Listener; feature: string }[] {
    return this.#listeners.get(kind) ?? [];
  }

  countsAsPrompt(kind: string): boolean {
    return this.#features.some(({ promptEvents }) => promptEvents?.includes(kind));
  }

  /** Refuses a kind of event or job that is another's. Rules and listeners trust these to come from their owner. */
  requireOwner(kind: string, author: string | undefined): void {
    const owner = this.#features.find(
      ({ events, jobs }) => events?.includes(kind) || jobs?.some(({ name }) => name === kind),
    );
    if (owner && author !== undefined && owner.name !== author)
      throw new Refusal(`Events such as ${kind} are Tactful's own to emit.`);
  }

  /**
   * A rule replaces a built-in one of its name, unless that would silently lose reminders, answers or reports of
   * faults, which it does not listen for. It then goes by its file's name, and both run.
   */
  nameOf({ name, on, source, feature }: Rule): string {
    const namesake = feature ? undefined : this.#builtIn.find((builtIn) => builtIn.name === name);
    const isNeeded = namesake && (namesake.feature === ENGINE || policyOf(namesake).disabled === "hold");
    if (!isNeeded || namesake.on.some((kind) => on.includes(kind))) return name;
    return source.startsWith("/") ? basename(source) : `${name}.${source}`;
  }

  /** Returns the set that it replaces. */
  set(id: string, set: RuleSet | undefined): RuleSet | undefined {
    const previous = this.#sets.get(id);
    if (set) this.#sets.set(id, set);
    else this.#sets.delete(id);
    this.#views.clear();
    return previous;
  }

  view(project: string | undefined): RuleView {
    const settings = this.#settings(project);
    const cached = this.#views.get(project);
    if (cached?.settings === settings) return cached.view;
    if (this.#views.size >= MOST_VIEWS) this.#views.clear();
    const view = this.#build(project, settings);
    this.#views.set(project, { settings, view });
    return view;
  }

  find(project: string | undefined, name: string): Rule | undefined {
    return this.view(project).byName.get(name);
  }

  /** Refuses a name that it does not know, and offers the nearest. */
  require(project: string | undefined, name: string): Rule {
    const rule = this.find(project, name);
    if (!rule) throw new Refusal(unknownWord("rule", name, [...this.view(project).byName.keys()]));
    return rule;
  }

  #build(project: string | undefined, settings: Settings): RuleView {
    const byName = new Map<string, Rule>();
    const overrides = new Map(Object.entries(settings.rules));
    const sections = this.#features.flatMap((feature) => feature.settings ?? []);
    const implied = Object.assign({}, ...sections.map((section) => section.rules?.(valuesOf(section, settings))));
    for (const { rules, projects } of [...this.#sets.values()].sort((a, b) => a.level - b.level)) {
      if (projects && !projects.includes(project)) continue;
      for (const rule of rules) {
        const name = this.nameOf(rule);
        const { check_interval, ...configured } = { ...(rule.feature && implied[name]), ...overrides.get(name) };
        byName.set(name, { ...rule, ...configured, name, checkInterval: check_interval ?? rule.checkInterval });
      }
    }
    const byKind = new Map<string, Rule[]>();
    for (const rule of byName.values()) {
      for (const kind of rule.on) {
        if (!byKind.get(kind)?.push(rule)) byKind.set(kind, [rule]);
      }
    }
    return { byName, byKind, timers: [...byName.values()].filter(({ trigger }) => trigger === "timer") };
  }
}
