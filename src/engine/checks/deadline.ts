import type { Clock } from "../../core/clock.ts";
import { formatDuration } from "../../core/duration.ts";
import type { Context } from "./context.ts";

/** Settles with the work, or rejects as soon as the context is aborted, which its time running out also does. */
export function withinDeadline<Result>(
  work: PromiseLike<Result>,
  context: Context,
  clock: Clock,
  milliseconds: number,
): Promise<Result> {
  const cancel = clock.after(milliseconds, () =>
    context.abort(new Error(`it took more than ${formatDuration(milliseconds)}`)),
  );
  return new Promise<Result>((resolve, reject) => {
    context.signal.addEventListener("abort", () => reject(context.signal.reason));
    work.then(resolve, reject);
  }).finally(cancel);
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
