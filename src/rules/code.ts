import type { Rule } from "../compile/rule.ts";
import { SECOND } from "../core/duration.ts";
import { messageOf, Refusal } from "../core/errors.ts";
import type { CheckResult, HandlerResult, RuleContext } from "../core/rule.ts";
import { InvalidValue } from "../core/validation.ts";
import { readUserFile } from "../system/files.ts";
import type { SurveyedRule } from "./survey.ts";
import { compileFileRule, type Vocabulary } from "./vocabulary.ts";
import { answerFrom, applyTo, dataOf } from "./worker/bridge.ts";
import type { ContextData, Description, Task } from "./worker/protocol.ts";
import type { WorkerRunner } from "./worker/runner.ts";

const LONGEST_LOAD = 15 * SECOND;

/** A TypeScript or JavaScript rule whose functions call into the worker; undefined if the file exports none. */
export async function loadCodeRule(
  file: SurveyedRule,
  runner: WorkerRunner,
  vocabulary: Vocabulary,
): Promise<Rule | undefined> {
  const module = { path: file.path, files: file.files };
  const perform = async (
    context: RuleContext<string> | RuleContext,
    taskFor: (data: ContextData) => Task,
  ): Promise<unknown> => {
    const { exec, signal } = context;
    const result = await runner.run({
      module,
      task: taskFor(dataOf(context)),
      exec,
      signal,
      answer: answerFrom(context),
    });
    applyTo(context, result);
    return result.value;
  };

  const deadline = AbortSignal.timeout(LONGEST_LOAD);
  try {
    const described = await runner.run({ module, task: { type: "describe" }, signal: deadline });
    if (!described.value) return undefined;
    const { fields, handlers, hasActed } = described.value as Description;
    const code: Pick<Rule, "check" | "handlers" | "acted"> = {
      check: (context) => perform(context, (data) => ({ type: "check", context: data })) as Promise<CheckResult>,
      handlers: Object.fromEntries(
        handlers.map((handler) => [
          handler,
          (context, call) =>
            perform(context, (data) => ({ type: "handle", context: data, handler, call })) as Promise<HandlerResult>,
        ]),
      ),
      acted: hasActed
        ? (context, action) => perform(context, (data) => ({ type: "acted", context: data, action }))
        : undefined,
    };
    return compileFileRule({ ...fields, ...code }, file, vocabulary);
  } catch (error) {
    if (deadline.aborted) throw new Refusal(`${file.path}: It took more than ${LONGEST_LOAD / SECOND}s to load.`);
    const line = error instanceof InvalidValue ? `:${lineOfField(file.path, error.path)}` : "";
    throw new Refusal(`${file.path}${line}: ${messageOf(error).replace(/\s+/g, " ").trim()}`);
  }
}

/** The line of the innermost field that can be found, each sought from the line of the one before. */
function lineOfField(path: string, fields: string[]): number {
  const lines = readUserFile(path).split("\n");
  const seek = (from: number, words: string): number =>
    Math.max(
      from,
      lines.findIndex((line, index) => index >= from && line.includes(words)),
    );
  const sought = fields.length > 0 ? fields.map((field) => `${field}:`) : ["export default"];
  return sought.reduce(seek, 0) + 1;
}
