import { closeSync, constants, existsSync, openSync, readFileSync, writeSync } from "node:fs";
import { dirname, join } from "node:path";
import { statOf } from "../system/files.ts";

/** SQLite cuts its log back to this once it has folded it into the database. */
export const LARGEST_IDLE_LOG = 8 * 1024 * 1024;

/** Its name does not begin like the database's, so that it outlasts `rm tactful.db*`. */
const tallyPath = (database: string): string => join(dirname(database), "commits");

/** How many commits were acknowledged. SQLite drops the end of a damaged log without a word; this shows it. */
export function readTally(database: string): number {
  const path = tallyPath(database);
  return (existsSync(path) && Number(readFileSync(path, "utf8"))) || 0;
}

interface Seen {
  path: string;
  inode?: number;
  size: number;
}

/** SQLite goes on writing to files that were deleted, replaced or cut under it. This notices. */
export class DatabaseFiles {
  readonly #database: Seen;
  readonly #log: Seen;
  readonly #tally: number;
  #fault: string | undefined;
  /** Folding the log into the database would lose nothing and harm nothing. */
  #isWhole = true;

  constructor(path: string, commits: number) {
    this.#database = { path, size: 0 };
    this.#log = { path: `${path}-wal`, size: 0 };
    this.#tally = openSync(tallyPath(path), constants.O_WRONLY | constants.O_CREAT, 0o600);
    this.fault();
    this.tally(commits);
  }

  /** Why these are no longer the files that were opened. Once there is a reason, it stays. */
  fault(): string | undefined {
    this.#fault ??= this.#look(this.#database, Infinity) ?? this.#look(this.#log, LARGEST_IDLE_LOG);
    return this.#fault;
  }

  mayClose(): boolean {
    this.fault();
    return this.#isWhole;
  }

  /** It needs no `fsync`: a tally that lags raises no false alarm. */
  tally(commits: number): void {
    try {
      writeSync(this.#tally, String(commits).padStart(16), 0);
    } catch {
      // Nor does one that a full disk refuses.
    }
  }

  logWasEmptied(): void {
    this.#log.size = 0;
  }

  close(): void {
    closeSync(this.#tally);
  }

  #look(seen: Seen, mayShrinkTo: number): string | undefined {
    const stats = statOf(seen.path);
    seen.inode ??= stats?.ino;
    if (stats?.ino !== seen.inode) {
      // A deleted log can still be read through the open file.
      this.#isWhole = seen === this.#log;
      return `${seen.path} was deleted or replaced`;
    }
    const size = stats?.size ?? 0;
    if (size < Math.min(seen.size, mayShrinkTo)) {
      this.#isWhole = false;
      return `${seen.path} was cut short`;
    }
    seen.size = size;
    return undefined;
  }
}
