import { describe, expect, test } from "vitest";
import { refusal, stage } from "./stage.test-support.ts";

const BUILD = { when: "10m", text: "Check the build" };

describe("a timer that the agent sets", () => {
  test("wakes it once, on time, as a timer and not the user", async () => {
    const { timeline, agent } = await stage();
    expect((await agent.call("timer", BUILD)).text).toContain("t1 is due in 10m");
    await agent.stop();
    await timeline.advance("9m59s");
    expect(agent.messages).toEqual([]);
    await timeline.advance("1s");
    await agent.stop();
    await timeline.advance("1h");
    expect(agent.deliveries).toMatchObject([{ to: "idle" }]);
    expect(agent.messages[0]).toContain("[Timer] This is timer t1, not the user speaking. You set it");
    expect(agent.messages[0]).toContain("Check the build");
    expect(await timeline.call("timers.list")).toEqual([]);
  });

  test("survives a restart, in its thread, and says how late it is", async () => {
    const { timeline, agent } = await stage();
    await agent.stop();
    await agent.prompt("[thread:ci] Watch it.");
    await agent.call("timer", BUILD);
    await agent.stop();
    await timeline.restart("25m");
    expect(agent.messages).toEqual([expect.stringContaining("[Timer] [thread:ci] (15m late)")]);
  });

  test("waits for the person's prompt after an interrupt", async () => {
    const { timeline, agent } = await stage();
    await agent.call("timer", BUILD);
    await agent.interrupt();
    await timeline.advance("30m");
    expect(agent.messages).toEqual([]);
    expect((await agent.prompt()).message).toContain("(20m late)");
  });

  test("can be listed and cancelled, even once it is due, but only by its owner", async () => {
    const { timeline, agent } = await stage();
    const other = timeline.agent();
    await other.prompt();
    await agent.call("timer", BUILD);
    expect((await other.call("timer")).text).toBe("You have no timers.");
    expect(await other.call("timer", { cancel: "t1" })).toEqual(refusal('no timer "t1"'));
    await timeline.advance("11m");
    expect((await agent.call("timer")).text).toBe("t1 due 1m ago: Check the build");
    await agent.call("timer", { cancel: "t1", when: null, text: "" });
    await agent.stop();
    await timeline.advance("1h");
    expect(agent.messages).toEqual([]);
  });

  test.each([
    ["before it is due", "1m"],
    ["while it waits for the turn to end", "11m"],
  ])("goes to the inbox when the conversation ends %s", async (_, time) => {
    const { timeline, agent, entries } = await stage();
    await agent.call("timer", BUILD);
    await timeline.advance(time);
    await agent.end();
    await timeline.advance("1h");
    expect(entries("timer")).toMatchObject([
      { text: "pi:alpha has ended, so its timer comes to you: Check the build" },
    ]);
    expect(agent.messages).toEqual([]);
    expect(await timeline.call("timers.list")).toEqual([]);
  });

  test("repeats only within the budget", async () => {
    const { timeline, agent, entries } = await stage();
    await agent.call("timer", { when: "every 5m", text: "Poll" });
    for (let round = 0; round < 6; round++) {
      await agent.stop();
      await timeline.advance("5m");
    }
    expect(agent.messages).toHaveLength(3);
    expect(entries("budget")).toHaveLength(1);
  });

  test("is read and confirmed on the agent's own clock", async () => {
    const { timeline, agent } = await stage();
    const input = { when: "every day at 3pm", text: "Poll" };
    const { text } = await timeline.engine.tools.call(agent.id, "timer", input, {
      zone: "Asia/Tokyo",
      locale: "en_GB",
    });
    expect(text).toMatch(/\(\w+ 15:00\), then every day at 15:00 Asia\/Tokyo/);
    const [{ due }] = await timeline.call("timers.list");
    expect(new Date(due).getUTCHours()).toBe(6);
  });

  test("is its own when set from its shell, which reaches no other timer", async () => {
    const { timeline, agent } = await stage();
    await timeline.call("timers.add", { words: ["5m", "Mine"] });
    await timeline.agent({ host: "codex", session: "beta" }).prompt();
    const words = ["every", "5m", "Poll"];
    expect(await agent.run("timers.add", { words })).toMatchObject({ id: "t2", by: "agent", agent: "pi:alpha" });
    await expect(agent.run("timers.add", { words, conversation: "codex" })).rejects.toThrow("Only the user");
    await expect(agent.run("timers.cancel", { id: "t1" })).rejects.toThrow("Only the user");
    await agent.run("timers.cancel", { id: "t2" });
    expect(await agent.run("timers.list")).toMatchObject([{ id: "t1" }]);
  });

  test("is promised no wake by a host that has none", async () => {
    const { agent } = await stage({}, { abilities: { wake: false } });
    expect((await agent.call("timer", BUILD)).text).toContain("cannot be woken");
  });

  test.each([
    [{ when: "30", text: "x" }, 'Did you mean "30m"?'],
    [{ when: "10m" }, "Give both when and text"],
    [{ when: "every 5s", text: "x" }, "shortest repeat"],
    [{ when: "10m", text: "x".repeat(501) }, "text: Shorten it to 500 characters."],
    [{ when: "10m", txt: "x" }, 'Did you mean "text"?'],
    [{ ...BUILD, cancel: "t1" }, "either cancel"],
  ])("refuses bad arguments in words to act on (%#)", async (input, text) => {
    const { timeline, agent } = await stage();
    expect(await agent.call("timer", input)).toEqual(refusal(text));
    expect(await timeline.call("timers.list")).toEqual([]);
  });

  test("is one of at most ten, which leave the person's own ten free", async () => {
    const { timeline, agent } = await stage();
    for (let count = 0; count < 10; count++) await agent.call("timer", BUILD);
    expect(await agent.call("timer", BUILD)).toEqual(refusal("limit of 10 timers"));
    expect(await timeline.call("timers.add", { words: ["5m", "Mine"] })).toMatchObject({ by: "person" });
  });

  test("is refused while the rule is off", async () => {
    const { agent } = await stage({ config: { rules: { timer: { enabled: false } } } });
    expect(await agent.call("timer", BUILD)).toEqual(refusal("turned off"));
  });
});

