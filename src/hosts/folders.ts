import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";

/** A host that names a folder after the working one gives those of a project's subfolders the same start. */
export function foldersStarting(parent: string, start: string): string[] {
  const entries = existsSync(parent) ? readdirSync(parent, { withFileTypes: true }) : [];
  return entries
    .filter((entry) => !entry.isFile() && entry.name.startsWith(start))
    .map(({ name }) => join(parent, name));
}
