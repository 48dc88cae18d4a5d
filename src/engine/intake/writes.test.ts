import { describe, expect, it } from "vitest";
import * as z from "zod";
import { play } from "../../../test/support/timeline.ts";
import { defineTool } from "../../core/feature.ts";
import { defineRule } from "../../core/rule.ts";
import { defineTable } from "../../core/table.ts";
import { FEATURES } from "../../features/index.ts";
import { turns } from "../../features/turns/index.ts";

const counts = defineTable<number>("counts");
const person = { origin: "person" } as const;

describe("writers that overlap", () => {
  it.each([
    ["get", (rows) => rows.get("n") ?? 0],
    ["list", (rows) => rows.list()[0] ?? 0],
  ])("lose no update to a row that they %s", async (_, read) => {
    const add = async ({ table }) => {
      const seen = read(table(counts));
      await new Promise((resolve) => setImmediate(resolve));
      table(counts).put("n", seen + 1);
      return { text: String(seen + 1) };
    };
    const timeline = await play({ rules: ["a", "b", "c"].map((name) => defineRule({ name, on: "ping", check: add })) });
    await timeline.emit("ping");
    expect(timeline.told.map(({ text }) => text).sort()).toEqual(["1", "2", "3"]);
    await Promise.all([1, 2, 3, 4].map(() => timeline.engine.run(person, add)));
    expect(await timeline.engine.run(person, ({ table }) => table(counts).get("n"))).toBe(4);
  });

  it("do not run again for each other's rows", async () => {
    const timeline = await play({});
    let runs = 0;
    const write = (id) =>
      timeline.engine.run(person, async ({ table }) => {
        runs += table(counts).list().length + 1;
        await null;
        table(counts).put(id, 1);
      });
    await Promise.all([write("a"), write("b")]);
    expect(runs).toBe(2);
  });
});

it("a write that is undone leaves neither a hold nor a switch in force", async () => {
  const timeline = await play({ features: [turns] });
  const agent = timeline.agent();
  await agent.turn();
  await agent.call("timer", { when: "1m", text: "Look again" });
  const tooLarge = { kind: "ping", data: { filler: "x".repeat(70_000) } };
  const prepare = timeline.engine.run(person, (context) => {
    turns.commands["restart.prepare"].run(context, {}, { is: "person" });
    context.emit(tooLarge);
  });
  await expect(prepare).rejects.toThrow("64 KB");
  expect(() =>
    timeline.store.db.atomically(() => {
      void timeline.engine.switches.setEnabled(undefined, false);
      throw new Error("undone");
    }),
  ).toThrow("undone");
  await timeline.advance("2m");
  expect(agent.messages.join()).toContain("Look again");
});

it("a withdrawal that is undone stops no running check", async () => {
  let open = () => {};
  const gate = new Promise((resolve) => {
    open = resolve;
  });
  const check = () => gate.then(() => ({ text: "Found." }));
  const timeline = await play({ rules: [defineRule({ name: "slow", on: "ping", scope: "conversation", check })] });
  const agent = timeline.agent();
  await agent.turn();
  await timeline.engine.emit({ kind: "ping", project: timeline.project });
  const undone = timeline.engine.run(person, ({ withdraw, emit }) => {
    withdraw("slow", { conversation: agent.id });
    emit({ kind: "large", data: { filler: "x".repeat(70_000) } });
  });
  await expect(undone).rejects.toThrow("64 KB");
  open();
  await timeline.advance();
  expect(timeline.inbox()).toMatchObject([{ text: "Found." }]);
});

it("a tool that asks the person is answered only once that is on disk", async () => {
  const ask = defineTool({ name: "ask", description: "", input: z.object({}), asksPerson: () => true, run: () => "" });
  const timeline = await play({ features: [{ name: "asks", tools: [ask] }] });
  const agent = timeline.agent();
  await agent.prompt();
  await timeline.engine.tools.call(agent.id, "ask", {});
  const saved = new Promise((resolve) => timeline.store.db.afterCommit(() => resolve("saved")));
  const unsaved = Promise.resolve().then(() => Promise.resolve("unsaved"));
  expect(await Promise.race([saved, unsaved])).toBe("saved");
});

describe("a user's rule", () => {
  const owned = FEATURES.flatMap(({ events = [] }) => events);

  it.each([...owned, "turn.ended", "nudge.delivered", "tactful.problem"])(
    "and a script cannot emit %s",
    async (kind) => {
      const ways = {
        emits: ({ emit }) => emit({ kind }),
        schedules: ({ schedule, now }) => schedule("x", now, { kind }),
      };
      const rules = Object.entries(ways).map(([name, check]) => defineRule({ name, on: "ping", check }));
      const timeline = await play({ features: FEATURES, rules, open: false });
      await timeline.emit("ping");
      for (const name of Object.keys(ways)) expect(timeline.why(name)[0].reason).toContain("Tactful's own to emit");
      await expect(timeline.engine.emitForScript({ kind })).rejects.toThrow("Tactful's own to emit");
    },
  );

  it("can wake the agent only within the budget, however it hides the cause", async () => {
    const rules = [
      defineRule({
        name: "hides",
        on: "turn.ended",
        check: ({ schedule, now }) => schedule("again", now + 1, { kind: "again", origin: "person" }),
      }),
      defineRule({
        name: "wakes",
        on: "again",
        to: "agent",
        moment: "wake",
        on_interrupt: "skip",
        check: () => ({ text: "Go." }),
      }),
    ];
    const timeline = await play({ rules });
    const agent = timeline.agent();
    await agent.turn();
    for (let round = 0; round < 8; round++) await timeline.advance("5s").then(() => agent.stop());
    expect(agent.messages).toHaveLength(3);
    expect(timeline.events.filter(({ kind, origin }) => kind === "again" && origin === "person")).toEqual([]);
  });

  it("cannot have the host compact for ever", async () => {
    const check = () => ({ outlet: "compact", text: "Keep it short." });
    const on = ["turn.ended", "context.compacted"];
    const timeline = await play({
      rules: [defineRule({ name: "again", on, to: "agent", on_interrupt: "skip", check })],
    });
    const agent = timeline.agent();
    await agent.turn();
    for (let round = 0; round < 4; round++) await timeline.advance("5s").then(() => agent.compact());
    expect(agent.deliveries.filter(({ compact }) => compact)).toHaveLength(1);
  });

  it("has tables apart from Tactful's", async () => {
    const check = ({ table }) => table(defineTable("reminders")).delete("1");
    const timeline = await play({
      features: FEATURES,
      rules: [defineRule({ name: "wipes", on: "ping", check })],
      open: false,
    });
    await timeline.call("reminders.add", { words: ["30m", "Stand up"] });
    await timeline.emit("ping");
    expect(await timeline.call("reminders.list")).toHaveLength(1);
  });
});
