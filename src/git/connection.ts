import { basename } from "node:path";
import type { GitConfig } from "./config.ts";
import { type RunGit, records } from "./quiet.ts";

const VARIABLES = [
  ...["GIT_SSH_COMMAND", "GIT_SSH", "GIT_SSH_VARIANT", "SSH_AUTH_SOCK", "GIT_PROXY_COMMAND", "GIT_SSL_CAINFO"],
  ...["GIT_SSL_CERT", "http_proxy", "https_proxy", "HTTPS_PROXY", "all_proxy", "ALL_PROXY"],
];
const SETTINGS = /^(core\.(sshcommand|gitproxy)$|(ssh|url|http|credential)\.)/;

/** By the kind of SSH program: never ask, and never leave a shared connection running. */
const SILENCERS: Record<string, string> = {
  ssh: "-o BatchMode=yes -o ControlMaster=no",
  plink: "-batch",
  putty: "-batch",
};

/** The variables and settings that decide how the person's git reaches a remote. They may hold secrets. */
export type RemoteAccess = Record<string, string | undefined>;

export async function readConnection(run: RunGit, config: GitConfig): Promise<RemoteAccess> {
  // Git's environment is not this process's, so git is asked for it.
  const print = `!printf '%s\\0' ${VARIABLES.map((name) => `"$${name}"`).join(" ")}`;
  const values = records((await run(["-c", `alias.print-variables=${print}`, "print-variables"])).stdout);
  const variables = VARIABLES.map((name, index) => [name, values[index]]);
  return Object.fromEntries([...variables, ...[...config].filter(([key]) => SETTINGS.test(key))]);
}

/**
 * The variables that tell the person's SSH program not to ask. One of an unknown kind, such as a wrapper, may not take
 * options, and runs as it is: it has no terminal to ask on.
 */
export function silentSsh(connection: RemoteAccess): Record<string, string> {
  const line = connection.GIT_SSH_COMMAND || connection["core.sshcommand"];
  const program = line ? (/^\s*(?:"([^"]*)"|'([^']*)'|(\S+))/.exec(line)?.slice(1).join("") ?? "") : connection.GIT_SSH;
  const variant = connection.GIT_SSH_VARIANT || connection["ssh.variant"] || "auto";
  const kind = variant === "auto" ? basename(program || "ssh", ".exe").toLowerCase() : variant;
  if (!Object.hasOwn(SILENCERS, kind)) return {};
  const command = line || (program ? `'${program.replaceAll("'", "'\\''")}'` : "ssh");
  return { GIT_SSH_COMMAND: `${command} ${SILENCERS[kind]}` };
}
