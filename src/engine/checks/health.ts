import type { Rule } from "../../compile/rule.ts";
import { backoff } from "../../core/backoff.ts";
import { MINUTE, SECOND } from "../../core/duration.ts";

interface Failure {
  error: string;
  count: number;
  at: number;
  retryAt: number;
}

const EVENTS_FORGIVEN = 2;
const FIRST_BACKOFF = 30 * SECOND;
const LONGEST_BACKOFF = 30 * MINUTE;

/** Which rules are failing, by project, so that a rule that breaks in one goes on working in the others. */
export class Health {
  readonly #failures = new Map<string, Map<string | undefined, Failure>>();

  failure(rule: string, project: string | undefined): Failure | undefined {
    return this.#failures.get(rule)?.get(project);
  }

  isBackingOff(rule: string, project: string | undefined, now: number): boolean {
    const failure = this.failure(rule, project);
    return failure !== undefined && now >= failure.at && now < failure.retryAt;
  }

  isFailingAnywhere(rule: string): boolean {
    return Boolean(this.#failures.get(rule)?.size);
  }

  /** An event rule backs off only from its third failure in a row, since the events that it then skips are lost. */
  failed({ name: rule, trigger }: Rule, project: string | undefined, error: string, at: number): Failure {
    const count = (this.failure(rule, project)?.count ?? 0) + 1;
    const strikes = trigger === "event" ? count - EVENTS_FORGIVEN : count;
    const failure = {
      error,
      count,
      at,
      retryAt: at + (strikes > 0 ? backoff(strikes, FIRST_BACKOFF, LONGEST_BACKOFF) : 0),
    };
    this.#failures.set(rule, (this.#failures.get(rule) ?? new Map()).set(project, failure));
    return failure;
  }

  /** Returns whether it had been failing. */
  recovered(rule: string, project: string | undefined): boolean {
    return this.#failures.get(rule)?.delete(project) ?? false;
  }

  forget(rule: string | undefined): void {
    if (rule === undefined) this.#failures.clear();
    else this.#failures.delete(rule);
  }
}

export function brokenRuleKey(rule: string): string {
  return `rule:${rule}`;
}
