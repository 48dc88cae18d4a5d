import { z } from "zod";
import { Refusal, unknownWord } from "./errors.ts";

export interface Problem {
  path: string[];
  message: string;
}

/** The first thing wrong with a value that failed the schema, with the nearest valid key or word. */
export function firstProblem(schema: z.ZodType, value: unknown): Problem {
  const issues = schema.safeParse(value, { reportInput: true }).error?.issues ?? [];
  // A mistyped key also shows up as a missing one; the typo is the cause.
  const issue = issues.find(({ code }) => code === "unrecognized_keys") ?? issues[0];
  const path = issue?.path.map(String) ?? [];
  if (issue?.code === "unrecognized_keys") {
    const key = issue.keys[0] ?? "";
    return { path: [...path, key], message: unknownWord("key", key, keysAt(schema, path)) };
  }
  if (issue?.code === "invalid_value" && typeof issue.input === "string") {
    const valid = issue.values.map(String);
    return { path, message: `${unknownWord("value", issue.input, valid)} It takes ${valid.join(", ")}.` };
  }
  return { path, message: issue?.message.replace(/^Invalid input: e/, "E") ?? "It is not valid." };
}

function keysAt(schema: z.core.$ZodType | undefined, path: string[]): string[] {
  const [head, ...rest] = path;
  if (schema instanceof z.ZodObject) {
    return head === undefined ? Object.keys(schema.shape) : keysAt(schema.shape[head], rest);
  }
  if (schema instanceof z.ZodRecord) return keysAt(schema.valueType, rest);
  if (schema instanceof z.ZodArray) return keysAt(schema.element, rest);
  if (schema instanceof z.ZodPipe) return keysAt(schema.in, path);
  if (schema instanceof z.ZodOptional || schema instanceof z.ZodDefault || schema instanceof z.ZodPrefault) {
    return keysAt(schema.unwrap(), path);
  }
  return [];
}

/** A refusal that knows which key it is about, so that a file's reader can add the line. */
export class InvalidValue extends Refusal {
  readonly path: string[];

  constructor({ path, message }: Problem) {
    super(path.length > 0 ? `${path.join(".")}: ${message}` : message);
    this.path = path;
  }
}

export function validate<Schema extends z.ZodType>(schema: Schema, value: unknown): z.output<Schema> {
  const result = schema.safeParse(value);
  if (!result.success) throw new InvalidValue(firstProblem(schema, value));
  return result.data;
}
