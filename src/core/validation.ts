import * as z from "zod";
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
    const places = [[], ...keysAt(schema, []).map((section) => [section])];
    const home = places.find((place) => keysAt(schema, place).includes(key));
    const misplaced =
      home &&
      `Unknown key "${key}". It belongs ${home.length > 0 ? `under [${home}]` : "at the top, before any section"}.`;
    return { path: [...path, key], message: misplaced ?? unknownWord("key", key, keysAt(schema, path)) };
  }
  if (issue?.code === "invalid_value" && typeof issue.input === "string") {
    const valid = issue.values.map(String);
    return { path, message: `${unknownWord("value", issue.input, valid)} It takes ${valid.join(", ")}.` };
  }
  return { path, message: issue?.message.replace(/^Invalid input: e/, "E") ?? "It is not valid." };
}

function unwrapped(schema: z.core.$ZodType | undefined): z.core.$ZodType | undefined {
  if (schema instanceof z.ZodPipe) return unwrapped(schema.in);
  const wraps = schema instanceof z.ZodOptional || schema instanceof z.ZodDefault || schema instanceof z.ZodPrefault;
  return wraps ? unwrapped(schema.unwrap()) : schema;
}

function childOf(parent: z.core.$ZodType | undefined, key: string): z.core.$ZodType | undefined {
  const schema = unwrapped(parent);
  if (schema instanceof z.ZodObject) return schema.shape[key];
  if (schema instanceof z.ZodRecord) return schema.valueType;
  return schema instanceof z.ZodArray ? schema.element : undefined;
}

function keysAt(root: z.core.$ZodType | undefined, path: string[]): string[] {
  const schema = unwrapped(path.reduce(childOf, root));
  return schema instanceof z.ZodObject ? Object.keys(schema.shape) : [];
}

/** Spells a hand-written value's keys and keywords as the schema does, where only their letter case differs. */
export function inSchemaCase(schema: z.core.$ZodType | undefined, value: unknown): unknown {
  const inner = unwrapped(schema);
  if (typeof value === "string")
    return inner instanceof z.ZodEnum ? spelledAs(inner.options.map(String), value) : value;
  if (Array.isArray(value)) return value.map((item) => inSchemaCase(childOf(schema, "0"), item));
  if (!isTable(value)) return value;
  const keys = keysAt(schema, []).filter((key) => !Object.hasOwn(value, key));
  return Object.fromEntries(
    Object.entries(value).map(([written, child]) => {
      const key = spelledAs(keys, written);
      return [key, inSchemaCase(childOf(schema, key), child)];
    }),
  );
}

export function spelledAs(words: readonly string[], written: string): string {
  return words.includes(written)
    ? written
    : (words.find((word) => word.toLowerCase() === written.toLowerCase()) ?? written);
}

export function isTable(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value) && !(value instanceof Date);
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

/** Models often fill the fields that they mean to leave out with null or an empty string. */
export function omissible<Schema extends z.ZodType>(schema: Schema): z.ZodType<z.output<Schema> | undefined> {
  return z.preprocess((value) => (value === null || value === "" ? undefined : value), schema.optional()).optional();
}
