import type { EventDraft, Route } from "../../core/event.ts";
import type { Grant } from "../../core/grant.ts";
import { overlaid, type Rows, type RowWrites, type Table } from "../../core/table.ts";
import type { StoredJob } from "../../store/jobs.ts";
import { keyOf, type TableRows } from "../../store/rows.ts";

export interface Withdrawal extends Route {
  rule: string;
  scope?: string;
  key?: string;
}

interface Partition {
  table: Table<unknown>;
  partition: string;
  writes: RowWrites;
  read: Set<string> | "all";
  /** Rows that someone else has written since they were read. */
  stale: string[];
}

/** The writes of one check, listener, command or tool, held back until it has returned. */
export class Changes {
  readonly tables = new Map<string, Partition>();
  readonly events: EventDraft[] = [];
  /** `undefined` cancels. */
  readonly jobs = new Map<string, StoredJob | undefined>();
  readonly withdrawals: Withdrawal[] = [];
  readonly grants: [conversation: string, grant: Grant][] = [];

  rows<Row>(stored: TableRows, table: Table<Row>, partition: string): Rows<Row> {
    const key = keyOf(table.name, partition);
    const own: Partition = this.tables.get(key) ?? { table, partition, writes: new Map(), read: new Set(), stale: [] };
    this.tables.set(key, own);
    const get = (id: string): Row | undefined => {
      if (own.read !== "all") own.read.add(id);
      return stored.get(table, partition, id);
    };
    const entries = (): [string, Row][] => {
      own.read = "all";
      return stored.entries(table, partition);
    };
    return overlaid({ get, entries }, own.writes);
  }

  get isEmpty(): boolean {
    if (this.events.length + this.jobs.size + this.withdrawals.length + this.grants.length > 0) return false;
    return [...this.tables.values()].every(({ writes }) => writes.size === 0);
  }

  /** Saving these changes would undo someone else's. */
  get isOvertaken(): boolean {
    return [...this.tables.values()].some(({ stale, writes }) => stale.some((id) => writes.has(id)));
  }

  noteSaved(other: Changes): void {
    for (const [key, { read, stale }] of this.tables) {
      for (const id of other.tables.get(key)?.writes.keys() ?? []) if (read === "all" || read.has(id)) stale.push(id);
    }
  }
}
