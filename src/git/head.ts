import { readFileSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { headInReftable } from "./reftable.ts";

const BRANCHES = "refs/heads/";
const REFTABLE_PLACEHOLDER = `${BRANCHES}.invalid`;

/** The branch that a work tree has checked out, read from its files for those who cannot wait for git. */
export function peekBranch(root: string): string | undefined {
  try {
    const link = join(root, ".git");
    const stats = statSync(link, { throwIfNoEntry: false });
    if (!stats) return undefined;
    const folder = resolve(root, stats.isFile() ? readFileSync(link, "utf8").replace("gitdir:", "").trim() : link);
    const named = /^ref: (.+)/.exec(readFileSync(join(folder, "HEAD"), "utf8"))?.[1];
    const ref = named === REFTABLE_PLACEHOLDER ? headInReftable(join(folder, "reftable")) : named;
    return ref?.startsWith(BRANCHES) ? ref.slice(BRANCHES.length) : undefined;
  } catch {
    return undefined;
  }
}
