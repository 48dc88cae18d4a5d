import type { Job } from "../core/context.ts";
import type { Connection } from "./connection.ts";

export interface StoredJob extends Required<Job> {
  kind: string;
  failures?: number;
}

/** `seq` tells a job from a later one that has replaced it. */
export type DueJob = StoredJob & { seq: number };

export class Jobs {
  readonly #db: Connection;

  constructor(db: Connection) {
    this.#db = db;
  }

  put(job: StoredJob): void {
    const { id, kind, lane, at } = job;
    const sql = "INSERT OR REPLACE INTO jobs (id, kind, lane, at, body) VALUES (?, ?, ?, ?, ?)";
    this.#db.write(sql, id, kind, lane, at, JSON.stringify(job));
  }

  has(id: string): boolean {
    return this.#db.value("SELECT count(*) FROM jobs WHERE id = ?", id) === 1;
  }

  delete(id: string): void {
    this.#db.write("DELETE FROM jobs WHERE id = ?", id);
  }

  /** Removes a job that has run. False if it was replaced or cancelled meanwhile. */
  finish({ seq }: DueJob): boolean {
    return this.#db.write("DELETE FROM jobs WHERE seq = ?", seq).changes > 0;
  }

  firstDue(kind: string, now: number, busyLanes: readonly string[]): DueJob | undefined {
    return this.#db.body(
      `SELECT json_set(body, '$.seq', seq) FROM jobs
       WHERE kind = ? AND at <= ? AND lane NOT IN (SELECT value FROM json_each(?)) ORDER BY at, seq LIMIT 1`,
      kind,
      now,
      JSON.stringify(busyLanes),
    );
  }

  /** When the next job falls due after this instant. */
  nextTime(now: number, exceptKind = ""): number | undefined {
    return this.#db.value("SELECT min(at) FROM jobs WHERE at > ? AND kind != ?", now, exceptKind);
  }
}
