// What the daemon leaves on disk, so that a host need not ask it where there is no guard, and guards hold without it.

import { existsSync, readdirSync, realpathSync } from "node:fs";
import { dirname, join } from "node:path";
import { statOf } from "../../system/files.ts";
import type { Paths } from "../../system/paths.ts";

export interface GuardFiles {
  /** The user's folder of config and rules. */
  config: string;
  /** Has a stamp for each config folder that had no guard in force when the daemon looked, dated to that look. */
  stamps: string;
  /** What only the daemon knows, for judging without it. */
  standby: string;
  /** The verdicts that were given without it, one line of JSON for each call. */
  verdicts: string;
}

export function guardFiles({ config, state }: Paths): GuardFiles {
  const folder = join(state, "hosts", "guards");
  const [stamps, standby, verdicts] = ["unguarded", "standby.json", "verdicts.jsonl"].map((name) => join(folder, name));
  return { config: dirname(config), stamps, standby, verdicts } as GuardFiles;
}

export function stampPath({ stamps }: GuardFiles, configFolder: string): string {
  return `${stamps}${configFolder}.stamp`;
}

/** The folders from here upwards that have a `.tactful`. */
export function configuredAbove(cwd: string): string[] {
  const found: string[] = [];
  for (let folder = existsSync(cwd) ? realpathSync(cwd) : "/"; folder !== "/"; folder = dirname(folder)) {
    if (statOf(join(folder, ".tactful"))?.isDirectory()) found.push(folder);
  }
  return found;
}

/** True only if no guard can be in force there. `script.ts` beside this has the same test for a shell. */
export function isUnguarded(files: GuardFiles, cwd: string): boolean {
  const isAsStamped = (folder: string): boolean => {
    const lookedAt = statOf(stampPath(files, folder))?.mtimeMs;
    if (lookedAt === undefined) return false;
    const rules = join(folder, "rules");
    const names = statOf(rules)?.isDirectory() ? readdirSync(rules) : [];
    const paths = [folder, join(folder, "config.toml"), rules, ...names.map((name) => join(rules, name))];
    return paths.every((path) => (statOf(path)?.mtimeMs ?? 0) < lookedAt);
  };
  try {
    return isAsStamped(files.config) && configuredAbove(cwd).every((root) => isAsStamped(join(root, ".tactful")));
  } catch {
    return false;
  }
}
