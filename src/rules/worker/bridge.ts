// The daemon's side of a context that a rule uses in the worker.

import { randomUUID } from "node:crypto";
import type { RuleContext } from "../../core/rule.ts";
import type { Rows, Table } from "../../core/table.ts";
import { type ContextData, type Question, type TaskResult, WRITERS } from "./protocol.ts";

type AnyContext = RuleContext<string> | RuleContext;

export function dataOf(context: AnyContext): ContextData {
  const { cwd, root, project, stateFolder, conversation, event, cause, matched, now, state } = context;
  return { cwd, root, project, stateFolder, conversation, event, cause, matched, now, state } as ContextData;
}

export function answerFrom(context: AnyContext): (question: Question) => unknown {
  return ({ read, args }) => {
    const [first, second, third, route] = args as [never, string | undefined, unknown[], object | null];
    if (read === "row") return rowsAt(context, first).get(String(second));
    if (read === "rows") return rowsAt(context, first).entries();
    if (read === "round") return context.shared("worker", () => randomUUID());
    if (read === "settings") return context.settings(first, (args[1] as object | null) ?? undefined);
    if (read !== "service") return context[read](first);
    const api = context.service(first, route ?? undefined) as
      | Record<string, (...args: unknown[]) => unknown>
      | undefined;
    return second === undefined ? api && Object.keys(api) : api?.[second]?.(...third);
  };
}

export function applyTo(context: AnyContext, { state, calls = [], rows = [] }: TaskResult): void {
  for (const key of Object.keys(context.state)) delete context.state[key];
  Object.assign(context.state, state);
  for (const [place, writes] of rows) {
    const table = rowsAt(context, place);
    for (const [id, json] of writes) json ? table.put(id, JSON.parse(json)) : table.delete(id);
  }
  for (const [writer, args] of calls) {
    // JSON has turned each argument that was left out into null.
    if (WRITERS.includes(writer))
      Reflect.apply(
        context[writer],
        undefined,
        args.map((each) => each ?? undefined),
      );
  }
}

function rowsAt({ table }: AnyContext, place: string): Rows<unknown> {
  return table(...(JSON.parse(place) as [Table<unknown>, string]));
}
