import type { Rule } from "../compile/rule.ts";
import type { Context } from "../core/context.ts";
import { formatDuration } from "../core/duration.ts";
import type { Git } from "../core/git.ts";
import type { Exec } from "../core/helpers.ts";
import type { CheckResult, RuleContext } from "../core/rule.ts";
import { isPromiseLike } from "../engine/waiting.ts";
import { createGit } from "../git/index.ts";

export const NEEDS_MACHINE = "it needs the live machine";

/** Keeps rules off the machine, whose present state says nothing of the transcript's time. */
export class Fence {
  /** Why each rule was taken out. What it said until then stands. */
  readonly stopped = new Map<string, string>();
  /** How many checks each rule has finished. */
  readonly checks = new Map<string, number>();

  /** The same rule, which falls silent once it runs a program or overruns its timeout. */
  around(rule: Rule): Rule {
    return { ...rule, check: (context) => (this.stopped.has(rule.name) ? undefined : this.#check(rule, context)) };
  }

  #check(rule: Rule, context: RuleContext<string>): ReturnType<Rule["check"]> {
    let abort: AbortController | undefined;
    const stop = (reason: string): Error => {
      const error = new Error(reason);
      this.stopped.set(rule.name, reason);
      abort?.abort(error);
      return error;
    };
    const exec: Exec = () => Promise.reject(stop(NEEDS_MACHINE));
    // Agents seldom write ignored files, and counting source writes should not hang on that one question.
    const git = (): Git => ({ ...createGit(exec), isIgnored: async () => false });
    const shared: Context["shared"] = (_, compute) => compute({ exec, git: git() });
    const replaced: Record<PropertyKey, () => unknown> = {
      exec: () => exec,
      git,
      shared: () => shared,
      signal: () => {
        abort ??= new AbortController();
        return abort.signal;
      },
    };
    // A context makes its parts on first use, so it cannot be copied.
    const fenced = new Proxy(context, {
      get: (real, key) => (Object.hasOwn(replaced, key) ? replaced[key]?.() : Reflect.get(real, key)),
    });

    const finish = (result: CheckResult): CheckResult => {
      if (this.stopped.has(rule.name)) return undefined;
      this.checks.set(rule.name, (this.checks.get(rule.name) ?? 0) + 1);
      return result;
    };
    const result = rule.check(fenced);
    if (!isPromiseLike(result)) return finish(result);
    // The engine's own deadline is on the replay's clock, which stands still while a check runs.
    const deadline = setTimeout(() => stop(`it took more than ${formatDuration(rule.timeout)}`), rule.timeout);
    return Promise.resolve(result)
      .then(finish, (error) => (this.stopped.has(rule.name) ? undefined : Promise.reject(error)))
      .finally(() => clearTimeout(deadline));
  }
}
