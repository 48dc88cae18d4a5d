import { describe, expect, it } from "vitest";
import { goals } from "./goals/index.ts";
import { reminders } from "./reminders/index.ts";
import { refusal, stage } from "./turns/stage.test-support.ts";

async function idle(options = {}) {
  const staged = await stage({ features: [reminders, goals], ...options });
  const { timeline, agent } = staged;
  await agent.stop("Done.");
  await timeline.advance("10s");
  const tell = async (text = "Use tabs") => (await timeline.call("agents.tell", { agent: "pi", text })).done;
  const turnOff = () => timeline.step(timeline.engine.switches.setEnabled(undefined, false));
  return { ...staged, tell, turnOff };
}

describe("tell", () => {
  it("says that a snooze holds it, and arrives when that is over", async () => {
    const { timeline, agent, tell } = await idle();
    await timeline.snooze("tell", "30m");
    expect(await tell()).toBe(
      "pi:alpha does not have it yet. It is held while the tell rule is snoozed for 30m. `tactful reset tell` ends that.",
    );
    await timeline.advance("29m");
    expect(agent.messages).toEqual([]);
    await timeline.advance("3m");
    expect(agent.messages).toEqual([expect.stringMatching(/late\).*Use tabs/)]);
  });

  it("arrives at once when the snooze is reset", async () => {
    const { timeline, agent, tell } = await idle();
    await timeline.snooze("tell", "30m");
    await tell();
    await timeline.step(timeline.engine.switches.reset("tell"));
    await timeline.advance("2s");
    expect(agent.messages).toHaveLength(1);
  });

  it("is refused if it would never arrive, with the command that does help", async () => {
    const { timeline, tell, turnOff } = await idle();
    await timeline.snooze("tell", "2d");
    await expect(tell()).rejects.toThrow("The tell rule is snoozed for 2d. `tactful reset tell` ends that.");
    await turnOff();
    await expect(tell()).rejects.toThrow("Tactful is turned off. `tactful enable` ends that.");
  });

  it("does not promise a wake that the budget forbids", async () => {
    const { tell } = await idle({ config: { budget: { wakes: 0 } } });
    expect(await tell()).toContain("Its budget allows no wakes");
  });

  it("tells the person if it has not arrived in a day, and only then", async () => {
    const { timeline, agent, tell, entries } = await idle();
    await tell("Use tabs");
    await timeline.advance("2s");
    await agent.stop("Done.");
    await timeline.call("restart.prepare");
    expect(await tell("Use password Hunter2xyz")).toContain("held until `tactful restart resume`");
    timeline.sleep("25h");
    await timeline.advance("2m");
    expect(entries("tell")).toMatchObject([
      { text: "pi:alpha did not get what you told it within a day, and now will not: Use password [secret]" },
    ]);
    await timeline.call("restart.resume");
    await agent.prompt();
    expect(agent.messages.join()).not.toContain("Hunter2xyz");
  });
});

it("an answer says that it is held", async () => {
  const { timeline, agent, answer, turnOff } = await idle();
  await agent.turn("Go on.", "Which port should I use?");
  await turnOff();
  expect(await answer("8080")).toEqual({ done: expect.stringContaining("while Tactful is turned off"), held: true });
  await timeline.step(timeline.engine.switches.setEnabled(undefined, true));
  await timeline.advance("1m");
  expect(agent.messages).toEqual([expect.stringContaining("8080")]);
});

it.each([
  ["reminders.add", "reminder"],
  ["timers.add", "timer"],
])("%s says that it is held only if the snooze outlasts it", async (command, rule) => {
  const { timeline } = await idle();
  await timeline.snooze(rule, "1h");
  expect((await timeline.call(command, { words: ["2h", "Tea"] })).held).toBeUndefined();
  expect((await timeline.call(command, { words: ["5m", "Tea"] })).held).toContain("snoozed for 1h");
});

it("a timer for an interrupted agent says that it waits for a prompt", async () => {
  const { timeline, agent } = await idle();
  await agent.prompt();
  await agent.interrupt();
  expect((await timeline.call("timers.add", { words: ["5m", "Tea"] })).held).toContain("was interrupted");
});

it("a goal is refused while its check is snoozed, and says that a restart holds it", async () => {
  const { timeline } = await idle();
  const give = () => timeline.call("goals.set", { text: "Fix it", until: "true" });
  await timeline.call("restart.prepare");
  expect((await give()).confirmation).toMatch(/held until `tactful restart resume`\.$/);
  await timeline.snooze("goal_check", "1h");
  await expect(give()).rejects.toThrow("snoozed for 1h");
  await expect(timeline.call("goals.more")).rejects.toThrow("snoozed for 1h");
});

it.each([
  ["needs_input", "ask", { question: "Which port?" }],
  ["timer", "timer", { when: "5m", text: "Check the build" }],
  ["note_to_self", "note", { text: "Mind the port" }],
  ["herd_events", "follow", { target: "codex" }],
  ["agent_message", "agent", { target: "codex", message: "Run the tests" }],
])("with %s snoozed, the %s tool promises nothing", async (rule, tool, input) => {
  const { timeline, agent } = await stage();
  await timeline.agent({ host: "codex", session: "beta" }).turn("Look around.", "Ready.");
  await agent.call("follow", { target: "codex" });
  await timeline.snooze(rule, "1h");
  expect(await agent.call(tool, input)).toEqual(refusal(`The ${rule} rule is snoozed for 1h.`));
});
