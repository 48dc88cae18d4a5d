import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Change, Operation, Status } from "../core/git.ts";
import { configIn, LIST_CONFIG } from "./config.ts";
import { resolveCommit } from "./history.ts";
import { outputOf, type RunGit, records } from "./quiet.ts";

// A rebase can stop inside a merge or a cherry-pick, so it is looked for first.
const OPERATION_FILES: [string, Operation][] = [
  ["rebase-merge", "rebase"],
  ["rebase-apply", "rebase"],
  ["MERGE_HEAD", "merge"],
  ["REVERT_HEAD", "revert"],
  ["CHERRY_PICK_HEAD", "cherry-pick"],
  ["sequencer", "cherry-pick"],
  ["BISECT_LOG", "bisect"],
];

/** How many fields stand before the path in each kind of record of porcelain version 2. */
const FIELDS_BEFORE_PATH: Record<string, number> = { "1": 8, "2": 9, u: 10 };

export async function readStatus(run: RunGit): Promise<Status | undefined> {
  const [places, listed] = await Promise.all([
    run(["rev-parse", "--path-format=absolute", "--show-toplevel", "--git-dir", "--git-common-dir"]),
    run(LIST_CONFIG),
  ]);
  if (/not a git repository|must be run in a work tree/.test(places.stderr)) return undefined;
  const [root = "", gitDir = "", commonDir = ""] = records(outputOf(places), "\n");
  const shown = configIn(listed).get("status.showuntrackedfiles") ?? "";
  const untracked = /^(no|false|off|0)$/i.test(shown) ? "no" : "all";
  const report = await run(["status", "--porcelain=v2", "--branch", "-z", `--untracked-files=${untracked}`]);
  const operation = await operationIn(run, gitDir);
  return { root, commonDir, operation, truncated: report.truncated, ...parseStatus(outputOf(report)) };
}

async function operationIn(run: RunGit, gitDir: string): Promise<Operation | undefined> {
  // A reftable holds the refs that are otherwise files.
  const isReftable = existsSync(join(gitDir, "reftable"));
  for (const [name, operation] of OPERATION_FILES) {
    if (existsSync(join(gitDir, name))) return operation;
    if (isReftable && name.endsWith("_HEAD") && (await resolveCommit(run, name))) return operation;
  }
  return undefined;
}

function parseStatus(output: string): Pick<Status, "branch" | "head" | "upstream" | "changes"> {
  const headers = new Map<string, string[]>();
  const changes: Change[] = [];
  const lines = records(output).values();
  for (const line of lines) {
    const fields = line.split(" ");
    const [type = "", name = ""] = fields;
    if (type === "#") headers.set(name, fields.slice(2));
    else if (type === "?") changes.push({ path: line.slice(2), kind: "untracked", staged: false, unstaged: true });
    else changes.push(parseChange(fields));
    // A rename's old path is a record of its own.
    const from = type === "2" ? lines.next().value : undefined;
    // After `git add -N`, a move shows as a rename while the index still has the old path.
    if (from && name[1] === "R") changes.push({ path: from, kind: "deleted", staged: false, unstaged: true });
  }
  const [branch] = headers.get("branch.head") ?? [];
  const [head] = headers.get("branch.oid") ?? [];
  const [name] = headers.get("branch.upstream") ?? [];
  const [ahead, behind = 0] = (headers.get("branch.ab") ?? []).map((count) => Math.abs(Number(count)));
  return {
    branch: branch === "(detached)" ? undefined : branch,
    head: head === "(initial)" ? undefined : head,
    upstream: name !== undefined && ahead !== undefined ? { name, ahead, behind } : undefined,
    changes,
  };
}

function parseChange(fields: string[]): Change {
  const [type = "", letters = "", submodule = "", headMode, , treeMode, , recorded = ""] = fields;
  const kind = type === "u" ? "conflicted" : kindOf(letters);
  return {
    path: fields.slice(FIELDS_BEFORE_PATH[type]).join(" "),
    kind,
    staged: letters[0] !== ".",
    unstaged: letters[1] !== ".",
    ...(kind === "modified" && headMode !== treeMode && { modeChanged: true }),
    ...(submodule.startsWith("S") && { submodule: { recorded, moved: submodule[1] === "C" } }),
  };
}

function kindOf(letters: string): Change["kind"] {
  if (letters.includes("D")) return "deleted";
  if (letters.includes("R")) return "renamed";
  return /[AC]/.test(letters) ? "added" : "modified";
}

/**
 * The changes that a commit in this work tree should record. Not among them: edits inside a submodule, a repository
 * nested in this one, and a submodule that only lags behind, whose commit would undo someone's update.
 */
export async function committable(run: RunGit, { root, changes }: Status): Promise<Change[]> {
  const kept: Change[] = [];
  for (const change of changes) {
    const { path, kind, staged, submodule } = change;
    if (path.endsWith("/")) continue;
    if (submodule && kind === "modified" && !staged) {
      if (!submodule.moved) continue;
      const advanced = await run(["merge-base", "--is-ancestor", submodule.recorded, "HEAD"], {
        cwd: join(root, path),
      });
      if (advanced.code !== 0) continue;
    }
    kept.push(change);
  }
  return kept;
}
