import type Sqlite from "libsql";
import { messageOf, Refusal } from "../core/errors.ts";
import { DatabaseFiles } from "./files.ts";
import { RowCache } from "./row-cache.ts";

export type Parameter = string | number | null;

/** Writes all the items that one commit has gathered for it. */
export type BulkWriter<Item> = (items: Item[]) => void;

interface Batch {
  waiting: { saved(): void; lost?(): void }[];
  gathered: [BulkWriter<never>, unknown][];
  /** Its transaction begins with the first statement that could change something. */
  isOpen?: boolean;
  /** A batch that changed no row costs no `fsync`. */
  hasChanges?: boolean;
  timer: NodeJS.Immediate;
}

/**
 * The one connection, with group commit: all writes of one turn of the event loop share a transaction, and so one
 * `fsync`. Nothing may be acknowledged or sent before `durably` resolves or `afterCommit` calls back.
 */
export class Connection {
  readonly #sqlite: Sqlite.Database;
  readonly #statements = new Map<string, Sqlite.Statement>();
  readonly #onLoss = new Set<(error: Error) => void>();
  readonly #caches: { clear(): void }[] = [];
  readonly #files: DatabaseFiles | undefined;
  #batch: Batch | undefined;
  #commits: number;
  /** How many calls of `atomically` are under way, and how many of those have had to set a savepoint. */
  #depth = 0;
  #savepoints = 0;
  #latestLoss: unknown;

  /** Without a path, the database is in memory. */
  constructor(sqlite: Sqlite.Database, path?: string) {
    this.#sqlite = sqlite;
    this.#commits = this.value("SELECT count FROM commits") ?? 0;
    this.#files = path === undefined ? undefined : new DatabaseFiles(path, this.#commits);
  }

  /** Why its files are no longer the ones that it opened. From then on it saves nothing. */
  fault(): string | undefined {
    return this.#files?.fault();
  }

