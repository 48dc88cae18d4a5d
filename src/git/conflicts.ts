import { PLAIN_DIFF } from "./history.ts";
import { OFFLINE, outputOf, type RunGit, records } from "./quiet.ts";

interface Edit {
  /** As git's letter: added, deleted, modified or renamed. */
  kind: string;
  before: string;
  after: string;
}

/** Lines of the old file, from `start` up to but not including `end`, and what stands there now. */
interface Hunk {
  start: number;
  end: number;
  lines: string;
}

const MOST_COMPARED = 50;

/**
 * The files in which two commits changed the same or adjoining lines in different ways since `fork`. It compares their
 * diffs, because even `git merge-tree` would touch the repository's objects and run its merge drivers.
 */
export async function conflictingFiles(run: RunGit, fork: string, ours: string, theirs: string): Promise<string[]> {
  const [our, their] = await Promise.all([editsOf(run, fork, ours), editsOf(run, fork, theirs)]);
  const shared = [...our].flatMap(([path, mine]) => {
    const other = their.get(path);
    return other && other.after !== mine.after ? [{ path, mine, other }] : [];
  });
  const compared = shared.slice(0, MOST_COMPARED);
  const driven = await withMergeDriver(
    run,
    compared.map(({ path }) => path),
  );
  const conflicting: string[] = [];
  for (const { path, mine, other } of compared) {
    if (!driven.has(path) && (await clash(run, mine, other))) conflicting.push(path);
  }
  return conflicting;
}

/** By the path at the fork, or the new one of an added file. */
async function editsOf(run: RunGit, fork: string, tip: string): Promise<Map<string, Edit>> {
  const args = ["diff-tree", "-r", "--find-renames", "--ignore-submodules", "-z", fork, tip, "--"];
  const fields = records(outputOf(await run(args, { env: OFFLINE }))).values();
  const edits = new Map<string, Edit>();
  for (const field of fields) {
    const [, , before = "", after = "", status = ""] = field.split(" ");
    edits.set(fields.next().value ?? "", { kind: status.charAt(0), before, after });
    if (status.startsWith("R")) fields.next();
  }
  return edits;
}

/** Nobody can tell what a driver such as `union` would make of these. */
async function withMergeDriver(run: RunGit, paths: string[]): Promise<Set<string>> {
  if (paths.length === 0) return new Set();
  const fields = records((await run(["check-attr", "-z", "merge", "--", ...paths])).stdout);
  return new Set(
    paths.filter((_, index) => !/^(unspecified|set|unset|text|binary)$/.test(fields[3 * index + 2] ?? "")),
  );
}

async function clash(run: RunGit, mine: Edit, other: Edit): Promise<boolean> {
  if (/[AD]/.test(mine.kind + other.kind)) return true;
  if (mine.before === mine.after || other.before === other.after) return false;
  const [ours, theirs] = await Promise.all([hunksOf(run, mine), hunksOf(run, other)]);
  // A binary file has no hunks.
  if (ours.length === 0 || theirs.length === 0) return true;
  const differ = (a: Hunk, b: Hunk): boolean => a.start !== b.start || a.end !== b.end || a.lines !== b.lines;
  return ours.some((a) => theirs.some((b) => a.start <= b.end && b.start <= a.end && differ(a, b)));
}

async function hunksOf(run: RunGit, { before, after }: Edit): Promise<Hunk[]> {
  const diff = outputOf(await run(["diff", ...PLAIN_DIFF, "--unified=0", "--inter-hunk-context=0", before, after]));
  return diff
    .split(/(?<=\n)@@ -/)
    .slice(1)
    .map((hunk) => {
      const [line = 0, count = 1] = (hunk.split(" ", 1)[0] ?? "").split(",").map(Number);
      // An insertion names the line that it follows.
      const start = count === 0 ? line + 1 : line;
      return { start, end: start + count, lines: hunk.slice(hunk.indexOf("\n")) };
    });
}
