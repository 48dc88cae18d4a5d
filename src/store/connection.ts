import type Sqlite from "libsql";
import { messageOf, Refusal } from "../core/errors.ts";
import { RowCache } from "./row-cache.ts";

type Parameter = string | number | null;

interface Batch {
  afterCommit: (() => void)[];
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
  #batch: Batch | undefined;

  constructor(sqlite: Sqlite.Database) {
    this.#sqlite = sqlite;
  }

  /** Returns the number of rows changed and the id of the last one inserted. */
  write(sql: string, ...parameters: Parameter[]): { changes: number; id: number } {
    this.#begin();
    try {
      const { changes, lastInsertRowid } = this.#statement(sql, false).run(parameters);
      return { changes, id: Number(lastInsertRowid) };
    } catch (error) {
      // A full disk makes SQLite roll back the whole transaction, other callers' writes included.
      if (!this.#sqlite.inTransaction) this.#lose(error);
      throw unsaved(error);
    }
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

  /** Every `body` that a query yields, parsed. One call into the driver costs far less than one for each row. */
  bodies<Body>(sql: string, ...parameters: Parameter[]): Body[] {
    return this.body(`SELECT '[' || group_concat(body) || ']' FROM (${sql})`, ...parameters) ?? [];
  }

  /** For rows that every event reads. It is emptied whenever a write is undone. */
  cache<Value>(): RowCache<Value> {
    const cache = new RowCache<Value>();
    this.#caches.push(cache);
    return cache;
  }

  /** All of `work`'s writes, or none if it throws. It must not wait for anything. */
  atomically<Result>(work: () => Result): Result {
    const batch = this.#begin();
    const callbacks = batch.afterCommit.length;
    this.write("SAVEPOINT unit");
    try {
      const result = work();
      this.write("RELEASE unit");
      return result;
    } catch (error) {
      if (this.#batch === batch) this.#sqlite.exec("ROLLBACK TO unit; RELEASE unit");
      batch.afterCommit.length = callbacks;
      for (const cache of this.#caches) cache.clear();
      throw error;
    }
  }

  /** Calls back once all that has been written so far is on disk, and never if it is lost. */
  afterCommit(callback: () => void): void {
    if (this.#batch) this.#batch.afterCommit.push(callback);
    else queueMicrotask(callback);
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
      this.#statement("COMMIT", false).run([]);
    } catch (error) {
      if (this.#sqlite.inTransaction) this.#sqlite.exec("ROLLBACK");
      this.#lose(error);
      return;
    }
    clearImmediate(batch.timer);
    this.#batch = undefined;
    for (const callback of batch.afterCommit) callback();
  }

  /** Empties the write-ahead log, which still holds what was deleted. */
  scrub(): void {
    do this.commit();
    while (this.#batch);
    this.#sqlite.exec("PRAGMA wal_checkpoint(TRUNCATE)");
  }

  close(): void {
    this.scrub();
    this.#statements.clear();
    this.#sqlite.close();
  }

  #begin(): Batch {
    if (!this.#batch) {
      this.#statement("BEGIN IMMEDIATE", false).run([]);
      this.#batch = { afterCommit: [], timer: setImmediate(() => this.commit()) };
    }
    return this.#batch;
  }

  #lose(cause: unknown): void {
    clearImmediate(this.#batch?.timer);
    this.#batch = undefined;
    for (const cache of this.#caches) cache.clear();
    for (const callback of [...this.#onLoss]) callback(unsaved(cause));
  }

  #statement(sql: string, reads: boolean): Sqlite.Statement {
    let statement = this.#statements.get(sql);
    if (!statement) {
      // The driver aborts the process when a closed connection is used.
      if (!this.#sqlite.open) throw new Error("The store is closed.");
      statement = reads ? this.#sqlite.prepare(sql).raw() : this.#sqlite.prepare(sql);
      this.#statements.set(sql, statement);
    }
    return statement;
  }
}

function unsaved(cause: unknown): Refusal {
  return new Refusal(`Tactful could not save this: ${messageOf(cause)}.`, { cause });
}
