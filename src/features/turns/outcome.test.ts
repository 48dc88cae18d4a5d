import { describe, expect, test } from "vitest";
import { enabling, refusal, stage } from "./stage.test-support.ts";

async function worked(options = enabling("turn_outcome")) {
  const staged = await stage(options);
  await staged.agent.tool("Read");
  return staged;
}

describe("turn_outcome", () => {
  test("asks once, however many continuations the budget has", async () => {
    const { agent } = await worked(enabling("turn_outcome", { budget: { continuations: 5 } }));
    expect((await agent.stop("I looked.")).message).toContain("[Turn outcome] You stopped without saying");
    expect(await agent.stop("I looked, as I said.")).toEqual({});
    expect(await agent.prompt()).toEqual({});
  });

  test("is off by default", async () => {
    const { agent } = await worked({});
    expect(await agent.stop("I looked.")).toEqual({});
  });

  test.each([
    ["a marker", "I looked.\n[Status: Done]", {}],
    ["a question", "Shall I go on?", {}],
    ["background work", "Started.", { backgroundWork: true }],
    ["a failure", "", { failed: true }],
    ["an interrupt", "I lo", { reason: "cancelled" }],
  ])("is silent after %s, and after a turn with no work", async (_, reply, fields) => {
    const { agent } = await worked();
    await agent.stop(reply, fields);
    await agent.turn();
    expect(agent.messages).toEqual([]);
  });

  test("takes the tool's word for one turn only, and no marker in a code block", async () => {
    const { agent } = await worked();
    expect(await agent.call("outcome", { status: "dne" })).toEqual(refusal("It takes done, waiting, need-you."));
    await agent.call("outcome", { status: "waiting" });
    expect(await agent.stop()).toEqual({});
    await agent.prompt();
    await agent.tool("Read");
    expect((await agent.stop("```\n[status: done]\n```")).message).toContain("[Turn outcome]");
  });
});

test("a status marker updates its thread's status, and moves nothing else", async () => {
  const { timeline, agent } = await stage();
  await agent.prompt("[thread:login] Fix it.");
  await agent.call("note", { text: "Retry" });
  await agent.stop("Which port?\n[thread:docs] [status: done]\n[status: need-you]");
  await timeline.restart();
  expect(await timeline.call("threads.list")).toMatchObject([
    { thread: "docs", status: "done" },
    { thread: "login", status: "need-you" },
  ]);
  expect(timeline.inbox()).toMatchObject([{ text: "pi:alpha [thread:login] asks: Which port?" }]);
  expect(timeline.engine.agents.get(agent.id)?.thread).toBe("login");
  expect((await agent.prompt()).message).toContain("[Note to self] [thread:login]");
});
