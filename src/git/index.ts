import type { Git } from "../core/git.ts";
import type { Exec } from "../core/helpers.ts";
import { quietGit } from "./quiet.ts";

/** The repository in the folder where `exec` runs. */
export function createGit(exec: Exec): Git {
  const run = quietGit(exec);
  return {
    run,
    async branch() {
      return (await run(["branch", "--show-current"])).stdout.trim() || undefined;
    },
  };
}
