import { spawn } from "node:child_process";
import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { daemonStatus } from "../../src/client/lifecycle.ts";
import { guardFiles, isUnguarded } from "../../src/hosts/guards/files.ts";
import { writeHookRequest } from "../../src/hosts/hook-request.ts";
import { Sandbox } from "../support/sandbox.ts";

const guard = (command, verdict = "deny", more = "") =>
  `---\non: tool.requested\nif: { command: ${command} }\nverdict: ${verdict}\n${more}---\nNot {{command}}.\n`;
const payload = (cwd, command) =>
  JSON.stringify(
    { session_id: "s", cwd, hook_event_name: "PreToolUse", tool_name: "Bash", tool_input: { command } },
    null,
    1,
  );
const decisionIn = (output) => output && JSON.parse(output).hookSpecificOutput.permissionDecision;

/** The commands are only text: nothing runs them. */
async function installed() {
  const box = new Sandbox();
  await box.json(["install", "claude-code"]);
  const { hooks } = JSON.parse(readFileSync(join(box.env.HOME, ".claude/skills/tactful/hooks/hooks.json"), "utf8"));
  async function run(command, { cwd = box.project, env = {} } = {}) {
    const child = spawn("/bin/sh", ["-c", hooks.PreToolUse[1].hooks[0].command], { env: { ...box.env, ...env } });
    child.stdin.on("error", () => {}).end(payload(cwd, command));
    const [code, output] = await Promise.all([new Promise((done) => child.on("exit", done)), text(child.stdout)]);
    expect(code).toBe(0);
    return output;
  }
  const verdict = async (command, options?) => decisionIn(await run(command, options));
  const settled = () =>
    expect.poll(async () => (await run("ls")) === "" && isUnguarded(guardFiles(box.paths), box.project)).toBe(true);
  return { box, run, verdict, settled };
}

test("without a guard nothing is started, and the first one counts for the very next call", async () => {
  const { box, verdict, settled } = await installed();
  box.rule("first.md", "---\non: turn.ended\n---\nNo guard.\n");
  await settled();
  const started = box.write("started", "");
  for (const program of ["curl", "cat", "head", "sh", "sleep", "date"])
    box.write(`spies/${program}`, `#!/bin/sh\necho ${program} >> ${started}\n`, 0o755);
  expect(await verdict("git push", { env: { PATH: join(box.root, "spies") } })).toBe("");
  expect(readFileSync(started, "utf8")).toBe("");

  box.rule("first.md", guard("git push"));
  expect(await verdict("git push")).toBe("deny");
  expect(await verdict("git push", { env: { TACTFUL_OFF: "1" } })).toBe("");
  expect(await verdict("git push", { env: { PATH: join(box.root, "nothing") } })).toBe("deny");
  expect(decisionIn((await box.run(["hook", "claude-code"], { input: payload(box.project, "git push") })).stdout)).toBe(
    "deny",
  );

  await box.run(["disable", "first"]);
  await settled();
  await box.run(["enable", "secret_files"]);
  expect(await verdict("cat .env")).toBe("ask");
});

test("a project's guard counts once it is trusted, there alone, with or without the daemon", async () => {
  const { box, verdict, settled } = await installed();
  box.write("project/.tactful/rules/push.md", guard("git push"));
  await settled();
  expect(await verdict("git push")).toBe("");
  await box.trust();
  expect([await verdict("git push"), await verdict("git push", { cwd: box.env.HOME })]).toEqual(["deny", ""]);
  await box.json(["daemon", "stop"]);
  expect(await verdict("git push")).toBe("deny");
  box.write("project/.tactful/rules/push.md", guard("git pull"));
  expect(await verdict("git pull")).toBe("");
});

test("Markdown guards hold while the daemon is hung, stopped or dead, and are counted afterwards", async () => {
  const { box, verdict } = await installed();
  box.rule("push.md", guard("git push").replaceAll("\n", "\r\n"));
  box.rule("lifted.md", guard("git pull"));
  box.rule("scan.md", guard("git commit", "ask", 'run: "true"\nwhen: failure\non_error: deny\n'));
  await box.run(["snooze", "lifted", "1h"]);

  const { pid } = daemonStatus(box.paths);
  process.kill(pid, "SIGSTOP");
  onTestFinished(() => void (daemonStatus(box.paths).pid === pid && process.kill(pid, "SIGCONT")));
  expect(await Promise.all(["git push", "git pull", "git commit"].map((line) => verdict(line)))).toEqual([
    "deny",
    "",
    "deny",
  ]);
  await box.kill();
  expect(await verdict("git push")).toBe("deny");

  await box.json(["status"]);
  await box.json(["daemon", "stop"]);
  box.rule("new.md", guard("git tag", "ask"));
  expect(await verdict("git tag v1")).toBe("ask");
  expect(daemonStatus(box.paths).running).toBe(false);
  expect(await box.json(["stats"])).toEqual(
    expect.arrayContaining([
      expect.objectContaining({ rule: "push", shown: 2 }),
      expect.objectContaining({ rule: "new", shown: 1 }),
    ]),
  );
});

test("a guard with code may take longer than a hook usually waits", async () => {
  const { box, verdict } = await installed();
  box.rule(
    "slow.ts",
    `import { defineRule } from "tactful";
    export default defineRule({ on: "tool.requested", timeout: "15s",
      check: () => new Promise((done) => setTimeout(done, 1500, { verdict: "ask", text: "Sure?" })) });`,
  );
  await box.json(["list"]);
  expect(await verdict("ls")).toBe("ask");
});

