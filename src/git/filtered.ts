import { createHash } from "node:crypto";
import { createReadStream } from "node:fs";
import { lstat } from "node:fs/promises";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { type RunGit, records } from "./quiet.ts";

/** What the index says of a file. `size` and `modified` are those that it had when git last found it unchanged. */
interface Entry {
  path: string;
  blob: string;
  size: number;
  /** Nanoseconds. */
  modified: bigint;
}

const HAS_FILTER = ":(top,exclude,attr:!filter)";
const ENTRY = /^100\d+ (\w+) 0\t([^\0]+)\0.*\n.*mtime: (\d+):(\d+)\n.*\n.*\n.*size: (\d+)/gm;
const LARGEST_POINTER = 1024;
const DIGEST = /(?<![\da-f])(?:[\da-f]{64}|[\da-f]{40}|[\da-f]{32})(?![\da-f])/;
const HASHES: Record<number, string> = { 32: "md5", 40: "sha1", 64: "sha256" };
/** The index keeps a size in 32 bits. */
const SIZE_WRAPS_AT = 2n ** 32n;

/** The filtered files that a git without its filters takes for changed, though they are not. Paths are from `root`. */
export async function touchedButUnchanged(run: RunGit): Promise<{ root: string; paths: string[] }> {
  const listing = await run(["ls-files", "-z", "--modified", "--stage", "--debug", "--full-name", ":/", HAS_FILTER]);
  const entries = Array.from(
    listing.stdout.matchAll(ENTRY),
    ([, blob = "", path = "", seconds = "", nanoseconds = "", size]): Entry => ({
      path,
      blob,
      size: Number(size),
      modified: BigInt(seconds) * 1_000_000_000n + BigInt(nanoseconds),
    }),
  );
  if (entries.length === 0) return { root: "", paths: [] };

  const places = await run(["rev-parse", "--path-format=absolute", "--show-toplevel", "--git-path", "index"]);
  const [root = "", index = ""] = records(places.stdout, "\n");
  const indexWritten = (await lstat(index, { bigint: true })).mtimeNs;
  const stored = await readStored(run, entries);
  const paths: string[] = [];
  for (const entry of entries) {
    const isSame = isUnchanged(join(root, entry.path), entry, stored.get(entry.blob), indexWritten);
    // A file may go while it is read.
    if (await isSame.catch(() => false)) paths.push(entry.path);
  }
  return { root, paths };
}

/** What the filter made of a file. A pointer, such as git-lfs stores, names the content by its `digest`. */
interface Stored {
  size: number;
  digest?: string | undefined;
}

async function readStored(run: RunGit, entries: Entry[]): Promise<Map<string, Stored>> {
  const ask = async (flag: string, blobs: string[]): Promise<string> =>
    (await run(["cat-file", flag], { input: blobs.map((blob) => `${blob}\n`).join("") })).stdout;
  const header = /([\da-f]{40,}) blob (\d+)\n/;
  const stored = new Map<string, Stored>();
  const sizes = await ask(
    "--batch-check",
    entries.map(({ blob }) => blob),
  );
  for (const [, blob = "", size] of sizes.matchAll(new RegExp(header, "g"))) stored.set(blob, { size: Number(size) });
  const small = [...stored].flatMap(([blob, { size }]) => (size <= LARGEST_POINTER ? blob : []));
  const [, ...parts] = (await ask("--batch", small)).split(header);
  for (let at = 0; at < parts.length; at += 3) {
    const [blob = "", size, text = ""] = parts.slice(at, at + 3);
    stored.set(blob, { size: Number(size), digest: DIGEST.exec(text)?.[0] });
  }
  return stored;
}

async function isUnchanged(file: string, entry: Entry, stored: Stored | undefined, indexWritten: bigint) {
  const stats = await lstat(file, { bigint: true });
  const isSameSize = Number(stats.size % SIZE_WRAPS_AT) === entry.size;
  // Git records a size of zero where it does not know it.
  if (!stored || !stats.isFile() || (!isSameSize && entry.size !== 0)) return false;
  if (isSameSize && stats.mtimeNs === entry.modified) return true;
  if (stored.digest) {
    const hash = createHash(HASHES[stored.digest.length] ?? "");
    await pipeline(createReadStream(file), hash);
    return hash.digest("hex") === stored.digest;
  }
  // Only the filter could tell. Unless it stores the file much as it is, the person's own git decides: that would have
  // recorded the new time of an unchanged file when it last wrote the index.
  return stored.size !== Number(stats.size) && indexWritten <= stats.mtimeNs;
}
