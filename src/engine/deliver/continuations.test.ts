import { describe, expect, it, onTestFinished } from "vitest";
import { defineRule } from "../../core/rule.ts";
import { type AgentOptions, createTimeline } from "../../testing/index.ts";

/** A rule that runs the tests, which take `world.takes` virtual milliseconds. */
async function scene(fields: object, options: AgentOptions = {}) {
  const world = { isFailing: true, takes: 5000, runs: 0, isRunning: false };
  const tests = defineRule({
    ...{ name: "tests", on: "turn.ended", to: "agent", moment: "continue", on_interrupt: "skip", ...fields },
    async check({ event }) {
      if (event.data.outcome !== "completed") return undefined;
      const text = world.isFailing && `The tests fail in run ${++world.runs}.`;
      world.isRunning = true;
      await (world.takes && new Promise<void>((done) => timeline.clock.after(world.takes, done)));
      world.isRunning = false;
      return text && { text };
    },
  });
  const timeline = createTimeline({ rules: [tests], patience: 30 });
  onTestFinished(() => timeline.close());
  const agent = timeline.agent(options);
  await agent.prompt();
  async function stop(reply?: string) {
    const answer = agent.stop(reply);
    await finishCheck();
    return answer;
  }
  async function finishCheck() {
    await expect.poll(() => world.isRunning || !world.takes, { interval: 5 }).toBe(true);
    await timeline.advance(world.takes || 1);
    await timeline.engine.idle();
    await timeline.advance("2s");
    await timeline.engine.idle();
  }
  return { world, timeline, agent, stop, finishCheck };
}

describe("a slow continuation", () => {
  it("wakes the agent, once", async () => {
    const { agent, stop } = await scene({});
    await stop();
    await stop();
    expect(agent.deliveries).toMatchObject([{ to: "idle", message: expect.stringContaining("run 1") }]);
  });

  it.each([true, false])(
    "that can wake nothing tells the person, and is checked again at the next prompt (still failing: %s)",
    async (isFailing) => {
      const { world, timeline, agent, stop, finishCheck } = await scene({}, { abilities: { wake: false } });
      const toolResult = () => agent.report({ type: "tool.finished", tool: "read", ok: true, takesContext: true });
      expect(await stop()).toEqual({});
      expect(timeline.inbox()).toMatchObject([{ priority: "low", text: expect.stringMatching(/not woken.*run 1/) }]);
      world.isFailing = isFailing;
      const prompt = agent.prompt();
      await finishCheck();
      expect([await prompt, timeline.inbox()]).toEqual([{}, []]);
      await timeline.advance("20s");
      await toolResult();
      await toolResult();
      expect(agent.messages).toEqual(isFailing ? [expect.stringContaining("run 2")] : []);
    },
  );

  it("is not run again at a prompt where the turn's end can wake the agent", async () => {
    const { world, timeline, agent, stop } = await scene({});
    await stop("Which database should I use?");
    expect([await agent.prompt(), world.runs]).toEqual([{}, 1]);
    expect(timeline.why("tests")).toContainEqual(expect.objectContaining({ outcome: "cleared" }));
  });

  it("is never said to have continued a turn that it did not", async () => {
    const { timeline, stop } = await scene({}, { abilities: { wake: false } });
    await stop();
    const told = timeline.why("tests").map(({ outcome, reason }) => `${outcome}: ${reason}`);
    expect(told).toContain("queued: it is queued, and continues the turn only if it is in time");
    expect(told.filter((line) => /^(handed|delivered)|continued/.test(line))).toEqual([]);
  });

  it("is not run again while a question holds it", async () => {
    const { world, timeline, agent, stop } = await scene({});
    await stop("Which database should I use?");
    await timeline.advance("10m");
    expect([world.runs, agent.messages]).toEqual([1, []]);
  });
});

it.each([true, false])("a quick finding that has waited is checked again (still failing: %s)", async (isFailing) => {
  const { world, agent, stop } = await scene({});
  world.takes = 0;
  await stop("Which database should I use?");
  world.isFailing = isFailing;
  expect((await agent.prompt()).message).toEqual(isFailing ? expect.stringContaining("run 2") : undefined);
});

describe("a rule's tries", () => {
  it("pass the loop guard and the budget, and are renewed by a prompt", async () => {
    const { agent, stop } = await scene({ tries: 4 });
    for (let turn = 0; turn < 5; turn++) await stop();
    expect(agent.messages).toHaveLength(4);
    await agent.prompt();
    await stop();
    expect(agent.messages).toHaveLength(5);
  });

  it("interrupt the person when they run out, whose refill runs the check again first", async () => {
    const { timeline, agent, stop, finishCheck } = await scene({ tries: 1 });
    await stop();
    await stop();
    expect(timeline.told).toMatchObject([{ rule: "budget", how: "interrupt", text: expect.stringContaining("1 try") }]);
    await timeline.advance("1m");
    await timeline.act(timeline.inbox()[0].id, "refill");
    await finishCheck();
    expect(agent.messages[1]).toContain("run 3");
  });

  it("hold the stop of an agent that cannot be woken, and Esc still wins", async () => {
    const { timeline, agent, stop } = await scene({ tries: 2 }, { abilities: { wake: false } });
    expect(await stop()).toEqual({ held: true });
    expect((await timeline.engine.agents.takeHeld(agent.id)).message).toContain("run 1");
    await agent.prompt();
    expect(await stop()).toEqual({ held: true });
    await agent.interrupt();
    expect(await timeline.engine.agents.takeHeld(agent.id)).toEqual({});
  });

  it("continue one turn only once where the agent can be woken, since hosts cap continuations", async () => {
    const { world, agent, stop } = await scene({ tries: 3 });
    world.takes = 0;
    await stop();
    await stop();
    expect(agent.deliveries.map(({ to }) => to)).toEqual(["stop", "idle"]);
  });
});
