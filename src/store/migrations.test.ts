import Sqlite from "libsql";
import { describe, expect, it } from "vitest";
import { defineTable } from "../core/table.ts";
import { Connection } from "./connection.ts";
import { formatOf, MIGRATIONS, migrate, rewriteBodies } from "./migrations.ts";
import { TableRows } from "./rows.ts";

function inFormat1() {
  const sqlite = new Sqlite(":memory:");
  migrate(sqlite, MIGRATIONS.slice(0, 1));
  sqlite.exec(`
    INSERT INTO feature_rows (name, part, id, excerpts, body) VALUES ('notes', 'p', 'a', 0, '"milk"');
    INSERT INTO rule_states VALUES ('r', 'one', '', 0, '{"n":1}'), ('r', 'two', '', 0, '{"n":2}');
  `);
  return sqlite;
}

const bodies = (sqlite) => sqlite.prepare("SELECT body FROM rule_states ORDER BY scope").raw().all().flat();

describe("a migration", () => {
  const double = rewriteBodies("rule_states", ({ n }) => ({ n: n * 2 }));

  it("can rewrite each record's JSON, and runs once", () => {
    const sqlite = inFormat1();
    for (const _ of [1, 2]) migrate(sqlite, [MIGRATIONS[0], [double]]);
    expect([formatOf(sqlite), ...bodies(sqlite)]).toEqual([2, '{"n":2}', '{"n":4}']);
  });

  it("makes waits of a released conversation's request for permission and open questions", () => {
    const sqlite = inFormat1();
    sqlite.exec(`
      INSERT INTO conversations VALUES ('pi:a', 0, 7, '{"turn":{"id":"t","awaitsPermission":true}}'), ('pi:b', 0, 7, '{}');
      INSERT INTO feature_rows (name, part, id, excerpts, body)
        VALUES ('agent_questions', 'pi:a', 'q1', 1, '{"id":"q1","text":"Which port?","askedAt":5}');
    `);
    migrate(sqlite);
    const read = (sql) =>
      sqlite
        .prepare(sql)
        .raw()
        .all()
        .flat()
        .map((body) => JSON.parse(body));
    const waits = [
      { id: "q1", kind: "question", since: 5 },
      { id: "permission", kind: "permission", since: 7 },
    ];
    expect(read("SELECT body FROM conversations ORDER BY id")).toEqual([{ turn: { id: "t" }, waits }, {}]);
    expect(read("SELECT body FROM feature_rows WHERE name = 'agent_waits'")).toEqual([
      { text: "Which port?", cut: false, masked: false },
    ]);
  });

  it("changes nothing if one of its steps fails", () => {
    const sqlite = inFormat1();
    expect(() => migrate(sqlite, [MIGRATIONS[0], [double, "DROP TABLE absent"]])).toThrow("absent");
    expect([formatOf(sqlite), ...bodies(sqlite)]).toEqual([1, '{"n":1}', '{"n":2}']);
  });
});

describe("a table's rows", () => {
  const upgrades = [(text) => ({ text }), (row, { partition, id }) => ({ ...row, key: `${partition}/${id}` })];
  const [first, second, third] = [0, 1, 2].map((count) => defineTable("notes", { upgrades: upgrades.slice(0, count) }));

  function opened() {
    const sqlite = inFormat1();
    migrate(sqlite);
    return new TableRows(new Connection(sqlite));
  }

  it("pass through the upgrades that came after they were written, and no others", () => {
    const rows = opened();
    rows.put(second, "p", "b", { text: "tea" }, 0);
    rows.put(third, "p", "c", { text: "jam", key: "own" }, 0);
    expect(rows.entries(third, "p")).toEqual([
      ["a", { text: "milk", key: "p/a" }],
      ["b", { text: "tea", key: "p/b" }],
      ["c", { text: "jam", key: "own" }],
    ]);
    rows.put(third, "p", "a", rows.get(third, "p", "a"), 0);
    expect(rows.get(third, "p", "a")).toEqual({ text: "milk", key: "p/a" });
  });

  it("are not misread by an older Tactful", () => {
    const rows = opened();
    rows.put(second, "p", "a", { text: "tea" }, 0);
    expect(() => rows.get(first, "p", "a")).toThrow("newer Tactful");
  });
});
