import { readFileSync } from "node:fs";
import { packagePath } from "./self.ts";

/** When the installation on disk was built. Undefined while it is being replaced, or after its removal. */
export function installedBuild(): number | undefined {
  try {
    return Number(readFileSync(packagePath("dist", "build"), "utf8")) || undefined;
  } catch {
    return undefined;
  }
}
