import {
  accessSync,
  chmodSync,
  constants,
  existsSync,
  lstatSync,
  mkdirSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { dirname } from "node:path";

/** Undefined if there is no such file. A byte-order mark stays, and bytes that could not be written back throw. */
export function readText(path: string): string | undefined {
  if (!lstatSync(path, { throwIfNoEntry: false })) return undefined;
  return new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(readFileSync(path));
}

/** Replaces a file in one step. A symbolic link stays one, and the file keeps its mode. */
export function writeText(path: string, text: string): void {
  mkdirSync(dirname(path), { recursive: true });
  const existing = statSync(path, { throwIfNoEntry: false });
  const target = existing ? realpathSync(path) : path;
  const draft = `${target}.${process.pid}.tmp`;
  try {
    writeFileSync(draft, text, { mode: existing?.mode, flush: true });
    if (existing) chmodSync(draft, existing.mode);
    renameSync(draft, target);
  } catch (error) {
    // A file that is mounted by itself, as into a container, can be written but not replaced.
    if ((error as NodeJS.ErrnoException).code !== "EBUSY") throw error;
    writeFileSync(target, text, { flush: true });
  } finally {
    rmSync(draft, { force: true });
  }
}

/** Whether `writeText` would fail on this file, or override its owner's wish, as with one that Nix manages. */
export function isReadOnly(path: string): boolean {
  if (!existsSync(path)) return false;
  try {
    for (const needed of [path, dirname(realpathSync(path))]) accessSync(needed, constants.W_OK);
    return (statSync(path).mode & 0o222) === 0;
  } catch {
    return true;
  }
}

/** The folders that writing this file would create. */
export function missingFolders(file: string): string[] {
  const folder = dirname(file);
  return existsSync(folder) ? [] : [folder, ...missingFolders(folder)];
}
