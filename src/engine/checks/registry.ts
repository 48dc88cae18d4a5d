import type { Rule } from "../../core/compile.ts";
import { Refusal, unknownWord } from "../../core/errors.ts";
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

const MOST_VIEWS = 500;

export class Registry {
  readonly #settings: SettingsSource;
  readonly #sets = new Map<string, RuleSet>();
  readonly #views = new Map<string | undefined, { settings: Settings; view: RuleView }>();

  constructor(settings: SettingsSource) {
    this.#settings = settings;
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
    for (const { rules, projects } of [...this.#sets.values()].sort((a, b) => a.level - b.level)) {
      if (projects && !projects.includes(project)) continue;
      for (const rule of rules) {
        const { enabled = rule.enabled, priority = rule.priority, ...times } = overrides.get(rule.name) ?? {};
        const interval = rule.interval?.((section) => valuesOf(section, settings)) ?? rule.checkInterval;
        const { cooldown = rule.cooldown, check_interval = interval } = times;
        byName.set(rule.name, { ...rule, enabled, priority, cooldown, checkInterval: check_interval });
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
