import { existsSync, readFileSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import { digest } from "../core/digest.ts";
import { defineTable } from "../core/table.ts";
import type { Store } from "../store/index.ts";
import { isFile, readUserFile } from "../system/files.ts";
import { realPath } from "../system/projects.ts";
import type { Survey } from "./survey.ts";

/** By repository: the digests of the states of its files that the person has approved, the newest first. */
const table = defineTable<string[]>("trust");
/** Worktrees on different branches can hold different states at once. */
const STATES_REMEMBERED = 20;

export type Approvals = [repository: string, states: string[]][];

/** For a reader without the store. */
export function approvedStates(approvals: Approvals, project: string): string[] {
  return new Map(approvals).get(repositoryOf(project)) ?? [];
}

export class Trust {
  readonly #store: Store;

  constructor(store: Store) {
    this.#store = store;
  }

  approvals(): Approvals {
    return this.#store.rows.entries(table, "");
  }

  wasEverGiven(project: string): boolean {
    return this.#approved(project).length > 0;
  }

  covers(project: string, survey: Survey): boolean {
    return this.#approved(project).includes(fingerprintOf(project, survey));
  }

  grant(project: string, fingerprint: string): void {
    const approved = [...new Set([fingerprint, ...this.#approved(project)])].slice(0, STATES_REMEMBERED);
    this.#store.rows.put(table, "", repositoryOf(project), approved, 0);
  }

  revoke(project: string): void {
    this.#store.rows.put(table, "", repositoryOf(project), undefined, 0);
  }

  #approved(project: string): string[] {
    return this.#store.rows.get(table, "", repositoryOf(project)) ?? [];
  }
}

/** The same for the same files in any worktree. */
export function fingerprintOf(project: string, { files }: Survey): string {
  return digest(Object.fromEntries(Object.entries(files).map(([path, content]) => [relative(project, path), content])));
}

/**
 * The folder that a repository's worktrees share. It is read from files, since no git may run in a stranger's
 * repository. Anyone can write a `.git` file, so a worktree counts only if its repository points back to it.
 */
function repositoryOf(project: string): string {
  const dotGit = join(project, ".git");
  if (!isFile(dotGit)) return dotGit;
  const gitFolder = resolve(
    project,
    readUserFile(dotGit)
      .replace(/^gitdir:/, "")
      .trim(),
  );
  const target = (name: string): string | undefined => {
    const pointer = join(gitFolder, name);
    return existsSync(pointer) ? realPath(resolve(gitFolder, readFileSync(pointer, "utf8").trim())) : undefined;
  };
  const common = target("commondir");
  const isRegistered = common !== undefined && realPath(gitFolder).startsWith(join(common, "worktrees/"));
  return isRegistered && target("gitdir") === dotGit ? common : dotGit;
}
