import { basename } from "node:path";
import { packagePath } from "./self.ts";

/** What users' code may import beside `tactful` itself, with nothing installed in its own folder. */
export const LIBRARIES = ["tactful/testing", "tactful/checklist", "tactful/topic"];

/** This installation's file for each of them. */
export function libraryFiles(): Record<string, string> {
  return Object.fromEntries(LIBRARIES.map((name) => [name, packagePath("dist", `${basename(name)}.js`)]));
}
