import type { Rule } from "../../core/compile.ts";
import { defineTable } from "../../core/feature.ts";
import type { Store } from "../../store/index.ts";

/** The switches that the person throws. They hold in every project, and win over the config. */
export interface Switches {
  disabled?: boolean;
  focus?: { since: number; until?: number };
  rules: [name: string, switches: RuleSwitches][];
  watched: string[];
  agentHold?: { except: string; reason: string };
}

export interface RuleSwitches {
  enabled?: boolean;
  snoozedUntil?: number;
}

const table = defineTable<Switches>("engine.switches");

/** Snooze and focus are derived from stored times, so neither a restart nor a sleep leaves anything to repair. */
export class Controls {
  readonly #store: Store;
  #switches: Switches = { rules: [], watched: [] };
  #byRule = new Map<string, RuleSwitches>();

  constructor(store: Store) {
    this.#store = store;
    this.#load();
    store.db.onLoss(() => this.#load());
  }

  get switches(): Readonly<Switches> {
    return this.#switches;
  }

  isEnabled(rule: Pick<Rule, "name" | "enabled">): boolean {
    return !this.#switches.disabled && this.isSwitchedOn(rule);
  }

  /** The rule's own switch, whatever the main one says. */
  isSwitchedOn({ name, enabled }: Pick<Rule, "name" | "enabled">): boolean {
    return this.#byRule.get(name)?.enabled ?? enabled;
  }

  snoozedUntil(rule: string, now: number): number | undefined {
    const until = this.#byRule.get(rule)?.snoozedUntil;
    return until !== undefined && until > now ? until : undefined;
  }

  isFocused(now: number): boolean {
    const { focus } = this.#switches;
    return focus !== undefined && now < (focus.until ?? Infinity);
  }

  set(change: Partial<Switches>): void {
    this.#store.rows.put(table, "", "", { ...this.#switches, ...change }, 0);
    this.#load();
  }

  setRule(name: string, change: RuleSwitches): void {
    this.set({ rules: [...new Map(this.#byRule).set(name, { ...this.#byRule.get(name), ...change })] });
  }

  #load(): void {
    this.#switches = this.#store.rows.get(table, "", "") ?? { rules: [], watched: [] };
    this.#byRule = new Map(this.#switches.rules);
  }
}
