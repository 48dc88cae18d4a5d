import type { EventDraft } from "../core/event.ts";
import type { Connection } from "./connection.ts";

/** An event to emit at a set time. */
export interface Alarm {
  id: string;
  at: number;
  event: EventDraft;
}

export class Alarms {
  readonly #db: Connection;

  constructor(db: Connection) {
    this.#db = db;
  }

  put(alarm: Alarm): void {
    const body = JSON.stringify({ ...alarm, event: { ...alarm.event, content: undefined } });
    this.#db.write("INSERT OR REPLACE INTO alarms VALUES (?, ?, ?)", alarm.id, alarm.at, body);
  }

  delete(id: string): void {
    this.#db.write("DELETE FROM alarms WHERE id = ?", id);
  }

  firstDue(now: number): Alarm | undefined {
    return this.#db.body("SELECT body FROM alarms WHERE at <= ? ORDER BY at LIMIT 1", now);
  }

  nextTime(): number | undefined {
    return this.#db.value("SELECT min(at) FROM alarms");
  }
}
