import type { Candidate, Message, Notice, Nudge, NudgeStatus, Order } from "../core/nudge.ts";
import { asOneArray, type Connection, type Parameter } from "./connection.ts";
import type { RowCache } from "./row-cache.ts";

const SELECT = "SELECT json_set(body, '$.id', id) AS body FROM nudges";

/** The kind of nudge that each status can hold. */
type KindWith<Status> = Status extends "held" | "open" | "dismissed"
  ? Notice
  : Status extends "handed"
    ? Message
    : Message | Order;

export class Nudges {
  readonly #db: Connection;
  /** By a query's name and parameters. Most events look for the same nudges, and change none. */
  readonly #answers: RowCache<unknown>;

  constructor(db: Connection) {
    this.#db = db;
    this.#answers = db.cache();
  }

  get(id: number): Nudge | undefined {
    return this.#one("id", `${SELECT} WHERE id = ?`, id);
  }

  inSlot({ rule, scope, outlet, key }: Pick<Nudge, "rule" | "scope" | "outlet" | "key">): Nudge | undefined {
    return this.#one(
      "slot",
      `${SELECT} WHERE rule = ? AND scope = ? AND outlet = ? AND key = ?`,
      rule,
      scope,
      outlet,
      key,
    );
  }

  inScope(rule: string, scope: string): Nudge[] {
    return this.#all("scope", `${SELECT} WHERE rule = ? AND scope = ?`, rule, scope);
  }

  /** A rule's nudges that have not been handed over, dismissed ones included. */
  unsent(rule: string, { conversation, key }: { conversation?: string; key?: string } = {}): Nudge[] {
    return this.#all(
      "unsent",
      `${SELECT} WHERE rule = ?1 AND status IN ('held', 'open', 'queued', 'dismissed')
       AND (?2 IS NULL OR conversation = ?2) AND (?3 IS NULL OR key = ?3)`,
      rule,
      conversation ?? null,
      key ?? null,
    );
  }

  /** The oldest first. */
  withStatus<Status extends NudgeStatus>(status: Status, conversation?: string): Nudge<KindWith<Status>>[] {
    if (conversation === undefined) return this.#all("status", `${SELECT} WHERE status = ? ORDER BY id`, status);
    return this.#all("status", `${SELECT} WHERE status = ? AND conversation = ? ORDER BY id`, status, conversation);
  }

  conversationsWithQueued(): string[] {
    return this.#all(
      "conversations",
      "SELECT DISTINCT json_quote(conversation) AS body FROM nudges WHERE status = 'queued'",
    );
  }

  /** Replaces whatever is in its slot. Without an id it gets one that was never used before. */
  put<Kind extends Candidate>(nudge: Kind & { status: NudgeStatus }): Nudge<Kind> {
    const { rule, scope, outlet, key, status, route } = nudge;
    const { id } = this.#write(
      "INSERT OR REPLACE INTO nudges (id, rule, scope, outlet, key, status, conversation, body) VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
      nudge.id ?? null,
      rule,
      scope,
      outlet,
      key,
      status,
      route.conversation ?? "",
      JSON.stringify(nudge),
    );
    return Object.assign({}, nudge, { id }) as Nudge<Kind>;
  }

  delete(id: number): void {
    this.#write("DELETE FROM nudges WHERE id = ?", id);
  }

  deleteDismissed(rule: string | undefined): void {
    this.#write(
      "DELETE FROM nudges WHERE status IN ('dismissed', 'delivered') AND (?1 IS NULL OR rule = ?1)",
      rule ?? null,
    );
  }

  /** The inbox, kept nudges and the dismissal of a standing finding never age out. */
  deleteSettledBefore(instant: number): void {
    this.#write(
      `DELETE FROM nudges WHERE body ->> 'updatedAt' < ? AND CASE status
         WHEN 'delivered' THEN 1
         WHEN 'dismissed' THEN body ->> 'policy' NOT LIKE '%standing'
         WHEN 'queued' THEN body ->> 'policy' NOT LIKE 'kept%'
       END`,
      instant,
    );
  }

  /** Returns how many were removed. */
  removeExcerptsBefore(instant: number): number {
    return this.#write(
      "UPDATE nudges SET body = json_remove(body, '$.excerpt') WHERE body ->> 'excerpt' IS NOT NULL AND body ->> 'updatedAt' < ?",
      instant,
    ).changes;
  }

  #one<Body>(name: string, sql: string, ...parameters: Parameter[]): Body | undefined {
    return this.#answers.get(JSON.stringify([name, parameters]), () => this.#db.body(sql, ...parameters)) as Body;
  }

  /** The list is the caller's own, and the nudges in it are shared. */
  #all<Body>(name: string, sql: string, ...parameters: Parameter[]): Body[] {
    return this.#one<Body[]>(name, asOneArray(sql), ...parameters)?.slice() ?? [];
  }

  #write(sql: string, ...parameters: Parameter[]): { changes: number; id: number } {
    this.#answers.clear();
    return this.#db.write(sql, ...parameters);
  }
}
