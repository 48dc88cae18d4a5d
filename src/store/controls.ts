import { defineTable } from "../core/table.ts";
import type { Connection } from "./connection.ts";
import type { RowCache } from "./row-cache.ts";
import type { TableRows } from "./rows.ts";

/** The switches that the person throws. They hold in every project, and win over the config. */
export interface Switches {
  disabled?: boolean;
  focus?: { since: number; until?: number };
  rules: [name: string, switches: RuleSwitches][];
  watched: string[];
}

interface Switchable {
  name: string;
  enabled: boolean;
}

export interface RuleSwitches {
  enabled?: boolean;
  snoozedUntil?: number;
}

const table = defineTable<Switches>("engine.switches");

/** Snooze and focus are derived from stored times, so neither a restart nor a sleep leaves anything to repair. */
export class Controls {
  readonly #rows: TableRows;
  /** The store empties it whenever a write is undone, so no switch outlives its row. */
  readonly #cache: RowCache<{ switches: Switches; byRule: Map<string, RuleSwitches> }>;

  constructor(db: Connection, rows: TableRows) {
    this.#rows = rows;
    this.#cache = db.cache();
  }

  get switches(): Readonly<Switches> {
    return this.#read().switches;
  }

  isEnabled(rule: Switchable): boolean {
    return !this.switches.disabled && this.isSwitchedOn(rule);
  }

  /** The rule's own switch, whatever the main one says. */
  isSwitchedOn({ name, enabled }: Switchable): boolean {
    return this.#read().byRule.get(name)?.enabled ?? enabled;
  }

  snoozedUntil(rule: string, now: number): number | undefined {
    const until = this.#read().byRule.get(rule)?.snoozedUntil;
    return until !== undefined && until > now ? until : undefined;
  }

  /** All that can silence a rule. One that does not exist is off. */
  of(name: string, rule: Switchable | undefined, now: number): { main: boolean; own: boolean; snoozedUntil?: number } {
    const own = rule !== undefined && this.isSwitchedOn(rule);
    return { main: !this.switches.disabled, own, snoozedUntil: this.snoozedUntil(name, now) };
  }

  isFocused(now: number): boolean {
    const { focus } = this.switches;
    return focus !== undefined && now < (focus.until ?? Infinity);
  }

  set(change: Partial<Switches>): void {
    this.#rows.put(table, "", "", { ...this.switches, ...change }, 0);
    this.#cache.clear();
  }

  setRule(name: string, change: RuleSwitches): void {
    const { byRule } = this.#read();
    this.set({ rules: [...new Map(byRule).set(name, { ...byRule.get(name), ...change })] });
  }

  #read(): { switches: Switches; byRule: Map<string, RuleSwitches> } {
    return this.#cache.get("", () => {
      const switches = this.#rows.get(table, "", "") ?? { rules: [], watched: [] };
      return { switches, byRule: new Map(switches.rules) };
    });
  }
}
