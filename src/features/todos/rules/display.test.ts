import { describe, expect, test } from "vitest";
import { plan, todoTimeline, wholeList, write } from "../../../../test/support/todo-scene.ts";

/** A conversation that has written three pending items, with a sub-item 4 under item 1, at its first message. */
async function begin(todo?) {
  const timeline = todoTimeline({ todo: todo ?? {} });
  const agent = timeline.agent();
  await agent.prompt();
  await write(agent, "[ ] Parse", "[ ] Test", "[ ] Ship");
  await agent.call("todo", { action: "add", ids: [1], texts: ["Lex"] });
  await agent.stop();
  const emit = (kind, data?) => timeline.emit(kind, { conversation: agent.id, data });
  return { timeline, agent, emit, tool: (action, ...ids) => agent.call("todo", { action, ids }) };
}

const headings = (agent) => agent.displays.map((display) => display.split("\n")[0]);
const turns = async (agent, count) => {
  for (let turn = 0; turn < count; turn++) await agent.turn();
};

// In order of priority: the reason, its message, a sign of its style, and what sets it off within a turn.
const TRIGGERS = [
  ["user_request", "📋 TODO STATUS REQUESTED:", " ○ ", ({ agent }) => agent.prompt("what's left?", { steers: true })],
  ["completion", "🎉 TASK COMPLETED! Updated progress:", "█▀", ({ tool }) => tool("done", 2)],
  ["progress", "⚡ SIGNIFICANT PROGRESS! Current status:", "╔═", ({ tool }) => tool("start", 3)],
  ["partial", "✨ PARTIAL COMPLETION! Status update:", " ○ ", ({ tool }) => tool("done", 4)],
  ["topic_shift", "🔄 TOPIC SHIFT DETECTED! Current todos:", "╭─", ({ emit }) => emit("topic.shifted", {})],
  ["message_interval", "📊 PERIODIC UPDATE (10 messages):", " ○ ", async () => {}],
] as const;

/** Sets off these triggers, the last first, in message 11, at which the interval is due as well. */
async function setOff(scene, triggers) {
  await turns(scene.agent, 9);
  await scene.agent.prompt();
  for (const [, , , cause] of triggers.toReversed()) await cause(scene);
}

describe.each(TRIGGERS.map((trigger, rank) => [trigger[0], trigger, rank] as const))("%s", (reason, trigger, rank) => {
  test("gives one display its message, style and reason, over every later trigger", async () => {
    const scene = await begin();
    await setOff(scene, TRIGGERS.slice(rank));
    await scene.agent.stop();
    await scene.agent.turn();
    expect(headings(scene.agent)).toEqual([trigger[1]]);
    expect(scene.agent.displays[0]).toContain(trigger[2]);
    expect(scene.timeline.why("todo_display").some((entry) => entry.reason.includes(reason))).toBe(true);
  });

  test("can be switched off, and then the next one speaks", async () => {
    const scene = await begin({ triggers: { [reason]: false } });
    await setOff(scene, TRIGGERS.slice(rank));
    await scene.agent.stop();
    expect(headings(scene.agent)).toEqual(TRIGGERS.slice(rank + 1, rank + 2).map(([, message]) => message));
  });
});

test("a request is answered with the prompt, and the rest of that turn shows nothing more", async () => {
  const { agent, tool } = await begin();
  expect((await agent.prompt("status")).display).toContain("Parse");
  await tool("done", 2);
  await agent.stop();
  await agent.turn("git status fails");
  expect(agent.displays).toHaveLength(1);
});

test("a list that the host has just drawn is summed up, unless it has more to show", async () => {
  const timeline = todoTimeline();
  const agent = timeline.agent();
  await plan(agent, "[ ] Parse", "[ ] Test", "[ ] Ship");
  const summary = await plan(agent, "[x] Parse", "[ ] Test", "[ ] Ship");
  expect(summary).toMatch(/TASK COMPLETED.*1\/3/s);
  expect(summary).not.toMatch(/Parse|Test|Ship/);
  expect((await agent.prompt("show todos")).display).toContain("Ship");
  await agent.stop();
  await timeline.call("todo.add", { text: "Announce" });
  expect(await plan(agent, "[x] Parse", "[x] Test", "[ ] Ship")).toMatch(/Ship.*Announce/s);
});

