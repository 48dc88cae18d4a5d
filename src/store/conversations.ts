import type { Conversation } from "../core/conversation.ts";
import type { Connection } from "./connection.ts";
import type { RowCache } from "./row-cache.ts";

export class Conversations {
  readonly #db: Connection;
  readonly #cache: RowCache<Conversation | undefined>;
  /** Those that have not ended, by id, in the order of their latest write. */
  readonly #live: RowCache<Map<string, Conversation>>;

  constructor(db: Connection) {
    this.#db = db;
    this.#cache = db.cache();
    this.#live = db.cache();
  }

  get(id: string | undefined): Conversation | undefined {
    if (id === undefined) return undefined;
    return this.#cache.get(id, () => this.#db.body("SELECT body FROM conversations WHERE id = ?", id));
  }

  /** The most recently active first. */
  live(): Conversation[] {
    return [...this.#liveById().values()].reverse().sort((a, b) => b.lastSeenAt - a.lastSeenAt);
  }

  /** Those that have ended and were active since then, the latest first. */
  endedSince(instant: number, limit: number): Conversation[] {
    const sql = "SELECT body FROM conversations WHERE ended = 1 AND seen_at >= ? ORDER BY seen_at DESC LIMIT ?";
    return this.#db.bodies(sql, instant, limit);
  }

  put(conversation: Conversation): void {
    const { id, endedAt, lastSeenAt } = conversation;
    this.#db.write(
      "INSERT OR REPLACE INTO conversations VALUES (?, ?, ?, ?)",
      id,
      Number(endedAt !== undefined),
      lastSeenAt,
      JSON.stringify(conversation),
    );
    this.#cache.set(id, conversation);
    const live = this.#liveById();
    live.delete(id);
    if (endedAt === undefined) live.set(id, conversation);
  }

  deleteEndedBefore(instant: number): void {
    this.#db.write("DELETE FROM conversations WHERE ended = 1 AND seen_at < ?", instant);
    this.#cache.clear();
  }

  #liveById(): Map<string, Conversation> {
    return this.#live.get("", () => {
      const stored = this.#db.bodies<Conversation>("SELECT body FROM conversations WHERE ended = 0 ORDER BY rowid");
      return new Map(stored.map((conversation) => [conversation.id, conversation]));
    });
  }
}
