import { describe, expect, test, vi } from "vitest";
import { linesOf, plan, todoTimeline, wholeList, write } from "../../../test/support/todo-scene.ts";
import { estimateTokens } from "../../core/text.ts";
import { listTable } from "./tables.ts";

const task = (agent, fields) => agent.tool("Task", { todos: { type: "item", ...fields } });

describe("two conversations", () => {
  test("keep their own lists, even with the same steps", async () => {
    const timeline = todoTimeline();
    const [a, b] = [timeline.agent(), timeline.agent()];
    await plan(a, "[>] Parse", "[ ] Test");
    await plan(b, "[ ] Parse", "[ ] Test");
    await plan(b, "[x] Test");
    expect(await linesOf(timeline, "1")).toEqual(["[>] Parse", "[ ] Test"]);
    expect(await linesOf(timeline, "2")).toEqual(["[x] Test"]);
  });

  test("cannot reach into each other's with a wrong id", async () => {
    const timeline = todoTimeline();
    const [a, b] = [timeline.agent(), timeline.agent()];
    await plan(a, "[ ] Parse");
    await b.prompt();
    expect(await b.call("todo", { action: "remove", ids: [1] })).toMatchObject({
      isError: true,
      text: expect.stringContaining("resume it first"),
    });
    expect(await linesOf(timeline)).toEqual(["[ ] Parse"]);
  });

  test("that share a list keep each other's changes", async () => {
    const timeline = todoTimeline();
    const [a, b] = [timeline.agent(), timeline.agent()];
    await plan(a, "[>] Parse", "[ ] Test");
    await b.prompt();
    await b.call("todo", { action: "resume" });
    await write(b, "[x] Test", "[ ] Document");
    await plan(a, "[x] Parse", "[ ] Test");
    expect(await linesOf(timeline)).toEqual(["[x] Parse", "[x] Test", "[ ] Document"]);
  });
});

describe("a host's list", () => {
  test("that copies what an ended conversation left goes on with it; one that shares a step does not", async () => {
    const timeline = todoTimeline();
    const first = timeline.agent();
    await plan(first, "[x] Parse", "[ ] Test");
    await first.end();
    await plan(timeline.agent(), "[x] Draw", "[x] Paint", "[x] Test");
    await plan(timeline.agent(), "[>] Test");
    expect(await linesOf(timeline, "1")).toEqual(["[x] Parse", "[>] Test"]);
    expect(await timeline.call("todo.lists")).toHaveLength(2);
  });

  test("that takes up the person's items joins their list", async () => {
    const timeline = todoTimeline();
    await timeline.call("todo.add", { text: "Fix the login" });
    await plan(timeline.agent(), "[x] Reproduce", "[>] Fix the login");
    expect(await linesOf(timeline, "Todo")).toEqual(["[>] Fix the login", "[x] Reproduce"]);
  });

  test("for other work leaves the old one resumable, but second thoughts replace it", async () => {
    const timeline = todoTimeline();
    const agent = timeline.agent();
    await plan(agent, "[>] Parse");
    await agent.prompt();
    await write(agent, "[ ] Draw the logo");
    await write(agent, "[ ] Hire a designer");
    expect(await linesOf(timeline)).toEqual(["[ ] Hire a designer", "[>] Parse"]);
    await agent.call("todo", { action: "resume", list: 1 });
    await write(agent, "[x] Parse");
    expect(await linesOf(timeline, "1")).toEqual(["[x] Parse"]);
    expect(await linesOf(timeline, "2")).toEqual(["[ ] Hire a designer"]);
  });

  test.each([
    ["was made for an earlier message, and touched in this one", true, ["[ ] Parse", "[ ] Test"]],
    ["is partly done", false, ["[x] Parse", "[ ] Test"]],
  ])("for other work does not replace a plan that %s", async (_, prompts, touched) => {
    const timeline = todoTimeline();
    const agent = timeline.agent();
    await agent.prompt();
    await write(agent, "[>] Parse", "[ ] Test");
    if (prompts) {
      await agent.stop();
      await agent.prompt("Put that aside, and draw a logo.");
    }
    await write(agent, ...touched);
    await write(agent, "[>] Draw the logo");
    expect(await linesOf(timeline, "1")).toEqual(touched);
    expect(await linesOf(timeline, "2")).toEqual(["[>] Draw the logo"]);
  });

  test("for other work joins a list in which the person's item waits, and removes nothing", async () => {
    const timeline = todoTimeline();
    const agent = timeline.agent();
    await plan(agent, "[ ] Parse");
    await timeline.call("todo.add", { text: "Announce" });
    await plan(agent, "[>] Draw the logo");
    await plan(agent, "[x] Draw the logo");
    expect(await linesOf(timeline, "1")).toEqual(["[ ] Parse", "[ ] Announce", "[x] Draw the logo"]);
  });

  test("for other work stays out of a list that the person began", async () => {
    const timeline = todoTimeline();
    const agent = timeline.agent();
    await timeline.call("todo.import", { markdown: "- [ ] Fix the login\n- [ ] Announce" });
    await plan(agent, "[x] Fix the login");
    await plan(agent, "[>] Draft a post");
    expect(await linesOf(timeline, "1")).toEqual(["[x] Fix the login", "[ ] Announce"]);
    expect(await linesOf(timeline, "2")).toEqual(["[>] Draft a post"]);
  });

  test("of tasks begins anew with the first task after a finished list", async () => {
    const timeline = todoTimeline();
    const agent = timeline.agent();
    await agent.prompt();
    await task(agent, { id: "1", text: "Parse", status: "pending" });
    await task(agent, { id: "1", status: "completed" });
    await task(agent, { id: "2", text: "Test", status: "pending" });
    await task(agent, { id: "2", status: "completed" });
    await agent.prompt();
    await task(agent, { id: "3", text: "Draw", status: "pending" });
    expect(await linesOf(timeline, "1")).toEqual(["[x] Parse", "[x] Test"]);
    expect(await linesOf(timeline, "2")).toEqual(["[ ] Draw"]);
  });

  test("is not replaced by a subagent's", async () => {
    const timeline = todoTimeline();
    const agent = timeline.agent();
    await agent.prompt();
    await write(agent, "[>] Parse");
    const todos = wholeList("[ ] Grep");
    await agent.report({ type: "tool.finished", tool: "TodoWrite", ok: true, todos }, { subagent: "helper" });
    expect(await linesOf(timeline)).toEqual(["[>] Parse"]);
  });
});

