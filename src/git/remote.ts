import type { GitConfig } from "./config.ts";
import { type RunGit, records } from "./quiet.ts";

/** Git's own message is never kept, since it can quote a URL with a token in it. */
export type RemoteFailure = "refused" | "unreachable" | "slow";

/** `tips` has the commit of each ref that the remote has. */
type RemoteAnswer = { tips: Record<string, string> } | { failure: RemoteFailure };

interface RemoteQuestion {
  remote: string;
  /** The refs to ask about, each with the commit that is already here, if any. */
  refs: ReadonlyMap<string, string | undefined>;
  config: GitConfig;
  /** Milliseconds for the whole exchange. */
  patience: number;
}

// Without the empty refmap, a fetch moves the remote-tracking ref, and `push --force-with-lease` stops protecting.
const OBJECTS_ONLY = [
  "--quiet",
  "--refmap=",
  "--no-tags",
  "--no-prune",
  "--no-write-fetch-head",
  "--no-recurse-submodules",
  "--no-auto-maintenance",
  "--no-write-commit-graph",
];

const REFUSED =
  /authentication failed|could not read (username|password)|unable to get password|permission denied \(|host key verification failed|too many authentication failures|returned error: 40[13]|repository not found|access denied/i;

/** Learns where a remote's branches stand and downloads their commits. It writes nothing outside `objects/`. */
export async function askRemote(
  run: RunGit,
  { remote, refs, config, patience }: RemoteQuestion,
): Promise<RemoteAnswer> {
  const env = { GIT_SSH_COMMAND: silentSsh(config) };
  const deadline = performance.now() + patience;
  const contact = async (args: string[]): Promise<string | { failure: RemoteFailure }> => {
    const timeout = Math.max(1, Math.ceil(deadline - performance.now()));
    try {
      const { code, stdout, stderr } = await run(args, { env, timeout });
      return code === 0 ? stdout : { failure: REFUSED.test(stderr) ? "refused" : "unreachable" };
    } catch {
      return { failure: "slow" };
    }
  };

  const listing = await contact(["ls-remote", "--", remote, ...refs.keys()]);
  if (typeof listing !== "string") return listing;
  const tips: Record<string, string> = {};
  for (const line of records(listing, "\n")) {
    const [commit = "", ref = ""] = line.split("\t");
    if (refs.has(ref)) tips[ref] = commit;
  }
  const wanted = Object.entries(tips).flatMap(([ref, commit]) => (commit === refs.get(ref) ? [] : commit));
  const fetched = wanted.length > 0 ? await contact(["fetch", ...OBJECTS_ONLY, "--", remote, ...wanted]) : "";
  return typeof fetched === "string" ? { tips } : fetched;
}

/** The person's own SSH command, told never to ask, and never to leave a shared connection running. */
function silentSsh(config: GitConfig): string {
  const command = config.get("core.sshcommand") || "ssh";
  const isPutty = /plink|putty/i.test(config.get("ssh.variant") ?? command.split(" -")[0] ?? "");
  return `${command} ${isPutty ? "-batch" : "-o BatchMode=yes -o ControlMaster=no"}`;
}