test("a fixed style holds for every trigger and for the command", async () => {
  const { timeline, agent, tool } = await begin({ style: "terminal" });
  await agent.turn("status");
  await agent.prompt();
  await tool("done", 2);
  await agent.stop();
  const drawn = [...agent.displays, (await timeline.call("todo.show")).text];
  expect(drawn).toEqual(Array(3).fill(expect.stringContaining("╔═")));
});

test("a commit and newly passing tests are progress, and tests that passed before are not", async () => {
  const { agent, emit } = await begin();
  const shownAfter = async (kind, data?) => {
    await agent.prompt();
    await emit(kind, data);
    return (await agent.stop()).display;
  };
  expect(await shownAfter("tests.passed", { fixed: false })).toBeUndefined();
  expect(await shownAfter("tests.passed", { fixed: true })).toContain("PROGRESS");
  expect(await shownAfter("commit.made")).toContain("PROGRESS");
});

test("a sub-item that is done along with its parent is a completion", async () => {
  const { agent, tool } = await begin();
  await agent.prompt();
  await tool("done", 4);
  await tool("done", 1);
  expect((await agent.stop()).display).toContain("TASK COMPLETED");
});

test("a tick that is undone, a cancellation and an unchanged rewrite show nothing", async () => {
  const { agent, tool } = await begin();
  await agent.prompt();
  await tool("done", 2);
  await tool("reopen", 2);
  await tool("cancel", 3);
  await write(agent, "[ ] Parse", "[ ] Test", "[ ] Ship");
  await agent.stop();
  expect(agent.displays).toEqual([]);
});

test("the person's tick between turns is shown at the end of the next one", async () => {
  const { timeline, agent } = await begin();
  await timeline.call("todo.done", { ids: ["2"] });
  await timeline.advance("1m");
  expect(agent.displays).toEqual([]);
  expect((await agent.turn()).display).toContain("TASK COMPLETED");
});

describe("the interval", () => {
  const shownAt = async (agent, from, to) => {
    const found = [];
    for (let message = from; message <= to; message++) if ((await agent.turn()).display) found.push(message);
    return found;
  };

  test("counts from the last write: a list written at message 9 is not shown at 10", async () => {
    const agent = todoTimeline().agent();
    await turns(agent, 8);
    await plan(agent, "[ ] Parse");
    expect(await shownAt(agent, 10, 30)).toEqual([19, 29]);
  });

  test("counts from the last display, and from the person's last edit", async () => {
    const { timeline, agent } = await begin({ interval: 3 });
    await agent.turn();
    await agent.turn("show todos");
    expect(await shownAt(agent, 4, 8)).toEqual([6]);
    await timeline.call("todo.add", { text: "Announce" });
    expect(await shownAt(agent, 9, 11)).toEqual([11]);
    expect(headings(agent).at(-1)).toBe("📊 PERIODIC UPDATE (3 messages):");
  });

  test("survives a restart, and does not count what the host sends", async () => {
    const { timeline, agent } = await begin();
    await turns(agent, 5);
    await timeline.restart("1h");
    await agent.prompt("status", { from: "host" });
    await agent.stop();
    expect(await shownAt(agent, 7, 12)).toEqual([11]);
  });
});

