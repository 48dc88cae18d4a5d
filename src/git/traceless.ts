import { LIST_CONFIG } from "./config.ts";
import { withDraft } from "./draft.ts";
import { touchedButUnchanged } from "./filtered.ts";
import { OFFLINE, type RunGit, records, withSettings } from "./quiet.ts";

/** These would run the repository's diff programs, whose results git may cache under a ref. */
const SHOWS_DIFFS = new Set(["diff", "log", "show", "blame"]);
/** These would run the repository's filters on files of the work tree, and git-lfs stores a copy of each. */
const READS_WORK_TREE = new Set(["status", "diff", "diff-files", "diff-index", "ls-files", "blame"]);

/** Git whose commands that only look run none of the repository's programs. Those that write are left as they are. */
export function traceless(run: RunGit): RunGit {
  return (args, options) => {
    const at = args.findIndex((arg, index) => !arg.startsWith("-") && !/^-[cC]$/.test(args[index - 1] ?? ""));
    const command = args[at] ?? "";
    if (!SHOWS_DIFFS.has(command) && !READS_WORK_TREE.has(command)) return run(args, options);
    const here: RunGit = (rest, more) =>
      run([...args.slice(0, at), ...rest], { ...options, ...more, env: { ...OFFLINE, ...options?.env, ...more?.env } });
    const plain = SHOWS_DIFFS.has(command) ? ["--no-ext-diff", "--no-textconv"] : [];
    const line = [command, ...plain, ...args.slice(at + 1)];
    return READS_WORK_TREE.has(command) ? withoutFilters(here, line) : here(line);
  };
}

async function withoutFilters(run: RunGit, args: string[]): ReturnType<RunGit> {
  const found = await run(LIST_CONFIG);
  const entries = records(found.stdout);
  const filters = new Set(entries.flatMap((entry) => /^(filter\..+)\.(?:clean|process)\n/.exec(entry)?.[1] ?? []));
  const off = [...filters].flatMap((filter) =>
    ["clean", "smudge", "process", "required"].map((key) => `${filter}.${key}=`),
  );
  // A submodule has filters of its own, so git is kept from looking at its files.
  if (!entries.includes("diff.ignoresubmodules\nall")) off.push("diff.ignoreSubmodules=dirty");
  const bare = withSettings(run, off);
  const { root, paths } = filters.size > 0 ? await touchedButUnchanged(bare) : { root: "", paths: [] };
  if (paths.length === 0) return bare(args);

  // Unfiltered, these files would pass for changed. A copy of the index vouches for them.
  return withDraft(bare, async (draft) => {
    const writing = withSettings(draft.run, ["core.splitIndex=false", "core.hooksPath=/dev/null"]);
    const input = paths.map((path) => `${path}\0`).join("");
    await writing(["-C", root, "update-index", "--assume-unchanged", "-z", "--stdin"], { input });
    return draft.run(args);
  });
}
