import type { Exec, ExecOptions, ExecResult } from "../core/helpers.ts";

export type RunGit = (args: readonly string[], options?: ExecOptions) => Promise<ExecResult>;

const QUIET_CONFIG = [
  // `status` would run the repository's own monitor command.
  "core.fsmonitor=false",
  // `diff` would rewrite the index, even with optional locks off.
  "diff.autoRefreshIndex=false",
  "gc.auto=0",
  "maintenance.auto=false",
  "color.ui=false",
  "log.showSignature=false",
  // An empty value drops every helper, so that no refusal can make git erase a saved login.
  "credential.helper=",
];

const QUIET_ENV = {
  GIT_OPTIONAL_LOCKS: "0",
  GIT_TERMINAL_PROMPT: "0",
  // Set but empty, it also switches off core.askPass and SSH_ASKPASS.
  GIT_ASKPASS: "",
  GIT_NO_LAZY_FETCH: "1",
  LC_ALL: "C",
};

/** The one way in which background work calls git. */
export function quietGit(exec: Exec): RunGit {
  const prefix = ["git", "--no-pager", ...QUIET_CONFIG.flatMap((setting) => ["-c", setting])];
  return (args, options) => exec([...prefix, ...args], { ...options, env: { ...QUIET_ENV, ...options?.env } });
}