describe("nothing is shown", () => {
  test("for an interrupted turn, then or later, and the next turn is eligible again", async () => {
    const { agent, tool } = await begin();
    await agent.prompt();
    await tool("done", 2);
    await agent.interrupt();
    await agent.stop();
    await agent.turn();
    expect(agent.displays).toEqual([]);
    await agent.prompt();
    await tool("start", 3);
    expect((await agent.stop()).display).toContain("PROGRESS");
  });

  test("for a request that was too late for its prompt, if the turn is then interrupted", async () => {
    const { timeline, agent } = await begin();
    const ask = async (turn) => {
      const report = { host: "scripted", session: "session-1", turn };
      const signal = { type: "prompt", text: "show todos" };
      expect(await timeline.step(timeline.engine.agents.report({ ...report, signal }, { deadline: 0 }))).toEqual({});
    };
    await ask("late-1");
    await agent.report({ type: "interrupt" }, { turn: "late-1" });
    await agent.turn();
    expect(agent.displays).toEqual([]);
    await ask("late-2");
    expect((await agent.report({ type: "stop" }, { turn: "late-2" })).display).toContain("STATUS REQUESTED");
  });

  test("for replayed history, which leaves the list as it is", async () => {
    const { timeline, agent } = await begin();
    const replayed = { replayed: true };
    await agent.report({ type: "prompt", text: "show todos" }, replayed);
    await agent.report({ type: "tool.finished", tool: "TodoWrite", ok: true, todos: wholeList("[x] Parse") }, replayed);
    await agent.report({ type: "stop" }, replayed);
    await agent.turn();
    expect(agent.deliveries).toEqual([]);
    expect((await timeline.call("todo.list"))[0].status).toBe("pending");
  });

  test("in plan mode with 30 tool calls and no list", async () => {
    const timeline = todoTimeline();
    const agent = timeline.agent({ details: { planMode: true } });
    await turns(agent, 10);
    await agent.prompt("show todos");
    for (let call = 0; call < 30; call++) await agent.tool("Read");
    await agent.stop();
    expect([agent.deliveries, timeline.told]).toEqual([[], []]);
  });

  test("for a list that was emptied", async () => {
    const { timeline, agent } = await begin();
    await timeline.call("todo.rm", { ids: [1, 2, 3] });
    await agent.turn("show todos");
    expect(agent.displays).toEqual([]);
  });

  test("for a finished list after its last completion", async () => {
    const { agent, tool, emit } = await begin();
    await agent.prompt();
    await tool("done", 1, 2, 3);
    expect((await agent.stop()).display).toContain("4/4");
    await emit("commit.made");
    await emit("topic.shifted", {});
    await turns(agent, 12);
    await agent.turn("show todos");
    expect(agent.deliveries).toHaveLength(1);
  });
});

test("a display costs the model nothing, and can be plain", async () => {
  const { agent } = await begin({ plain: true, width: 40 });
  const display = await plan(agent, "[x] Parse", "[ ] Test", "[ ] Ship");
  expect(display).toMatch(/^TASK COMPLETED! Updated progress:\n[ -~\n]+$/);
  expect(agent.messages).toEqual([]);
});

test("a list that the person began is shown in a conversation that has none; another conversation's only on request", async () => {
  const { timeline } = await begin({ interval: 2 });
  const other = timeline.agent();
  await turns(other, 3);
  expect(other.displays).toEqual([]);
  expect((await other.prompt("what's left?")).display).toContain("Parse");
  await timeline.call("todo.new", { title: "Mine" });
  await timeline.call("todo.add", { text: "Water the plants" });
  await turns(other, 2);
  expect(other.displays.at(-1)).toMatch(/PERIODIC[\s\S]*Water the plants/);
});

test("a conversation that has finished its list is shown the person's on request, and not another conversation's", async () => {
  const { timeline, agent, tool } = await begin();
  await agent.prompt();
  await tool("done", 1, 2, 3);
  await agent.stop();
  await plan(timeline.agent(), "[ ] Draw the logo");
  expect((await agent.prompt("what's left?")).display).toBeUndefined();
  await agent.stop();
  await timeline.call("todo.import", { markdown: "- [ ] Water the plants" });
  expect((await agent.prompt("what's left?")).display).toContain("Water the plants");
});
