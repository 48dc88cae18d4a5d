import type { Event } from "../core/event.ts";
import type { Connection } from "./connection.ts";

export interface StoredEvent {
  seq: number;
  event: Event;
}

const WITH_SEQ = `'{"seq":' || seq || ',"event":' || body || '}' AS body`;

export class Events {
  readonly #db: Connection;

  constructor(db: Connection) {
    this.#db = db;
  }

  has(id: string): boolean {
    return this.#db.value("SELECT 1 FROM events WHERE given_id = ?", id) !== undefined;
  }

  /**
   * Stores all but its content, as handled: most events are by the time that they are committed. Returns its sequence
   * number, or undefined if the id that its source gave it is known.
   */
  add(event: Event, givenId: string | undefined): number | undefined {
    const { changes, id } = this.#db.write(
      "INSERT OR IGNORE INTO events (given_id, kind, project, at, handled, body) VALUES (?, ?, ?, ?, 1, ?)",
      givenId ?? null,
      event.kind,
      event.project ?? "",
      event.at,
      JSON.stringify({ ...event, content: {} }),
    );
    return changes > 0 ? id : undefined;
  }

  setHandled(seq: number, handled: boolean): void {
    this.#db.write("UPDATE events SET handled = ? WHERE seq = ?", Number(handled), seq);
  }

  unhandled(): StoredEvent[] {
    return this.#db.bodies(`SELECT ${WITH_SEQ} FROM events WHERE handled = 0 ORDER BY seq`);
  }

  latest(kinds: readonly string[], project: string | undefined): Event | undefined {
    return this.#db.body(
      "SELECT body FROM events WHERE project = ? AND kind IN (SELECT value FROM json_each(?)) ORDER BY seq DESC LIMIT 1",
      project ?? "",
      JSON.stringify(kinds),
    );
  }

  /** The newest first. */
  ofConversation(conversation: string, kinds: readonly string[], limit: number): Event[] {
    return this.#db.bodies(
      `SELECT body FROM events WHERE kind IN (SELECT value FROM json_each(?)) AND body ->> 'conversation' = ?
       ORDER BY seq DESC LIMIT ?`,
      JSON.stringify(kinds),
      conversation,
      limit,
    );
  }

  keepNewest(count: number): void {
    this.#db.write("DELETE FROM events WHERE seq <= (SELECT max(seq) FROM events) - ? AND handled = 1", count);
  }

  deleteBefore(instant: number): void {
    this.#db.write("DELETE FROM events WHERE at < ? AND handled = 1", instant);
  }
}
