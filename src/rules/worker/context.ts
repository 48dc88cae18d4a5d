import { readSync, writeFileSync } from "node:fs";
import type { Context } from "../../core/context.ts";
import { MINUTE } from "../../core/duration.ts";
import type { Exec } from "../../core/helpers.ts";
import type { RuleContext } from "../../core/rule.ts";
import { overlaid, type RowWrites, type Table } from "../../core/table.ts";
import { createGit } from "../../git/index.ts";
import { type ContextData, QUESTION_FD, type Question, type TaskResult, WRITERS } from "./protocol.ts";

type Writes = Required<Omit<TaskResult, "value">>;

const NEWLINE = 10;
const sharedValues = new Map<string, unknown>();

/** The worker's copy of a context in the daemon. It asks for what it reads, and gathers what it writes as `effects`. */
export function remoteContext(
  id: number,
  data: ContextData,
  exec: Exec,
  signal: AbortSignal,
): { context: RuleContext<string>; effects(): Writes } {
  const asking =
    (read: Question["read"]) =>
    <Value>(...args: unknown[]): Value =>
      ask({ id, read, args });
  const calls: Writes["calls"] = [];
  const rows = new Map<string, RowWrites>();
  const git = createGit(exec);
  const writers = Object.fromEntries(
    WRITERS.map((name) => [name, (...args: unknown[]) => void calls.push([name, args])]),
  );

  const table: Context["table"] = <Row>({ upgrades, ...definition }: Table<Row>, partition = "") => {
    if (upgrades) throw new Error("A rule's table takes no upgrades. Read the old shape in the rule instead.");
    const place = JSON.stringify([definition, partition]);
    const writes = rows.get(place) ?? new Map();
    rows.set(place, writes);
    return overlaid<Row>({ get: (row) => asking("row")(place, row), entries: () => asking("rows")(place) }, writes);
  };
  const service: Context["service"] = <Api>(name: string, route?: object) => {
    const methods = asking("service")<string[] | undefined>(name);
    const api = methods?.map((method) => [
      method,
      (...args: unknown[]) => asking("service")(name, method, args, route),
    ]);
    return api && (Object.fromEntries(api) as Api);
  };
  const shared: Context["shared"] = <Value>(key: string, compute: Parameters<Context["shared"]>[1]) => {
    const name = `${asking("round")()} ${key}`;
    if (!sharedValues.has(name)) {
      sharedValues.set(name, compute({ exec, git }));
      setTimeout(() => sharedValues.delete(name), MINUTE).unref();
    }
    return sharedValues.get(name) as Value;
  };

  const context: RuleContext<string> = {
    ...data,
    ...(writers as Pick<RuleContext, (typeof WRITERS)[number]>),
    ...{ signal, exec, git, table, service, shared },
    settings: ({ name }, route) => asking("settings")({ name }, route),
    conversations: asking("conversations"),
    findConversation: asking("findConversation"),
    isEnabled: asking("isEnabled"),
    switchesOf: asking("switchesOf"),
    nextNumber: asking("nextNumber"),
  };
  return {
    context,
    effects: () => ({ state: data.state, calls, rows: [...rows].map(([place, writes]) => [place, [...writes]]) }),
  };
}

function ask<Value>(question: Question): Value {
  writeFileSync(QUESTION_FD, `${JSON.stringify(question)}\n`);
  const chunks: Buffer[] = [];
  while (chunks.at(-1)?.at(-1) !== NEWLINE) {
    const chunk = Buffer.allocUnsafe(64 * 1024);
    const length = readSync(QUESTION_FD, chunk);
    if (length === 0) throw new Error("Tactful has stopped.");
    chunks.push(chunk.subarray(0, length));
  }
  const { value, error } = JSON.parse(Buffer.concat(chunks).toString());
  if (error !== undefined) throw new Error(error);
  return value;
}
