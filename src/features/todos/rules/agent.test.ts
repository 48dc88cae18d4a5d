import { describe, expect, test } from "vitest";
import { plan, todoTimeline, write } from "../../../../test/support/todo-scene.ts";
import { estimateTokens } from "../../../core/text.ts";

const FIVE = ["[x] Read", "[x] Design", "[>] Parse", "[ ] Test", "[ ] Ship"];
const OPEN = "#3 [in_progress] Parse\n#4 [pending] Test\n#5 [pending] Ship";

async function begin(config?) {
  const timeline = todoTimeline(config);
  const agent = timeline.agent();
  await plan(agent, ...FIVE);
  return { timeline, agent };
}

describe("after a compaction", () => {
  test("the open items are restored once, with their statuses, though the event comes twice", async () => {
    const { agent } = await begin();
    await agent.prompt();
    await agent.compact();
    await agent.report({ type: "started", source: "compact" });
    await agent.stop();
    await agent.turn();
    expect(agent.messages).toEqual([expect.stringContaining(OPEN)]);
    expect(agent.messages[0]).not.toContain("Design");
    await agent.compact("manual");
    await agent.turn();
    expect(agent.messages).toHaveLength(2);
  });

  test("a host that takes nothing then gets them later, as they are by then", async () => {
    const { timeline, agent } = await begin();
    await agent.prompt();
    await agent.report({ type: "compacted" });
    await write(agent, "[x] Parse", "[>] Test", "[ ] Ship");
    await agent.interrupt();
    await timeline.restart();
    await agent.turn();
    await agent.turn();
    expect(agent.messages).toEqual([expect.stringContaining("(3/5 done):\n#4 [in_progress] Test\n#5 [pending] Ship")]);
  });

  test("an interrupt only puts it off until the next prompt", async () => {
    const { agent } = await begin();
    await agent.prompt();
    await agent.report({ type: "compacted" });
    await agent.interrupt();
    expect(agent.messages).toEqual([]);
    expect((await agent.prompt()).message).toContain(OPEN);
  });

  test("a list that has been finished meanwhile is not restored", async () => {
    const { agent } = await begin();
    await agent.prompt();
    await agent.report({ type: "compacted" });
    await write(agent, "[x] Parse", "[x] Test", "[x] Ship");
    await agent.stop();
    await agent.turn();
    expect(agent.messages).toEqual([]);
  });
});

test("the model gets the plain list on request, on a shift and at the interval, and at no other time", async () => {
  const { timeline, agent } = await begin({ todo: { interval: 4 } });
  const told = [];
  for (let message = 2; message <= 14; message++) {
    const reply = await agent.prompt(message === 3 ? "what's left?" : "go on");
    if (reply.message?.includes(OPEN)) told.push(message);
    if (message === 4) await timeline.emit("commit.made", { conversation: agent.id });
    await agent.stop();
    if (message === 9) await timeline.emit("topic.shifted", { conversation: agent.id, data: {} });
  }
  expect(told).toEqual([3, 8, 10, 14]);
  expect(agent.messages).toHaveLength(4);
});

test("successive turns with an unchanged list are never continued", async () => {
  const { timeline, agent } = await begin();
  for (let turn = 0; turn < 5; turn++) await plan(agent, ...FIVE);
  await timeline.advance("1h");
  expect([agent.messages, agent.displays.length]).toEqual([[], 1]);
});

