import type { Git } from "../core/git.ts";
import type { Exec, ExecResult } from "../core/helpers.ts";

export type RunGit = Git["run"];

// One refusal makes git tell every helper to erase the login. So the helpers are replaced by one that passes `get`
// on to them, in a git that does not see these settings, and nothing else.
const GET_ONLY_HELPER =
  '!f() { test "$1" = get || return 0; unset GIT_CONFIG_PARAMETERS; git -c credential.interactive=false credential fill; }; f';

const QUIET_CONFIG = [
  // `status` would run the repository's own monitor command.
  "core.fsmonitor=false",
  // `diff` would rewrite the index, even with optional locks off.
  "diff.autoRefreshIndex=false",
  "gc.auto=0",
  "maintenance.auto=false",
  "color.ui=false",
  "log.showSignature=false",
  "credential.helper=",
  `credential.helper=${GET_ONLY_HELPER}`,
];

const QUIET_ENV = {
  GIT_OPTIONAL_LOCKS: "0",
  GIT_TERMINAL_PROMPT: "0",
  // Set but empty, it also switches off core.askPass and SSH_ASKPASS.
  GIT_ASKPASS: "",
  SSH_ASKPASS_REQUIRE: "never",
  GCM_INTERACTIVE: "never",
  GIT_NO_LAZY_FETCH: "1",
  LC_ALL: "C",
};

/** The one way in which background work calls git. */
export function quietGit(exec: Exec): RunGit {
  const prefix = ["git", "--no-pager", ...QUIET_CONFIG.flatMap((setting) => ["-c", setting])];
  return (args, options) => exec([...prefix, ...args], { ...options, env: { ...QUIET_ENV, ...options?.env } });
}

/** What a command printed. If it failed, throws git's own words. */
export function outputOf({ code, stdout, stderr }: ExecResult): string {
  if (code !== 0) throw new Error(`git failed: ${stderr.trim() || `exit code ${code}`}`);
  return stdout;
}

/** The terminated records of some output. One that the output limit cut short is left out. */
export function records(output: string, terminator = "\0"): string[] {
  return output.split(terminator).slice(0, -1);
}
