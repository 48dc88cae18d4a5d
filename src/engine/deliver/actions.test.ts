import { describe, expect, it } from "vitest";
import { play } from "../../../test/support/timeline.ts";
import { defineRule } from "../../core/rule.ts";

async function offered(fields = {}, options = {}) {
  const world = { head: "a" as string | undefined, acted: [] as string[] };
  const actions = [
    { id: "push", label: "Push", argv: ["git", "push"] },
    { id: "log", label: "Log", argv: ["git", "log"], harmless: true },
    { id: "answer", label: "Answer", asks: "Which?", handler: "answer", args: { question: 7 } },
  ];
  const rule = defineRule({
    name: "ahead",
    every: "5m",
    check: () => world.head !== undefined && { text: "ahead", evidence: world.head, actions },
    handlers: { answer: (_, { args, input }) => ({ done: `${args.question}: ${input}` }) },
    acted: (_, action) => void world.acted.push(action),
    ...fields,
  });
  const timeline = await play({ rules: [rule], ...options });
  return { world, timeline, id: timeline.inbox()[0].id };
}

describe("an action", () => {
  it("survives a restart, runs in the project, and settles the entry when it succeeds", async () => {
    const { world, timeline, id } = await offered();
    await timeline.restart();
    expect(await timeline.act(id, "push")).toEqual({ argv: ["git", "push"], cwd: "/project" });
    await timeline.engine.actions.finish(id, true);
    expect(timeline.inbox()).toEqual([]);
    expect(world.acted).toEqual(["push"]);
    expect(timeline.engine.stats()).toMatchObject([{ rule: "ahead", shown: 1, acted: 1 }]);
  });

  it.each([
    ["push", false],
    ["log", true],
  ])("%s with success %s leaves the entry", async (action, succeeded) => {
    const { timeline, id } = await offered();
    await timeline.act(id, action);
    await timeline.engine.actions.finish(id, succeeded);
    expect(timeline.inbox()).toMatchObject([{ id }]);
  });

  it("refuses, and clears the entry, when the finding is no longer true", async () => {
    const { world, timeline, id } = await offered();
    world.head = undefined;
    await expect(timeline.act(id, "push")).rejects.toThrow("no longer true");
    expect(timeline.inbox()).toEqual([]);
  });

  it("refuses when the state has changed, and offers the new one", async () => {
    const { world, timeline, id } = await offered();
    world.head = "b";
    await expect(timeline.act(id, "push")).rejects.toThrow("things have changed");
    expect(await timeline.act(timeline.inbox()[0].id, "push")).toHaveProperty("argv");
  });

  it("is leased to one client, until that client dies", async () => {
    let isAlive = true;
    const { timeline, id } = await offered({}, { machine: { isAlive: () => isAlive } });
    await timeline.engine.actions.begin({ id, action: "push", pid: 4242 });
    await expect(timeline.act(id, "push")).rejects.toThrow("already running");
    isAlive = false;
    expect(await timeline.act(id, "push")).toHaveProperty("argv");
  });

  it("refuses during an agent's turn if its rule waits for turns", async () => {
    const { timeline, id } = await offered({ between_turns: true });
    const agent = timeline.agent();
    await agent.prompt();
    await expect(timeline.act(id, "push")).rejects.toThrow("turn is running");
    await agent.stop();
    expect(await timeline.act(id, "push")).toHaveProperty("argv");
  });

  it("gives a handler the person's text, and needs some", async () => {
    const { timeline, id } = await offered();
    await expect(timeline.act(id, "answer")).rejects.toThrow("Which?");
    await expect(timeline.act(id, "anwser")).rejects.toThrow('Did you mean "answer"?');
    expect(await timeline.act(id, "answer", "this")).toEqual({ done: "7: this" });
    expect(timeline.inbox()).toEqual([]);
  });
});

it("verifies an entry before an interruption that had to wait", async () => {
  const { world, timeline, id } = await offered();
  expect(await timeline.engine.actions.verify(id)).toMatchObject({ id });
  world.head = undefined;
  expect(await timeline.engine.actions.verify(id)).toBeUndefined();
});

it("keeps what a handler and a slow check each changed in their rule's state", async () => {
  let [seen, gate, open] = [{}, undefined, () => {}];
  const rule = defineRule({
    name: "counts",
    on: "ping",
    async check({ state }) {
      seen = { ...state };
      await gate;
      state.pings = (state.pings ?? 0) + 1;
      return { text: "Ping.", actions: [{ id: "mute", label: "Mute", handler: "mute" }] };
    },
    handlers: {
      mute({ state }) {
        state.muted = true;
        return { done: "Muted." };
      },
    },
  });
  const timeline = await play({ rules: [rule] });
  await timeline.emit("ping");
  gate = new Promise((resolve) => {
    open = resolve;
  });
  await timeline.engine.emit({ kind: "ping", project: timeline.project });
  await timeline.engine.actions.begin({ id: timeline.inbox()[0].id, action: "mute" });
  open();
  await timeline.emit("ping");
  expect(seen).toEqual({ pings: 2, muted: true });
});
