import { createRequire } from "node:module";
import { dirname, join } from "node:path";

/** A file of the installed package. A package can resolve its own name, from its sources and its bundles alike. */
export function packagePath(...segments: string[]): string {
  return join(dirname(createRequire(import.meta.url).resolve("tactful/package.json")), ...segments);
}

/** The argv that runs this installation's command line, whatever is on the PATH. */
export function selfCommand(...args: string[]): [string, ...string[]] {
  return [process.execPath, packagePath("bin", "tactful.js"), ...args];
}