test("a hook whose script is gone lets the call go", async () => {
  const { box, run } = await installed();
  await box.json(["daemon", "stop"]);
  rmSync(join(box.paths.state, "hosts"), { recursive: true });
  expect(await run("git push")).toBe("");
});

test("doctor names Codex's hook for guards while it is untrusted", async () => {
  const box = new Sandbox();
  await box.json(["install", "codex"]);
  const config = readFileSync(join(box.env.HOME, ".codex/config.toml"), "utf8");
  const diagnosis = async (...groups) => {
    const states = groups.map(
      (n) => `[hooks.state."tactful@tactful:hooks/hooks.json:pre_tool_use:${n}:0"]\ntrusted_hash = "x"\n`,
    );
    box.write("home/.codex/config.toml", [config, ...states].join("\n"));
    return (await box.run(["doctor"])).stdout;
  };
  expect(await diagnosis(0)).toContain("PreToolUse");
  expect(await diagnosis(0, 1)).not.toContain("PreToolUse");
});

test("install suggests the ready-made rules, and a copy of an example may still take the name of one", async () => {
  const box = new Sandbox();
  const suggested = (await box.run(["install", "pi"])).stdout
    .split("Ready to")[1]
    .match(/(?<=^ {2})[a-z_]+(?= {2,}(ask|deny|tell))/gm);
  const off = (await box.json(["list"])).filter(({ enabled }) => !enabled).map(({ name }) => name);
  expect(suggested).toHaveLength(5);
  expect(off).toEqual(expect.arrayContaining(suggested));
  await box.json(["rule", "new", "stuck", "--from", "failing-command"]);
  expect(await box.json(["list"])).toContainEqual(
    expect.objectContaining({ name: "stuck", state: "on", to: "person" }),
  );
});

test("guards hold for an agent that Tactful starts, which has nobody to ask and is no conversation", async () => {
  const { box, verdict } = await installed();
  box.rule("push.md", guard("git push", "ask"));
  expect(await verdict("git push", { env: { TACTFUL_OFF: "1", TACTFUL_AGENT: "1" } })).toBe("deny");
  expect(await box.json(["agents"])).toEqual([]);
});

test("replay shows what a guard would have said", async () => {
  const box = new Sandbox();
  const row = (type, content, n) =>
    JSON.stringify({
      type,
      sessionId: "s",
      uuid: `u${n}`,
      cwd: box.project,
      timestamp: `2026-01-05T09:00:0${n}Z`,
      message: { role: type, content },
    });
  const rows = [
    row("user", "Ship it", 1),
    row("assistant", [{ type: "tool_use", id: "c", name: "Bash", input: { command: "git push" } }], 2),
    row("user", [{ type: "tool_result", tool_use_id: "c", content: "ok" }], 3),
  ];
  const files = [box.write("chat.jsonl", `${rows.join("\n")}\n`), "--rule", box.write("push.md", guard("git push"))];
  const { timeline } = await box.json(["replay", ...files]);
  expect(timeline).toContainEqual(expect.objectContaining({ type: "denied", rule: "push", text: "Not git push." }));
});

test("a question is a denial where the host might not put it", async () => {
  const box = new Sandbox();
  box.rule("push.md", guard("git push", "ask"));
  const verdictOf = async (host, permission_mode) => {
    const request = writeHookRequest({
      payload: JSON.stringify({ ...JSON.parse(payload(box.project, "git push")), permission_mode }),
    });
    let answer = "held";
    for (let path = "guard"; answer === "held"; path = "guard/held")
      answer = await text(await box.client().post(`/hooks/${host}/${path}?sender=1`, request));
    return decisionIn(answer);
  };
  expect(await verdictOf("claude-code", "auto")).toBe("ask");
  expect(await verdictOf("claude-code", "bypassPermissions")).toBe("deny");
  expect(await verdictOf("claude-code", "dontAsk")).toBe("deny");
  expect(await verdictOf("codex", "default")).toBe("deny");
});

test("you are told when a guard stops nothing: at once if it breaks, and by the command that lifts it", async () => {
  const box = new Sandbox();
  const tried = async () => (await box.run(["rule", "try", "--command", "git push"])).stderr;
  const told = async () => (await box.json(["inbox"])).map(({ priority, text }) => `${priority} ${text}`).sort();
  box.rule("push.md", guard("git push"));
  await box.run(["enable", "unsaved_work"]);
  expect(await tried()).toBe("");

  await box.run(["snooze", "push", "2", "hours"]);
  expect(await tried()).toContain("The rule push would meet this, but is snoozed.");
  await box.run(["reset", "push"]);
  expect((await box.run(["disable"])).stderr).toMatch(/stop nothing: .*push/);
  expect(await tried()).toContain("Tactful is disabled");
  await box.run(["enable"]);
  expect((await box.run(["daemon", "stop"])).stderr).toContain("these guards stop nothing: unsaved_work.");

  box.rule("push.md", guard("git push", "deny", "descripton: x\n"));
  box.rule("note.md", "---\non: turn.endd\n---\nNo guard.\n");
  await expect
    .poll(told)
    .toEqual([
      expect.stringMatching(/^low The rule note is broken: /),
      expect.stringMatching(/^normal The rule push is broken, so it stops nothing: /),
    ]);
});

test("a change that takes trust from a project's guard interrupts", async () => {
  const box = new Sandbox();
  box.write("project/package.json", "{}");
  box.write("project/.tactful/rules/push.md", guard("git push"));
  await box.trust();
  box.write("project/.tactful/config.toml", "");
  expect((await box.run(["rule", "try", "--command", "git push"])).stderr).toContain("`tactful trust`");
  await expect.poll(() => box.json(["inbox"])).toMatchObject([{ rule: "health", priority: "normal" }]);
});
