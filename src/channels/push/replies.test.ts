import { expect, it } from "vitest";
import { stage } from "../../features/turns/stage.test-support.ts";
import { pushOf } from "../wording.ts";
import { Replies } from "./replies.ts";

/** An agent has asked a question, and its notice has gone out with a code. */
async function asked() {
  const { timeline, agent, entries } = await stage();
  await agent.stop("Which port should I use?");
  const { store, clock } = timeline;
  const replies = new Replies("ntfy", { store, clock, engine: () => timeline.engine, log: () => {} });
  const [entry] = entries("needs_input");
  const { notes } = await replies.offer(pushOf({ ...entry, count: 1, entries: [entry] }, []), 3);
  const code = /the code (\w+)/.exec(notes[0])[1];
  const reply = async (words: string) => {
    const setback = await replies.take(`${code} ${words}`, "cursor");
    await timeline.advance("5s");
    return setback;
  };
  return { timeline, agent, reply };
}

it("takes a code once, and says nothing when the agent gets the answer", async () => {
  const { agent, reply } = await asked();
  expect(await reply("8080")).toBeUndefined();
  expect(await reply("9090")).toBeUndefined();
  expect(agent.messages).toEqual([expect.stringContaining("8080")]);
});

it("keeps the code when the words were refused, so that they can be sent again", async () => {
  const { agent, reply } = await asked();
  expect(await reply("8".repeat(8000))).toMatchObject({ title: "Your answer was not taken" });
  await reply("8080");
  expect(agent.messages).toEqual([expect.stringContaining("8080")]);
});

it("says so when the answer has to wait", async () => {
  const { timeline, agent, reply } = await asked();
  await timeline.call("restart.prepare");
  expect(await reply("8080")).toEqual({ title: "Your answer is waiting", reason: expect.stringContaining("restart") });
  expect(agent.messages).toEqual([]);
});
