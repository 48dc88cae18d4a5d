import { rmSync } from "node:fs";
import { text } from "node:stream/consumers";
import { describe, expect, test } from "vitest";
import { writeHookRequest } from "../../src/hosts/hook-request.ts";
import { recorded } from "../fixtures/hosts/index.ts";
import { installedHook } from "../support/hooks.ts";
import { Sandbox } from "../support/sandbox.ts";

const rule = (on, moment, words) => `---\non: ${on}\nto: agent\nmoment: ${moment}\non_interrupt: skip\n---\n${words}\n`;

function withRules() {
  const box = new Sandbox();
  box.rule("style.md", rule("prompt.submitted", "next-prompt", "Mind the style."));
  box.rule("tests.md", rule("turn.ended", "continue", "Say which tests you ran."));
  return box;
}

const payload = (box, name, changes = {}) =>
  JSON.stringify(recorded("claude-code", name, { cwd: box.project, session_id: "s", prompt_id: "p1", ...changes }));

/** A daemon's first turn is its slowest, and on a busy machine a hook would rightly give up on it. */
async function warmUp(box) {
  for (const name of ["UserPromptSubmit", "Stop", "SessionEnd"]) {
    const request = writeHookRequest({ payload: payload(box, name, { session_id: "warm-up" }) });
    await text(await box.client().post("/hooks/claude-code", request));
  }
}

const SILENCE = { code: 0, stdout: "", stderr: "" };
const ways = {
  "tactful hook": (box, input, env) => box.run(["hook", "claude-code"], { input, env }),
  "the installed command": installedHook,
};

describe.each(Object.keys(ways))("%s", (way) => {
  async function setUp() {
    const box = withRules();
    await box.run(["install", "claude-code"]);
    await warmUp(box);
    const send = (input, env) => ways[way](box, input, env);
    return { box, send, hook: (name, changes) => send(payload(box, name, changes)) };
  }

  test("adds context to a prompt, and continues a turn once", async () => {
    const { hook } = await setUp();
    const { hookSpecificOutput } = JSON.parse((await hook("UserPromptSubmit")).stdout);
    expect(hookSpecificOutput).toEqual({
      hookEventName: "UserPromptSubmit",
      additionalContext: expect.stringContaining("Mind the style."),
    });
    expect(JSON.parse((await hook("Stop")).stdout)).toEqual({
      decision: "block",
      reason: expect.stringContaining("Say which tests you ran."),
    });
    expect(await hook("Stop.active")).toEqual(SILENCE);
  });

  test("does not continue a turn that was interrupted", async () => {
    const { hook } = await setUp();
    await hook("UserPromptSubmit");
    await hook("Interrupt");
    expect(await hook("Stop")).toEqual(SILENCE);
  });

  test("lets through what it cannot read", async () => {
    const { box, send, hook } = await setUp();
    for (const input of ["", "{", "null", "[1]", '{"session_id":7,"hook_event_name":"Stop"}']) {
      expect(await send(input)).toEqual(SILENCE);
    }
    expect(await hook("Stop", { hook_event_name: "FromTheFuture" })).toEqual(SILENCE);
    expect(await hook("Stop", { hook_event_name: "PostToolUse", tool_response: "x".repeat(9e6) })).toEqual(SILENCE);
    expect(await box.json(["agents"])).toEqual([]);
  });

  test("gives up on a daemon that hangs, which then hands nothing over", async () => {
    const { box, hook } = await setUp();
    const { pid } = await box.json(["daemon", "status"]);
    process.kill(pid, "SIGSTOP");
    expect(await hook("UserPromptSubmit")).toEqual(SILENCE);
    process.kill(pid, "SIGCONT");
    await expect.poll(() => box.json(["agents"])).toHaveLength(1);
    expect((await box.json(["why", "style"]))[0]).toMatchObject({ outcome: "queued", conversation: "claude-code:s" });
  });

  test("starts a daemon that was killed, but not one that was stopped", async () => {
    const { box, hook } = await setUp();
    const runs = async () => (await box.json(["daemon", "status"])).running;
    await box.kill();
    // This process stands for the host, and may not stop the daemon while its conversation lasts.
    await hook("SessionEnd");
    await expect.poll(runs).toBe(true);
    expect(await box.run(["daemon", "stop"])).toMatchObject({ code: 0 });
    expect(await hook("UserPromptSubmit")).toEqual(SILENCE);
    expect(await runs()).toBe(false);
  });

  test("tells which pane the agent is in, and nothing at all under TACTFUL_OFF", async () => {
    const { box, send } = await setUp();
    expect(await send(payload(box, "UserPromptSubmit"), { TACTFUL_OFF: "1" })).toEqual(SILENCE);
    expect(await box.json(["agents"])).toEqual([]);
    await send(payload(box, "UserPromptSubmit"), { TMUX: "/tmp/it's $here,9,0", TMUX_PANE: "%4" });
    expect(await box.json(["agents"])).toMatchObject([
      { host: "claude-code", state: "working", project: box.project, tmux: { socket: "/tmp/it's $here", pane: "%4" } },
    ]);
  });
});

test("the installed command works without curl, and stands down for the mod", async () => {
  const box = withRules();
  await box.run(["install", "claude-code"]);
  await warmUp(box);
  const prompt = payload(box, "UserPromptSubmit");
  expect(await installedHook(box, prompt, { CLAUDE_PID: "7", TACTFUL_MOD: "7" })).toEqual(SILENCE);

  box.write("bin/curl", "#!/bin/sh\nexit 127\n", 0o755);
  expect((await installedHook(box, prompt, { TACTFUL_MOD: "7" })).stdout).toContain("Mind the style.");
});

test("the installed command works with a curl that reads numbers in the person's locale, as before 7.87", async () => {
  const box = withRules();
  await box.run(["install", "claude-code"]);
  box.write("bin/curl", '#!/bin/sh\n[ "$LC_ALL" = C ] || exit 2\necho answered\n', 0o755);
  expect((await installedHook(box, "{}", { LC_ALL: "de_DE.UTF-8" })).stdout).toBe("answered\n");
});

test("the installed command blocks nothing once Tactful's files are gone", async () => {
  const box = withRules();
  await box.run(["install", "claude-code"]);
  await box.kill();
  rmSync(box.home, { recursive: true });
  expect(await installedHook(box, "")).toEqual(SILENCE);
});

test("a mistyped host is named, with an exit code that blocks nothing", async () => {
  const box = new Sandbox();
  await box.run(["daemon", "start"]);
  expect(await box.run(["hook", "codx"], { input: "{}" })).toMatchObject({
    code: 1,
    stdout: "",
    stderr: expect.stringContaining('Did you mean "codex"?'),
  });
});
