import { closeSync, copyFileSync, existsSync, openSync, renameSync } from "node:fs";
import Sqlite from "libsql";
import { Refusal } from "../core/errors.ts";
import { statOf } from "../system/files.ts";
import { LARGEST_IDLE_LOG, readTally } from "./files.ts";
import { formatOf, MIGRATIONS, migrate } from "./migrations.ts";

export const IN_MEMORY = ":memory:";

export interface Damage {
  /** Where the files are kept as they were found, if any were left. */
  setAside?: string;
  /** For the person. */
  text: string;
}

export interface Opened {
  sqlite: Sqlite.Database;
  damage?: Damage;
}

// A commit changes a few bytes in each of a dozen pages, so small pages cut what must be synced.
const LAYOUT = "PRAGMA page_size = 1024; PRAGMA journal_mode = WAL;";

/** Opens a database in the current format. Refuses a newer one, and goes on with what can be read of a damaged one. */
export function openDatabase(path: string): Opened {
  const opened = path === IN_MEMORY ? { sqlite: new Sqlite(path) } : openFile(path);
  opened.sqlite.exec(`
    ${LAYOUT}
    PRAGMA wal_autocheckpoint = 4000;
    PRAGMA synchronous = FULL;
    PRAGMA secure_delete = ON;
    PRAGMA temp_store = MEMORY;
    PRAGMA journal_size_limit = ${LARGEST_IDLE_LOG};
  `);
  migrate(opened.sqlite);
  return opened;
}

function openFile(path: string): Opened {
  const tally = readTally(path);
  const size = statOf(path)?.size;
  // SQLite would take a missing or an empty file for a new database, and delete its log.
  if (size === 0) return afresh(path, moveAside(path));
  if (size === undefined) {
    const hasLog = Boolean(statOf(`${path}-wal`)?.size);
    const setAside = hasLog ? `${moveAside(path)}-wal` : undefined;
    const kept = setAside ? ` Its log is kept as ${setAside}.` : "";
    const text = `The database was deleted, with all reminders, timers and todos. A new one is in use.${kept}`;
    return { sqlite: connect(path), damage: hasLog || tally > 0 ? { setAside, text } : undefined };
  }

  const sqlite = connect(path);
  const commits = readableCommits(sqlite, path);
  if (commits !== undefined && commits >= tally) return { sqlite };
  // Moved before closing, since closing would fold the log into the damaged file.
  const setAside = moveAside(path);
  sqlite.close();
  if (commits === undefined) return afresh(path, setAside);
  for (const suffix of ["", "-wal"]) if (existsSync(setAside + suffix)) copyFileSync(setAside + suffix, path + suffix);
  const text = `The latest changes to the database are lost: its log was damaged, or an older copy was put in its place. It is kept as ${setAside}, and all that could be read is still in use.`;
  return { sqlite: connect(path), damage: { setAside, text } };
}

function afresh(path: string, setAside: string): Opened {
  const text = `The database was damaged. It is kept as ${setAside}, and a new one is in use.`;
  return { sqlite: connect(path), damage: { setAside, text } };
}

function connect(path: string): Sqlite.Database {
  if (!existsSync(path)) create(path);
  return new Sqlite(path, { timeout: 2000 });
}

/** Made under another name, so that an empty file is always damage and never an interrupted start. */
function create(path: string): void {
  // SQLite gives its log the mode of the main file.
  closeSync(openSync(`${path}.new`, "w", 0o600));
  const sqlite = new Sqlite(`${path}.new`);
  sqlite.exec(LAYOUT);
  sqlite.close();
  renameSync(`${path}.new`, path);
}

function firstValue(sqlite: Sqlite.Database, sql: string): unknown {
  return sqlite.prepare(sql).raw().all().flat()[0];
}

/** Undefined if the database is damaged. */
function readableCommits(sqlite: Sqlite.Database, path: string): number | undefined {
  try {
    const format = formatOf(sqlite);
    if (format > MIGRATIONS.length) {
      throw new Refusal(
        `${path} was written by a newer Tactful (format ${format}; this one reads up to ${MIGRATIONS.length}). ` +
          "It is untouched. Upgrade Tactful to open it.",
      );
    }
    if (firstValue(sqlite, "PRAGMA quick_check(1)") !== "ok") return undefined;
    return format < 2 ? 0 : Number(firstValue(sqlite, "SELECT count FROM commits"));
  } catch (error) {
    if (error instanceof Error && /malformed|not a database|corrupt/i.test(error.message)) return undefined;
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
