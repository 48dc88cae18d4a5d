import { describe, expect, test } from "vitest";
import { stage } from "./stage.test-support.ts";

describe("agent_waiting", () => {
  test("tells of a permission request once, until the tool has run", async () => {
    const { timeline, agent } = await stage();
    await agent.report({ type: "permission", tool: "Bash" });
    await agent.report({ type: "permission", tool: "Bash" });
    expect(timeline.told.filter(({ how }) => how === "interrupt")).toHaveLength(1);
    expect(timeline.inbox()).toMatchObject([
      { text: "pi:alpha awaits your permission to use Bash (answer at its terminal).", actions: [] },
    ]);
    await agent.tool("Bash");
    expect(timeline.inbox()).toEqual([]);
  });

  test("tells of a long turn, with a jump to its pane, until the person speaks to that agent", async () => {
    const { timeline, agent } = await stage({}, { details: { tmux: { socket: "/tmp/tmux", pane: "%7" } } });
    await timeline.advance("3m");
    await agent.stop();
    await timeline.restart();
    const [entry] = timeline.inbox();
    expect(entry?.text).toBe("pi:alpha finished after 3m.");
    expect(await timeline.act(entry?.id ?? "", "jump")).toMatchObject({
      argv: expect.arrayContaining(["tmux", "/tmp/tmux", "select-pane", "%7"]),
    });
    await timeline.agent().turn();
    await agent.prompt("A task has finished.", { from: "host" });
    expect(timeline.inbox()).toHaveLength(1);
    await agent.prompt();
    expect(timeline.inbox()).toEqual([]);
    expect(agent.messages).toEqual([]);
  });

  test("tells of a failure and of a crash, however short the turn", async () => {
    const { timeline, agent } = await stage();
    await agent.stop("", { failed: true });
    expect(timeline.inbox()).toMatchObject([{ text: "pi:alpha stopped with an error." }]);
    await agent.prompt();
    await agent.end({ crashed: true });
    expect(timeline.inbox()).toMatchObject([{ text: "pi:alpha crashed in the middle of a turn." }]);
  });

  test("tells once of a failure that each timer meets again, until the agent gets past it", async () => {
    const { timeline, agent } = await stage();
    const fail = () => agent.stop("", { failed: true, failure: { cause: "login" } });
    const interruptions = () => timeline.told.filter(({ how }) => how === "interrupt").length;
    await timeline.call("timers.add", { words: ["every", "5m", "Poll"] });
    for (let round = 0; round < 4; round++) {
      await fail();
      await timeline.advance("5m");
    }
    expect([agent.messages.length, interruptions()]).toEqual([4, 1]);
    await agent.tool("read");
    await fail();
    expect(interruptions()).toBe(2);
  });

  test("takes back a failure once a later turn has completed", async () => {
    const { timeline, agent } = await stage();
    await agent.call("timer", { when: "5m", text: "Poll" });
    await agent.stop("", { failed: true, failure: { cause: "network" } });
    await timeline.advance("5m");
    await agent.stop();
    expect(timeline.inbox()).toEqual([]);
  });

  test("is silent about a short turn, an interrupted one and history", async () => {
    const { timeline, agent } = await stage();
    await timeline.advance("1m");
    await agent.stop();
    await agent.prompt();
    await timeline.advance("5m");
    await agent.interrupt();
    await agent.report({ type: "stop", failed: true }, { replayed: true });
    expect(timeline.told).toEqual([]);
  });

  test("takes back a finish that was really an interrupt", async () => {
    const { timeline, agent } = await stage();
    await timeline.advance("5m");
    await agent.stop();
    await agent.interrupt();
    expect(timeline.inbox()).toEqual([]);
  });

  test("still tells of a finish long after a question, or with needs_input off", async () => {
    const asking = await stage();
    await asking.agent.call("ask", { question: "Which port?" });
    await asking.timeline.advance("5m");
    await asking.agent.stop();
    expect(asking.entries("agent_waiting")).toHaveLength(1);

    const { timeline, agent } = await stage({ config: { rules: { needs_input: { enabled: false } } } });
    await timeline.advance("5m");
    await agent.stop("Shall I push?");
    expect(timeline.told).toMatchObject([{ rule: "agent_waiting" }]);
  });

  test.each([
    ["outlasts a run that exits by itself", "1s", 1],
    ["goes when the person closes the agent", "1m", 0],
  ])("%s", async (_, pause, left) => {
    const { timeline, agent } = await stage();
    await timeline.advance("5m");
    await agent.stop();
    await timeline.advance(pause);
    await agent.end();
    expect(timeline.inbox()).toHaveLength(left);
  });
});
