import type Sqlite from "libsql";
import { maskDecision, maskNudge, maskRow, TABLES_WITH_EXCERPTS } from "./old-excerpts.ts";

/** SQL, or code for what SQL says badly. */
export type MigrationStep = string | ((sqlite: Sqlite.Database) => void);

/** Columns exist for what queries filter on; the rest of a record is its JSON `body`. */
const FORMAT_1 = `
  CREATE TABLE events (
    seq INTEGER PRIMARY KEY AUTOINCREMENT,
    given_id TEXT,
    kind TEXT NOT NULL,
    project TEXT NOT NULL,
    at INTEGER NOT NULL,
    handled INTEGER NOT NULL,
    body TEXT NOT NULL
  );
  CREATE UNIQUE INDEX events_by_given_id ON events (given_id) WHERE given_id IS NOT NULL;
  CREATE INDEX events_unhandled ON events (seq) WHERE handled = 0;

  CREATE TABLE nudges (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    rule TEXT NOT NULL,
    scope TEXT NOT NULL,
    outlet TEXT NOT NULL,
    key TEXT NOT NULL,
    status TEXT NOT NULL,
    conversation TEXT NOT NULL,
    body TEXT NOT NULL,
    UNIQUE (rule, scope, outlet, key)
  );
  CREATE INDEX nudges_by_status ON nudges (status, conversation);

  CREATE TABLE rule_states (
    rule TEXT NOT NULL,
    scope TEXT NOT NULL,
    project TEXT NOT NULL,
    checked_at INTEGER NOT NULL,
    body TEXT NOT NULL,
    PRIMARY KEY (rule, scope)
  ) WITHOUT ROWID;

  CREATE TABLE decisions (
    seq INTEGER PRIMARY KEY,
    rule TEXT NOT NULL,
    outcome TEXT NOT NULL,
    project TEXT NOT NULL,
    at INTEGER NOT NULL,
    body TEXT NOT NULL
  );

  CREATE TABLE stats (
    rule TEXT PRIMARY KEY,
    shown INTEGER NOT NULL,
    acted INTEGER NOT NULL,
    dismissed INTEGER NOT NULL,
    tokens INTEGER NOT NULL,
    requests REAL NOT NULL
  ) WITHOUT ROWID;

  CREATE TABLE conversations (
    id TEXT PRIMARY KEY,
    ended INTEGER NOT NULL,
    seen_at INTEGER NOT NULL,
    body TEXT NOT NULL
  );
  CREATE INDEX conversations_live ON conversations (ended);

  CREATE TABLE alarms (
    id TEXT PRIMARY KEY,
    at INTEGER NOT NULL,
    body TEXT NOT NULL
  );
  CREATE INDEX alarms_by_time ON alarms (at);

  CREATE TABLE feature_rows (
    seq INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    part TEXT NOT NULL,
    id TEXT NOT NULL,
    excerpts INTEGER NOT NULL,
    expires_at INTEGER,
    body TEXT NOT NULL,
    UNIQUE (name, part, id)
  );
  CREATE INDEX feature_rows_expiring ON feature_rows (expires_at) WHERE expires_at IS NOT NULL;
  `;

function maskExcerptRows(sqlite: Sqlite.Database): void {
  const update = sqlite.prepare("UPDATE feature_rows SET body = ? WHERE seq = ?");
  for (const table of TABLES_WITH_EXCERPTS) {
    const rows = sqlite.prepare("SELECT body, seq FROM feature_rows WHERE name = ?").raw().all([table]);
    for (const [body, seq] of rows as [string, number][])
      update.run([JSON.stringify(maskRow(table, JSON.parse(body))), seq]);
  }
}

