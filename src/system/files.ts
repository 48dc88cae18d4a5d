import { hash } from "node:crypto";
import { closeSync, constants, openSync, readFileSync, readSync, type Stats, statSync } from "node:fs";
import { Refusal } from "../core/errors.ts";

const LARGEST_USER_FILE = 1024 * 1024;

/** A file that a person wrote, without its byte-order mark. Refuses what is not a plain file of a sane size. */
export function readUserFile(path: string): string {
  const stats = statSync(path);
  if (!stats.isFile()) throw new Refusal(`${path} is not a plain file.`);
  if (stats.size > LARGEST_USER_FILE) throw new Refusal(`${path} is over the limit of 1 MB.`);
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(readFileSync(path));
  } catch (error) {
    throw error instanceof TypeError ? new Refusal(`${path} is not UTF-8 text. Save it as UTF-8.`) : error;
  }
}

/** At most this many bytes. It does not wait for a pipe. */
export function readStart(path: string, most: number): Buffer {
  const file = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
  try {
    const bytes = Buffer.allocUnsafe(most);
    return bytes.subarray(0, readSync(file, bytes));
  } finally {
    closeSync(file);
  }
}

/** Undefined also for a path that cannot be looked at. */
export function statOf(path: string): Stats | undefined {
  try {
    return statSync(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

export function isFile(path: string): boolean {
  return statOf(path)?.isFile() ?? false;
}

export function digestOfFile(path: string): string {
  return hash("sha256", readFileSync(path));
}

/** Changes whenever one of the files or folders is written, replaced, created or removed. */
export function stampOf(paths: Iterable<string>): string {
  let stamp = "";
  for (const path of paths) {
    try {
      const stats = statSync(path, { throwIfNoEntry: false });
      stamp += `${stats?.ino}:${stats?.size}:${stats?.ctimeMs};`;
    } catch {
      stamp += "unreadable;";
    }
  }
  return stamp;
}