test("a change is announced, and other features can read the list", async () => {
  const timeline = todoTimeline();
  const agent = timeline.agent();
  await plan(agent, "[>] Parse", "[ ] Test", "[-] Skip");
  await plan(agent, "[>] Parse", "[ ] Test", "[-] Skip");
  await timeline.call("todo.done", { ids: ["#1"] });
  expect(timeline.events.filter(({ kind }) => kind === "todo.changed")).toMatchObject([
    { conversation: agent.id, data: { list: "1", by: "agent", started: ["1"], completed: [], done: 0, total: 2 } },
    { origin: "person", data: { list: "1", by: "person", started: [], completed: ["1"], done: 1, total: 2 } },
  ]);
  const read = () =>
    timeline.engine.run({ project: timeline.project, origin: "person" }, (context) => {
      const service = context.service("todos");
      return [service.openItems(), service.progress()];
    });
  expect(await read()).toEqual([[{ text: "Test", status: "pending" }], { done: 1, total: 2 }]);
  await timeline.call("todo.done", { ids: [2] });
  expect(await read()).toEqual([[], { done: 2, total: 2 }]);
  timeline.sleep("2h");
  expect(await read()).toEqual([[], undefined]);
});

test("a command with one bad id changes nothing", async () => {
  const timeline = todoTimeline();
  await timeline.call("todo.add", { text: "Parse" });
  await expect(timeline.call("todo.done", { ids: ["1", "9"] })).rejects.toThrow("no todo item 9");
  await expect(timeline.call("todo.done", { ids: ["1"] }, "/elsewhere")).rejects.toThrow("no todo item 1");
  expect(await linesOf(timeline)).toEqual(["[ ] Parse"]);
});

test("switching asks which conversation when several are open", async () => {
  const timeline = todoTimeline();
  await plan(timeline.agent({ host: "codex" }), "[ ] Parse");
  await timeline.agent({ host: "pi" }).turn();
  await expect(timeline.call("todo.switch", { list: "1" })).rejects.toThrow(/--conversation: .*pi:/);
  const { conversations } = await timeline.call("todo.switch", { list: "1", conversation: "Pi" });
  expect(conversations).toHaveLength(2);
});

