import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { isAlive } from "../../src/system/processes.ts";
import { recorded } from "../fixtures/hosts/index.ts";
import { installedHook } from "../support/hooks.ts";
import { Sandbox } from "../support/sandbox.ts";

/** It outlasts a hook's patience and one beat of the hold, and reads a variable of the person's shell. */
const CHECK = 'touch began; sleep 4; echo "$SUITE fails"; test -e fixed';

const ways = {
  "tactful hook": (box, input) => box.run(["hook", "claude-code"], { input }),
  "the installed command": installedHook,
};

async function setUp() {
  const box = new Sandbox();
  const payload = (name, changes = {}) =>
    recorded("claude-code", name, { cwd: box.project, session_id: "s", prompt_id: "p1", ...changes });
  await box.run(["install", "claude-code"]);
  // A daemon's first turn is its slowest, and on a busy machine a hook would rightly give up on it.
  for (const name of ["UserPromptSubmit", "Stop", "SessionEnd"])
    await box.hook("claude-code", payload(name, { session_id: "warm-up" }));
  const set = await box.run(["goal", "--until", CHECK, "--tries", "3"], { env: { SUITE: "parser" } });
  expect(set.stdout).toContain("the next agent");
  await box.hook("claude-code", payload("UserPromptSubmit"));
  return { box, payload };
}

test.each(Object.keys(ways))("%s holds a stop for a goal's check", async (way) => {
  const { box, payload } = await setUp();
  const { stdout } = await ways[way](box, JSON.stringify(payload("Stop")));
  expect(JSON.parse(stdout)).toEqual({
    decision: "block",
    reason: expect.stringMatching(/Try 1\/3[\s\S]*\| parser fails/),
  });
  expect((await box.run(["statusline"])).stdout).toContain("try 1/3");

  writeFileSync(join(box.project, "fixed"), "");
  const last = await ways[way](box, JSON.stringify(payload("Stop", { stop_hook_active: true })));
  expect(last).toMatchObject({ code: 0, stdout: "" });
  const listed = JSON.parse((await box.run(["goal", "--json"])).stdout);
  expect(listed).toMatchObject([{ conversation: "claude-code:s", state: "passed", tries: 3, used: 1 }]);
});

test("an Esc lets a held stop go, with no continuation", async () => {
  const { box, payload } = await setUp();
  const stop = installedHook(box, JSON.stringify(payload("Stop")));
  await expect.poll(() => existsSync(join(box.project, "began"))).toBe(true);
  await box.hook("claude-code", payload("Interrupt"));
  expect(await stop).toEqual({ code: 0, stdout: "", stderr: "" });
  expect((await box.run(["goal"])).stdout).toContain("Esc");
});

test("a daemon that hangs lets a held stop go", async () => {
  const { box, payload } = await setUp();
  const { pid } = await box.client().call("ping", {});
  const stop = installedHook(box, JSON.stringify(payload("Stop")));
  await expect.poll(() => existsSync(join(box.project, "began"))).toBe(true);
  process.kill(pid, "SIGSTOP");
  expect(await stop.finally(() => process.kill(pid, "SIGCONT"))).toEqual({ code: 0, stdout: "", stderr: "" });
});

test("a check does not outlive a daemon that is killed, and the next runs it again", async () => {
  const { box, payload } = await setUp();
  await box.run(["goal", "--until", "test -e pid && exit; echo $$ >new; mv new pid; sleep 100"]);
  const stop = installedHook(box, JSON.stringify(payload("Stop")));
  await expect.poll(() => existsSync(join(box.project, "pid"))).toBe(true);
  await box.kill();
  await stop;
  await expect.poll(() => isAlive(Number(readFileSync(join(box.project, "pid"), "utf8")))).toBe(false);
  await expect.poll(() => box.json(["goal"])).toMatchObject([{ state: "passed" }]);
});
