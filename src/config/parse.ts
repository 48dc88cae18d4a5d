import { parse, TomlError } from "smol-toml";
import type { z } from "zod";
import { Refusal, unknownWord } from "../core/errors.ts";
import { type Section, type Settings, settingsSchema } from "../core/settings.ts";
import { InvalidValue, inSchemaCase, isTable, spelledAs, validate } from "../core/validation.ts";
import { lineOf } from "./locate.ts";

/** Checked config as it was written: without defaults, so that it can be laid over another. */
export type ConfigLayer = Record<string, unknown>;

export interface LayerOptions {
  /** The rules that it may configure. Without them, any name passes. */
  ruleNames?: readonly string[];
  /** It is a project's or an editor's, not the user's own. */
  restricted?: boolean;
}

/** Reads, checks and merges config for one set of features. */
export class ConfigFormat {
  readonly schema: z.ZodType<Settings>;
  readonly #userOnly: string[];

  constructor(sections: readonly Section<unknown>[]) {
    this.schema = settingsSchema(sections);
    this.#userOnly = sections.filter(({ userOnly }) => userOnly).map(({ name }) => name);
  }

  /** A refusal names the file, the line and the nearest valid value. */
  parse(text: string, file: string, options: LayerOptions = {}): ConfigLayer {
    try {
      return this.check(parse(text), options);
    } catch (error) {
      if (error instanceof InvalidValue) throw new Refusal(`${file}:${lineOf(text, error.path)}: ${error.message}`);
      if (!(error instanceof TomlError)) throw error;
      const cause = error.message.split("\n", 1)[0]?.replace("Invalid TOML document: ", "");
      const line = text.split(/\r?\n/)[error.line - 1]?.trim() ?? "";
      const hint = /=\s*[\w.]+\s*(#.*)?$/.test(line) ? " Words and durations go in double quotes." : "";
      throw new Refusal(`${file}:${error.line}:${error.column}: This is not valid TOML: ${cause}.${hint}`);
    }
  }

  check(written: unknown, { ruleNames, restricted }: LayerOptions = {}): ConfigLayer {
    const layer = inSchemaCase(this.schema, written) as ConfigLayer;
    validate(this.schema, layer);
    const forbidden = restricted && this.#userOnly.find((name) => name in layer);
    if (forbidden) throw new InvalidValue({ path: [forbidden], message: "Only your own config.toml may set this." });
    if (!ruleNames || !isTable(layer.rules)) return layer;

    const rules = Object.entries(layer.rules).map(([written, overrides]) => {
      const name = spelledAs(ruleNames, written);
      if (ruleNames.includes(name)) return [name, overrides];
      throw new InvalidValue({
        path: ["rules", written],
        message: `${unknownWord("rule", written, ruleNames)} If the rule is gone, remove this section.`,
      });
    });
    return { ...layer, rules: Object.fromEntries(rules) };
  }

  /** Later layers win, key by key. */
  merge(layers: readonly ConfigLayer[]): Settings {
    return validate(this.schema, layers.reduce(overlay, {}));
  }
}

function overlay(below: unknown, above: unknown): unknown {
  if (!isTable(below) || !isTable(above)) return above;
  const changed = Object.entries(above).map(([key, value]) => [
    key,
    overlay(Object.hasOwn(below, key) && below[key], value),
  ]);
  return { ...below, ...Object.fromEntries(changed) };
}
