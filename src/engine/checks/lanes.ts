import type { Awaitable } from "../../core/rule.ts";

const LONGEST_QUEUE = 10_000;

/** Runs work in order for each rule and scope. Work on a free lane starts at once, and must not throw. */
export class Lanes {
  readonly #lanes = new Map<string, { last: Promise<unknown>; length: number }>();

  /** Settles when the lane is free. Undefined if it is free now. */
  last(rule: string, scope: string): Promise<unknown> | undefined {
    return this.#lane(rule, scope)?.last;
  }

  isFull(rule: string, scope: string): boolean {
    return (this.#lane(rule, scope)?.length ?? 0) >= LONGEST_QUEUE;
  }

  run<Result>(rule: string, scope: string, work: () => Awaitable<Result>): Awaitable<Result> {
    const ahead = this.#lane(rule, scope);
    const result = ahead ? ahead.last.then(work, work) : work();
    if (!(result instanceof Promise)) return result;

    const key = keyOf(rule, scope);
    const lane = ahead ?? { last: result, length: 0 };
    lane.length++;
    this.#lanes.set(key, lane);
    const done = result.finally(() => {
      if (--lane.length === 0) this.#lanes.delete(key);
    });
    lane.last = done;
    return done;
  }

  #lane(rule: string, scope: string): { last: Promise<unknown>; length: number } | undefined {
    return this.#lanes.size === 0 ? undefined : this.#lanes.get(keyOf(rule, scope));
  }
}

export function keyOf(rule: string, scope: string): string {
  return `${rule}\n${scope}`;
}
