/**
 * Each entry takes the schema from its index to the next version. A released entry is never edited.
 * Columns exist for what queries filter on; the rest of a record is its JSON `body`.
 */
export const MIGRATIONS: readonly string[] = [
  `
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
  `,
];
