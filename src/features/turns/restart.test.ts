import { describe, expect, test } from "vitest";
import { stage } from "./stage.test-support.ts";

const RESUMED = expect.stringContaining("The restart is over.");

describe("restart_prep", () => {
  test("stops the working, holds all else, and continues only those that it stopped, once", async () => {
    const { timeline, agent } = await stage({ config: { budget: { continuations: 0 } } });
    const idle = timeline.agent({ session: "idle" });
    await idle.prompt();
    await idle.call("timer", { when: "1m", text: "Look" });
    await idle.stop();

    expect(await timeline.call("restart.prepare")).toMatchObject([{ state: "idle" }, { state: "working" }]);
    await timeline.call("restart.prepare");
    expect((await agent.stop()).message).toContain("Reach a safe point");
    expect(await agent.stop()).toEqual({});
    expect(await timeline.call("restart.prepare")).toContainEqual(expect.objectContaining({ state: "stopped" }));
    await timeline.restart("10m");
    expect(idle.messages).toEqual([]);

    expect(await timeline.call("restart.resume")).toMatchObject({ continued: [{ name: "pi:alpha", wakes: true }] });
    await agent.stop();
    expect(await timeline.call("restart.resume")).toEqual({ prepared: false, continued: [] });
    await timeline.advance("1m");
    expect(agent.messages.slice(1)).toEqual([RESUMED]);
    expect(idle.messages).toEqual([expect.stringContaining("[Timer]")]);
  });

  test.each(["resumed at once", "interrupted", "told mid-turn"])("leaves no grant once %s", async (how) => {
    const { timeline, agent } = await stage();
    await timeline.call("restart.prepare");
    if (how === "interrupted") await agent.interrupt();
    if (how === "told mid-turn") await agent.tool("bash", { takesContext: true });
    if (how === "told mid-turn") await agent.stop();
    await timeline.call("restart.resume");
    await timeline.advance("1m");
    await agent.stop();
    expect(agent.messages.slice(1)).toEqual(how === "told mid-turn" ? [RESUMED] : []);
    expect(timeline.engine.agents.list().flatMap(({ grants = [] }) => grants)).toEqual([]);
  });

  test("reaches a working agent after its next tool call, where the host allows", async () => {
    const { timeline, agent } = await stage();
    await timeline.call("restart.prepare");
    await agent.tool("Edit");
    expect(await timeline.call("restart.prepare")).toMatchObject([{ state: "stopping" }]);
    await agent.tool("Edit");
    await agent.stop();
    expect(agent.deliveries).toMatchObject([{ to: "tool.finished", message: expect.stringContaining("safe point") }]);
    await timeline.call("restart.resume");
    await timeline.advance("5s");
    expect(agent.messages.slice(1)).toEqual([RESUMED]);
  });

  test("continues an agent whose host was restarted too", async () => {
    const { timeline, agent } = await stage();
    await timeline.call("restart.prepare");
    await agent.stop();
    await agent.stop();
    await agent.end();
    await timeline.call("restart.resume");
    await agent.report({ type: "started", source: "resume" });
    await timeline.advance("5s");
    expect(agent.messages.slice(1)).toEqual([RESUMED]);
  });

  test("continues an agent whose request was on its way at the resume", async () => {
    const { timeline, agent } = await stage();
    await timeline.call("restart.prepare");
    await agent.stop();
    await timeline.call("restart.resume");
    await agent.stop();
    await timeline.advance("5s");
    expect(agent.messages.slice(1)).toEqual([RESUMED]);
  });

  test("holds the person's answer too, and says so", async () => {
    const { timeline, agent, answer } = await stage();
    await agent.stop("Which port?");
    await timeline.call("restart.prepare");
    expect(await answer("8080")).toEqual({
      done: expect.stringContaining("held until `tactful restart resume`"),
      held: true,
    });
    await timeline.advance("1m");
    expect(agent.messages).toEqual([]);
    await timeline.call("restart.resume");
    expect(agent.messages).toEqual([expect.stringContaining("own words: 8080")]);
  });

  test("says nothing to an agent that the resume reaches first", async () => {
    const { timeline, agent } = await stage();
    await timeline.call("restart.prepare");
    await timeline.call("restart.resume");
    await agent.stop();
    await timeline.advance("1m");
    expect(agent.messages).toEqual([]);
  });

  test.each(["interrupted first", "interrupted while stopping", "given other work", "waiting for an answer"])(
    "does not continue an agent that was %s",
    async (what) => {
      const { timeline, agent } = await stage();
      await timeline.call("restart.prepare");
      if (what !== "interrupted first") await agent.stop(what === "waiting for an answer" ? "Which port?" : "Done.");
      if (what.startsWith("interrupted")) await agent.interrupt();
      if (what === "given other work") {
        await agent.stop();
        await agent.turn();
      }
      const before = agent.messages.length;
      expect(await timeline.call("restart.resume")).toMatchObject({ continued: [] });
      await timeline.advance("1m");
      await agent.turn();
      expect(agent.messages).toHaveLength(before);
    },
  );
});
