// Reads a host's own settings, to find what keeps it from running Tactful's adapter.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parse as parseJson } from "jsonc-parser";
import { fields } from "../fields.ts";
import type { Blocker, Surroundings } from "../host.ts";

/** One settings file, or one value in it. */
export interface Layer {
  file: string;
  value: unknown;
}

/** A file that is missing, or that cannot be read, sets nothing. By default it is JSON with comments. */
export function readLayer(file: string, parse: (text: string) => unknown = parseJson): Layer {
  try {
    return { file, value: parse(new TextDecoder().decode(readFileSync(file))) };
  } catch {
    return { file, value: undefined };
  }
}

/** What each of the layers that has it gives for a key, such as `["features", "hooks"]`. */
export function valuesAt(layers: readonly Layer[], key: readonly string[]): Layer[] {
  return layers
    .map(({ file, value }) => ({ file, value: key.reduce((outer, name) => fields(outer)[name], value) }))
    .filter(({ value }) => value !== undefined && value !== null);
}

/** The key as a blocker, if the last layer that has it gives a value that blocks. */
export function blockerAt(
  layers: readonly Layer[],
  key: readonly string[],
  blocks: (value: unknown) => boolean,
  remedy: string,
): Blocker[] {
  const last = valuesAt(layers, key).at(-1);
  return last && blocks(last.value) ? [{ setting: key.join("."), file: last.file, remedy }] : [];
}

export const isTrue = (value: unknown): boolean => value === true;
export const isFalse = (value: unknown): boolean => value === false;

/** Whether a variable's value switches something on. */
export function isOn(value: unknown): boolean {
  return /^(1|true|yes|on)$/i.test(String(value).trim());
}

/** Where an administrator's file is. `TACTFUL_SYSTEM_ROOT` stands in for `/`, so that tests read none of the machine's. */
export function systemPath({ env }: Surroundings, linux: string, macOs = linux): string {
  return join(env.TACTFUL_SYSTEM_ROOT || "/", process.platform === "darwin" ? macOs : linux);
}

/** A star stands for any text. */
export function matchesWildcard(pattern: string, text: string): boolean {
  const literals = pattern.split(/\*+/).map((literal) => literal.replace(/\W/g, "\\$&"));
  return new RegExp(`^${literals.join(".*")}$`).test(text);
}
