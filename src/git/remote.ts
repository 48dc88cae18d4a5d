import { mkdir } from "node:fs/promises";
import { type RemoteAccess, silentSsh } from "./connection.ts";
import { OFFLINE, outputOf, type RunGit, records, withSettings } from "./quiet.ts";

/** Git's own message is never kept, since it can quote a URL with a token in it. */
export type RemoteFailure = "refused" | "unreachable" | "slow";

/** `tips` has the commit of each ref that the remote has. `objects` is the folder with those that the repository lacks. */
type RemoteAnswer = { tips: Record<string, string>; objects?: string } | { failure: RemoteFailure };

interface RemoteQuestion {
  remote: string;
  refs: readonly string[];
  connection: RemoteAccess;
  /** Folders outside the repository: the `objects` of the last answer, and a new one to download into. */
  folders: { earlier?: string | undefined; fresh: string };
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

const NO_SIDE_EFFECTS = [
  "core.hooksPath=/dev/null",
  "http.saveCookies=false",
  // Bundles come with refs of their own.
  "fetch.bundleURI=",
  // Unpacking would renew the times of the repository's own objects.
  "fetch.unpackLimit=1",
];

const REFUSED =
  /authentication failed|could not read (username|password)|unable to get password|permission denied \(|host key verification failed|too many authentication failures|returned error: 40[13]|repository not found|access denied/i;

/** Learns where a remote's branches stand, and downloads their commits. It writes nothing in the repository. */
export async function askRemote(run: RunGit, question: RemoteQuestion): Promise<RemoteAnswer> {
  const { remote, refs, connection, folders, patience } = question;
  const settings = [...NO_SIDE_EFFECTS, `remote.${remote}.followRemoteHEAD=never`];
  const online = withSettings(run, settings, silentSsh(connection));
  const deadline = performance.now() + patience;
  const contact = async (args: string[], env = {}): Promise<string | { failure: RemoteFailure }> => {
    const timeout = Math.max(1, Math.ceil(deadline - performance.now()));
    try {
      const { code, stdout, stderr } = await online(args, { env, timeout });
      return code === 0 ? stdout : { failure: REFUSED.test(stderr) ? "refused" : "unreachable" };
    } catch {
      return { failure: "slow" };
    }
  };

  const listing = await contact(["ls-remote", "--", remote, ...refs]);
  if (typeof listing !== "string") return listing;
  const tips: Record<string, string> = {};
  for (const line of records(listing, "\n")) {
    const [commit = "", ref = ""] = line.split("\t");
    if (refs.includes(ref)) tips[ref] = commit;
  }
  const wanted = await lacking(run, Object.values(tips));
  if (wanted.length === 0) return { tips };
  if (folders.earlier && (await lacking(withSettings(run, [], borrowing([folders.earlier])), wanted)).length === 0) {
    return { tips, objects: folders.earlier };
  }

  const own = outputOf(await run(["rev-parse", "--path-format=absolute", "--git-path", "objects"])).trimEnd();
  await mkdir(folders.fresh, { recursive: true, mode: 0o700 });
  const env = { GIT_OBJECT_DIRECTORY: folders.fresh, ...borrowing([own]) };
  const fetched = await contact(["fetch", ...OBJECTS_ONLY, "--", remote, ...wanted], env);
  return typeof fetched === "string" ? { tips, objects: folders.fresh } : fetched;
}

/** The variable that lets git also read the objects in these folders. */
export function borrowing(folders: readonly string[]): { GIT_ALTERNATE_OBJECT_DIRECTORIES: string } {
  return { GIT_ALTERNATE_OBJECT_DIRECTORIES: folders.map((folder) => JSON.stringify(folder)).join(":") };
}

/** The commits that are missing, or whose history is. */
async function lacking(run: RunGit, commits: string[]): Promise<string[]> {
  const walks = commits.map((commit) => run(["rev-list", "--quiet", commit, "--not", "--all"], { env: OFFLINE }));
  const results = await Promise.all(walks);
  return commits.filter((_, index) => results[index]?.code !== 0);
}
