import { readCommandLine, resolvePath, type SimpleCommand } from "../shell/index.ts";

export const TOOL_KINDS = ["shell", "edit", "read", "fetch", "agent", "mcp", "other"] as const;
export type ToolKind = (typeof TOOL_KINDS)[number];

/** What a host's translation says of a tool call. Paths are absolute, or relative to the report's `cwd`. */
export interface ReportedCall {
  /** The host's own name for the tool. */
  tool: string;
  /** The host's id for this call. */
  call?: string;
  /** By default a call with a `command` is `shell`, one with `files` is `edit`, and one with `reads` is `read`. */
  kind?: ToolKind;
  command?: string;
  /** Where the command starts, if the call names a folder. */
  folder?: string;
  /** The files that it writes. */
  files?: string[];
  /** The files that it reads, and the folders that it searches. */
  reads?: string[];
  /** The new text that it writes. */
  text?: string;
  url?: string;
  /** The arguments, in the host's own shape. */
  input?: unknown;
}

/** A tool call as rules see it, alike on every host. Paths are absolute or begin with `~`; symlinks are not resolved. */
export interface ToolCall {
  kind: ToolKind;
  /** The host's own name for the tool. */
  name: string;
  /** All that it reads or writes, a shell command's plain reads and writes included. */
  paths: string[];
  /** Those of `paths` that it writes. */
  writes: string[];
  /** A shell call's command line. */
  line?: string;
  /** What that line would run. */
  commands: SimpleCommand[];
  /** Why the line could not be read whole. */
  problem?: string;
  /** The new text that an edit writes. */
  text?: string;
  url?: string;
}

export function toolCallOf(reported: ReportedCall, cwd: string | undefined, home?: string): ToolCall {
  const { tool: name, command: line, folder = ".", files, reads, text, url } = reported;
  const kind = reported.kind ?? (line !== undefined ? "shell" : files ? "edit" : reads ? "read" : "other");
  const resolve = (path: string): string | undefined =>
    resolvePath(cwd, home === undefined ? path : path.replace(/^~(?=\/|$)/, () => home));
  const { commands, problem } = line ? readCommandLine(line, { cwd: resolve(folder), home }) : { commands: [] };
  const pathsOf = (named: string[] | undefined, access: "reads" | "writes"): string[] =>
    (named ?? []).flatMap((path) => resolve(path) ?? []).concat(commands.flatMap((command) => command[access]));
  const writes = [...new Set(pathsOf(files, "writes"))];
  const paths = [...new Set(writes.concat(pathsOf(reads, "reads")))];
  return { kind, name, paths, writes, line, commands, problem, text, url };
}
