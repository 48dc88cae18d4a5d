import type { EventDraft, Route } from "../../core/event.ts";
import type { Rows, Table } from "../../core/feature.ts";
import type { Alarm } from "../../store/alarms.ts";
import type { TableRows } from "../../store/rows.ts";
import type { Switches } from "../decide/controls.ts";

export interface Withdrawal extends Route {
  rule: string;
  scope?: string;
  key?: string;
}

interface PendingRows {
  table: Table<unknown>;
  partition: string;
  /** JSON by id; `undefined` is a deletion. */
  rows: Map<string, string | undefined>;
}

/** The writes of one check, listener, command or tool, held back until it has returned. */
export class Changes {
  readonly tables = new Map<string, PendingRows>();
  readonly events: EventDraft[] = [];
  /** `undefined` cancels. */
  readonly alarms = new Map<string, Alarm | undefined>();
  readonly withdrawals: Withdrawal[] = [];
  agentHold?: Pick<Switches, "agentHold">;

  /** The stored rows with these changes laid over them. */
  rows<Row>(stored: TableRows, table: Table<Row>, partition: string): Rows<Row> {
    const key = JSON.stringify([table.name, partition]);
    const pending = this.tables.get(key) ?? { table, partition, rows: new Map() };
    this.tables.set(key, pending);
    const parse = (json: string | undefined): Row | undefined => (json === undefined ? undefined : JSON.parse(json));
    return {
      get: (id) => (pending.rows.has(id) ? parse(pending.rows.get(id)) : stored.get(table, partition, id)),
      list: () => {
        const rows = new Map<string, Row | undefined>(stored.entries(table, partition));
        for (const [id, json] of pending.rows) rows.set(id, parse(json));
        return [...rows.values()].filter((row) => row !== undefined);
      },
      put: (id, row) => void pending.rows.set(id, JSON.stringify(row)),
      delete: (id) => void pending.rows.set(id, undefined),
    };
  }

  get isEmpty(): boolean {
    if (this.events.length + this.alarms.size + this.withdrawals.length > 0 || this.agentHold) return false;
    return [...this.tables.values()].every(({ rows }) => rows.size === 0);
  }
}