  /** Returns the number of rows changed and the id of the last one inserted. */
  write(sql: string, ...parameters: Parameter[]): { changes: number; id: number } {
    const batch = this.#begin();
    if (!batch.isOpen) this.#run("BEGIN IMMEDIATE");
    batch.isOpen = true;
    for (; this.#savepoints < this.#depth; this.#savepoints++) this.#run("SAVEPOINT unit");
    const { changes, lastInsertRowid } = this.#run(sql, parameters);
    if (changes > 0) batch.hasChanges = true;
    return { changes, id: Number(lastInsertRowid) };
  }

  /** A write that joins the others of its kind at the commit, since one statement costs far less than many. */
  gather<Item>(writer: BulkWriter<Item>, item: Item): void {
    this.#begin().gathered.push([writer, item]);
  }

  /** Lets a query see what has been gathered. Within `atomically` it cannot, as that may yet be undone. */
  writeGathered(): void {
    const byWriter = new Map<BulkWriter<never>, unknown[]>();
    for (const [writer, item] of (this.#depth === 0 && this.#batch?.gathered.splice(0)) || []) {
      if (!byWriter.get(writer)?.push(item)) byWriter.set(writer, [item]);
    }
    for (const [writer, items] of byWriter) writer(items as never[]);
  }

  /** The single value that a query yields. */
  value<Value>(sql: string, ...parameters: Parameter[]): Value | undefined {
    const row = this.#statement(sql, true).get(parameters) as [Value | null] | undefined;
    return row?.[0] ?? undefined;
  }

  /** The first `body` that a query yields, parsed. */
  body<Body>(sql: string, ...parameters: Parameter[]): Body | undefined {
    const json = this.value<string>(sql, ...parameters);
    return json === undefined ? undefined : JSON.parse(json);
  }

  /** Every `body` that a query yields, parsed. */
  bodies<Body>(sql: string, ...parameters: Parameter[]): Body[] {
    return this.body(asOneArray(sql), ...parameters) ?? [];
  }

  /** For what every event reads. It is emptied whenever a write is undone, and by `scrub`. */
  cache<Value>(): RowCache<Value> {
    const cache = new RowCache<Value>();
    this.#caches.push(cache);
    return cache;
  }

  /** All of `work`'s writes, or none if it throws. It must not wait for anything. */
  atomically<Result>(work: () => Result): Result {
    const batch = this.#begin();
    const [callbacks, gathered, outer] = [batch.waiting.length, batch.gathered.length, this.#depth++];
    try {
      const result = work();
      // The work carried on after its earlier writes were lost.
      if (this.#batch !== batch) throw new Unsaved(this.#latestLoss);
      if (this.#savepoints > outer) this.#run("RELEASE unit");
      return result;
    } catch (error) {
      if (this.#savepoints > outer) this.#sqlite.exec("ROLLBACK TO unit; RELEASE unit");
      const isSame = this.#batch === batch;
      this.#batch?.waiting.splice(isSame ? callbacks : 0);
      this.#batch?.gathered.splice(isSame ? gathered : 0);
      this.#emptyCaches();
      throw error;
    } finally {
      this.#depth = outer;
      this.#savepoints = Math.min(this.#savepoints, outer);
    }
  }

  /** Calls `saved` once all that has been written so far is on disk, or else `lost`. */
  afterCommit(saved: () => void, lost?: () => void): void {
    if (this.#batch) this.#batch.waiting.push({ saved, lost });
    else queueMicrotask(saved);
  }

  /** Resolves with the result of `work` once its writes are on disk. Rejects if any write was lost meanwhile. */
  durably<Result>(work: () => Result | Promise<Result>): Promise<Result> {
    let unsubscribe: () => void;
    return new Promise<Result>((resolve, reject) => {
      unsubscribe = this.onLoss(reject);
      Promise.resolve(work()).then((result) => this.afterCommit(() => resolve(result)), reject);
    }).finally(() => unsubscribe());
  }

  onLoss(callback: (error: Error) => void): () => void {
    this.#onLoss.add(callback);
    return () => this.#onLoss.delete(callback);
  }

  commit(): void {
    const batch = this.#batch;
    if (!batch) return;
    try {
      this.writeGathered();
      if (batch.hasChanges) this.#commitChanges();
      else if (batch.isOpen) this.#statement("COMMIT", false).run([]);
    } catch (error) {
      if (this.#sqlite.inTransaction) this.#sqlite.exec("ROLLBACK");
      if (this.#batch === batch) this.#lose(error instanceof Unsaved ? error.cause : error);
      return;
    }
    clearImmediate(batch.timer);
    this.#batch = undefined;
    for (const { saved } of batch.waiting) saved();
  }

  /** Empties the write-ahead log and the caches, which still hold what was deleted. */
  scrub(): void {
    do this.commit();
    while (this.#batch);
    this.#emptyCaches();
    if (this.#files?.mayClose() === false) return;
    this.#sqlite.exec("PRAGMA wal_checkpoint(TRUNCATE)");
    this.#files?.logWasEmptied();
  }

  /** Damaged files are left open and as they are, since closing writes to them. */
  close(): void {
    this.scrub();
    if (this.#files?.mayClose() === false) return;
    this.#statements.clear();
    this.#sqlite.close();
    this.#files?.close();
  }

  /** The first look at the files keeps damaged ones as they are. The second makes sure of the acknowledgement. */
  #commitChanges(): void {
    this.#requireOwnFiles();
    this.#statement("UPDATE commits SET count = ?", false).run([this.#commits + 1]);
    this.#statement("COMMIT", false).run([]);
    this.#requireOwnFiles();
    this.#commits++;
    this.#files?.tally(this.#commits);
  }

  #requireOwnFiles(): void {
    const fault = this.fault();
    if (fault) throw new Error(fault);
  }

  #run(sql: string, parameters: Parameter[] = []): Sqlite.RunResult {
    try {
      return this.#statement(sql, false).run(parameters);
    } catch (error) {
      // A full disk makes SQLite roll back the whole transaction, other callers' writes included.
      if (!this.#sqlite.inTransaction) this.#lose(error);
      throw new Unsaved(error);
    }
  }

  #begin(): Batch {
    if (this.#batch) return this.#batch;
    this.#requireOpen();
    this.#batch = { waiting: [], gathered: [], timer: setImmediate(() => this.commit()) };
    return this.#batch;
  }

  /** The driver aborts the process when a closed connection is used. */
  #requireOpen(): void {
    if (!this.#sqlite.open) throw new Error("The store is closed.");
  }

  #lose(cause: unknown): void {
    const batch = this.#batch;
    clearImmediate(batch?.timer);
    this.#batch = undefined;
    this.#savepoints = 0;
    this.#latestLoss = cause;
    this.#emptyCaches();
    for (const callback of [...this.#onLoss]) callback(new Unsaved(cause));
    for (const { lost } of batch?.waiting ?? []) lost?.();
  }

  #emptyCaches(): void {
    for (const cache of this.#caches) cache.clear();
  }

  #statement(sql: string, reads: boolean): Sqlite.Statement {
    let statement = this.#statements.get(sql);
    if (!statement) {
      this.#requireOpen();
      statement = reads ? this.#sqlite.prepare(sql).raw() : this.#sqlite.prepare(sql);
      this.#statements.set(sql, statement);
    }
    return statement;
  }
}

/** A query for one JSON array of every `body`. One call into the driver costs far less than one for each row. */
export function asOneArray(sql: string): string {
  return `SELECT '[' || group_concat(body) || ']' FROM (${sql})`;
}

/** A write that the disk did not take. */
export class Unsaved extends Refusal {
  constructor(cause: unknown) {
    super(`Tactful could not save this: ${messageOf(cause)}.`, { cause });
  }
}
