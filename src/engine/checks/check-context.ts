import type { Rule } from "../../compile/rule.ts";
import type { Matched } from "../../core/conditions.ts";
import type { Event } from "../../core/event.ts";
import type { Cause, RuleContext } from "../../core/rule.ts";
import { clip } from "../../core/text.ts";
import { maskSecrets } from "../../secrets/index.ts";
import type { Base } from "../base.ts";
import type { Withdrawal } from "../intake/changes.ts";
import { type ContextOptions, EngineContext } from "./context.ts";
import type { Place } from "./places.ts";
import { OUTSIDER } from "./registry.ts";

export interface CheckRequest extends Pick<ContextOptions, "round" | "byPerson" | "trigger"> {
  rule: Rule;
  place: Place;
  cause: Cause;
  event?: Event;
  /** What met the rule's conditions, once they have been judged. */
  matched?(): Matched;
  /** Its event came of a tool call that has just finished. */
  followsCall?: boolean;
  /** When it began, if its findings are to be checked again after a wait. */
  checkedAt?: number;
  /** What it gave `why`, once it has run. */
  note?: string;
}

/** The context of a rule's check or handler. */
export class CheckContext extends EngineContext implements Omit<RuleContext, "event"> {
  readonly rule: Rule;
  readonly cause: Cause;
  readonly event: Event | undefined;
  note: string | undefined;
  readonly #scope: string;
  readonly #matched: CheckRequest["matched"];
  #memory: { saved: string; live: Record<string, unknown> } | undefined;

  constructor(
    base: Base,
    { rule, place, cause, event, matched, round, byPerson, trigger }: CheckRequest,
    now?: number,
  ) {
    super(base, place.route, { author: rule.feature ?? OUTSIDER, round, byPerson, trigger, now });
    this.rule = rule;
    this.cause = cause;
    this.event = event;
    this.#scope = place.scope;
    this.#matched = matched;
    if (!rule.feature) this.jobPrefix = `${rule.name}\n${place.scope}\n`;
  }

  get matched(): Matched {
    const matched = this.#matched?.() ?? { paths: [] };
    // It ends up in texts that are stored.
    return { ...matched, command: matched.command && maskSecrets(matched.command) };
  }

  get state(): Record<string, unknown> {
    if (!this.#memory) {
      const saved = this.#storedState();
      this.#memory = { saved, live: JSON.parse(saved) };
    }
    return this.#memory.live;
  }

  isWithdrawnBy({ rule, conversation, key }: Withdrawal): boolean {
    return rule === this.rule.name && key === undefined && this.#scope === `conversation:${conversation}`;
  }

  /** The state as JSON, if this code changed it. A handler can run beside a check, so the two are merged by key. */
  changedState(): string | undefined {
    if (!this.#memory) return undefined;
    const { saved, live } = this.#memory;
    const json = JSON.stringify(live);
    if (json === saved) return undefined;
    const stored = this.#storedState();
    if (stored === saved) return json;
    const before = JSON.parse(saved);
    const changed = Object.keys({ ...before, ...live })
      .filter((key) => JSON.stringify(live[key]) !== JSON.stringify(before[key]))
      .map((key) => [key, live[key]]);
    return JSON.stringify({ ...JSON.parse(stored), ...Object.fromEntries(changed) });
  }

  #storedState(): string {
    return this.base.store.ruleStates.get(this.rule.name, this.#scope)?.memory ?? "{}";
  }

  get clear(): RuleContext["clear"] {
    return (key) => void this.pending.withdrawals.push({ rule: this.rule.name, scope: this.#scope, key });
  }

  get explain(): RuleContext["explain"] {
    return (note) => {
      this.note = clip(String(note), 300);
    };
  }
}
