import { describe, expect, it } from "vitest";
import { identify } from "../../system/processes.ts";
import { scene } from "./scene.test-support.ts";

describe("giving a goal", () => {
  it("with text sets an idle agent to work, however its last turn ended, and checks only afterwards", async () => {
    const { timeline, agent, set, runs, list, write, rest } = await scene();
    await agent.interrupt();
    await timeline.advance("1m");
    write("fixed");
    await set({ text: "Add the parser" });
    expect(agent.deliveries).toMatchObject([
      { to: "idle", message: expect.stringContaining("own words: Add the parser") },
    ]);
    expect(runs()).toBe(0);
    await rest();
    expect(await list()).toMatchObject([{ state: "passed", used: 0 }]);
  });

  it.each([
    ["before", "1h"],
    ["after", "3h"],
  ])("more time, %s it has run out, still brings the text that the agent never got", async (_, wait) => {
    const { timeline, agent, set, rest } = await scene({ abilities: { wake: false } });
    await rest();
    await set({ text: "Add the parser" });
    await timeline.advance(wait);
    await timeline.call("goals.more");
    await timeline.advance("90m");
    expect((await agent.prompt()).message).toContain("own words: Add the parser");
    expect((await agent.stop()).message).toContain("Try 1/");
  });

  it("with text settles the question that the last reply ended on", async () => {
    const { timeline, set, write, rest } = await scene();
    await rest("Which port should I use?");
    write("fixed");
    await set({ text: "Serve it on port 8080" });
    await rest();
    expect(await timeline.call("agents")).toMatchObject([{ state: "idle", needsYou: false }]);
  });

  it("to the next conversation passes over those that are there", async () => {
    const { timeline, agent, set, list } = await scene();
    await set({ next: true, text: "Mend the parser" });
    await agent.prompt();
    expect(await list()).toMatchObject([{ conversation: null, state: "pending" }]);
    const next = timeline.agent({ host: "codex", session: "beta", abilities: { wake: false } });
    expect((await next.prompt()).message).toContain("Mend the parser");
    expect((await next.stop()).message).toContain("Try 1/5");
  });

  it("that no agent takes up is reported", async () => {
    const { timeline, set, notices } = await scene();
    await set({ next: true });
    await timeline.advance("2h");
    expect(notices().map(({ text }) => text)).toEqual([expect.stringContaining("no agent was started in time")]);
  });

  it("works from the person's prompt line, as do more and stop", async () => {
    const { agent, list, work, tries } = await scene();
    const { display, message } = await agent.prompt("tactful goal don't break it --until test -e fixed --tries 3");
    expect(display).toContain("until `test -e fixed` passes: 3 tries, for 2h");
    expect(message).toContain("do not run it");
    await work();
    expect(tries()[0]).toContain("don't break it");
    await agent.prompt("tactful goal more --tries 2");
    expect(await list()).toMatchObject([{ tries: 5, used: 1 }]);
    expect((await agent.prompt("tactful goal --todos --tries many")).display).toMatch(/No goal was set.*count from 1/);
    await agent.prompt("tactful goal stop");
    await work();
    expect([await list(), tries().length]).toEqual([[], 1]);
  });

  it("is the person's alone", async () => {
    const { agent, list, set } = await scene();
    const line = "tactful goal --until false";
    await agent.prompt(line, { from: "host" });
    await agent.prompt(line, { from: "tactful" });
    await agent.report({ type: "prompt", text: line }, { subagent: "helper" });
    await agent.report({ type: "prompt", text: line }, { replayed: true });
    await agent.prompt(`What does this mean?\n${line}`);
    await expect(agent.run("goals.set", { until: "false" })).rejects.toThrow("Only the user");
    expect(await list()).toEqual([]);
    await set();
    for (const verb of ["more", "stop"]) await expect(agent.run(`goals.${verb}`)).rejects.toThrow("Only the user");
  });

  it("is not for the prompt of an agent that another has started", async () => {
    const { timeline, list, set } = await scene({
      details: { pid: process.ppid, pidStarted: identify(process.ppid).started },
    });
    await set({ next: true });
    const child = timeline.agent({ session: "child", details: { pid: process.pid } });
    expect((await child.prompt("tactful goal --until false")).message).toContain("another agent started this one");
    expect(await list()).toMatchObject([{ state: "pending" }]);
  });

  it.each([
    [{ until: undefined }, "Say when the job is done"],
    [{ checks: true }, "needs a forge"],
    [{ until: " " }, "Expected a command"],
    [{ tries: "0" }, "count from 1"],
    [{ tries: "2.5" }, "count from 1"],
    [{ for: "30" }, "not a duration"],
    [{ conversation: "nobody" }, "No live conversation"],
  ])("refuses %o", async (input, reason) => {
    await expect((await scene()).set(input)).rejects.toThrow(reason);
  });
});
