import type { Git } from "../core/git.ts";
import type { Exec, ExecResult } from "../core/helpers.ts";

export type RunGit = Git["run"];

// One refusal makes git tell every helper to erase the login. So the helpers are replaced by one that passes `get`
// on to them, and nothing else. It first cuts our settings off the end of the person's own.
const GET_ONLY_HELPER = `!f() { test "$1" = get || return 0; GIT_CONFIG_PARAMETERS=\${GIT_CONFIG_PARAMETERS%%?core.fsmonitor*} git -c credential.interactive=false credential fill; }; f`;

const QUIET_CONFIG = [
  // `status` would run the repository's own monitor command. GET_ONLY_HELPER needs this to come first.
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
  // For OpenSSH before 8.4, which does not know the above.
  SSH_ASKPASS: "false",
  GCM_INTERACTIVE: "never",
  GIT_NO_LAZY_FETCH: "1",
  LC_ALL: "C",
};

/** Keeps a partial clone from downloading what it lacks, in a git too old for `GIT_NO_LAZY_FETCH`. */
export const OFFLINE = { GIT_ALLOW_PROTOCOL: "none" };

/** Git that never prompts, and takes no lock that it can do without. Background work adds `traceless` to it. */
export function quietGit(exec: Exec): RunGit {
  const run: RunGit = (args, options) => exec(["git", "--no-pager", ...args], options);
  return withSettings(run, QUIET_CONFIG, QUIET_ENV);
}

/** The same git, with more `key=value` settings and more variables. */
export function withSettings(run: RunGit, settings: readonly string[], env: Record<string, string> = {}): RunGit {
  const flags = settings.flatMap((setting) => ["-c", setting]);
  return (args, options) => run([...flags, ...args], { ...options, env: { ...env, ...options?.env } });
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
