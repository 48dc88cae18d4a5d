import { formatDuration } from "../../core/duration.ts";
import { Refusal } from "../../core/errors.ts";
import type { FeatureRuntime } from "../../core/feature.ts";
import type { Awaitable } from "../../core/rule.ts";
import type { Base, Parent } from "../base.ts";
import { isPromiseLike } from "../waiting.ts";
import { EngineContext } from "./context.ts";

const MOST_TRIES = 100;

interface Task<Context, Value, Result> {
  open(): Context;
  run(context: Context): Awaitable<Value>;
  save(context: Context, value: Value): Result;
  timeout?: number;
}

/**
 * Runs code in a context, and saves what it did. Code that does not wait is finished when this returns, so it costs
 * no promise and no timer. Code that waited runs again if someone else has meanwhile written a row that it would replace.
 */
export function perform<Context extends EngineContext, Value, Result>(
  base: Base,
  task: Task<Context, Value, Result>,
  tries = 1,
): Awaitable<Result> {
  const { timeout } = task;
  const context = task.open();
  const started = task.run(context);
  if (!isPromiseLike(started)) return task.save(context, started);

  const { controller, signal } = context;
  const expire = (): void => controller.abort(new Error(`it took more than ${formatDuration(timeout ?? 0)}`));
  const cancel = timeout === undefined ? undefined : base.clock.after(timeout, expire);
  const close = (): void => {
    cancel?.();
    base.unsaved.delete(context);
  };
  base.unsaved.add(context);
  return new Promise<Value>((resolve, reject) => {
    signal.addEventListener("abort", () => reject(signal.reason));
    (started as PromiseLike<Value>).then(resolve, reject);
  })
    .then((value) => {
      close();
      signal.throwIfAborted();
      if (!context.changes?.isOvertaken) return task.save(context, value);
      if (tries >= MOST_TRIES) throw new Refusal("Its rows kept changing before it could save them.");
      return perform(base, task, tries + 1);
    })
    .finally(close);
}

/** Runs a command, a tool or other code of a feature's, and resolves once what it wrote is on disk. */
export function runInContext<Result>(
  base: Base,
  parent: Parent,
  run: (context: EngineContext) => Awaitable<Result>,
  author?: string,
): Promise<Result> {
  const save = ({ changes }: EngineContext, result: Result): Result => {
    if (changes?.isEmpty ?? true) return result;
    base.write((unit) => unit.save(changes, parent));
    base.bulletins.changed();
    return result;
  };
  const open = (): EngineContext => new EngineContext(base, parent, { author, byPerson: parent.origin === "person" });
  return base.store.db.durably(() => perform(base, { open, run, save }));
}

/** What a feature's servers and jobs work with. */
export function runtimeOf(base: Base, feature: string): FeatureRuntime {
  return {
    clock: base.clock,
    log: base.log,
    get stateFolder() {
      return base.machine.stateFolder();
    },
    run: (route, work) => runInContext(base, { ...route, origin: "outside" }, work, feature),
    onEvent: (kinds, callback) =>
      base.bulletins.subscribe(
        (news) => news.type === "event" && kinds.includes(news.event.kind) && callback(news.event),
      ),
  };
}
