import { DAY } from "../core/duration.ts";
import { Refusal } from "../core/errors.ts";
import type { Table } from "../core/table.ts";
import { asOneArray, type Connection } from "./connection.ts";
import type { RowCache } from "./row-cache.ts";

export const EXCERPT_LIFETIME = 7 * DAY;

type StoredRow = [id: string, version: number, row: unknown];

const SELECT = `SELECT '[' || json_quote(id) || ',' || version || ',' || body || ']' AS body
  FROM feature_rows WHERE name = ? AND part = ?`;
const SELECT_ONE = `${SELECT} AND id = ?`;
const SELECT_ALL = asOneArray(`${SELECT} ORDER BY seq`);

/** The tables that features, the engine and the daemon declare. */
export class TableRows {
  readonly #db: Connection;
  /** The answers to `get` and `entries`, as JSON. Each prompt asks for dozens of rows, most of them absent. */
  readonly #answers: RowCache<string | undefined>;
  /** The rows that stay in memory, by table and partition. */
  readonly #unwritten = new Map<string, Map<string, { json: string; expiresAt: number }>>();

  constructor(db: Connection) {
    this.#db = db;
    this.#answers = db.cache();
  }

  get<Row>(table: Table<Row>, partition: string, id: string): Row | undefined {
    if (table.inMemory) return JSON.parse(this.#inMemory(table, partition).get(id)?.json ?? "null") ?? undefined;
    const { name } = table;
    const json = this.#answers.get(keyOf(name, partition, id), () => this.#db.value(SELECT_ONE, name, partition, id));
    return json === undefined ? undefined : upgraded(table, partition, JSON.parse(json));
  }

  /** Ids with their rows, in the order of their first write. */
  entries<Row>(table: Table<Row>, partition: string): [string, Row][] {
    if (table.inMemory) return [...this.#inMemory(table, partition)].map(([id, { json }]) => [id, JSON.parse(json)]);
    const { name } = table;
    const json = this.#answers.get(keyOf(name, partition), () => this.#db.value(SELECT_ALL, name, partition)) ?? "[]";
    return JSON.parse(json).map((stored: StoredRow) => [stored[0], upgraded(table, partition, stored)]);
  }

  /** `undefined` deletes the row. */
  put<Row>(table: Table<Row>, partition: string, id: string, row: Row | undefined, now: number): void {
    this.putJson(table, partition, id, JSON.stringify(row), now);
  }

  putJson(table: Table<unknown>, partition: string, id: string, json: string | undefined, now: number): void {
    const lifetime = Math.min(table.lifetime ?? Infinity, table.excerpts ? EXCERPT_LIFETIME : Infinity);
    if (table.inMemory) {
      const rows = this.#inMemory(table, partition);
      if (json === undefined) rows.delete(id);
      else rows.set(id, { json, expiresAt: now + lifetime });
      return;
    }
    const [key, version] = [keyOf(table.name, partition, id), table.upgrades?.length ?? 0];
    this.#answers.delete(keyOf(table.name, partition));
    this.#answers.delete(key);
    if (json === undefined) {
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
      json,
      version,
    );
    this.#answers.set(key, `[${JSON.stringify(id)},${version},${json}]`);
  }

  deleteExpired(now: number): void {
    for (const rows of this.#unwritten.values()) {
      for (const [id, { expiresAt }] of rows) if (expiresAt <= now) rows.delete(id);
    }
    this.#answers.clear();
    this.#db.write("DELETE FROM feature_rows WHERE expires_at <= ?", now);
  }

  /** Returns how many were removed. */
  deleteExcerpts(): number {
    this.#unwritten.clear();
    this.#answers.clear();
    return this.#db.write("DELETE FROM feature_rows WHERE excerpts = 1").changes;
  }

  #inMemory({ name }: Table<unknown>, partition: string): Map<string, { json: string; expiresAt: number }> {
    const key = keyOf(name, partition);
    const rows = this.#unwritten.get(key) ?? new Map();
    this.#unwritten.set(key, rows);
    return rows;
  }
}

/** Any of the parts may hold any character, so their lengths keep them apart. */
export function keyOf(name: string, partition: string, id?: string): string {
  return `${name.length} ${partition.length} ${name}${partition}${id === undefined ? "" : ` ${id}`}`;
}

function upgraded<Row>({ name, upgrades = [] }: Table<Row>, partition: string, [id, version, row]: StoredRow): Row {
  if (version > upgrades.length) throw new Refusal(`A newer Tactful wrote "${name}". Upgrade Tactful to read it.`);
  return upgrades.slice(version).reduce((older, upgrade) => upgrade(older as never, { partition, id }), row) as Row;
}
