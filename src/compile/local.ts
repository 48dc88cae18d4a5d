// What conditions need from this computer.

import { readlinkSync, realpathSync } from "node:fs";
import { createRequire } from "node:module";
import { basename, dirname, join, resolve } from "node:path";
import type { Libraries, Surroundings } from "../conditions/index.ts";
import { peekBranch } from "../git/head.ts";
import { matchesInTime } from "../system/patterns.ts";

const load = createRequire(import.meta.url);
const MOST_LINKS = 40;

export const LIBRARIES: Libraries = {
  picomatch: () => load("picomatch"),
  re2: () => load("re2js").RE2JS,
  backtrack: matchesInTime,
};

export function surroundingsAt(root: string, home: string): Surroundings {
  return { root, home, realPath: (path) => target(path, MOST_LINKS), branch: () => peekBranch(root) };
}

/** Where a write to this path would land, also through a link to a file that is not there yet. */
function target(path: string, links: number): string {
  const real = attempt(() => realpathSync.native(path));
  if (real !== undefined || dirname(path) === path) return real ?? path;
  const folder = target(dirname(path), 0);
  const link = links > 0 ? attempt(() => readlinkSync(path)) : undefined;
  return link === undefined ? join(folder, basename(path)) : target(resolve(folder, link), links - 1);
}

function attempt(read: () => string): string | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}
