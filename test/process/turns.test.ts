import { json } from "node:stream/consumers";
import { expect, test } from "vitest";
import { Sandbox } from "../support/sandbox.ts";

/** Speaks to the daemon as an adapter does, and is left in the middle of a turn. */
async function workingAgent(box: Sandbox) {
  const post = async (route: string, body: object) =>
    (await json(await box.client().post(`/agents/${route}`, JSON.stringify(body)))) as Record<string, string>;
  const identity = { host: "pi", session: "alpha", cwd: box.project, abilities: { continue: "inline", wake: true } };
  const report = (signal: object) => post("report", { report: { ...identity, details: { resends: true }, signal } });
  await report({ type: "prompt", text: "Start." });
  return {
    report,
    call: (name: string, input: object) => post("call", { name, input, conversation: "pi:alpha" }),
    async wake() {
      const { message } = await post("next", { conversation: "pi:alpha" });
      await report({ type: "prompt", text: message });
      return message;
    },
  };
}

test("a question and its answer each survive kill -9", async () => {
  const box = new Sandbox();
  const agent = await workingAgent(box);
  await box.client().call("away", {});
  await agent.call("ask", { question: "Which \x1b[2Jport?" });
  await agent.report({ type: "stop", reply: "Asked.\n[status: need-you]" });
  await expect.poll(() => box.desktop()).toHaveLength(1);
  await box.kill();

  const [{ id }] = await box.json(["answer"]);
  expect((await box.run(["answer"])).stdout).toContain("pi:alpha asks: Which \\u001b[2Jport?");
  expect((await box.run(["threads"])).stdout).toMatch(/pi:alpha +- +need-you/);
  expect(await box.run(["answer", id])).toMatchObject({ code: 1, stderr: expect.stringContaining("Give your answer") });
  expect((await box.run(["answer", "q1", "Use", "8080"])).stdout).toBe("pi:alpha is being woken with your answer.\n");
  await box.kill();

  expect(await box.run(["answer", id, "80"])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("no question"),
  });
  expect(await agent.wake()).toContain("The user's own words: Use 8080");
});

test("remind, reminders and unremind cover agents' timers", async () => {
  const box = new Sandbox();
  expect((await box.run(["remind", "--agent", "1h", "Rebase"])).stderr).toContain("No agent is running.");
  const agent = await workingAgent(box);
  await agent.call("timer", { when: "3h", text: "Poll" });
  await box.json(["remind", "2h", "Tea"]);
  expect((await box.run(["remind", "--agent", "1h", "Rebase"])).stdout).toContain("Timer t2 for pi:alpha is due in 1h");
  await box.kill();

  expect((await box.json(["reminders"])).map(({ id, text }) => `${id} ${text}`)).toEqual([
    "t2 Rebase",
    "1 Tea",
    "t1 Poll",
  ]);
  expect((await box.run(["reminders"])).stdout).toContain("for pi:alpha: Poll");
  expect((await box.run(["unremind", "t1"])).stdout).toBe("Cancelled: Poll\n");
  expect((await box.run(["unremind", "t1"])).stderr).toContain('There is no timer "t1"');

  expect((await box.run(["remind", "30d", "Renew"], { env: { LANG: "en_US" } })).stdout).toMatch(/\(\w+, \w+ \d+, /);

  await agent.report({ type: "stop" });
  await box.json(["remind", "--conversation", "pi:alpha", "1s", "Look"]);
  expect(await agent.wake()).toContain("The user set it earlier, with this text: Look");
});

test("a prepared restart outlasts the daemon, and doctor says so", async () => {
  const box = new Sandbox();
  const agent = await workingAgent(box);
  expect((await box.run(["restart", "prepare"])).stdout).toContain("1 agent still working.");
  expect((await agent.report({ type: "stop" })).message).toContain("Reach a safe point");
  await agent.report({ type: "stop", continued: true });
  await box.kill();

  expect(await box.json(["restart", "prepare"])).toMatchObject([{ name: "pi:alpha", state: "stopped" }]);
  expect((await box.run(["doctor"])).stdout).toContain("tactful restart resume");
  expect((await box.run(["restart", "resume"])).stdout).toMatch(/pi:alpha +continues/);
  expect(await agent.wake()).toContain("The restart is over.");
  expect((await box.run(["restart", "resume"])).stdout).toBe("No restart was being prepared.\n");
  expect((await box.run(["doctor"])).stdout).not.toContain("tactful restart resume");
});
