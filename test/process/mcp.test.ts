import { spawn } from "node:child_process";
import { createInterface } from "node:readline";
import { expect, onTestFinished, test } from "vitest";
import { estimateTokens } from "../../src/core/text.ts";
import { selfCommand } from "../../src/system/self.ts";
import { Sandbox } from "../support/sandbox.ts";

async function connect(box, env = {}) {
  const [node, ...args] = selfCommand("mcp");
  const server = spawn(node, args, { cwd: box.project, env: { ...box.env, ...env } });
  onTestFinished(() => void server.kill());
  const lines = createInterface({ input: server.stdout })[Symbol.asyncIterator]();
  const send = (message) => server.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  let id = 0;
  const ask = async (method, params = {}) => {
    send({ id: ++id, method, params });
    return JSON.parse((await lines.next()).value).result;
  };
  await ask("initialize", {
    protocolVersion: "2025-06-18",
    capabilities: {},
    clientInfo: { name: "test", version: "1" },
  });
  send({ method: "notifications/initialized" });
  return { ask, server };
}

test("lists the tools, in under 800 tokens, even while the daemon is away, and never starts it", async () => {
  const box = new Sandbox();
  await box.run(["daemon", "start"]);
  const { ask, server } = await connect(box);
  const { tools } = await ask("tools/list");
  expect(tools.map(({ name }) => name)).toEqual(expect.arrayContaining(["timer", "note"]));
  expect(estimateTokens(JSON.stringify(tools))).toBeLessThan(800);

  await box.kill();
  expect(await ask("tools/list")).toEqual({ tools });
  expect(await ask("tools/call", { name: "note", arguments: { text: "x" } })).toMatchObject({ isError: true });
  expect((await box.json(["daemon", "status"])).running).toBe(false);

  server.stdin.end();
  await expect.poll(() => server.exitCode).toBe(0);
});

test("offers nothing under TACTFUL_OFF", async () => {
  const box = new Sandbox();
  await box.run(["daemon", "start"]);
  expect(await (await connect(box, { TACTFUL_OFF: "1" })).ask("tools/list")).toEqual({ tools: [] });
});

test("ties a call to the conversation whose hook announced it, and to none by its folder", async () => {
  const box = new Sandbox();
  await box.run(["list"]);
  const { ask } = await connect(box);
  const hook = (session_id, fields) => box.hook("claude-code", { session_id, ...fields });
  const prompt = (session) => hook(session, { hook_event_name: "UserPromptSubmit", prompt: "go on" });
  const note = { name: "note", arguments: { text: "Look at the lexer" } };
  await prompt("a");
  expect(await ask("tools/call", note)).toMatchObject({
    isError: true,
    content: [{ text: expect.stringContaining("which conversation") }],
  });

  await prompt("b");
  for (const session of ["a", "b"]) {
    const call = {
      tool_name: "mcp__plugin_tactful_tactful__note",
      tool_input: note.arguments,
      tool_use_id: `call-${session}`,
    };
    await hook(session, { hook_event_name: "PreToolUse", ...call });
  }
  expect(await ask("tools/call", { ...note, _meta: { "claudecode/toolUseId": "call-a" } })).toMatchObject({
    isError: false,
  });
  for (const session of ["a", "b"]) await hook(session, { hook_event_name: "Stop" });
  expect(await prompt("b")).not.toContain("lexer");
  expect(await prompt("a")).toContain("Look at the lexer");
});

test("reads a time in the zone and locale of whoever says it, and not of the daemon", async () => {
  const box = new Sandbox();
  await box.run(["daemon", "start"], { env: { TZ: "UTC", LANG: "en_US.UTF-8" } });
  const year = new Date().getFullYear() + 1;
  for (const [TZ, LC_TIME, when, due] of [
    ["America/New_York", "", `March 20 ${year} 9:00`, Date.UTC(year, 2, 20, 13)],
    ["America/New_York", "", `Feb 20 ${year} 9:00`, Date.UTC(year, 1, 20, 14)],
    ["MSK-3", "de_DE.UTF-8", `03/04/${year} 9:00`, Date.UTC(year, 3, 3, 6)],
  ]) {
    const { stdout } = await box.run(["remind", "--json", when, "Renew"], { env: { TZ, LC_TIME } });
    expect(JSON.parse(stdout).due).toBe(due);
  }

  const { ask } = await connect(box, { TZ: "Asia/Tokyo" });
  const timer = { name: "timer", arguments: { when: "at 3pm", text: "Poll" } };
  const call = {
    hook_event_name: "PreToolUse",
    tool_name: "mcp__plugin_tactful_tactful__timer",
    tool_input: timer.arguments,
  };
  await box.run(["hook", "claude-code"], {
    input: JSON.stringify({ session_id: "a", cwd: box.project, tool_use_id: "c", ...call }),
  });
  const { content } = await ask("tools/call", { ...timer, _meta: { "claudecode/toolUseId": "c" } });
  expect(content[0].text).toMatch(/\(\w+ 3:00\sPM\)/);
  const [{ due }] = await box.json(["reminders"]);
  expect(new Date(due).getUTCHours()).toBe(6);
});
