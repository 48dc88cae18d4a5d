import { closeSync, existsSync, openSync, renameSync } from "node:fs";
import Sqlite from "libsql";
import { Refusal } from "../core/errors.ts";
import { formatOf, MIGRATIONS, migrate } from "./migrations.ts";

export const IN_MEMORY = ":memory:";

export interface Opened {
  sqlite: Sqlite.Database;
  /** Where a damaged database was moved to. */
  setAside?: string;
}

/** Opens a database at the current schema version. Refuses a newer one, and starts afresh beside a damaged one. */
export function openDatabase(path: string): Opened {
  let sqlite = connect(path);
  let setAside: string | undefined;
  if (isDamaged(sqlite, path)) {
    // Moved before closing, since closing would fold the log into the damaged file.
    setAside = moveAside(path);
    sqlite.close();
    sqlite = connect(path);
  }
  // A commit changes a few bytes in each of a dozen pages, so small pages cut what must be synced.
  sqlite.exec(`
    PRAGMA page_size = 1024;
    PRAGMA wal_autocheckpoint = 4000;
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = FULL;
    PRAGMA secure_delete = ON;
    PRAGMA temp_store = MEMORY;
    PRAGMA journal_size_limit = 8388608;
  `);
  migrate(sqlite);
  return { sqlite, setAside };
}

function connect(path: string): Sqlite.Database {
  // SQLite gives its log the mode of the main file.
  if (path !== IN_MEMORY && !existsSync(path)) closeSync(openSync(path, "a", 0o600));
  return new Sqlite(path, { timeout: 2000 });
}

function firstValue(sqlite: Sqlite.Database, sql: string): unknown {
  return (sqlite.prepare(sql).raw().all() as unknown[][])[0]?.[0];
}

function isDamaged(sqlite: Sqlite.Database, path: string): boolean {
  try {
    const version = formatOf(sqlite);
    if (version > MIGRATIONS.length) {
      throw new Refusal(
        `${path} was written by a newer Tactful (format ${version}; this one reads up to ${MIGRATIONS.length}). ` +
          "It is untouched. Upgrade Tactful to open it.",
      );
    }
    return firstValue(sqlite, "PRAGMA quick_check(1)") !== "ok";
  } catch (error) {
    if (error instanceof Error && /malformed|not a database|corrupt/i.test(error.message)) return true;
    throw error;
  }
}

function moveAside(path: string): string {
  const target = `${path}.damaged-${new Date().toISOString().replace(/[:.]/g, "-")}`;
  for (const suffix of ["", "-wal", "-shm"]) {
    if (existsSync(path + suffix)) renameSync(path + suffix, target + suffix);
  }
  return target;
}
