import { DAY, HOUR } from "../core/duration.ts";
import type { Decision, RuleStats } from "../core/nudge.ts";
import { maskSecrets } from "../secrets/index.ts";
import type { Connection } from "./connection.ts";

/** Kept for each rule and outcome, so that frequent non-events cannot push out a rare error. */
const DECISIONS_KEPT = 100;
const PRUNE_EVERY = 25_000;
/** How much longer than the decisions the counts of each hour are kept. */
const HOURS_OUTLAST = 28 * DAY;

/** `day` counts from 0. */
export type DayStats = Omit<RuleStats, "requests"> & { day: number };

export class History {
  readonly #db: Connection;

  constructor(db: Connection) {
    this.#db = db;
  }

  record(decision: Decision): void {
    const { rule, outcome, project = "", at } = decision;
    const { id } = this.#db.write(
      "INSERT INTO decisions (rule, outcome, project, at, body) VALUES (?, ?, ?, ?, ?)",
      rule,
      outcome,
      project,
      at,
      JSON.stringify({ ...decision, reason: maskSecrets(decision.reason) }),
    );
    if (id % PRUNE_EVERY === 0) this.prune(0);
  }

  /** Those of a project and those of no project, the newest first. */
  recent(project: string | undefined, rule: string | undefined, limit: number): Decision[] {
    return this.#db.bodies(
      "SELECT body FROM decisions WHERE project IN (?1, '') AND (?2 IS NULL OR rule = ?2) ORDER BY seq DESC LIMIT ?3",
      project ?? "",
      rule ?? null,
      limit,
    );
  }

  /** The newest first. */
  ofConversation(conversation: string, limit: number): Decision[] {
    return this.#db.bodies(
      "SELECT body FROM decisions WHERE body ->> 'conversation' = ? ORDER BY seq DESC LIMIT ?",
      conversation,
      limit,
    );
  }

  prune(before: number): void {
    this.#db.write("DELETE FROM hourly_stats WHERE hour < ?", before - HOURS_OUTLAST);
    this.#db.write(
      `DELETE FROM decisions WHERE at < ? OR seq IN (
         SELECT seq FROM (SELECT seq, row_number() OVER (PARTITION BY rule, outcome ORDER BY seq DESC) AS age FROM decisions)
         WHERE age > ?)`,
      before,
      DECISIONS_KEPT,
    );
  }

  count(
    rule: string,
    { shown = 0, acted = 0, dismissed = 0, tokens = 0, requests = 0 }: Partial<RuleStats>,
    at = Date.now(),
  ): void {
    // By the hour, since a day begins where its reader is.
    this.#db.write(
      `INSERT INTO hourly_stats VALUES (?1, ?2, ?3, ?4, ?5, ?6) ON CONFLICT DO UPDATE
       SET shown = shown + ?3, acted = acted + ?4, dismissed = dismissed + ?5, tokens = tokens + ?6`,
      at - (at % HOUR),
      rule,
      shown,
      acted,
      dismissed,
      tokens,
    );
    this.#db.write(
      `INSERT INTO stats VALUES (?1, ?2, ?3, ?4, ?5, ?6) ON CONFLICT DO UPDATE
       SET shown = shown + ?2, acted = acted + ?3, dismissed = dismissed + ?4, tokens = tokens + ?5, requests = requests + ?6`,
      rule,
      shown,
      acted,
      dismissed,
      tokens,
      requests,
    );
  }

  statsByDay(since: number): DayStats[] {
    return this.#db.bodies(
      `SELECT json_object('rule', rule, 'day', CAST((hour - ?1) / ?2 AS INTEGER), 'shown', sum(shown), 'acted', sum(acted),
         'dismissed', sum(dismissed), 'tokens', sum(tokens)) AS body
       FROM hourly_stats WHERE hour >= ?1 GROUP BY CAST((hour - ?1) / ?2 AS INTEGER), rule`,
      since,
      DAY,
    );
  }

  stats(): RuleStats[] {
    return this.#db.bodies(
      `SELECT json_object('rule', rule, 'shown', shown, 'acted', acted, 'dismissed', dismissed, 'tokens', tokens,
         'requests', requests) AS body FROM stats ORDER BY shown DESC, rule`,
    );
  }
}