const FORMAT_2: MigrationStep[] = [
  maskExcerptRows,
  rewriteBodies("nudges", maskNudge),
  rewriteBodies("decisions", maskDecision),
  // How many of its table's `upgrades` a row has behind it.
  "ALTER TABLE feature_rows ADD COLUMN version INTEGER NOT NULL DEFAULT 0",
  // Compared with a tally outside the database, to notice commits that were lost.
  "CREATE TABLE commits (count INTEGER NOT NULL); INSERT INTO commits VALUES (0)",
  // Todos were stored under their project's path. That path stays as their key, and is where they are first looked for.
  `INSERT INTO feature_rows (name, part, id, excerpts, body)
   SELECT DISTINCT 'todo_homes', '', part, 0, json_object('key', part, 'path', part)
   FROM feature_rows WHERE name = 'todo_counters' AND part != ''`,
  // Alarms become jobs that emit an event.
  `CREATE TABLE jobs (
     seq INTEGER PRIMARY KEY AUTOINCREMENT,
     id TEXT NOT NULL UNIQUE,
     kind TEXT NOT NULL,
     lane TEXT NOT NULL,
     at INTEGER NOT NULL,
     body TEXT NOT NULL
   );
   CREATE INDEX jobs_by_time ON jobs (at);
   CREATE INDEX jobs_by_kind ON jobs (kind, at);
   INSERT INTO jobs (id, kind, lane, at, body)
     SELECT id, 'event', id, at, json_object('id', id, 'kind', 'event', 'lane', id, 'at', at, 'data', body -> 'event')
     FROM alarms ORDER BY at;
   DROP TABLE alarms`,
  // What was exempt from the budget gets a grant: the person's repeating timers, and the two wakes of a restart.
  `WITH exempt(conversation, leave) AS (
     SELECT body ->> 'conversation', json_object('rule', 'timer', 'key', id) FROM feature_rows
       WHERE name = 'agent_timers' AND body ->> 'by' = 'person' AND body ->> 'every' IS NOT NULL
     UNION SELECT asked.value ->> 'id', json_object('rule', 'restart_prep', 'key', step.value, 'turns', 1)
       FROM feature_rows, json_each(body, '$.asked') AS asked, json_each('["prepare", "resume"]') AS step
       WHERE name = 'agent_restarts' AND (step.value = 'resume' OR NOT asked.value ->> 'told')
     UNION SELECT conversation, json_object('rule', rule, 'key', key, 'turns', 1) FROM nudges
       WHERE rule = 'restart_prep' AND key = 'resume' AND status IN ('queued', 'handed'))
   UPDATE conversations SET body = json_set(body, '$.grants',
     json((SELECT json_group_array(json(leave)) FROM exempt WHERE conversation = conversations.id)))
   WHERE id IN (SELECT conversation FROM exempt)`,
  rewriteBodies<Record<string, unknown>>("nudges", ({ standing, keep, budget, waitsFor, ...nudge }) => ({
    ...nudge,
    policy: [keep && "kept", standing && "standing"].filter(Boolean).join("-") || "passing",
    relayed: budget === "refill" || undefined,
    heldBecause: waitsFor,
    unheeded: nudge.outlet === "message" ? nudge.announced : undefined,
  })),
  // An open request for permission and the open questions become waits. The request's entry has the key of its wait.
  `INSERT INTO feature_rows (name, part, id, excerpts, expires_at, body)
   SELECT 'agent_waits', part, id, 1, expires_at,
     json_object('text', body ->> 'text', 'cut', json(iif(body ->> 'text' LIKE '%…', 'true', 'false')),
       'masked', json(iif(instr(body ->> 'text', '[secret]'), 'true', 'false')))
   FROM feature_rows WHERE name = 'agent_questions';
   WITH open(conversation, wait) AS (
     SELECT part, json_object('id', id, 'kind', 'question', 'since', body ->> 'askedAt') FROM feature_rows
       WHERE name = 'agent_questions'
     UNION ALL SELECT id, json_object('id', 'permission', 'kind', 'permission', 'since', seen_at) FROM conversations
       WHERE body ->> '$.turn.awaitsPermission')
   UPDATE conversations SET body = json_set(json_remove(body, '$.turn.awaitsPermission'), '$.waits',
     json((SELECT json_group_array(json(wait)) FROM open WHERE conversation = conversations.id)))
   WHERE id IN (SELECT conversation FROM open)`,
  // The forge ran its own queue. Its rows stay, and each that is not set aside gets a job that names it.
  `WITH waiting(id, row, stage, subject, at, failures) AS (
     SELECT 'forge ' || id, id, iif(body ->> 'kind' IN ('decide', 'settle'), 'decide', 'turn'),
       (body ->> 'repository') || '#' || (body ->> 'number'), body ->> 'due', ifnull(body ->> 'failures', 0)
     FROM feature_rows WHERE name = 'forge_jobs' AND body ->> 'due' IS NOT NULL ORDER BY seq)
   INSERT OR REPLACE INTO jobs (id, kind, lane, at, body)
     SELECT id, 'forge.job.' || stage, 'forge ' || stage || ' ' || subject, at, json_object('id', id,
       'kind', 'forge.job.' || stage, 'lane', 'forge ' || stage || ' ' || subject, 'at', at, 'data', row, 'failures', failures)
     FROM waiting`,
  // A webhook whose deliveries are in the log is known to work. Only their events have a dot.
  `INSERT INTO feature_rows (name, part, id, excerpts, body)
   SELECT 'forge_arrivals', '', body ->> 'repository', 0, max(body ->> 'at') FROM feature_rows
   WHERE name = 'forge_deliveries' AND instr(body ->> 'event', '.') GROUP BY body ->> 'repository'`,
  `CREATE TABLE hourly_stats (
     hour INTEGER NOT NULL,
     rule TEXT NOT NULL,
     shown INTEGER NOT NULL,
     acted INTEGER NOT NULL,
     dismissed INTEGER NOT NULL,
     tokens INTEGER NOT NULL,
     PRIMARY KEY (hour, rule)
   ) WITHOUT ROWID`,
];