describe("the person's changes", () => {
  test("reach the agent with the next prompt, once, and wake nothing", async () => {
    const { timeline, agent } = await begin();
    await timeline.call("todo.done", { ids: ["4"] });
    await timeline.call("todo.add", { text: "Announce" });
    await timeline.call("todo.edit", { id: "3", text: "Parse dates" });
    await timeline.call("todo.rm", { ids: ["5"] });
    await timeline.restart("1h");
    expect(agent.messages).toEqual([]);
    await agent.turn();
    await agent.turn();
    expect(agent.messages).toEqual([
      expect.stringContaining('completed #4 "Test"\nadded #6 "Announce"\nreworded #3 "Parse dates"\nremoved #5 "Ship"'),
    ]);
  });

  test("wait for a conversation that has ended and is resumed", async () => {
    const { timeline, agent } = await begin();
    await agent.end();
    await timeline.call("todo.cancel", { ids: ["5"] });
    expect((await agent.prompt()).message).toContain("cancelled #5");
  });

  test("do not reach a conversation that works on another list", async () => {
    const { timeline } = await begin();
    const other = timeline.agent();
    await plan(other, "[ ] Draw the logo");
    await timeline.call("todo.done", { ids: ["4"] });
    expect(await other.prompt()).toEqual({});
  });

  test("include switching its list, and deleting it", async () => {
    const { timeline, agent } = await begin();
    await timeline.call("todo.new", { title: "Chores" });
    await timeline.call("todo.switch", { list: "chores" });
    expect((await agent.prompt()).message).toContain('switched this conversation to todo list 2, "Chores"');
    await timeline.call("todo.delete", { list: "2" });
    expect((await agent.prompt()).message).toContain("deleted todo list 2");
  });

  test("name a switch even when an edit follows it", async () => {
    const { timeline, agent } = await begin();
    await timeline.call("todo.new", { title: "Chores" });
    await timeline.call("todo.switch", { list: "chores" });
    await timeline.call("todo.add", { text: "Sweep" });
    expect((await agent.prompt()).message).toMatch(/switched this conversation to todo list 2.*\nadded #6 "Sweep"/);
  });
});

describe("a new conversation", () => {
  test("is told once, in two lines, of the latest unfinished list, and is given no order", async () => {
    const { timeline, agent } = await begin();
    await agent.end();
    await plan(timeline.agent(), "[x] Something finished");
    const next = timeline.agent({ host: "pi" });
    await next.turn();
    await next.turn();
    expect(next.messages.map((message) => message.split("\n").slice(2, -1))).toEqual([
      [
        '[Todos] This project has an unfinished todo list 1, "Plan from scripted" (2/5 done). Next: "Parse".',
        "This is background, not a task. If the user wants to go on with it, the todo tool can resume it.",
      ],
    ]);
  });

  test("in another project hears nothing", async () => {
    const { timeline } = await begin();
    expect(await timeline.agent({ cwd: "/elsewhere" }).prompt("status")).toEqual({});
  });
});

test.each(["todo_offer", "todo_changes", "todo_context", "todo_display"])("%s can be muted alone", async (muted) => {
  const timeline = todoTimeline({ rules: { [muted]: { enabled: false } } });
  const agent = timeline.agent();
  await agent.report({ type: "started", source: "startup" });
  await timeline.call("todo.add", { text: "Parse" });
  const { message = "", display } = await agent.prompt("status");
  const spoke = {
    todo_offer: message.includes("unfinished"),
    todo_changes: message.includes("added #1"),
    todo_context: message.includes("#1 [pending]"),
    todo_display: display !== undefined,
  };
  expect(Object.keys(spoke).filter((rule) => !spoke[rule])).toEqual([muted]);
});

test.each(["Rename the module and its many callers", "重命名模块".repeat(30)])(
  "1,000 items fit the budget when every rule speaks at once",
  async (words) => {
    const timeline = todoTimeline();
    const agent = timeline.agent();
    await agent.report({ type: "started", source: "startup" });
    const tasks = Array.from({ length: 1000 }, (_, index) => `- [${index === 900 ? "/" : " "}] ${index} ${words}`);
    await timeline.call("todo.import", { markdown: `# ${words}\n${tasks.join("\n")}` });
    const { message, display } = await agent.prompt("show todos");
    expect(message).toMatch(/unfinished[\s\S]*earlier changes[\s\S]*#901 \[in_progress\][\s\S]*more not listed/);
    expect(estimateTokens(message)).toBeLessThanOrEqual(500);
    expect(display).toContain("988 more to do");
    expect(timeline.told).toEqual([]);
  },
);
