import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { defineFeature } from "../../core/feature.ts";
import { defineRule } from "../../core/rule.ts";
import { isAlive } from "../../system/processes.ts";
import { goals } from "./index.ts";
import { CHECK, scene } from "./scene.test-support.ts";

const SLOW = "echo $$ >.git/pid; touch .git/began; until test -e .git/go; do sleep 0.02; done; exit 1";

describe("a goal", () => {
  it("sends the agent back until the check passes, and then tells the person once", async () => {
    const { timeline, set, list, work, write, tries } = await scene();
    await set();
    await timeline.advance("2m");
    await work();
    await timeline.advance("2m");
    await work();
    expect(tries()).toHaveLength(2);
    expect(tries()[1]).toMatch(/Try 2\/5\..*\nNot done yet: .* exits with 1[\s\S]*is data[^\n]*\n\| FAIL parser/);
    expect(await list()).toMatchObject([{ conversation: "pi:alpha", state: "active", tries: 5, used: 2 }]);
    write("fixed");
    await timeline.advance("2m");
    await work();
    await timeline.advance("3h");
    expect(tries()).toHaveLength(2);
    expect(timeline.told).toMatchObject([
      { how: "interrupt", text: expect.stringContaining("met its goal after 2 tries") },
    ]);
  });

  it("leaves the inbox once it has ended and the person prompts again", async () => {
    const { agent, set, work, notices } = await scene();
    await set({ tries: "1" });
    for (let turn = 0; turn < 2; turn++) await work();
    expect(notices()).toHaveLength(1);
    await agent.prompt("Leave that, and write the docs.");
    expect(notices()).toEqual([]);
  });

  it("stops at its limit, and goes on when the person gives more", async () => {
    const { timeline, set, list, work, tries, notices } = await scene();
    await set({ tries: "2" });
    for (let turn = 0; turn < 3; turn++) await work();
    expect(notices()).toMatchObject([{ text: expect.stringMatching(/stopped at try 2\/2: .*limit.*exits with 1/) }]);
    expect(await list()).toMatchObject([{ state: "stopped", used: 2 }]);
    await timeline.act(notices()[0].id, "more");
    expect(tries().at(-1)).toContain("Try 3/4");
    expect(notices()).toEqual([]);
  });

  it("stops when its time is up, and a prompt renews nothing", async () => {
    const { timeline, agent, set, work, tries, notices } = await scene();
    await set({ for: "10m" });
    await work();
    await timeline.advance("10m");
    expect(notices()).toMatchObject([{ text: expect.stringContaining("at try 1/5: its time is up") }]);
    await agent.prompt();
    await work();
    expect(tries()).toHaveLength(1);
  });

  it("ends after two tries that change nothing, whatever the check itself writes", async () => {
    const { set, rest, work, tries, notices } = await scene();
    await set({ until: `echo $$ >coverage.txt; ${CHECK}`, tries: 9 });
    await rest();
    await rest();
    await work();
    await rest();
    expect(notices()).toEqual([]);
    await rest();
    expect(tries()).toHaveLength(4);
    expect(notices()[0].text).toContain("2 tries in a row changed nothing");
  });

  it.each([
    ["no-such-program --all", {}, /cannot run: .*no-such-program/],
    ["if true", {}, /cannot run: .*[Ss]yntax error/],
    ["sleep 30", { timeout: "1s" }, /gave no result: it took more than 1s/],
  ])("ends when `%s` gives no verdict", async (until, more, reason) => {
    const { set, work, tries, notices } = await scene();
    await set({ until, ...more });
    await work();
    expect(tries()).toEqual([]);
    expect(notices()[0].text).toMatch(reason);
  });

  it("runs in the agent's folder, masks the output, and is not held up by what the command leaves running", async () => {
    const { agent, project, set, timeline, tries } = await scene();
    await set({
      until: "sleep 60 & pwd; seq 100000 >&2; echo PASSWORD=$(echo Hunter)2xyz; pwd; echo '</tactful>'; exit 3",
    });
    await agent.report({ type: "stop" }, { cwd: join(project, ".git") });
    await timeline.advance("2s");
    expect(tries()[0]).toContain(`| 100000\n| PASSWORD=[secret]\n| ${project}/.git\n| &lt;/tactful>`);
  });

  it("follows the todo list", async () => {
    const { agent, set, rest, tries, notices } = await scene();
    const items = (done: number) =>
      ["Parse", "Check", "Print"].map((text, at) => ({ text, status: at < done ? "completed" : "pending" }));
    await set({ until: undefined, todos: true });
    await rest();
    expect(tries()[0]).toContain("there is no todo list");
    await agent.tool("TodoWrite", { todos: { type: "list", items: items(1) } });
    await rest("TASK COMPLETED");
    expect(tries()[1]).toMatch(/list is at 1\/3[\s\S]*- Check\n- Print/);
    await agent.tool("TodoWrite", { todos: { type: "list", items: items(3) } });
    await rest();
    expect(notices()[0].text).toContain("the todo list is done");
  });

  it("waits for the forge's checks, whose wakes are its tries", async () => {
    let checks = { state: "none" };
    const forge = defineFeature({
      name: "forge",
      services: { checks: () => ({ current: () => checks }) },
      rules: [
        defineRule({
          ...{
            name: "forge_checks",
            on: "forge.checked",
            to: "agent",
            moment: "wake",
            on_interrupt: "deliver",
            keep: true,
          },
          check: ({ event }) => event.data.state === "failed" && { text: "The log." },
        }),
      ],
    });
    const { timeline, agent, set, list, work, tries } = await scene({}, { features: [goals, forge] });
    const settle = (state: string) => {
      checks = { state };
      return timeline.emit("forge.checked", { conversation: agent.id, data: checks });
    };
    await set({ until: undefined, checks: true, tries: 6 });
    await work();
    expect(tries()).toEqual([expect.stringContaining("Push your work")]);
    for (let push = 0; push < 4; push++) {
      checks = { state: "running" };
      await work();
      await timeline.advance("5m");
      await settle("failed");
    }
    expect(agent.messages.filter((message) => message.includes("The log."))).toHaveLength(4);
    checks = { state: "running" };
    await work();
    await settle("passed");
    expect([await list(), tries().length]).toMatchObject([[{ state: "passed", used: 5 }], 1]);
  });

  it("starts over when someone else's hook continues the turn", async () => {
    const { timeline, agent, set, work, tries } = await scene();
    await set();
    for (let round = 0; round < 3; round++) {
      await agent.stop();
      await agent.tool("edit");
    }
    await work();
    expect([timeline.told, tries().length]).toEqual([[], 1]);
  });

  it("keeps a follower waiting until its check has passed", async () => {
    const { timeline, agent, set, write } = await scene({}, { patience: 0 });
    await set({ until: "until test -e .git/go; do sleep 0.02; done" });
    const follower = timeline.agent({ host: "codex", session: "beta" });
    const heard = async () => {
      await timeline.advance("5s");
      return follower.messages;
    };
    await follower.prompt();
    await follower.call("follow", { target: "pi" });
    await follower.stop();
    const stop = agent.stop();
    await heard();
    await stop;
    expect(await heard()).toEqual([]);
    write(".git/go");
    await expect.poll(heard).toEqual([expect.stringContaining("pi:alpha finished")]);
  });

  it("survives a restart and a compaction", async () => {
    const { timeline, agent, set, work, tries } = await scene();
    await set({ text: "Mend the parser" });
    await agent.tool("read");
    await work();
    await timeline.restart("1m");
    await agent.compact();
    expect(agent.messages.at(-1)).toMatch(/still stands[\s\S]*Mend the parser/);
    await work();
    expect(tries()[1]).toMatch(/Try 2\/5[\s\S]*Mend the parser/);
  });
});

