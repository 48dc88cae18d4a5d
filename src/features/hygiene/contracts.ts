// What other features and users' rules may rely on.

import type { Event } from "../../core/event.ts";

declare module "../../core/context.ts" {
  interface Services {
    /** Tells source files from docs, data and generated files, in the context's project. */
    source: { isSource(path: string): boolean };
    /** How the tests in an agent's command ended, whatever its exit status. Undefined if it ran none. */
    testRuns: { resultOf(event: Event<"tool.finished">): "passed" | "failed" | "silent" | "unknown" | undefined };
  }
}

declare module "../../core/event.ts" {
  interface EventKinds {
    /** From an agent's test command, an action, or `tactful tested`. `fixed`: the run before it failed. */
    "tests.passed": { fixed: boolean };
    "tests.failed": Record<string, never>;
    /** An agent ran tests, and neither the exit status nor the output tells the result. `silent`: none failed, but there may have been none. */
    "tests.ran": { silent: boolean };
    /** An agent ran `git commit` with success. */
    "commit.made": Record<string, never>;
  }
}
