import Sqlite from "libsql";

/**
 * Takes an exclusive lock on a file, and returns the way to release it; undefined if another process holds it.
 * Node has no file locks of its own, so this borrows SQLite's, which the system releases when the process dies.
 */
export function tryLock(path: string, waitMilliseconds = 0): (() => void) | undefined {
  const sqlite = new Sqlite(path, { timeout: waitMilliseconds });
  try {
    sqlite.exec("PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE");
  } catch (error) {
    sqlite.close();
    if ((error as { code?: string }).code === "SQLITE_BUSY") return undefined;
    throw error;
  }
  return () => {
    sqlite.exec("ROLLBACK");
    sqlite.close();
  };
}
