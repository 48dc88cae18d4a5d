// What each destructive git command would take with it, in words. Each only looks.

import { plural } from "../../core/text.ts";
import { splitOptions } from "../../shell/index.ts";
import type { GitCall } from "./git-call.ts";

type Loss = (call: GitCall) => Promise<string | undefined>;

const NAMED = 3;

function argumentsOf(
  { words }: GitCall,
  valued = "",
): ReturnType<typeof splitOptions> & { has(names: string): boolean } {
  const { options, operands } = splitOptions(words, valued);
  const has = (names: string): boolean => names.split(" ").some((name) => options.has(name));
  return { options, operands, has };
}

function some(what: string, names: readonly string[]): string | undefined {
  const more = names.length > NAMED ? ` and ${names.length - NAMED} more` : "";
  return names.length > 0 ? `${what} ${names.slice(0, NAMED).join(", ")}${more}` : undefined;
}

async function commitOf({ list }: GitCall, name: string): Promise<string | undefined> {
  return (await list("rev-parse", "--verify", "--quiet", "--end-of-options", `${name}^{commit}`))[0];
}

/** A file that is merely deleted loses nothing by coming back. */
async function changes(call: GitCall, paths: string[], { staged }: { staged: boolean }): Promise<string | undefined> {
  if (call.saved.tracked) return undefined;
  const within = call.isVague ? [] : paths;
  const sides = staged ? [[], ["--cached"]] : [[]];
  const files = await Promise.all(sides.map((side) => differing(call, ...side, "--diff-filter=d", "--", ...within)));
  return some("the uncommitted changes in", [...new Set(files.flat())]);
}

/** Unlike --name-only, --numstat leaves out a file that was only touched. */
async function differing({ list }: GitCall, ...args: string[]): Promise<string[]> {
  const records = await list(
    "diff",
    "--numstat",
    "-z",
    "--no-renames",
    "--no-relative",
    "--ignore-submodules",
    ...args,
  );
  return records.map((record) => record.replace(/^\S+\t\S+\t/, ""));
}

/** The commits of `tip` that nothing would lead to, without the branches that go and with `kept`. */
async function orphans(call: GitCall, tip: string, gone: string[], kept: string[] = []): Promise<string | undefined> {
  const others = [...gone.map((name) => `--exclude=${name}`), "--branches", "--remotes", "--tags", ...kept];
  const [count = "0"] = await call.list("rev-list", "--count", tip, "--not", ...others, "--");
  return count === "0" ? undefined : `${plural(Number(count), "commit")} that no other branch, tag or remote has`;
}

/** For a command that points a branch at another commit. */
async function moved(call: GitCall, branch: string | undefined, target = "HEAD"): Promise<string | undefined> {
  const kept = await commitOf(call, target);
  return kept && orphans(call, branch ? `refs/heads/${branch}` : "HEAD", branch ? [branch] : [], [kept]);
}

async function currentBranch({ list }: GitCall): Promise<string | undefined> {
  return (await list("branch", "--show-current"))[0];
}

const reset: Loss = async (call) => {
  const { has, operands } = argumentsOf(call);
  if (!has("--hard")) return undefined;
  return (await changes(call, [], { staged: true })) ?? moved(call, await currentBranch(call), operands[0]);
};

const checkout: Loss = async (call) => {
  const { has, options, operands } = argumentsOf(call, "-b -B -c -C --orphan --force-create");
  const replaced = options.get("-B") ?? options.get("-C") ?? options.get("--force-create");
  const [first, ...rest] = operands;
  const dashes = call.words.indexOf("--");
  const afterDashes = dashes === -1 ? undefined : call.words.slice(dashes + 1);
  const takesPaths = call.name === "checkout" && !has("-b -B --orphan --detach");
  if (takesPaths && (first !== undefined || afterDashes)) {
    // `git checkout "$branch"` is far more common than a path that only the shell knows.
    const isRevision = afterDashes
      ? operands.length > afterDashes.length
      : call.isVague || first === "-" || (await commitOf(call, first ?? "")) !== undefined;
    const paths = isRevision ? rest : operands;
    if (paths.length > 0 || (call.isVague && afterDashes)) {
      // Taking one side of a conflict loses nothing that is not committed.
      return has("--ours --theirs") ? undefined : changes(call, paths, { staged: isRevision });
    }
  }
  const discarded = has("-f --force --discard-changes") ? await changes(call, [], { staged: true }) : undefined;
  return discarded ?? (replaced ? moved(call, replaced, first) : undefined);
};

const restore: Loss = async (call) => {
  const { has, operands } = argumentsOf(call, "-s --source");
  const staged = has("-S --staged");
  if ((staged && !has("-W --worktree")) || has("--ours --theirs")) return undefined;
  return operands.length > 0 || call.isVague || has("--pathspec-from-file")
    ? changes(call, operands, { staged })
    : undefined;
};

const rm: Loss = async (call) => {
  const { has, operands } = argumentsOf(call);
  return has("-f --force") && !has("--cached -n --dry-run") ? changes(call, operands, { staged: true }) : undefined;
};

const clean: Loss = async (call) => {
  const { has, operands } = argumentsOf(call, "-e --exclude");
  // With -X it removes only what git ignores, which is no work.
  if (has("-n --dry-run -X") || call.saved.untracked) return undefined;
  if (!has("-f --force") && (await call.list("config", "--bool", "clean.requireForce"))[0] !== "false")
    return undefined;
  const excluded = call.words.flatMap((word, index) => {
    const isValue = ["-e", "--exclude"].includes(call.words[index - 1] ?? "");
    return isValue ? `--exclude=${word}` : word.startsWith("--exclude=") ? word : [];
  });
  const paths = call.isVague ? [] : operands;
  const folders = has("-d") || operands.length > 0;
  const scope = folders ? [] : ["--directory"];
  const untracked = await call.list(
    "ls-files",
    "-z",
    "--others",
    "--exclude-standard",
    ...excluded,
    ...scope,
    "--",
    ...paths,
  );
  // What ends in a slash is a folder that stays, or a repository, which takes a second -f.
  const takesRepositories = folders && call.words.some((word) => /^-\w*f\w*f/.test(word));
  return some(
    "the untracked",
    untracked.filter((path) => takesRepositories || !path.endsWith("/")),
  );
};

