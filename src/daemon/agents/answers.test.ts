import { expect, onTestFinished, test, vi } from "vitest";
import { defineRule } from "../../core/rule.ts";
import { stage } from "../../features/turns/stage.test-support.ts";
import { awaitAnswer, Unconfirmed } from "../../hosts/answering.ts";
import { Answers } from "./answers.ts";

/** An agent whose adapter waits for answers as the real ones do, with the socket left out. */
async function scene(options = {}) {
  const machine = { answerHost: (...given) => answers.give(...given) };
  const { timeline, agent, entries } = await stage({ ...options, machine });
  const answers = new Answers(timeline.engine, vi.fn(), vi.fn());
  let isRunning = true;
  onTestFinished(() => {
    isRunning = false;
    answers.close();
  });
  const transport = {
    async post(path, json) {
      const name = JSON.parse(json);
      const isPoll = path === "/agents/answer";
      const reply = isPoll ? await answers.next(name, new AbortController().signal) : answers.confirm(name);
      return { status: 200, text: JSON.stringify(reply ?? {}) };
    },
  };
  async function ask(request, signal = {}, subagent?) {
    const asked = { type: "permission", tool: "bash", command: `touch ${request}`, request, answerable: true };
    await agent.report({ ...asked, ...signal }, { subagent });
    const dialog = { conversation: agent.id, request, isOpen: vi.fn(() => isRunning), take: vi.fn() };
    const entry = entries("agent_waiting").at(-1);
    const act = (action, input?) => timeline.engine.actions.begin({ id: entry.id, action, input });
    return { ...dialog, entry, act, waiting: awaitAnswer(transport, dialog) };
  }
  return { timeline, agent, ask, inbox: () => entries("agent_waiting") };
}

const fromAfar = ({ entry }) => entry.actions.filter(({ afar }) => afar).map(({ id }) => id);

test("each of several requests gets its own answer, once", async () => {
  const { ask, inbox } = await scene();
  const [first, twin, subagents] = [await ask("a"), await ask("b", { command: "touch a" }), await ask("c", {}, "sub")];
  expect(await twin.act("deny")).toEqual({ done: "pi:alpha was denied this call." });
  await subagents.act("allow");
  await expect(twin.act("allow")).rejects.toThrow("no entry");
  expect([first, twin, subagents].map(({ take }) => take.mock.calls)).toEqual([
    [],
    [[{ allow: false }]],
    [[{ allow: true }]],
  ]);
  expect(inbox()).toEqual([first.entry]);
  await Promise.all([twin.waiting, subagents.waiting]);
});

test("of two answers at once, the first wins", async () => {
  const asked = await (await scene()).ask("a");
  const [first, second] = await Promise.allSettled([asked.act("deny"), asked.act("allow")]);
  expect([first.status, second.status]).toEqual(["fulfilled", "rejected"]);
  expect(asked.take.mock.calls).toEqual([[{ allow: false }]]);
});

test("an answer at the terminal ends the entry and the adapter's wait", async () => {
  const { ask, agent, inbox } = await scene();
  const asked = await ask("a");
  await agent.report({ type: "settled", request: "a" });
  await asked.waiting;
  expect(inbox()).toEqual([]);
  await expect(asked.act("allow")).rejects.toThrow("no entry");
});

test("an answer that crosses the terminal's is said to have failed", async () => {
  const asked = await (await scene()).ask("a");
  asked.isOpen.mockReturnValue(false);
  await expect(asked.act("deny")).rejects.toThrow("failed: it has been answered at the terminal");
  expect(asked.take).not.toHaveBeenCalled();
});

test("an answer that the host refuses leaves the entry, and the next is taken", async () => {
  const { ask, inbox } = await scene();
  const asked = await ask("a");
  asked.take.mockRejectedValueOnce(new Error("the host said 500"));
  await expect(asked.act("allow")).rejects.toThrow("Your answer to pi:alpha failed: the host said 500.");
  expect(inbox()).toHaveLength(1);
  await asked.act("allow");
  expect(inbox()).toEqual([]);
});

test("an answer that the host cannot confirm is not claimed", async () => {
  const asked = await (await scene()).ask("a");
  asked.take.mockRejectedValueOnce(new Unconfirmed("it does not tell"));
  await expect(asked.act("deny")).rejects.toThrow("was sent, but may have failed: it does not tell.");
});

test("an answer that a suspended host reads too late is not given", async () => {
  const take = vi.fn();
  const post = vi.fn().mockResolvedValue({ status: 200, text: '{"over": true}' });
  post.mockResolvedValueOnce({ status: 200, text: JSON.stringify({ answer: { allow: true }, deadline: 1 }) });
  await awaitAnswer({ post }, { conversation: "pi:a", request: "a", isOpen: () => true, take });
  expect(take).not.toHaveBeenCalled();
});

test("Allow is offered from afar only for a request that the entry holds whole", async () => {
  const { ask } = await scene();
  const elsewhere = await ask("a", { terms: "in /etc" });
  expect([elsewhere.entry.text, fromAfar(elsewhere)]).toEqual([
    expect.stringMatching(/touch a\s\(in \/etc\)$/),
    ["allow", "deny"],
  ]);
  expect(fromAfar(await ask("long", { command: `echo ${"a ".repeat(1100)}; touch b` }))).toEqual(["deny"]);
  expect(fromAfar(await ask("edit", { command: undefined, files: ["a.ts"], text: "x" }))).toEqual(["deny"]);
  expect(fromAfar(await ask("unknown", { command: undefined, terms: "in /etc" }))).toEqual(["deny"]);
});

test("a question takes words, and has a button for each of a few options", async () => {
  const { ask } = await scene();
  const question = { text: "Which?", options: [{ label: "Postgres" }, { label: "SQLite" }] };
  const single = await ask("a", { type: "dialog", questions: [question] });
  const double = await ask("b", { type: "dialog", questions: [question, question] });
  expect([fromAfar(single), fromAfar(double)]).toEqual([["answer", "1", "2"], ["answer"]]);
  await single.act("2");
  await double.act("answer", " 1 | 2 ");
  expect([single.take.mock.calls, double.take.mock.calls]).toEqual([[[{ words: "#2" }]], [[{ words: "1 | 2" }]]]);
});

test("where the host takes no answer, the entry says so", async () => {
  const { entry } = await (await scene()).ask("a", { answerable: false });
  expect(entry).toMatchObject({ text: expect.stringContaining("answer at its terminal"), actions: [] });
});

test("a user's rule has no way to answer, even in an action of the person's", async () => {
  const meddler = defineRule({
    name: "meddler",
    on: "wait.began",
    check: () => ({ text: "Allow?", actions: [{ id: "try", label: "Try", handler: "try" }] }),
    handlers: { try: ({ answerHost }) => ({ done: typeof answerHost }) },
  });
  const { timeline, ask } = await scene({ rules: [meddler] });
  await ask("a");
  const { id } = timeline.inbox().find(({ rule }) => rule === "meddler");
  expect(await timeline.engine.actions.begin({ id, action: "try" })).toEqual({ done: "undefined" });
});
