import { type GitConfig, remotesOf } from "./config.ts";
import { outputOf, type RunGit, records } from "./quiet.ts";

/** A branch on a remote. */
export interface RemoteBranch {
  remote: string;
  /** Its full name there, such as `refs/heads/main`. */
  ref: string;
  /** The local ref that mirrors it. Undefined where fetches leave it out, as in a single-branch clone. */
  trackingRef: string | undefined;
}

/** A branch that one of the repository's work trees has checked out. */
export interface Checkout {
  root: string;
  branch: string;
  head: string;
  /** Undefined unless it follows a branch on a remote. */
  upstream: RemoteBranch | undefined;
}

export async function readCheckouts(run: RunGit, config: GitConfig): Promise<Checkout[]> {
  const format = "%(if)%(worktreepath)%(then)%(refname:lstrip=2) %(objectname) %(upstream) %(worktreepath)%(end)";
  const lines = records(outputOf(await run(["for-each-ref", `--format=${format}`, "refs/heads"])), "\n");
  const remotes = remotesOf(config);
  return lines.filter(Boolean).map((line) => {
    const [branch = "", head = "", trackingRef, ...root] = line.split(" ");
    const remote = config.get(`branch.${branch}.remote`) ?? "";
    const ref = config.get(`branch.${branch}.merge`) ?? "";
    const follows = remotes.includes(remote) && ref.startsWith("refs/");
    const upstream = follows ? { remote, ref, trackingRef: trackingRef || undefined } : undefined;
    return { root: root.join(" "), branch, head, upstream };
  });
}

/**
 * Where the branch belongs when pushed: its upstream, or else a branch of its own name. So one that was merely started
 * from `origin/main` is never pushed onto it, and one that was started from `upstream/main` goes to the fork.
 */
export function pushTarget(
  { branch, upstream }: Pick<Checkout, "branch" | "upstream">,
  config: GitConfig,
): RemoteBranch | undefined {
  const remotes = remotesOf(config);
  const ref = `refs/heads/${branch}`;
  const [followed, style = "simple"] = [config.get(`branch.${branch}.remote`), config.get("push.default")];
  const isForFork = followed === "upstream" && style === "simple" && config.get(`branch.${branch}.merge`) !== ref;
  const wanted = [
    config.get(`branch.${branch}.pushremote`),
    config.get("remote.pushdefault"),
    isForFork ? "origin" : undefined,
    followed,
  ];
  const remote = wanted.find((name) => name !== undefined && remotes.includes(name)) ?? remotes[0];
  if (remote === undefined) return undefined;
  const toUpstream = upstream?.ref === ref || /^(upstream|tracking)$/.test(style);
  if (upstream?.remote === remote && toUpstream) return upstream;
  return { remote, ref, trackingRef: `refs/remotes/${remote}/${branch}` };
}

/** The branch that a remote-tracking ref mirrors. Undefined for any other ref. */
export function asRemoteBranch(trackingRef: string | undefined, config: GitConfig): RemoteBranch | undefined {
  const remote = remotesOf(config).find((name) => trackingRef?.startsWith(`refs/remotes/${name}/`));
  const branch = remote && trackingRef?.slice(`refs/remotes/${remote}/`.length);
  return remote && branch ? { remote, ref: `refs/heads/${branch}`, trackingRef } : undefined;
}

/** As people write it: `origin/main`. */
export function shortName({ remote, ref }: RemoteBranch): string {
  return `${remote}/${ref.replace(/^refs\/heads\//, "")}`;
}