test("what an agent's shell writes is that agent's, and nobody hears that the user did it", async () => {
  const timeline = todoTimeline();
  const [a, b] = [timeline.agent({ host: "codex" }), timeline.agent({ host: "pi" })];
  await plan(a, "[ ] Parse", "[ ] Test");
  await b.prompt();
  await b.run("todo.done", { ids: [1] });
  await b.run("todo.import", { markdown: "- [ ] Drop the tables", list: "1" });
  await expect(b.run("todo.switch", { list: "1", conversation: "codex" })).rejects.toThrow("Only the user may");
  await b.run("todo.delete", { list: "1" });
  await a.turn();
  expect(a.messages.join()).not.toContain("The user");
  expect(timeline.events.filter(({ kind }) => kind === "todo.changed").map(({ data }) => data.by)).toEqual(
    Array(4).fill("agent"),
  );
});

test("a turn reads none of the project's old lists", async () => {
  const timeline = todoTimeline();
  for (const step of ["Parse", "Draw", "Paint"]) {
    const earlier = timeline.agent();
    await plan(earlier, `[x] ${step}`);
    await earlier.end();
  }
  const [get, entries] = [vi.spyOn(timeline.store.rows, "get"), vi.spyOn(timeline.store.rows, "entries")];
  const agent = timeline.agent();
  await agent.turn("show todos");
  await plan(agent, "[>] Sing");
  await plan(agent, "[x] Sing");
  const ofLists = ({ mock }) => mock.calls.filter(([table]) => table.name === listTable.name);
  expect(new Set(ofLists(get).map(([, , id]) => id))).toEqual(new Set(["4"]));
  expect(ofLists(entries)).toEqual([]);
});

describe("the agent's tool", () => {
  test("edits a list from beginning to end", async () => {
    const timeline = todoTimeline();
    const agent = timeline.agent();
    await agent.prompt();
    const call = async (action, fields?) => (await agent.call("todo", { action, ...fields })).text;
    expect(await call("show")).toBe("There is no todo list.");
    expect(await call("new", { list: "Dates", texts: ["Parse", "Test", "Ship"] })).toBe(
      'Added #1 to #3, in order, to list 1, "Dates" (0/3 done).',
    );
    await call("add", { ids: ["1"], texts: ["Lex"] });
    await call("edit", { ids: [2], texts: ["Fuzz"] });
    await call("remove", { ids: [3] });
    await call("start", { ids: [1] });
    await call("done", { ids: [4] });
    expect(await call("show")).toBe(
      'list 1, "Dates" (1/3 done):\n#1 [in_progress] Parse\n  #4 [completed] Lex\n#2 [pending] Fuzz',
    );
    expect(await call("lists")).toBe('list 1, "Dates" (1/3 done)');
    expect(await call("done")).toBe("done needs ids.");
    expect(await call("edit", { ids: [1] })).toBe("edit needs one text for each id.");
  });

  test("takes arguments as models give them, and refuses one that it would ignore", async () => {
    const timeline = todoTimeline();
    const agent = timeline.agent();
    await agent.prompt();
    await agent.call("todo", { action: "new", texts: ["Parse"], ids: null, list: null });
    await agent.call("todo", { action: "done", ids: ["#1"], texts: null, list: "" });
    expect(await timeline.call("todo.list")).toMatchObject([{ title: "Plan from scripted", status: "completed" }]);
    expect(await agent.call("todo", { action: "new", items: ["Test"] })).toMatchObject({ isError: true });
    expect(await timeline.call("todo.lists")).toHaveLength(1);
  });

  test("adds to the list that it names, if that is its to edit", async () => {
    const timeline = todoTimeline();
    await timeline.call("todo.add", { text: "Announce" });
    await plan(timeline.agent(), "[ ] Parse");
    const agent = timeline.agent();
    await agent.prompt();
    const add = (list) => agent.call("todo", { action: "add", list, texts: ["Rest"] });
    expect((await add(2)).text).toContain("resume it first");
    await add("todo");
    expect(await linesOf(timeline, "1")).toEqual(["[ ] Announce", "[ ] Rest"]);
    expect(await timeline.call("todo.lists")).toHaveLength(2);
  });

  test("takes under 200 tokens of schema", () => {
    expect(estimateTokens(JSON.stringify(todoTimeline().engine.tools.list()))).toBeLessThan(200);
  });
});