const stash: Loss = async (call) => {
  const [action, entry = "0"] = argumentsOf(call).operands;
  if (action !== "drop" && action !== "clear") return undefined;
  // What the line has only just stashed is still in the work tree.
  const asItIs = { ...call, saved: { tracked: false, untracked: false } };
  const fresh = call.saved.tracked ? await changes(asItIs, [], { staged: true }) : undefined;
  return fresh ?? dropped(call, action, entry);
};

async function dropped(call: GitCall, action: string, entry: string): Promise<string | undefined> {
  const entries = await call.list("stash", "list", "--format=%gd");
  const wanted = /^\d+$/.test(entry) ? `stash@{${entry}}` : entry;
  const lost: string[] = [];
  for (const name of entries.filter((each) => action === "clear" || call.isVague || each === wanted)) {
    if (lost.length > NAMED || !(await isApplied(call, name))) lost.push(name);
  }
  return some("the work in", lost);
}

/** Whether the work tree has all that a stash holds, as after `git stash apply`. */
async function isApplied(call: GitCall, entry: string): Promise<boolean> {
  const files = await differing(call, `${entry}^`, entry, "--");
  const untracked = await call.list("ls-tree", "--name-only", "--full-tree", `${entry}^3`);
  if (untracked.length > 0 || files.length === 0) return false;
  const unlike = new Set(await differing(call, entry, "--"));
  return !files.some((file) => unlike.has(file));
}

const branch: Loss = async (call) => {
  const { has, operands } = argumentsOf(call);
  const isForced = has("-f --force");
  if (has("-r --remotes")) return undefined;
  if (has("-D") || (has("-d --delete") && isForced)) {
    const names = call.isVague ? await call.list("branch", "--format=%(refname:short)") : operands;
    for (const name of names) {
      const loss = await orphans(call, `refs/heads/${name}`, call.isVague ? [name] : names);
      if (loss) return `${loss}, on ${name}`;
    }
    return undefined;
  }
  if (has("-M -C")) return moved(call, operands.at(-1), operands.length > 1 ? operands[0] : "HEAD");
  return isForced && operands[0] && !has("-m -c") ? moved(call, operands[0], operands[1]) : undefined;
};

/** Judged by what the last fetch saw. A commit that was only amended or rebased here is not lost. */
const push: Loss = async (call) => {
  const { has, operands } = argumentsOf(call, "-o --push-option --repo");
  const current = await currentBranch(call);
  if (has("-n --dry-run")) return undefined;
  const [tracked = "origin"] = await call.list("config", `branch.${current}.remote`);
  const [remote = tracked, ...given] = operands;
  const all = has("--all --branches --mirror") && (await call.list("branch", "--format=%(refname:short)"));
  for (const refspec of all || (given.length > 0 && !call.isVague ? given : ["HEAD"])) {
    const [from = "", to = from] = refspec.replace(/^\+/, "").split(":");
    const deletes = has("-d --delete") || from === "";
    if (!deletes && !refspec.startsWith("+") && !has("-f --force --force-with-lease --mirror")) continue;
    const nameOf = (ref: string): string | undefined => (ref === "HEAD" ? current : ref.replace("refs/heads/", ""));
    const target = `${remote}/${nameOf(to)}`;
    const source = deletes ? undefined : await commitOf(call, from);
    if (!deletes && !source) continue;
    const earlier = deletes ? [] : await earlierSelves(call, nameOf(from));
    const others = [`--exclude=${target}`, `--exclude=${remote}/HEAD`, "--remotes", "--branches", "--tags"];
    const range = source
      ? ["--cherry-pick", "--right-only", `${source}...refs/remotes/${target}`]
      : [`refs/remotes/${target}`];
    const [count = "0"] = await call.list("rev-list", "--count", ...range, "--not", ...others, ...earlier, "--");
    if (count !== "0") return `${plural(Number(count), "commit")} that only ${target} has`;
  }
  return undefined;
};

/** The tips that an amend or a rebase has replaced. */
async function earlierSelves({ list }: GitCall, name: string | undefined): Promise<string[]> {
  const log = await list("reflog", "show", "-n", "100", "--format=%H %gs", `refs/heads/${name}`, "--");
  const replaced = log.filter((_, index) =>
    /^\w+ (commit \(amend\)|rebase|pull.*\(finish\))/.test(log[index - 1] ?? ""),
  );
  return replaced.flatMap((entry) => entry.split(" ", 1));
}

const worktree: Loss = async (call) => {
  const { has, operands } = argumentsOf(call);
  const [action, path] = operands;
  if (action !== "remove" || !path || !has("-f --force")) return undefined;
  const records = await call.list("-C", path, "status", "--porcelain", "-z", "--no-renames");
  const work = records.filter((record) => !/^( D|D )/.test(record));
  return some(
    "the uncommitted changes in",
    work.map((record) => `${path}/${record.slice(3)}`),
  );
};

/** By subcommand. */
export const LOSSES: Record<string, Loss> = {
  reset,
  checkout,
  switch: checkout,
  restore,
  rm,
  clean,
  stash,
  branch,
  push,
  worktree,
};
