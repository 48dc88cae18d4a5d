import { DAY } from "../core/duration.ts";
import { Refusal } from "../core/errors.ts";
import type { Table } from "../core/table.ts";
import type { Connection } from "./connection.ts";

export const EXCERPT_LIFETIME = 7 * DAY;

type StoredRow = [id: string, version: number, row: unknown];

const SELECT = `SELECT '[' || json_quote(id) || ',' || version || ',' || body || ']' AS body
  FROM feature_rows WHERE name = ? AND part = ?`;

/** The tables that features, the engine and the daemon declare. */
export class TableRows {
  readonly #db: Connection;
  /** The rows that stay in memory, by table and partition. */
  readonly #unwritten = new Map<string, Map<string, { json: string; expiresAt: number }>>();

  constructor(db: Connection) {
    this.#db = db;
  }

  get<Row>(table: Table<Row>, partition: string, id: string): Row | undefined {
    if (table.inMemory) return JSON.parse(this.#inMemory(table, partition).get(id)?.json ?? "null") ?? undefined;
    const stored = this.#db.body<StoredRow>(`${SELECT} AND id = ?`, table.name, partition, id);
    return stored && upgraded(table, partition, stored);
  }

  /** Ids with their rows, in the order of their first write. */
  entries<Row>(table: Table<Row>, partition: string): [string, Row][] {
    if (table.inMemory) return [...this.#inMemory(table, partition)].map(([id, { json }]) => [id, JSON.parse(json)]);
    return this.#db
      .bodies<StoredRow>(`${SELECT} ORDER BY seq`, table.name, partition)
      .map((stored) => [stored[0], upgraded(table, partition, stored)]);
  }

  /** `undefined` deletes the row. */
  put<Row>(table: Table<Row>, partition: string, id: string, row: Row | undefined, now: number): void {
    const lifetime = Math.min(table.lifetime ?? Infinity, table.excerpts ? EXCERPT_LIFETIME : Infinity);
    if (table.inMemory) {
      const rows = this.#inMemory(table, partition);
      if (row === undefined) rows.delete(id);
      else rows.set(id, { json: JSON.stringify(row), expiresAt: now + lifetime });
      return;
    }
    if (row === undefined) {
      this.#db.write("DELETE FROM feature_rows WHERE name = ? AND part = ? AND id = ?", table.name, partition, id);
      return;
    }
    this.#db.write(
      `INSERT INTO feature_rows (name, part, id, excerpts, expires_at, body, version) VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)
       ON CONFLICT DO UPDATE SET excerpts = ?4, expires_at = ?5, body = ?6, version = ?7`,
      table.name,
      partition,
      id,
      Number(Boolean(table.excerpts)),
      lifetime === Infinity ? null : now + lifetime,
      JSON.stringify(row),
      table.upgrades?.length ?? 0,
    );
  }

  deleteExpired(now: number): void {
    for (const rows of this.#unwritten.values()) {
      for (const [id, { expiresAt }] of rows) if (expiresAt <= now) rows.delete(id);
    }
    this.#db.write("DELETE FROM feature_rows WHERE expires_at <= ?", now);
  }

  /** Returns how many were removed. */
  deleteExcerpts(): number {
    this.#unwritten.clear();
    return this.#db.write("DELETE FROM feature_rows WHERE excerpts = 1").changes;
  }

  #inMemory({ name }: Table<unknown>, partition: string): Map<string, { json: string; expiresAt: number }> {
    const key = JSON.stringify([name, partition]);
    const rows = this.#unwritten.get(key) ?? new Map();
    this.#unwritten.set(key, rows);
    return rows;
  }
}

function upgraded<Row>({ name, upgrades = [] }: Table<Row>, partition: string, [id, version, row]: StoredRow): Row {
  if (version > upgrades.length) throw new Refusal(`A newer Tactful wrote "${name}". Upgrade Tactful to read it.`);
  return upgrades.slice(version).reduce((older, upgrade) => upgrade(older as never, { partition, id }), row) as Row;
}
