import { compileRule } from "../compile/rule.ts";
import type { Outreach } from "../core/channel.ts";
import type { Clock } from "../core/clock.ts";
import type { Feature } from "../core/feature.ts";
import type { AnyRuleDefinition } from "../core/rule.ts";
import { type Settings, settingsSchema } from "../core/settings.ts";
import { validate } from "../core/validation.ts";
import { openStore, type Store } from "../store/index.ts";
import { systemClock } from "../system/clock.ts";
import { Engine } from "./engine.ts";
import { localMachine, type Machine } from "./machine.ts";

export interface EngineOptions {
  /** Each needs a `name`. They run in this process. */
  rules?: readonly AnyRuleDefinition[];
  features?: readonly Feature<unknown>[];
  /** What `config.toml` would hold. */
  config?: Record<string, unknown>;
  /** The default lives in memory. */
  store?: Store;
  clock?: Clock;
  machine?: Partial<Machine>;
  outreach?: Outreach;
  log?(message: string): void;
}

/** An engine in this process, already running. Call `close` to stop its timers. */
export function createEngine(options: EngineOptions = {}): Engine {
  const {
    rules = [],
    features = [],
    config = {},
    store = openStore(),
    clock = systemClock,
    log = console.error,
  } = options;
  const values = validate(settingsSchema(features.flatMap(({ settings = [] }) => settings)), config);
  const settings = (): Settings => values;
  const compiled = rules.map((rule) => compileRule(rule, "createEngine"));
  const engine = new Engine({
    store,
    clock,
    settings,
    features,
    log,
    outreach: options.outreach,
    machine: { ...localMachine(settings), ...options.machine },
  });
  engine.setRules("given", { rules: compiled, level: 1 });
  engine.resume();
  return engine;
}
