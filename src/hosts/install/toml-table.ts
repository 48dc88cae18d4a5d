import { parse, TomlError } from "smol-toml";
import { fields } from "../fields.ts";
import type { SettingsEdit } from "../host.ts";

/** The table `[parent."name"]` of a TOML file. */
export function tomlTable(parent: string, name: string, body: string): Omit<SettingsEdit, "path" | "purpose"> {
  const header = `[${parent}.${JSON.stringify(name)}]`;
  return {
    empty: "",
    parse: parseToml,
    isIn: (text) => fields(parseToml(text)[parent])[name] !== undefined,

    insertion(text) {
      const table = `${text === "" ? "" : text.endsWith("\n") ? "\n" : "\n\n"}${header}\n${body}\n`;
      return { at: text.length, text: text.includes("\r\n") ? table.replaceAll("\n", "\r\n") : table };
    },

    remove(text) {
      let inside = false;
      const kept = text.split(/(?<=\n)/).filter((line) => {
        if (line.trimStart().startsWith("[")) inside = line.trimStart().startsWith(header.slice(0, -1));
        return !inside || /^\s*(#|$)/.test(line);
      });
      return kept.join("");
    },
  };
}

export function parseToml(text: string): Record<string, unknown> {
  try {
    return parse(text, { integersAsBigInt: "asNeeded" });
  } catch (error) {
    throw error instanceof TomlError ? new Error(`line ${error.line} is not valid TOML`) : error;
  }
}
