import { readFile } from "node:fs/promises";
import { join } from "node:path";
import type { Context } from "../../core/context.ts";
import { digest } from "../../core/digest.ts";
import { statOf } from "../../system/files.ts";

/** Past these, a file counts by its size and time. */
const MOST_READ = 500;
const LARGEST_READ = 1024 * 1024;

/** Changes with the commit, and with what any uncommitted file holds. Undefined where git cannot tell. */
export async function workTreeDigest({ git }: Context): Promise<string | undefined> {
  const status = await git.status().catch(() => undefined);
  if (!status) return undefined;
  const files: unknown[] = [];
  for (const { path } of status.changes) {
    const file = join(status.root, path);
    const stats = statOf(file);
    const isRead = stats?.isFile() && stats.size <= LARGEST_READ && files.length < MOST_READ;
    const content = isRead ? await readFile(file, "latin1").then(digest, () => undefined) : undefined;
    files.push([path, stats?.mode, content ?? [stats?.size, stats?.mtimeMs]]);
  }
  return digest([status.head, files]);
}
