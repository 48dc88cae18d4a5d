import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Rule } from "../compile/rule.ts";
import type { ConfigLayer } from "../config/parse.ts";
import { messageOf, Refusal } from "../core/errors.ts";
import { defineTable } from "../core/table.ts";
import type { Engine } from "../engine/engine.ts";
import { EVENT_KINDS } from "../features/index.ts";
import { hosts } from "../hosts/index.ts";
import { RuleFolder } from "../rules/folder.ts";
import { FolderWatch } from "../rules/folder-watch.ts";
import { mayGuard } from "../rules/markdown.ts";
import { type Survey, survey } from "../rules/survey.ts";
import type { Trust } from "../rules/trust.ts";
import type { WorkerRunner } from "../rules/worker/runner.ts";
import type { Store } from "../store/index.ts";
import type { Paths } from "../system/paths.ts";
import { LEVELS, type SettingsBook } from "./settings-book.ts";

export interface FolderParts {
  engine: Engine;
  store: Store;
  paths: Paths;
  settings: SettingsBook;
  trust: Trust;
  runner: WorkerRunner;
}

export type TrustState = "nothing to trust" | "untrusted" | "changed" | "trusted";

const lastGoodConfig = defineTable<ConfigLayer>("daemon.config");

/** One folder of config and rules, the user's or a project's, kept in step with the disk. */
export class ConfigFolder {
  readonly path: string;
  trustState: TrustState = "trusted";
  configFault: string | undefined;
  /** Its config has been read without fault since the daemon started. */
  hasLoadedConfig = false;
  loading: Promise<unknown> | undefined;
  readonly #parts: FolderParts;
  readonly #project: string | undefined;
  readonly #id: string;
  readonly #ruleFolder: RuleFolder;
  #survey: Survey | undefined;
  #watch: FolderWatch | undefined;
  #rules: Rule[] = [];
  /** The rules that were guards when they last loaded. */
  readonly #guardNames = new Set<string>();

  constructor(parts: FolderParts, project: string | undefined) {
    this.#parts = parts;
    this.#project = project;
    this.path = project === undefined ? dirname(parts.paths.config) : join(project, ".tactful");
    this.#id = `folder:${this.path}`;
    this.#ruleFolder = new RuleFolder(parts.runner, { kinds: EVENT_KINDS, hosts }, (rules) => this.#publish(rules));
  }

  get ruleNames(): string[] {
    return this.#survey?.rules.map(({ name }) => name) ?? [];
  }

  takeSurvey(): Survey {
    return survey(this.path, this.#project);
  }

  /** `otherRules` gives the rules from elsewhere that its config may name. */
  refresh(otherRules: () => string[], { force = false, thorough = false } = {}): void {
    const project = this.#project;
    const { trust } = this.#parts;
    if (!force && this.#watch?.isCurrent({ thorough })) return;
    // A stranger's files are not even read.
    const isOurs = project === undefined || (existsSync(this.path) && trust.wasEverGiven(project));
    const found = isOurs ? this.takeSurvey() : undefined;
    const before = this.trustState;
    this.#survey = found;
    this.#watch?.close();
    this.#watch = found && new FolderWatch(found, join(this.path, "rules"));
    this.trustState = this.#trustStateOf(found);
    if (!found && !force && before === this.trustState) return;

    const usable = this.trustState === "trusted" ? found : undefined;
    this.#reportTrust();
    this.#loadConfig(usable?.config, () => [...otherRules(), ...this.ruleNames]);
    const loading = this.#ruleFolder.update(usable?.rules ?? [])?.finally(() => {
      if (this.loading === loading) this.loading = undefined;
    });
    this.loading = loading;
  }

  #trustStateOf(found: Survey | undefined): TrustState {
    const { paths, trust } = this.#parts;
    if (this.#project === undefined) return "trusted";
    const isEmpty = !["config.toml", "rules"].some((name) => existsSync(join(this.path, name)));
    if (isEmpty || this.path === dirname(paths.config)) return "nothing to trust";
    if (!found) return "untrusted";
    return trust.covers(this.#project, found) ? "trusted" : "changed";
  }

  #reportTrust(): void {
    const text = `The files in ${this.path} have changed, so they do not count until you run \`tactful trust\` again.`;
    const isChanged = this.trustState === "changed";
    const priority = isChanged && this.ruleNames.some((name) => this.#isGuard(name)) ? "normal" : "low";
    this.#parts.engine.reportProblem(`trust:${this.path}`, isChanged ? text : undefined, this.#project, priority);
  }

  #isGuard(name: string): boolean {
    const text = this.#survey?.rules.find((file) => file.name === name)?.text;
    return this.#guardNames.has(name) || mayGuard(text ?? "");
  }

  #loadConfig(config: Survey["config"], ruleNames: () => string[]): void {
    const { engine, settings, store } = this.#parts;
    const restricted = this.#project !== undefined;
    let values: ConfigLayer | undefined;
    try {
      if (config?.fault) throw new Refusal(config.fault);
      values = config && settings.format.parse(config.text, config.path, { ruleNames: ruleNames(), restricted });
      store.rows.put(lastGoodConfig, "", this.path, values, 0);
      this.configFault = undefined;
      this.hasLoadedConfig = true;
    } catch (error) {
      this.configFault = messageOf(error);
      values = store.rows.get(lastGoodConfig, "", this.path);
    }
    settings.set(this.#id, values && { values, ...this.#reach() });
    const text = this.configFault && `${this.configFault} The last good config stays in force.`;
    engine.reportProblem(`config:${this.path}`, text, this.#project);
  }

  #publish(rules: Rule[]): void {
    const { engine } = this.#parts;
    const previous = this.#rules;
    if (previous.length === 0 && rules.length === 0) return;
    this.#rules = rules;
    engine.setRules(this.#id, { rules, ...this.#reach() });
    const names = this.trustState === "trusted" ? this.ruleNames : [];
    // What an event rule found cannot be found again, so it outlasts a rule that may be back in a moment.
    for (const rule of previous) {
      if (rule.trigger !== "event" && !names.includes(rule.name))
        engine.withdraw(rule, this.#project, "its rule is gone");
    }
    for (const rule of rules) {
      if (rule.guard) this.#guardNames.add(rule.name);
      else if (!rule.fault) this.#guardNames.delete(rule.name);
      else if (!previous.includes(rule)) engine.reportBrokenRule(rule, this.#project, this.#isGuard(rule.name));
    }
  }

  #reach(): { level: number; projects?: string[] } {
    return this.#project === undefined ? { level: LEVELS.user } : { level: LEVELS.project, projects: [this.#project] };
  }
}
