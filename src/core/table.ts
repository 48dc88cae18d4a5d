/** JSON rows, addressed by partition and id. A released table keeps its name, and changes its rows by `upgrades`. */
export interface Table<Row> {
  name: string;
  /** Rows hold people's own words: they expire seven days after their last write, and `forget` removes them. */
  excerpts?: boolean;
  /** Rows never reach the disk, so no rollback undoes them. They last until Tactful stops, or `forget`. */
  inMemory?: boolean;
  /** Milliseconds that a row lasts after its last write. */
  lifetime?: number;
  /**
   * One function for each change of the rows' shape, the oldest first. A row that was written before a change passes
   * through it whenever it is read. A released entry is never edited or removed.
   */
  upgrades?: readonly ((row: never, key: { partition: string; id: string }) => unknown)[];
  /** Only carries the type. */
  row?: Row;
}

export function defineTable<Row>(name: string, options: Omit<Table<Row>, "name" | "row"> = {}): Table<Row> {
  return { name, ...options };
}

/** One partition of a table. Reads give copies and see this context's own writes. */
export interface Rows<Row> {
  get(id: string): Row | undefined;
  /** Ids with their rows, in the order of their first write. */
  entries(): [string, Row][];
  list(): Row[];
  put(id: string, row: Row): void;
  delete(id: string): void;
}

/** Writes that are not saved yet: JSON by id, where `undefined` is a deletion. */
export type RowWrites = Map<string, string | undefined>;

/** Stored rows with unsaved writes laid over them. */
export function overlaid<Row>(stored: Pick<Rows<Row>, "get" | "entries">, writes: RowWrites): Rows<Row> {
  const entries = (): [string, Row][] => {
    const rows = new Map(stored.entries());
    for (const [id, json] of writes) json === undefined ? rows.delete(id) : rows.set(id, JSON.parse(json));
    return [...rows];
  };
  return {
    get: (id) => (writes.has(id) ? (JSON.parse(writes.get(id) ?? "null") ?? undefined) : stored.get(id)),
    entries,
    list: () => entries().map(([, row]) => row),
    put: (id, row) => void writes.set(id, JSON.stringify(row)),
    delete: (id) => void writes.set(id, undefined),
  };
}
