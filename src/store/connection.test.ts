import fc from "fast-check";
import { expect, it } from "vitest";
import { defineTable } from "../core/table.ts";
import { Connection } from "./connection.ts";
import { openStore } from "./index.ts";
import { IN_MEMORY, openDatabase } from "./open.ts";

const notes = defineTable<number>("notes");
// These would run together in a careless key.
const name = fc.constantFrom("", "a", " a", "a a");
const { step } = fc.letrec((tie) => ({
  step: fc.oneof(
    { maxDepth: 4 },
    fc.record({ partition: name, id: name, value: fc.option(fc.nat(9), { nil: undefined }) }),
    fc.record({ decision: fc.nat(99) }),
    fc.record({ unit: fc.array(tie("step"), { maxLength: 4 }), fails: fc.boolean() }),
  ),
}));

it("keeps rows, their cache and gathered writes in step through nested units that fail", async () => {
  const property = fc.asyncProperty(fc.array(fc.array(step)), async (commits) => {
    const { db, rows, history, close } = openStore();
    let model = { rows: {}, decisions: [] };
    const expectRows = () => {
      for (const partition of ["", "a", " a", "a a"]) {
        const known = model.rows[partition] ?? {};
        expect(Object.fromEntries(rows.entries(notes, partition))).toEqual(known);
        for (const id of ["", "a", " a", "a a"]) expect(rows.get(notes, partition, id)).toBe(known[id]);
      }
    };
    const take = ({ partition, id, value, decision, unit, fails }) => {
      const before = structuredClone(model);
      if (decision !== undefined) {
        history.record({ at: decision, rule: "r", outcome: "held", reason: "" });
        history.count("r", { shown: 1 });
        model.decisions.unshift(decision);
      } else if (!unit) {
        rows.put(notes, partition, id, value, 0);
        model.rows[partition] = { ...model.rows[partition], [id]: value };
      } else {
        const run = () =>
          db.atomically(() => {
            unit.forEach(take);
            if (fails) throw new Error("undone");
          });
        if (fails) expect(run).toThrow("undone");
        else run();
        if (fails) model = before;
      }
      expectRows();
    };
    for (const steps of commits) await db.durably(() => steps.forEach(take));
    expect(history.recent(undefined, "r", 10_000).map(({ at }) => at)).toEqual(model.decisions);
    expect(history.stats()[0]?.shown ?? 0).toBe(model.decisions.length);
    close();
  });
  await fc.assert(property, { seed: 7, numRuns: 30 });
});

it("shows a decision before its commit", () => {
  const { history } = openStore();
  history.record({ at: 1, rule: "r", outcome: "held", reason: "--password hunter2secret" });
  expect(history.recent(undefined, "r", 1)).toMatchObject([{ reason: "--password [secret]" }]);
});

it("refuses a write to a closed store, which the driver would answer by aborting the process", () => {
  const { db, history, nudges, close } = openStore();
  close();
  for (const write of [() => nudges.delete(1), () => history.count("r", { shown: 1 }), () => db.atomically(() => {})])
    expect(write).toThrow("The store is closed.");
});

/** It has room for short notes only. */
function nearlyFull() {
  const { sqlite } = openDatabase(IN_MEMORY);
  sqlite.exec("CREATE TABLE notes (body); PRAGMA max_page_count = 1");
  const db = new Connection(sqlite);
  const note = (text) => db.write("INSERT INTO notes VALUES (?)", JSON.stringify(text));
  return { db, note, overflow: () => note("x".repeat(1e6)), kept: () => db.bodies("SELECT body FROM notes") };
}

it("keeps nothing of a unit that carries on after the disk was full in a nested one", async () => {
  const { db, note, overflow, kept } = nearlyFull();
  const announced = [];
  const unit = () => {
    note("first half");
    expect(() => db.atomically(overflow)).toThrow("full");
    note("second half");
    db.gather((texts) => texts.forEach(note), "gathered");
    db.afterCommit(() => announced.push("saved"));
  };
  expect(() => db.atomically(unit)).toThrow("full");
  await db.durably(() => db.atomically(() => note("later")));
  expect([kept(), announced]).toEqual([["later"], []]);
});

it("acknowledges nothing if the disk is full during the gathered writes", async () => {
  const { db, note, overflow, kept } = nearlyFull();
  await expect(db.durably(() => [note("lost"), db.gather(overflow, 0)])).rejects.toThrow("full");
  await db.durably(() => note("later"));
  expect(kept()).toEqual(["later"]);
});
