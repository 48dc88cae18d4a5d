import { DAY } from "../core/duration.ts";
import type { Table } from "../core/feature.ts";
import type { Connection } from "./connection.ts";

export const EXCERPT_LIFETIME = 7 * DAY;

/** The tables that features, the engine and the daemon declare. */
export class TableRows {
  readonly #db: Connection;

  constructor(db: Connection) {
    this.#db = db;
  }

  get<Row>({ name }: Table<Row>, partition: string, id: string): Row | undefined {
    return this.#db.body("SELECT body FROM feature_rows WHERE name = ? AND part = ? AND id = ?", name, partition, id);
  }

  /** Ids with their rows, in the order of their first write. */
  entries<Row>({ name }: Table<Row>, partition: string): [string, Row][] {
    return this.#db.bodies(
      "SELECT '[' || json_quote(id) || ',' || body || ']' AS body FROM feature_rows WHERE name = ? AND part = ? ORDER BY seq",
      name,
      partition,
    );
  }

  /** `undefined` deletes the row. */
  put<Row>(table: Table<Row>, partition: string, id: string, row: Row | undefined, now: number): void {
    if (row === undefined) {
      this.#db.write("DELETE FROM feature_rows WHERE name = ? AND part = ? AND id = ?", table.name, partition, id);
      return;
    }
    const lifetime = Math.min(table.lifetime ?? Infinity, table.excerpts ? EXCERPT_LIFETIME : Infinity);
    this.#db.write(
      `INSERT INTO feature_rows (name, part, id, excerpts, expires_at, body) VALUES (?1, ?2, ?3, ?4, ?5, ?6)
       ON CONFLICT DO UPDATE SET excerpts = ?4, expires_at = ?5, body = ?6`,
      table.name,
      partition,
      id,
      Number(Boolean(table.excerpts)),
      lifetime === Infinity ? null : now + lifetime,
      JSON.stringify(row),
    );
  }

  deleteExpired(now: number): void {
    this.#db.write("DELETE FROM feature_rows WHERE expires_at <= ?", now);
  }

  /** Returns how many were removed. */
  deleteExcerpts(): number {
    return this.#db.write("DELETE FROM feature_rows WHERE excerpts = 1").changes;
  }
}
