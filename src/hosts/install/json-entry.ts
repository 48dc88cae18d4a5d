import { type Node, type ParseError, parse, parseTree, printParseErrorCode } from "jsonc-parser";
import type { SettingsEdit } from "../host.ts";

/** A string in the list at `path` of a JSON file that may have comments. */
export function jsonListEntry(path: string[], entry: string): Omit<SettingsEdit, "path" | "purpose"> {
  function find(text: string): Node | undefined {
    const { node, missing } = deepest(text, path);
    return missing.length === 0 ? node.children?.find(({ value }) => value === entry) : undefined;
  }

  const nested = (keys: string[]): object => keys.reduceRight<object>((held, key) => ({ [key]: held }), [entry]);

  return {
    empty: "{}\n",
    parse: (text) => parse(text),
    isIn: (text) => find(text) !== undefined,

    insertion(text) {
      const { node, missing } = deepest(text, path);
      const [key, ...inner] = missing;
      const unit = /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";
      const value = JSON.stringify(nested(inner), null, unit);
      const newline = text.includes("\r\n") ? "\r\n" : "\n";
      const depth = path.length - missing.length;
      if (node.type === "null") {
        const whole = JSON.stringify(nested(missing), null, unit).replaceAll("\n", newline + unit.repeat(depth));
        return { at: node.offset, text: whole, replaces: "null" };
      }
      const member = key === undefined ? JSON.stringify(entry) : `${JSON.stringify(key)}: ${value}`;
      const lines = `\n${member}`.replaceAll("\n", `\n${unit.repeat(depth + 1)}`);
      // First in its container, where no comma or comment of the user's has to move.
      const added = lines + (node.children?.length ? "," : `\n${unit.repeat(depth)}`);
      return { at: node.offset + 1, text: added.replaceAll("\n", newline) };
    },

    remove(text) {
      const node = find(text);
      if (!node) return text;
      const [before, after] = [text.slice(0, node.offset), text.slice(node.offset + node.length)];
      const comma = /^((?:\s|\/\/.*\n|\/\*[\s\S]*?\*\/)*?),/;
      if (comma.test(after)) return withoutIndent(before) + after.replace(comma, "$1");
      // It is last, so the comma that goes is the one after the entry before it.
      const previous = node.parent?.children?.at(-2);
      const end = previous ? previous.offset + previous.length : before.length;
      return withoutIndent(before.slice(0, end) + before.slice(end).replace(comma, "$1")) + after;
    },
  };
}

/** Takes off the line break that led to an entry, unless it ends a comment. */
function withoutIndent(before: string): string {
  return /\/\/.*\s*$/.test(before.slice(-500)) ? before : before.trimEnd();
}

/** The last container or `null` on the way to the list, and the keys that do not exist yet. */
function deepest(text: string, path: string[]): { node: Node; missing: string[] } {
  const errors: ParseError[] = [];
  let node = parseTree(text, errors, { allowTrailingComma: true });
  if (errors[0]) {
    const line = text.slice(0, errors[0].offset).split("\n").length;
    throw new Error(`line ${line} is not valid JSON (${printParseErrorCode(errors[0].error)})`);
  }
  for (const [depth, key] of path.entries()) {
    if (node?.type !== "object") throw new Error(`${path.slice(0, depth).join(".") || "it"} is not an object`);
    // Of two equal keys, a host reads the last.
    const child: Node | undefined = node.children?.findLast(({ children }) => children?.[0]?.value === key)
      ?.children?.[1];
    if (!child) return { node, missing: path.slice(depth) };
    if (child.type === "null") return { node: child, missing: path.slice(depth + 1) };
    node = child;
  }
  if (node?.type !== "array") throw new Error(`${path.join(".")} is not a list`);
  return { node, missing: [] };
}
