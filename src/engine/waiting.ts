import type { Clock } from "../core/clock.ts";

/** How long a hook waits for the rules. */
export const LONGEST_WAIT_FOR_RULES = 300;

/** Work under way, which may start more. */
export class Pending {
  readonly #promises = new Set<Promise<unknown>>();

  get isEmpty(): boolean {
    return this.#promises.size === 0;
  }

  add(promise: Promise<unknown>): void {
    const forget = (): boolean => this.#promises.delete(promise);
    this.#promises.add(promise);
    promise.then(forget, forget);
  }

  async settled(): Promise<void> {
    while (this.#promises.size > 0) await Promise.allSettled(this.#promises);
  }
}

/** Waits for the work, but no longer than this. The work goes on. */
export function atMost(milliseconds: number, work: Promise<unknown>, clock: Clock): Promise<void> {
  return new Promise((resolve) => {
    const cancel = clock.after(milliseconds, resolve);
    const done = (): void => {
      cancel();
      resolve();
    };
    work.then(done, done);
  });
}

export function isPromiseLike(value: unknown): value is PromiseLike<unknown> {
  return typeof (value as PromiseLike<unknown> | undefined)?.then === "function";
}