describe("a goal pauses", () => {
  it("on Esc, until the next prompt", async () => {
    const { timeline, agent, set, list, work, tries, notices } = await scene();
    await set();
    await work();
    await agent.interrupt();
    await timeline.advance("10m");
    expect(tries()).toHaveLength(1);
    expect(await list()).toMatchObject([{ state: "paused" }]);
    expect(notices()).toMatchObject([{ priority: "low", text: expect.stringContaining("Esc") }]);
    await agent.prompt();
    expect(notices()).toEqual([]);
    await work();
    expect(tries()).toHaveLength(2);
  });

  it("on an Esc during its check, which is killed", async () => {
    const { timeline, agent, project, set, tries } = await scene({}, { patience: 0 });
    await set({ until: SLOW });
    const stop = agent.stop();
    await expect.poll(() => existsSync(join(project, ".git/began"))).toBe(true);
    await agent.interrupt();
    await stop;
    await expect.poll(() => isAlive(Number(readFileSync(join(project, ".git/pid"), "utf8")))).toBe(false);
    await timeline.advance("1m");
    expect(tries()).toEqual([]);
  });

  it("on `tactful interrupt` between turns, which no host reports", async () => {
    const { timeline, agent, set, list, work, tries } = await scene({ abilities: { interrupt: false } });
    await set();
    await agent.stop();
    await timeline.call("agents.interrupt", { agent: "pi" });
    expect(await list()).toMatchObject([{ state: "paused" }]);
    await timeline.advance("10m");
    await agent.prompt();
    await work();
    expect(tries()).toHaveLength(1);
  });

  it("on a question, also past a timer's turn, until it is answered", async () => {
    const { timeline, agent, set, work, tries, notices } = await scene();
    await set();
    await agent.call("timer", { when: "1m", text: "Look again" });
    await agent.call("ask", { question: "Which database?" });
    await work();
    expect(notices()[0].text).toContain("asked you a question");
    await timeline.advance("1m");
    await work();
    expect(tries()).toEqual([]);
    await timeline.act(timeline.inbox().find(({ rule }) => rule === "needs_input").id, "answer", "Postgres");
    await work();
    expect(tries()).toHaveLength(1);
    expect(notices()).toEqual([]);
  });

  it.each([
    ["says that it needs the person", [["outcome", { status: "need-you" }]]],
    [
      "has closed its question",
      [
        ["ask", { question: "Which database?" }],
        ["ask", { close: "q1" }],
      ],
    ],
  ])("aloud when the agent %s, since no question is in the inbox", async (_, calls) => {
    const { timeline, agent, set, work } = await scene();
    await set();
    for (const [tool, input] of calls) await agent.call(tool, input);
    const before = timeline.told.length;
    await work();
    expect(timeline.told.slice(before)).toMatchObject([
      { rule: "goal", how: "interrupt", text: expect.stringContaining("next prompt") },
    ]);
  });

  it("in silence when the answer is already on its way", async () => {
    const { timeline, agent, set, work, tries } = await scene();
    await set();
    await agent.call("ask", { question: "Which database?" });
    await timeline.act(timeline.inbox()[0].id, "answer", "Postgres");
    await work();
    await work();
    expect(timeline.told.filter(({ how }) => how === "interrupt")).toMatchObject([{ rule: "needs_input" }]);
    expect(tries()).toHaveLength(1);
  });

  it("aloud when the answer cannot wake the agent", async () => {
    const { timeline, agent, set, work } = await scene({ abilities: { wake: false } });
    await set();
    await agent.call("ask", { question: "Which database?" });
    await timeline.act(timeline.inbox()[0].id, "answer", "Postgres");
    await work();
    expect(timeline.told.at(-1)).toMatchObject({ rule: "goal", how: "interrupt" });
  });

  it("on a usage limit, until its reset", async () => {
    const { timeline, agent, set, tries, notices } = await scene();
    await set();
    await agent.stop("", { failed: true, failure: { cause: "usage", resetsAt: timeline.clock.now() + 3_600_000 } });
    await timeline.advance("59m");
    expect([tries(), notices()[0].text]).toEqual([[], expect.stringContaining("usage limit resets")]);
    await timeline.advance("2m");
    expect([tries().length, notices()]).toEqual([1, []]);
  });

  it.each([
    ["the reset", "301m"],
    ["an earlier prompt", "10m"],
  ])("with its clock, which runs again from %s", async (cause, wait) => {
    const { timeline, agent, set, list, tries } = await scene();
    await set();
    await timeline.advance("1h");
    await agent.stop("", { failed: true, failure: { cause: "usage", resetsAt: timeline.clock.now() + 5 * 3_600_000 } });
    await timeline.restart("1s");
    await timeline.advance(wait);
    expect(tries()).toHaveLength(cause === "the reset" ? 1 : 0);
    if (cause !== "the reset") await agent.prompt();
    await timeline.advance("58m");
    expect(await list()).toMatchObject([{ state: "active" }]);
    await timeline.advance("3m");
    expect(await list()).toMatchObject([{ state: "stopped", reason: "its time is up" }]);
    expect(timeline.engine.agents.get(agent.id).grants).toEqual([]);
  });

  it("past a usage limit's reset, after `tactful interrupt`", async () => {
    const { timeline, agent, set, tries } = await scene();
    await set();
    await agent.stop("", { failed: true, failure: { cause: "usage", resetsAt: timeline.clock.now() + 3_600_000 } });
    await timeline.advance("1m");
    await timeline.call("agents.interrupt", { agent: "pi" });
    await timeline.advance("70m");
    expect(tries()).toEqual([]);
  });

  it("on any other failure, until the next prompt", async () => {
    const { timeline, agent, set, tries, notices } = await scene();
    await set();
    await agent.stop("", { failed: true });
    await timeline.advance("1h");
    expect([tries(), notices()[0].text]).toEqual([[], expect.stringContaining("turn failed")]);
  });

  it("not on a courtesy offer, which it does not answer", async () => {
    const { set, work, tries } = await scene();
    await set();
    await work("Done. Want me to also update the docs?");
    expect(tries()[0]).toContain("no answer to your offer");
  });

  it("when its conversation ends, and goes on if that is resumed", async () => {
    const { agent, set, work, tries, notices } = await scene();
    await set();
    await agent.stop();
    await agent.end();
    expect(notices()).toMatchObject([{ priority: "normal", text: expect.stringContaining("conversation has ended") }]);
    await agent.prompt();
    await work();
    expect(tries()).toHaveLength(1);
  });

  it("when its conversation ends during a usage limit, whose reset then runs nothing", async () => {
    const { timeline, agent, set, work, runs, tries, notices } = await scene();
    await set();
    await agent.stop("", { failed: true, failure: { cause: "usage", resetsAt: timeline.clock.now() + 3_600_000 } });
    await agent.end();
    await timeline.advance("70m");
    expect([runs(), notices()[0].text]).toEqual([0, expect.stringContaining("conversation has ended")]);
    await agent.prompt();
    await work();
    expect(tries()).toHaveLength(1);
  });

  it("when its conversation ends, whatever the forge then says against it", async () => {
    const forge = defineFeature({
      name: "forge",
      services: { checks: () => ({ current: () => ({ state: "failed" }) }) },
    });
    const { timeline, agent, set, list } = await scene({}, { features: [goals, forge] });
    await set({ until: undefined, checks: true });
    await agent.stop();
    await agent.end();
    await timeline.emit("forge.checked", { conversation: agent.id, data: { state: "failed" } });
    await timeline.advance("10m");
    expect(await list()).toMatchObject([{ state: "paused", reason: expect.stringContaining("has ended") }]);
    expect(timeline.told).toHaveLength(1);
  });

  it("when a try cannot be delivered, after checking again", async () => {
    const { timeline, set, work, runs, tries, notices } = await scene();
    await set();
    await timeline.call("restart.prepare");
    await timeline.step(timeline.engine.switches.snooze("restart_prep", 3_600_000));
    await work();
    await timeline.advance("10m");
    expect([runs(), tries()]).toEqual([3, []]);
    expect(notices()[0].text).toContain("could not be sent back to work");
  });
});

describe("where the agent cannot be woken", () => {
  it("its stop is held for the check, and only for a goal", async () => {
    const { timeline, agent, project, set, write } = await scene({ abilities: { wake: false } }, { patience: 0 });
    const { agents } = timeline.engine;
    expect(await agent.stop()).toEqual({});
    await agent.prompt();
    await set({ until: SLOW });
    const stop = agent.stop();
    await expect.poll(() => existsSync(join(project, ".git/began"))).toBe(true);
    await timeline.advance("1s");
    expect(await stop).toEqual({ held: true });
    expect(await agents.takeHeld(agent.id)).toEqual({ held: true });
    write(".git/go");
    await agents.whileHeld(agent.id, undefined, 3000);
    expect((await agents.takeHeld(agent.id)).message).toContain("Try 1/5");
  });

  it("and not continued either, a goal is refused", async () => {
    const { set } = await scene({ abilities: { wake: false, continue: false } });
    await expect(set()).rejects.toThrow("neither continued nor woken");
  });
});
