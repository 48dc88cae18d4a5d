// What a poll downloads is kept in Tactful's state folder, so that the repository stays as it is.
import { randomUUID } from "node:crypto";
import { readdir, rm, stat, utimes } from "node:fs/promises";
import { join } from "node:path";
import { digest } from "../../core/digest.ts";
import { DAY } from "../../core/duration.ts";

/** By then the repository has been deleted or put aside. If not, its next poll downloads again. */
const UNUSED_AFTER = 14 * DAY;

/**
 * Gives `poll` a new folder to download into. Two remain at most for a `key`: the one that it names, and `earlier`,
 * which another check may be reading. So whatever a killed poll left goes with the next.
 */
export async function withDownload<Answer extends { objects?: string } | { failure: string }>(
  stateFolder: string,
  key: string,
  earlier: string | undefined,
  poll: (fresh: string) => Promise<Answer>,
): Promise<Answer> {
  const all = join(stateFolder, "downloads");
  const own = join(all, digest(key));
  let latest: string | undefined;
  try {
    const answer = await poll(join(own, randomUUID()));
    if ("objects" in answer) latest = answer.objects;
    return answer;
  } finally {
    await removeFrom(own, (folder) => folder !== earlier && folder !== latest);
    await utimes(own, new Date(), new Date()).catch(() => {});
    await removeFrom(all, async (folder) => Date.now() - (await stat(folder)).mtimeMs > UNUSED_AFTER);
  }
}

/** What cannot be removed now is tried again after the next poll. */
async function removeFrom(parent: string, isSpent: (folder: string) => boolean | Promise<boolean>): Promise<void> {
  const folders = (await readdir(parent).catch(() => [])).map((name) => join(parent, name));
  await Promise.allSettled(
    folders.map(async (folder) => (await isSpent(folder)) && rm(folder, { recursive: true, maxRetries: 3 })),
  );
}
