/** Where a line begins. */
export interface Start {
  cwd?: string;
  /** Without it, paths in the home folder begin with `~`. */
  home?: string;
}

/** One program that a line would run. Its paths are absolute, with symlinks and globs left as they are. */
export interface SimpleCommand {
  /** Without its folder. Empty for a redirection that belongs to no single program, as in `{ a; b; } > log`. */
  program: string;
  /** Its arguments, without quotes and redirections. What only a running shell could expand stays as written. */
  words: string[];
  /** Absent where only a running shell could tell, as after `cd "$dir"`. */
  folder?: string;
  /** The files that it plainly reads: by redirection, or as the arguments of a well-known program. */
  reads: string[];
  /** Likewise, those that it writes, makes or removes. */
  writes: string[];
  /** It only starts other commands, which follow it in the list: `sudo`, `bash -c`, `npx`. */
  wraps: boolean;
  /** What an exit status of 0 proves. */
  ifLinePasses: "passed" | "unknown";
  /** What any other status proves. `suspect`: this failed, or another suspect did. */
  ifLineFails: "failed" | "suspect" | "unknown";
}

export interface CommandLine {
  /** In the order in which they would start. Every branch is taken. */
  commands: SimpleCommand[];
  /** Why the line could not be read whole. `commands` then has what could be made out. */
  problem?: string;
}
