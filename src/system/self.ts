import { existsSync } from "node:fs";
import { dirname, join } from "node:path";

function rootAbove(folder: string): string {
  const isRoot = existsSync(join(folder, "package.json")) || folder === dirname(folder);
  return isRoot ? folder : rootAbove(dirname(folder));
}

const ROOT = rootAbove(import.meta.dirname);

/** A file of the installed package, from its sources and its bundles alike. */
export function packagePath(...segments: string[]): string {
  return join(ROOT, ...segments);
}

/** Runs one of the build's precompiled bundles, and returns its exports. */
export function loadBundle<Exports>(name: string): Exports {
  const loader = packagePath("bin", "tactful.js");
  return process.getBuiltinModule("node:module").createRequire(loader)(loader).load(name);
}

/** The argv that runs this installation's command line, whatever is on the PATH. */
export function selfCommand(...args: string[]): [string, ...string[]] {
  return [process.execPath, packagePath("bin", "tactful.js"), ...args];
}
