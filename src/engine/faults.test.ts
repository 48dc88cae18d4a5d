import { describe, expect, it } from "vitest";
import * as z from "zod";
import { play } from "../../test/support/timeline.ts";
import { defineFeature, defineListener, defineTool } from "../core/feature.ts";
import { defineRule } from "../core/rule.ts";
import { defineTable } from "../core/table.ts";

const fail = () => {
  throw new Error("It broke.");
};
const tool = (name, offered?) => defineTool({ name, description: name, input: z.object({}), offered, run: () => name });
const marks = defineTable("marks");

const sound = defineFeature({
  name: "sound",
  tools: [tool("sound")],
  rules: [
    defineRule({
      name: "pong",
      on: "ping",
      check: ({ service, event }) => ({ key: event.id, text: `pong ${service("counter")?.count() ?? "alone"}` }),
    }),
  ],
});

async function beside(parts) {
  const timeline = await play({ features: [{ name: "faulty", ...parts }, sound], log: () => {} });
  const told = (rule: string) => timeline.told.filter((each) => each.rule === rule).map(({ text }) => text);
  return { timeline, told };
}

describe("one feature's fault stops no other, and is told once", () => {
  it.each([
    ["a listener", { listeners: [defineListener("ping", fail)] }],
    ["the making of a service", { services: { counter: fail } }],
    ["a service's answer", { services: { counter: () => ({ count: fail }) } }],
  ])("in %s", async (_, parts) => {
    const { timeline, told } = await beside(parts);
    for (const _ of [1, 2]) await timeline.emit("ping");
    expect(told("pong")).toEqual(["pong alone", "pong alone"]);
    expect(told("health")).toEqual([expect.stringMatching(/faulty.*It broke/)]);
  });

  it("in what a listener writes, none of which is kept", async () => {
    const listener = defineListener("ping", ({ table, emit }) => {
      table(marks).put("seen", true);
      emit({ kind: "large", data: { text: "x".repeat(70_000) } });
    });
    const { timeline, told } = await beside({ tables: [marks], listeners: [listener] });
    await timeline.emit("ping");
    expect([told("pong"), timeline.store.rows.entries(marks, "")]).toEqual([["pong alone"], []]);
  });

  it("in the offer of a tool", async () => {
    const { timeline } = await beside({ tools: [tool("faulty", fail)] });
    expect(timeline.engine.tools.list().map(({ name }) => name)).toEqual(["sound"]);
  });

  it.each([
    ["fails", fail],
    ["hangs", () => new Promise(() => {})],
  ])("in a start that %s", async (_, start) => {
    const started = [];
    const other = { name: "other", start: () => started.push("other") && (() => {}) };
    const timeline = await play({ features: [{ name: "faulty", start }, other] });
    const starting = timeline.engine.startFeatures();
    await timeline.advance("1m");
    await starting;
    expect([started, timeline.told]).toMatchObject([["other"], [{ text: expect.stringContaining("faulty") }]]);
  });
});
