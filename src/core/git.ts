import type { ExecResult } from "./helpers.ts";

/** Looks at a repository without locking it, prompting or moving a ref. */
export interface Git {
  /** Undefined on a detached HEAD, or outside a repository. */
  branch(): Promise<string | undefined>;
  /** Any other git command, with the same quiet settings. */
  run(args: readonly string[]): Promise<ExecResult>;
}
