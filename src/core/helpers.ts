export interface ExecOptions {
  cwd?: string;
  env?: Record<string, string>;
  /** Milliseconds. The whole process group is killed when they run out, or when the check is stopped. */
  timeout?: number;
  input?: string;
  /** Gives it the whole environment of the person's shell or editor in this project, where that is known. */
  asPerson?: boolean;
}

export interface ExecResult {
  code: number;
  stdout: string;
  stderr: string;
  /** More than the limit of 8 MB was printed, and the rest is missing. */
  truncated: boolean;
}

/** Runs a program, never through a shell. Resolves whatever the exit code; rejects if it cannot start or is killed. */
export type Exec = (argv: readonly string[], options?: ExecOptions) => Promise<ExecResult>;
