import { realpathSync, statSync } from "node:fs";
import { createRequire, isBuiltin } from "node:module";
import { dirname, resolve } from "node:path";
import { Refusal } from "../core/errors.ts";
import { readUserFile } from "../system/files.ts";

export const CODE_FILE = /\.[cm]?[jt]s$/i;

const SPECIFIER = /\b(?:from|import|require)\s*\(?\s*(["'`])([^"'`\n]+)\1/g;
const ENDINGS = ["", ".ts", ".js", ".mts", ".mjs", ".cts", ".cjs", ".json", "/index.ts", "/index.js"];
const MOST_FILES = 2000;

/**
 * A code file and all that it imports by a literal name, packages included. It reads text and runs nothing, so it
 * errs on the side of listing too much.
 */
export function withImports(entry: string): string[] {
  const found = new Set([entry]);
  for (const file of found) {
    if (!CODE_FILE.test(file)) continue;
    for (const [, , specifier = ""] of textOf(file, entry).matchAll(SPECIFIER)) {
      for (const imported of candidatesFor(specifier, realpathSync(file))) found.add(imported);
    }
    if (found.size > MOST_FILES) throw new Refusal(`${entry} imports more than ${MOST_FILES} files.`);
  }
  return [...found];
}

/** A package's large bundle is covered as it is, without following its imports. */
function textOf(file: string, entry: string): string {
  try {
    return readUserFile(file);
  } catch (error) {
    if (file === entry) throw error;
    return "";
  }
}

/** Every file that the name could mean, since which one wins depends on the loader. */
function candidatesFor(specifier: string, importer: string): string[] {
  if (isBuiltin(specifier) || specifier === "tactful") return [];
  if (/^\.{0,2}\//.test(specifier)) {
    const path = resolve(dirname(importer), specifier);
    const asTypeScript = path.replace(/\.([cm]?)js$/, ".$1ts");
    return [...ENDINGS.map((ending) => path + ending), asTypeScript].filter(isFile);
  }
  try {
    return [createRequire(importer).resolve(specifier)];
  } catch {
    return [];
  }
}

export function isFile(path: string): boolean {
  try {
    return statSync(path).isFile();
  } catch {
    return false;
  }
}
