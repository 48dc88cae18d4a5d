import type { Git } from "../core/git.ts";
import type { Exec } from "../core/helpers.ts";
import { listingConfigOnce } from "./config.ts";
import { findDefaultBranch, findForkPoint, readDiff, readLog } from "./history.ts";
import { quietGit } from "./quiet.ts";
import { readStatus } from "./status.ts";
import { traceless } from "./traceless.ts";

/** The repository in the folder where `exec` runs. */
export function createGit(exec: Exec): Git {
  const run = traceless(listingConfigOnce(quietGit(exec)));
  return {
    run,
    branch: async () => (await run(["branch", "--show-current"])).stdout.trim() || undefined,
    head: async () => (await readLog(run, "HEAD", 1))[0],
    status: () => readStatus(run),
    log: (range = "HEAD", limit = 100) => readLog(run, range, limit),
    defaultBranch: () => findDefaultBranch(run),
    forkPoint: async (revision) => findForkPoint(run, revision ?? (await findDefaultBranch(run))),
    diff: (revision) => readDiff(run, revision),
    isIgnored: async (path) => (await run(["check-ignore", "--quiet", "--", path])).code === 0,
  };
}
