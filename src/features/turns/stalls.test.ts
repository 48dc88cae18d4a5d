import { describe, expect, it } from "vitest";
import { todos } from "../todos/index.ts";
import { refusal, stage } from "./stage.test-support.ts";

const POLL = { when: "5m", text: "Look at CI" };

describe("an agent that polls", () => {
  it("is refused a fourth timer, and the person can let it go on", async () => {
    const { timeline, agent, entries } = await stage();
    for (let poll = 0; poll < 3; poll++) {
      expect((await agent.call("timer", POLL)).isError).toBe(false);
      await agent.stop();
      await timeline.advance("5m");
    }
    expect(await agent.call("timer", POLL)).toEqual(refusal("budget of wakes is used up"));
    await expect(agent.run("timers.add", { words: ["5m", "Look"] })).rejects.toThrow("used up");
    await agent.stop();
    await timeline.advance("1h");
    expect(timeline.told).toMatchObject([
      { how: "interrupt", text: expect.stringContaining("refused a timer: Look at CI") },
    ]);
    await timeline.act(entries("timer")[0].id, "refill");
    await timeline.advance("1s");
    expect(agent.messages).toHaveLength(4);
    expect((await agent.call("timer", POLL)).isError).toBe(false);
  });

  it("is no longer reported as out of wakes once the person has told it something", async () => {
    const { timeline, agent, entries } = await stage();
    for (let poll = 0; poll < 4; poll++) {
      await agent.call("timer", POLL);
      await agent.stop();
      await timeline.advance("5m");
    }
    expect(entries("timer")).toHaveLength(1);
    await timeline.call("agents.tell", { agent: "pi", text: "Leave CI for now." });
    expect(entries("timer")).toEqual([]);
  });

  it("is refused a timer whose wake its other timers will use", async () => {
    const { timeline, agent } = await stage();
    for (const when of ["1m", "2m", "3m"]) await agent.call("timer", { ...POLL, when });
    expect(await agent.call("timer", POLL)).toEqual(refusal("(t1, t2, t3)"));
    expect(timeline.told).toEqual([]);
  });

  it("by a repeating timer interrupts the person when the budget stops it, and goes on after a refill", async () => {
    const { timeline, agent, entries } = await stage();
    expect((await agent.call("timer", { ...POLL, when: "every 5m" })).text).toContain("up to 3 times");
    for (let poll = 0; poll < 6; poll++) {
      await agent.stop();
      await timeline.advance("5m");
    }
    expect(timeline.told).toMatchObject([{ rule: "budget", how: "interrupt" }]);
    await timeline.act(entries("budget")[0].id, "refill");
    expect(agent.messages).toHaveLength(4);
  });
});

it("a finished turn says what is still open", async () => {
  const { timeline, agent } = await stage({ features: [todos] });
  const items = ["Parse", "Check", "Print"].map((text, at) => ({ text, status: at < 1 ? "completed" : "pending" }));
  await agent.tool("TodoWrite", { todos: { type: "list", items } });
  await timeline.advance("2m");
  await agent.stop("TASK COMPLETED");
  expect(timeline.told.map(({ text }) => text)).toEqual([
    "pi:alpha finished after 2m, but stopped at 1/3. Next on its list: Check.",
  ]);
});

describe("a short turn", () => {
  async function shortTurn(done: number) {
    const scene = await stage({ features: [todos] });
    const work = async (upTo = done) => {
      const items = [..."ABCDEF"].map((text, at) => ({ text, status: at < upTo ? "completed" : "pending" }));
      await scene.agent.tool("TodoWrite", { todos: { type: "list", items } });
      await scene.timeline.advance("20s");
    };
    return { ...scene, work };
  }

  it("that leaves most of its list open is reported, and the next, which is about something else, is not", async () => {
    const { timeline, agent, work, entries } = await shortTurn(2);
    await work();
    await agent.stop("TASK COMPLETED");
    expect(entries("agent_waiting")).toMatchObject([{ text: expect.stringContaining("20s, but stopped at 2/6") }]);
    expect(timeline.store.nudges.withStatus("open")).toMatchObject([{ seen: true }]);
    await agent.prompt();
    await agent.tool("read");
    await agent.stop();
    expect(entries("agent_waiting")).toEqual([]);
  });

  it("that a timer began interrupts, unless the agent has set another", async () => {
    const { timeline, agent, work, entries } = await shortTurn(2);
    await work(1);
    await agent.call("timer", POLL);
    await agent.stop();
    expect(entries("agent_waiting")).toEqual([]);
    await timeline.advance("5m");
    await work();
    await agent.stop();
    expect(timeline.store.nudges.withStatus("open").map(({ rule, seen }) => [rule, seen])).toEqual([
      ["agent_waiting", undefined],
    ]);
  });

  it("that does half of its list is not reported", async () => {
    const { agent, work, entries } = await shortTurn(3);
    await work();
    await agent.stop();
    expect(entries("agent_waiting")).toEqual([]);
  });
});

describe("a working agent that gives no sign", () => {
  it("is reported once, and the entry goes with its next sign", async () => {
    const { timeline, agent, entries } = await stage();
    await timeline.advance("14m");
    expect(timeline.told).toEqual([]);
    await timeline.advance("3h");
    expect(timeline.told).toMatchObject([{ how: "interrupt", text: expect.stringContaining("no sign for 16m") }]);
    expect(entries("agent_silent")[0].text).toContain("3h14m");
    await agent.tool("read");
    await timeline.advance("1m");
    expect(entries("agent_silent")).toEqual([]);
  });

  it("is not one that waits for the person, or whose machine slept", async () => {
    const { timeline, agent, entries } = await stage();
    timeline.sleep("8h");
    await timeline.advance("1m");
    expect(entries("agent_silent")).toEqual([]);
    await agent.report({ type: "permission", tool: "bash" });
    await timeline.advance("1h");
    expect(entries("agent_silent")).toEqual([]);
  });
});
