import { createJiti } from "jiti";
import { messageOf } from "../../core/errors.ts";
import type { Exec, ExecResult } from "../../core/helpers.ts";
import { defineRule, type RuleDefinition } from "../../core/rule.ts";
import { defineTable } from "../../core/table.ts";
import { digestOfFile } from "../../system/files.ts";
import { libraryFiles } from "../../system/libraries.ts";
import { remoteContext } from "./context.ts";
import type { Description, FromWorker, Module, Task, TaskResult, ToWorker } from "./protocol.ts";

type Definition = RuleDefinition<string>;

const [cacheFolder] = process.argv.slice(2);
const jiti = createJiti(import.meta.url, {
  fsCache: cacheFolder,
  moduleCache: false,
  interopDefault: false,
  sourceMaps: false,
  alias: libraryFiles(),
  virtualModules: { tactful: { defineRule, defineTable } },
});
const modules = new Map<string, Promise<Definition | undefined>>();
const running = new Map<number, AbortController>();
const executions = new Map<number, { resolve(result: ExecResult): void; reject(error: Error): void }>();
let requests = 0;

function send(message: FromWorker): void {
  process.send?.(message);
}

async function load({ path, files }: Module): Promise<Definition | undefined> {
  const changed = Object.keys(files).find((file) => digestOfFile(file) !== files[file]);
  if (changed) throw new Error(`${changed} changed while the rule was being loaded`);
  return (await jiti.import<{ default?: Definition }>(path)).default;
}

function describe(definition: Definition | undefined): Description | undefined {
  if (definition === undefined) return undefined;
  const { check, handlers = {}, acted, ...fields } = definition ?? {};
  if (typeof check !== "function") throw new Error("Its default export has no check function.");
  // JSON would lose a regular expression.
  const spelled = JSON.stringify(fields, (_, value) => (value instanceof RegExp ? String(value) : value));
  return { fields: JSON.parse(spelled), handlers: Object.keys(handlers), hasActed: acted !== undefined };
}

function execFor(id: number): Exec {
  return (argv, options) =>
    new Promise((resolve, reject) => {
      executions.set(++requests, { resolve, reject });
      send({ type: "exec", id, request: requests, argv, options });
    });
}

async function perform(id: number, module: Module, task: Task, signal: AbortSignal): Promise<TaskResult> {
  if (!modules.has(module.path)) modules.set(module.path, load(module));
  const definition = await modules.get(module.path);
  if (task.type === "describe") return { value: describe(definition) };

  const { context, effects } = remoteContext(id, task.context, execFor(id), signal);
  const eventless = { ...context, event: undefined };
  let value: unknown;
  if (task.type === "check") value = await definition?.check(context);
  else if (task.type === "handle") value = await definition?.handlers?.[task.handler]?.(eventless, task.call);
  else await definition?.acted?.(eventless, task.action);
  // JSON would drop it, and nonsense would pass for silence.
  if (typeof value === "function") throw new Error("it returned a function");
  return { value, ...effects() };
}

async function serve(id: number, module: Module, task: Task): Promise<void> {
  const abort = new AbortController();
  running.set(id, abort);
  try {
    send({ type: "done", id, result: await perform(id, module, task, abort.signal) });
  } catch (error) {
    send({ type: "done", id, error: messageOf(error) });
  } finally {
    running.delete(id);
  }
}

Object.assign(globalThis, { defineRule, defineTable });

process.on("message", (message: ToWorker) => {
  if (message.type === "task") void serve(message.id, message.module, message.task);
  else if (message.type === "abort") running.get(message.id)?.abort();
  else if (message.type === "ping") send({ type: "pong" });
  else {
    const execution = executions.get(message.request);
    executions.delete(message.request);
    if (message.result) execution?.resolve(message.result);
    else execution?.reject(new Error(message.error));
  }
});
process.on("disconnect", () => process.exit());
// A promise or a timer that one rule left behind must not end the others' checks.
process.on("uncaughtException", (error) => console.error(`A rule threw outside its check: ${messageOf(error)}`));
