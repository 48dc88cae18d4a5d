import type { ExecOptions, ExecResult } from "./helpers.ts";

export interface Commit {
  id: string;
  /** When it was committed, in milliseconds since the epoch. */
  at: number;
  author: string;
  subject: string;
}

/** A path that differs between HEAD, the index and the work tree. */
export interface Change {
  /** From the work tree's root. An untracked repository inside this one ends in a slash. */
  path: string;
  kind: "added" | "modified" | "deleted" | "renamed" | "untracked" | "conflicted";
  staged: boolean;
  unstaged: boolean;
  /** Its mode changed, such as by `chmod +x`. */
  modeChanged?: boolean;
  /** `recorded` is the commit in the index, and `moved` says that another one is checked out. */
  submodule?: { recorded: string; moved: boolean };
}

export type Operation = "merge" | "rebase" | "cherry-pick" | "revert" | "bisect";

export interface Status {
  root: string;
  /** The git folder that all of the repository's work trees share. */
  commonDir: string;
  /** Undefined on a detached HEAD. */
  branch: string | undefined;
  /** Undefined before the first commit. */
  head: string | undefined;
  /** As of the person's last fetch. Undefined when there is none, or it is gone. */
  upstream: { name: string; ahead: number; behind: number } | undefined;
  /** What was begun and is not finished. */
  operation: Operation | undefined;
  changes: Change[];
  /** There are more changes than the output limit lets through. */
  truncated: boolean;
}

export interface FileDiff {
  path: string;
  /** Lines. Both are zero for a binary file. */
  added: number;
  removed: number;
}

/** Looks at a repository without locking it, prompting or moving a ref. */
export interface Git {
  /** Undefined on a detached HEAD, or outside a repository. */
  branch(): Promise<string | undefined>;
  /** Undefined before the first commit, or outside a repository. */
  head(): Promise<Commit | undefined>;
  /** Undefined outside a work tree. */
  status(): Promise<Status | undefined>;
  /** The newest commits of a revision or range such as `main..HEAD`, 100 by default. Empty if it does not exist. */
  log(range?: string, limit?: number): Promise<Commit[]>;
  /** The full name of the ref that branches are merged into, such as `refs/remotes/origin/main`. */
  defaultBranch(): Promise<string | undefined>;
  /** The commit at which HEAD left this revision, by default the default branch. */
  forkPoint(revision?: string): Promise<string | undefined>;
  /** How tracked files in the work tree differ from a revision. */
  diff(revision: string): Promise<FileDiff[]>;
  isIgnored(path: string): Promise<boolean>;
  /** Any other git command, with the same quiet settings. */
  run(args: readonly string[], options?: ExecOptions): Promise<ExecResult>;
}
