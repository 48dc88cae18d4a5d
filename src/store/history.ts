import { DAY, HOUR } from "../core/duration.ts";
import type { Decision, RuleStats } from "../core/nudge.ts";
import { maskSecrets } from "../secrets/index.ts";
import type { Connection, Parameter } from "./connection.ts";
import type { RowCache } from "./row-cache.ts";

/** Kept for each rule and outcome, so that frequent non-events cannot push out a rare error. */
const DECISIONS_KEPT = 100;
const PRUNE_EVERY = 25_000;
const ROWS_AT_ONCE = 16;
const COUNTS = ["shown", "acted", "dismissed", "tokens", "requests"] as const;
/** How much longer than the decisions the counts of each hour are kept. */
const HOURS_OUTLAST = 28 * DAY;

/** `day` counts from 0. */
export type DayStats = Omit<RuleStats, "requests"> & { day: number };

interface Counted {
  rule: string;
  hour: number;
  counts: Partial<RuleStats>;
}

export class History {
  readonly #db: Connection;
  /** The same few reasons come again and again. */
  readonly #masked: RowCache<string>;

  constructor(db: Connection) {
    this.#db = db;
    this.#masked = db.cache();
  }

  record(decision: Decision): void {
    this.#db.gather(this.#insertDecisions, decision);
  }

  /** Those of a project and those of no project, the newest first. */
  recent(project: string | undefined, rule: string | undefined, limit: number): Decision[] {
    return this.#read(
      "SELECT body FROM decisions WHERE project IN (?1, '') AND (?2 IS NULL OR rule = ?2) ORDER BY seq DESC LIMIT ?3",
      project ?? "",
      rule ?? null,
      limit,
    );
  }

  /** The newest first. */
  ofConversation(conversation: string, limit: number): Decision[] {
    return this.#read(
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

  count(rule: string, counts: Partial<RuleStats>, at = Date.now()): void {
    // By the hour, since a day begins where its reader is.
    this.#db.gather(this.#addCounts, { rule, hour: at - (at % HOUR), counts });
  }

  statsByDay(since: number): DayStats[] {
    return this.#read(
      `SELECT json_object('rule', rule, 'day', CAST((hour - ?1) / ?2 AS INTEGER), 'shown', sum(shown), 'acted', sum(acted),
         'dismissed', sum(dismissed), 'tokens', sum(tokens)) AS body
       FROM hourly_stats WHERE hour >= ?1 GROUP BY CAST((hour - ?1) / ?2 AS INTEGER), rule`,
      since,
      DAY,
    );
  }

  stats(): RuleStats[] {
    return this.#read(
      `SELECT json_object('rule', rule, 'shown', shown, 'acted', acted, 'dismissed', dismissed, 'tokens', tokens,
         'requests', requests) AS body FROM stats ORDER BY shown DESC, rule`,
    );
  }

  #read<Body>(sql: string, ...parameters: Parameter[]): Body[] {
    this.#db.writeGathered();
    return this.#db.bodies(sql, ...parameters);
  }

  readonly #insertDecisions = (decisions: Decision[]): void => {
    for (let from = 0; from < decisions.length; from += ROWS_AT_ONCE) {
      const rows = decisions.slice(from, from + ROWS_AT_ONCE).map((decision) => {
        const reason = this.#masked.get(decision.reason, () => maskSecrets(decision.reason));
        const { rule, outcome, project = "", at } = decision;
        return [
          rule,
          outcome,
          project,
          at,
          JSON.stringify(reason === decision.reason ? decision : { ...decision, reason }),
        ];
      });
      const sql = `INSERT INTO decisions (rule, outcome, project, at, body) VALUES ${rows.map(() => "(?, ?, ?, ?, ?)")}`;
      const { id } = this.#db.write(sql, ...rows.flat());
      if (id % PRUNE_EVERY < rows.length) this.prune(0);
    }
  };

  readonly #addCounts = (items: Counted[]): void => {
    const sums = new Map<string, Counted>();
    for (const { rule, hour, counts } of items) {
      const sum = sums.get(`${hour} ${rule}`) ?? { rule, hour, counts: {} };
      sums.set(`${hour} ${rule}`, sum);
      for (const name of COUNTS) sum.counts[name] = (sum.counts[name] ?? 0) + (counts[name] ?? 0);
    }
    for (const { rule, hour, counts } of sums.values()) {
      const values = COUNTS.map((name) => counts[name] ?? 0);
      this.#db.write(
        `INSERT INTO hourly_stats VALUES (?1, ?2, ?3, ?4, ?5, ?6) ON CONFLICT DO UPDATE
         SET shown = shown + ?3, acted = acted + ?4, dismissed = dismissed + ?5, tokens = tokens + ?6`,
        hour,
        rule,
        ...values.slice(0, -1),
      );
      this.#db.write(
        `INSERT INTO stats VALUES (?1, ?2, ?3, ?4, ?5, ?6) ON CONFLICT DO UPDATE
         SET shown = shown + ?2, acted = acted + ?3, dismissed = dismissed + ?4, tokens = tokens + ?5, requests = requests + ?6`,
        rule,
        ...values,
      );
    }
  };
}
