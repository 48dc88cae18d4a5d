import { readFileSync, statSync } from "node:fs";
import { join, resolve } from "node:path";

/** The branch that a work tree's HEAD file names, for those who cannot wait for git. A reftable repository names none. */
export function peekBranch(root: string): string | undefined {
  try {
    const link = join(root, ".git");
    const stats = statSync(link, { throwIfNoEntry: false });
    if (!stats) return undefined;
    const folder = stats.isFile() ? readFileSync(link, "utf8").replace("gitdir:", "").trim() : link;
    return /^ref: refs\/heads\/(?!\.invalid)(.+)/.exec(readFileSync(resolve(root, folder, "HEAD"), "utf8"))?.[1];
  } catch {
    return undefined;
  }
}
