import { cpSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import Sqlite from "libsql";
import { describe, expect, it, onTestFinished } from "vitest";
import { defineTable } from "../core/table.ts";
import { openStore } from "./index.ts";

const notes = defineTable<string>("notes");

function scratchPath() {
  const folder = mkdtempSync(join(tmpdir(), "tactful-store-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return join(folder, "tactful.db");
}

function filled(path: string) {
  const store = openStore(path);
  for (let id = 0; id < 500; id++) store.rows.put(notes, "", String(id), "text ".repeat(50), 0);
  store.close();
}

describe("opening", () => {
  it("makes files that only the owner can read", async () => {
    const path = scratchPath();
    const store = openStore(path);
    await store.db.durably(() => store.rows.put(notes, "", "a", "text", 0));
    const modes = readdirSync(dirname(path)).map((file) => statSync(join(dirname(path), file)).mode & 0o777);
    expect(modes).toEqual([0o600, 0o600, 0o600, 0o600]);
  });

  it.each([
    ["is no database", () => Buffer.from("not a database at all, ".repeat(100))],
    ["has a damaged page", (bytes: Buffer) => bytes.fill(0xff, 100_000, 104_000)],
    ["was cut short", (bytes: Buffer) => bytes.subarray(0, 102_400)],
  ])("sets aside, byte for byte, a file that %s", (_, damage) => {
    const source = scratchPath();
    filled(source);
    const [path, damaged] = [scratchPath(), damage(readFileSync(source))];
    writeFileSync(path, damaged);
    const store = openStore(path);
    store.rows.put(notes, "", "a", "fresh", 0);
    expect(store.rows.entries(notes, "")).toEqual([["a", "fresh"]]);
    store.close();
    expect(readFileSync(store.damage.setAside).equals(damaged)).toBe(true);
  });

  it("refuses a newer format, and leaves it as it is", () => {
    const path = scratchPath();
    new Sqlite(path).exec("CREATE TABLE future (a); PRAGMA user_version = 99");
    const before = readFileSync(path);
    expect(() => openStore(path)).toThrow("newer Tactful");
    expect(readFileSync(path).equals(before)).toBe(true);
  });
});

describe("writing", () => {
  it("undoes a unit that throws, and none of the others in its commit", async () => {
    const { db, rows } = openStore();
    const told: string[] = [];
    const unit = (id: string, fails: boolean) => () => {
      rows.put(notes, "", id, id, 0);
      db.afterCommit(() => told.push(id));
      if (fails) throw new Error("no");
    };
    db.atomically(unit("a", false));
    expect(() => db.atomically(unit("b", true))).toThrow("no");
    expect(told).toEqual([]);
    await db.durably(() => db.atomically(unit("c", false)));
    expect(rows.entries(notes, "").map(([id]) => id)).toEqual(["a", "c"]);
    expect(told).toEqual(["a", "c"]);
  });

  it("is visible to another connection when `durably` resolves", async () => {
    const path = scratchPath();
    const store = openStore(path);
    const count = () => new Sqlite(path).prepare("SELECT count(*) FROM feature_rows").raw().get()[0];
    const saved = store.db.durably(() => store.rows.put(notes, "", "a", "text", 0));
    expect(count()).toBe(0);
    await saved;
    expect(count()).toBe(1);
  });

  it("keeps any text as it is", () => {
    const { rows } = openStore();
    const awkward = "'); DROP TABLE events; -- \u0000 \ud83d \" \\ 日本";
    rows.put(notes, "it's", 'a"b', awkward, 0);
    expect(rows.entries(notes, "it's")).toEqual([['a"b', awkward]]);
  });
});

describe("after a crash", () => {
  /** The files as a killed daemon leaves them, with twenty acknowledged commits in the log alone. */
  async function crashed() {
    const [source, path] = [scratchPath(), scratchPath()];
    const store = openStore(source);
    for (let id = 0; id < 20; id++) await store.db.durably(() => store.rows.put(notes, "", String(id), "text", 0));
    cpSync(dirname(source), dirname(path), { recursive: true });
    store.close();
    return { path, log: readFileSync(`${path}-wal`) };
  }

  it("finds everything, and no fault, in a log with a torn write at its end", async () => {
    const { path, log } = await crashed();
    writeFileSync(`${path}-wal`, Buffer.concat([log, Buffer.alloc(700, 1)]));
    const store = openStore(path);
    expect([store.damage, store.rows.entries(notes, "").length]).toEqual([undefined, 20]);
  });

  it.each([
    ["has a wrong byte", (log: Buffer) => log.fill(0xaa, log.length - 9000, log.length - 8999), 10],
    ["was cut short", (log: Buffer) => log.subarray(0, -9000), 10],
    ["has a damaged header", (log: Buffer) => log.fill(0, 0, 32), 0],
  ])("reports and keeps a log that %s, and goes on with what it can read", async (_, damage, least) => {
    const { path, log } = await crashed();
    const damaged = damage(log);
    writeFileSync(`${path}-wal`, damaged);
    const store = openStore(path);
    expect(store.rows.entries(notes, "").length).toSatisfy((count) => count >= least && count < 20);
    store.close();
    expect(store.damage.text).toContain("latest changes");
    expect(readFileSync(`${store.damage.setAside}-wal`).equals(damaged)).toBe(true);
    expect(openStore(path).damage).toBeUndefined();
  });

  it("keeps the log of a database that was cut to nothing", async () => {
    const { path, log } = await crashed();
    writeFileSync(path, "");
    expect(readFileSync(`${openStore(path).damage.setAside}-wal`).equals(log)).toBe(true);
  });
});
