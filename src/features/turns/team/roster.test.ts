import { expect, test } from "vitest";
import { FEATURES } from "../../index.ts";
import { stage } from "../stage.test-support.ts";

test("those who need the person come first, the longest wait before the others", async () => {
  const { timeline, agent } = await stage();
  const others = ["done", "halts", "fails", "allow", "asks"].map((session) =>
    timeline.agent({ host: "codex", session }),
  );
  for (const other of others) await other.prompt();
  await others[0].stop("All green. Want me to also update the docs?");
  await others[1].interrupt();
  await others[2].stop("", { failed: true });
  await others[4].stop("Which port?");
  await timeline.advance("1s");
  await others[3].report({ type: "permission", tool: "Bash", kind: "shell", command: "git push" });
  expect((await timeline.call("agents")).map(({ name, needsYou, news }) => [name, needsYou, news])).toEqual([
    ["codex:asks", true, "asks: Which port?"],
    ["codex:allow", true, "awaits permission: git push"],
    ["codex:fails", true, "failed"],
    ["codex:halts", false, "was interrupted"],
    ["codex:done", false, "offers: All green. Want me to also update the docs?"],
    ["pi:alpha", false, null],
  ]);
  expect((await agent.call("follow")).text).toMatch(/^codex:asks waiting in .*waits for the user.*task "Carry on/);
});

test("the task is the latest prompt that is one, and it and the reply are masked, cut and forgotten", async () => {
  const { timeline, agent } = await stage();
  const row = async () => (await timeline.call("agents"))[0];
  await agent.turn(`Log in with password Hunter2xyz,\nand migrate ${"the tables ".repeat(100)}`);
  await agent.turn("yes, go ahead", `${"Step. ".repeat(10_000)}I ran mysql -pS3cretPw9 at last.`);
  expect((await row()).task).toMatch(/^Log in with password \[secret\],? and migrate .{1,140}…$/);
  expect((await row()).lastReply).toMatch(/^….{500,1000}\[secret\] at last\.$/);
  await agent.turn("请修复登录页面的错误并添加测试");
  expect((await row()).task).toBe("请修复登录页面的错误并添加测试");
  await timeline.engine.forget();
  expect(await row()).toMatchObject({ task: null, lastReply: null, waitsFor: null });
});

test("a goal's progress shows, and an interrupt between two of its tries pauses it", async () => {
  const { timeline, agent } = await stage({ features: FEATURES.filter(({ name }) => /todos|goals/.test(name)) });
  await agent.tool("update_plan", { todos: { type: "list", items: [{ text: "Part", status: "pending" }] } });
  await timeline.call("goals.set", { todos: true });
  await agent.stop();
  await timeline.advance("2s");
  expect(await timeline.call("agents")).toMatchObject([{ progress: "0/1, try 1/5" }]);
  await agent.tool("update_plan", { todos: { type: "list", items: [{ text: "Other part", status: "pending" }] } });
  await agent.stop();
  const heard = agent.messages.length;
  await timeline.call("agents.interrupt", { agent: "pi" });
  await timeline.advance("5m");
  expect(agent.messages).toHaveLength(heard);
  expect(await timeline.call("agents")).toMatchObject([{ progress: expect.stringContaining("paused") }]);
});

test("each has the progress of its own list, in whichever project it works", async () => {
  const { timeline } = await stage({ features: FEATURES.filter(({ name }) => name === "todos") });
  const other = timeline.agent({ host: "codex", session: "beta", cwd: "/elsewhere" });
  await other.prompt();
  const items = ["completed", "in_progress", "pending"].map((status, index) => ({ text: `Part ${index}`, status }));
  await other.tool("update_plan", { todos: { type: "list", items } });
  expect((await timeline.call("agents")).map(({ progress }) => progress)).toEqual(["1/3", null]);
});