/** Each entry takes the database from its index to the next format, whole or not at all. A released one is never edited. */
export const MIGRATIONS: readonly (readonly MigrationStep[])[] = [[FORMAT_1], FORMAT_2];

/** A step that replaces the JSON `body` of every record in one of the SQL tables. */
export function rewriteBodies<Old>(table: string, rewrite: (body: Old) => unknown): MigrationStep {
  return (sqlite) => {
    const keys = sqlite.prepare("SELECT name FROM pragma_table_info(?) WHERE pk > 0").raw().all([table]).flat();
    const update = sqlite.prepare(
      `UPDATE ${table} SET body = ? WHERE ${keys.map((key) => `${key} = ?`).join(" AND ")}`,
    );
    const records = sqlite
      .prepare(`SELECT body, ${keys.join(", ")} FROM ${table}`)
      .raw()
      .all() as [string, ...unknown[]][];
    for (const [body, ...key] of records) update.run([JSON.stringify(rewrite(JSON.parse(body))), ...key]);
  };
}

export function formatOf(sqlite: Sqlite.Database): number {
  return Number(sqlite.prepare("PRAGMA user_version").raw().all().flat()[0]);
}

export function migrate(sqlite: Sqlite.Database, migrations = MIGRATIONS): void {
  for (const [format, steps] of migrations.entries()) {
    if (format < formatOf(sqlite)) continue;
    sqlite.exec("BEGIN IMMEDIATE");
    try {
      for (const step of steps) {
        if (typeof step === "string") sqlite.exec(step);
        else step(sqlite);
      }
      sqlite.exec(`PRAGMA user_version = ${format + 1}; COMMIT`);
    } finally {
      if (sqlite.inTransaction) sqlite.exec("ROLLBACK");
    }
    // What a step has overwritten, such as a secret, would linger in the main file and the old log.
    if (format > 0) sqlite.exec("PRAGMA wal_checkpoint(TRUNCATE)");
  }
}