describe("a timer that the person sets", () => {
  test("cannot repeat more often than the agent's own, since no budget holds it back", async () => {
    const { timeline } = await stage();
    await expect(timeline.call("timers.add", { words: ["every", "5s", "Poll"] })).rejects.toThrow("shortest repeat");
    expect(await timeline.call("timers.list")).toEqual([]);
  });

  test("repeats past the budget, and stops with its conversation", async () => {
    const { timeline, agent, entries } = await stage();
    await timeline.call("timers.add", { words: ["every", "5m", "Poll"] });
    expect(await agent.call("timer", { cancel: "t1" })).toEqual(refusal("tactful unremind t1"));
    for (let round = 0; round < 6; round++) {
      await agent.stop();
      await timeline.advance("5m");
    }
    expect(agent.messages).toHaveLength(6);
    expect(agent.messages[5]).toContain("The user set it earlier");
    await agent.end();
    await timeline.advance("1h");
    expect(entries("timer")).toMatchObject([{ text: expect.stringContaining("will not repeat") }]);
    expect(await timeline.call("timers.list")).toEqual([]);
  });

  test("never guesses between agents", async () => {
    const { timeline } = await stage();
    await timeline.agent({ host: "codex", session: "beta" }).prompt();
    const words = ["5m", "Rebase"];
    await expect(timeline.call("timers.add", { words })).rejects.toThrow("--conversation: codex:beta, pi:alpha");
    await expect(timeline.call("timers.add", { words }, "/elsewhere")).rejects.toThrow("No agent is running in this");
    expect(await timeline.call("timers.add", { words, conversation: "Codex" })).toMatchObject({ agent: "codex:beta" });
  });
});
