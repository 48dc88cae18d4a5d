import * as z from "zod";
import { BadCondition, type Condition, compileCondition } from "../conditions/index.ts";
import type { Conditions } from "../core/conditions.ts";
import { unknownWord } from "../core/errors.ts";
import { CORE_EVENT_KINDS } from "../core/event.ts";
import { once } from "../core/once.ts";
import { InvalidValue } from "../core/validation.ts";
import { LIBRARIES } from "./local.ts";

type Key = keyof Conditions;

function oneOrAny<Schema extends z.ZodType>(
  schema: Schema,
  expected: string,
): z.ZodUnion<[Schema, z.ZodArray<Schema>]> {
  return z.union([schema, z.array(schema).min(1, "Expected at least one value.")], `Expected ${expected}.`);
}

/** YAML reads `404` as a number and `true` as a truth, though they are a pattern and a command here. */
const word = z
  .union([z.string().regex(/\S/, "Expected some text."), z.number(), z.boolean(), z.instanceof(RegExp)])
  .transform(String);
const words = oneOrAny(word, "some text or a list. Text that starts with [ or { needs quotes");
const patterns = z.union(
  [
    words,
    z.strictObject({ all: words.optional(), none: words.optional() }).refine((set) => set.all ?? set.none, {
      error: "Expected all or none.",
    }),
  ],
  "Expected a pattern, a list of them, or { all, none }. A pattern that starts with [ or { needs quotes.",
);

export const conditionsSchema = z
  .strictObject(
    {
      tool: words,
      command: words,
      line: patterns,
      path: patterns,
      text: patterns,
      output: patterns,
      input: z.record(z.string(), patterns),
      ok: oneOrAny(z.boolean(), "true or false"),
      outcome: words,
      host: words,
      branch: words,
      context_over: words,
    },
    'Expected keys with values, such as "command: git push".',
  )
  .partial();

const OF_A_CALL: Key[] = ["tool", "command", "line", "path", "text", "input"];
const OF_ANY_TRIGGER: Key[] = ["host", "branch", "context_over"];
/** Features and scripts emit what data they like. */
const OF_OTHER_EVENTS: Key[] = ["path", "text", "output", "ok", "outcome"];
const KEYS_BY_KIND = new Map<string, Key[]>([
  ...CORE_EVENT_KINDS.map((kind): [string, Key[]] => [kind, []]),
  ["tool.requested", OF_A_CALL],
  ["tool.finished", [...OF_A_CALL, "output", "ok"]],
  ["permission.requested", OF_A_CALL],
  ["prompt.submitted", ["text"]],
  ["turn.ended", ["text", "outcome"]],
  ["file.written", ["path"]],
]);
const OUTCOMES = ["completed", "interrupted", "failed"];

/** Refuses what could never hold on these kinds of event, which are none for a timer or a manual rule. */
export function conditionFor(written: Condition["written"], kinds: readonly string[]): Condition {
  const possible = [...new Set(kinds.flatMap((kind) => KEYS_BY_KIND.get(kind) ?? OF_OTHER_EVENTS)), ...OF_ANY_TRIGGER];
  for (const side of ["if", "unless"] as const) {
    const refuse = (key: Key, message: string): never => {
      throw new InvalidValue({ path: [side, key], message });
    };
    const { outcome = [] } = written[side] ?? {};
    for (const key of Object.keys(written[side] ?? {}) as Key[]) {
      if (possible.includes(key)) continue;
      const homes = [...KEYS_BY_KIND].filter(([, keys]) => keys.includes(key)).map(([kind]) => kind);
      const trigger = kinds.join(" or ") || "A rule without an event";
      refuse(key, `${trigger} has no ${key}, only ${possible.join(", ")}. Did you mean on: ${homes.join(" or ")}?`);
    }
    const odd = [outcome].flat().find((value) => !OUTCOMES.includes(value.toLowerCase()));
    if (odd && kinds.every((kind) => KEYS_BY_KIND.has(kind))) refuse("outcome", unknownWord("outcome", odd, OUTCOMES));
  }
  try {
    return compileCondition(written, LIBRARIES);
  } catch (error) {
    throw error instanceof BadCondition ? new InvalidValue(error) : error;
  }
}

/** For built-in rules, which are known to be sound. Most of theirs are never needed, and would slow each start. */
export function conditionOnFirstUse(fields: Condition["written"], kinds: readonly string[]): Condition {
  const compiled = once(() => conditionFor(fields, kinds));
  return {
    written: { if: fields.if, unless: fields.unless },
    get required() {
      return compiled().required;
    },
    judge: (facts) => compiled().judge(facts),
  };
}
