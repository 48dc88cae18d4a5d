import { DAY, SECOND } from "../core/duration.ts";
import { PLAIN_DIFF } from "./history.ts";
import { OFFLINE, outputOf, type RunGit, records } from "./quiet.ts";

const MOST_LISTED = 2000;
const MOST_COMPARED = 200;
const MOST_PATHS = 200;
/** Without context, a patch keeps its id when the lines around it change. */
const BARE_PATCH = [...PLAIN_DIFF, "--unified=0", "--no-renames"];

interface Logged {
  id: string;
  isBoundary: boolean;
  isMerge: boolean;
  /** In seconds. */
  writtenAt: number;
  committedAt: number;
  /** The author, their time and the subject, which a rebase or a cherry-pick keeps. */
  signature: string;
}

/**
 * Whether `homes`, as `git log` takes them, have all of `tip`'s work: merged, rebased, picked or squashed. With
 * `mayDiffer`, one later commit that changes all the same files counts too, as a squash with a reviewer's edits does.
 */
export async function hasLanded(
  run: RunGit,
  tip: string,
  homes: readonly string[],
  { mayDiffer = false } = {},
): Promise<boolean> {
  const git = async (args: string[], input?: string): Promise<string> =>
    outputOf(await run(["--literal-pathspecs", ...args], { env: OFFLINE, input }));
  const log = async (selection: string[]): Promise<Logged[]> =>
    records(await git(["log", "--format=%m%x00%H%x00%P%x00%at%x00%ct%x00%ae %s", ...selection, "--"]), "\n").map(parse);
  const patchIds = async (args: string[]): Promise<string[][]> =>
    records(await git(["patch-id", "--stable"], await git(args)), "\n").map((line) => line.split(" "));

  const lacking = [tip, "--not", ...homes];
  const logged = await log(["--boundary", ...lacking]);
  const own = logged.filter(({ isBoundary, isMerge }) => !isBoundary && !isMerge);
  if (own.length === 0) return true;
  // The day allows for clocks that differ.
  const since = own.reduce((first, { writtenAt }) => Math.min(first, writtenAt), Infinity) - DAY / SECOND;
  const later = ["--no-merges", `--max-age=${Math.max(0, since)}`, ...homes, "--not", tip];
  const others = await log([`--max-count=${MOST_LISTED}`, ...later]);
  const remadeAt = new Map(others.toReversed().map(({ signature, committedAt }) => [signature, committedAt]));
  const left = own.filter(({ signature, committedAt }) => (remadeAt.get(signature) ?? 0) <= committedAt);
  if (left.length === 0) return true;
  const bases = logged.filter(({ isBoundary }) => isBoundary).map(({ id }) => id);
  if (others.length === 0 || bases.length === 0) return false;

  const fork = (await git(["merge-base", tip, ...bases])).trim();
  const files = records(await git(["diff", "--name-only", "--no-renames", "-z", fork, tip, "--"]));
  if (files.length === 0) return false;
  const paths = ["--", ...(files.length > MOST_PATHS ? [] : files)];
  const recent = ["log", "--full-history", `--max-count=${MOST_COMPARED}`];
  const patches = ["--patch", "--format=commit %H", ...BARE_PATCH];
  const landed = new Set((await patchIds([...recent, ...patches, ...later, ...paths])).map(([patch]) => patch));
  if (landed.size === 0) return false;
  const [[squashed] = []] = await patchIds(["diff", ...BARE_PATCH, fork, tip, "--"]);
  if (landed.has(squashed)) return true;
  const picked = (await patchIds([...recent, ...patches, ...lacking, "--"])).filter(([patch]) => landed.has(patch));
  if (left.every(({ id }) => picked.some(([, commit]) => commit === id))) return true;
  if (!mayDiffer) return false;

  const touched = await git([...recent, "--name-only", "--no-renames", "-z", "--format=%x01%ct", ...later, ...paths]);
  return touched.split("\x01").some((commit) => {
    const [at, ...names] = commit.split(/\0\n?/);
    const changed = new Set(names);
    return Number(at) >= (own[0]?.committedAt ?? 0) && files.every((file) => changed.has(file));
  });
}

function parse(line: string): Logged {
  const [mark, id = "", parents = "", writtenAt, committedAt, words] = line.split("\0");
  return {
    id,
    isBoundary: mark === "-",
    isMerge: parents.includes(" "),
    writtenAt: Number(writtenAt),
    committedAt: Number(committedAt),
    signature: `${writtenAt} ${words}`,
  };
}
