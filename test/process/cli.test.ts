import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { closeSync, openSync, rmSync } from "node:fs";
import { text } from "node:stream/consumers";
import { describe, expect, it } from "vitest";
import { selfCommand } from "../../src/system/self.ts";
import { Sandbox } from "../support/sandbox.ts";

const STANDING = "---\nevery: 10m\n---\nIt holds.";

it("checks the project and prints its inbox when given no command", async () => {
  const sandbox = new Sandbox();
  sandbox.rule("mine.md", STANDING);
  sandbox.write("project/src/deep/file", "");
  expect((await sandbox.run(["-C", "project/src", "-C", "deep"], { cwd: sandbox.root })).stdout).toMatch(
    /1 +normal +It holds\./,
  );
  expect(await sandbox.json([])).toMatchObject([
    { id: "1", rule: "mine", project: sandbox.project, priority: "normal", actions: [] },
  ]);
  expect(await sandbox.json(["check"])).toEqual([{ rule: "mine", text: "It holds." }]);
  await sandbox.run(["dismiss", "1"]);
  expect(await sandbox.json([])).toEqual([]);
  expect((await sandbox.run(["why", "mine"])).stdout).toContain("you dismissed it");
  expect(sandbox.desktop()).toEqual([]);
});

it("throws the switches, and shows them", async () => {
  const sandbox = new Sandbox();
  sandbox.rule("mine.md", STANDING);
  const mine = async () => (await sandbox.json(["list"])).find(({ name }) => name === "mine");
  await sandbox.run(["toggle", "mine"]);
  expect(await mine()).toMatchObject({ state: "off" });
  await sandbox.run(["enable", "mine"]);
  expect((await sandbox.run(["snooze", "mine", "90"])).stdout).toContain("in 1h30m");
  expect(await mine()).toMatchObject({ state: "snoozed" });
  await sandbox.run(["reset"]);
  await sandbox.run(["focus", "25m"]);
  await sandbox.run([]);
  expect((await sandbox.run(["statusline"])).stdout).toBe("FOCUS 1\n");
  expect((await sandbox.run(["unfocus"])).stdout).toContain("1 nudge came in");
  await sandbox.run(["disable"]);
  expect(await sandbox.json(["status"])).toMatchObject({ enabled: false, focused: false });
});

it("interrupts on the desktop for a watched project, once", async () => {
  const sandbox = new Sandbox();
  sandbox.rule("mine.md", "---\nevery: 10m\n---\n-u <b>bold</b> $(false)");
  await sandbox.run(["watch"]);
  await expect.poll(() => sandbox.desktop()).toEqual([expect.stringMatching(/mine · project.*bold.*\$\(false\)/)]);
  rmSync(sandbox.project, { recursive: true });
  expect((await sandbox.run(["unwatch", sandbox.project], { cwd: sandbox.root })).code).toBe(0);
  expect((await sandbox.json(["status"], { cwd: sandbox.root })).watched).toEqual([]);
});

it("runs an action in the terminal, and passes its exit code on", async () => {
  const sandbox = new Sandbox();
  const action = (id: string, script: string) => ({ id, label: id, argv: ["sh", "-c", script] });
  const actions = JSON.stringify([action("fail", "exit 3"), action("work", "pwd")]);
  sandbox.rule(
    "mine.ts",
    `export default defineRule({ on: "ci.failed", check: ({ event }) => ({ text: event.data.job, actions: ${actions} }) });`,
  );
  await sandbox.run(["emit", "ci.failed", "job=lint"]);
  const [{ id, text }] = await sandbox.json(["inbox"]);
  expect(text).toBe("lint");
  expect((await sandbox.run(["act", id, "fail"])).code).toBe(3);
  expect(await sandbox.run(["act", id, "work"])).toMatchObject({ code: 0, stdout: `${sandbox.project}\n` });
  expect(await sandbox.json(["inbox"])).toEqual([]);
});

it("prints no control character raw, and colour only when asked", async () => {
  const sandbox = new Sandbox();
  const hostile = "a\u001b]0;title\u0007\u009b2J\u202eb";
  sandbox.rule("mine.md", `---\nevery: 10m\n---\n${hostile}`);
  const commands = [
    [],
    ["check"],
    ["inbox", "--json"],
    ["remind", "1h", hostile],
    ["reminders"],
    ["snooze", hostile],
    [hostile],
    ["inbox", `--${hostile}`],
  ];
  for (const args of commands) {
    const { stdout, stderr } = await sandbox.run(args);
    expect(stdout + stderr).toContain("title");
    expect((stdout + stderr).replaceAll("\n", "")).not.toMatch(/[\p{Cc}\u202e]/u);
  }
  expect((await sandbox.run(["list"], { env: { FORCE_COLOR: "1" } })).stdout).toContain("\u001b[");
  expect((await sandbox.run(["list"], { env: { FORCE_COLOR: "1", NO_COLOR: "1" } })).stdout).not.toContain("\u001b[");
});

it("takes --json at any level of a command", async () => {
  const sandbox = new Sandbox();
  for (const line of ["--json inbox", "--json todo list", "todo --json list"]) {
    expect((await sandbox.run(line.split(" "))).stdout).toBe("[]\n");
  }
  expect(JSON.parse((await sandbox.run(["--json", "daemon", "status"])).stdout)).toMatchObject({ running: true });
});

it("fails if its output cannot be written, but not if the reader has left", async () => {
  const sandbox = new Sandbox();
  const [node, ...args] = selfCommand("daemon", "status");
  const readOnly = openSync(sandbox.write("output", ""), "r");
  const failed = spawnSync(node, args, { env: sandbox.env, stdio: ["ignore", readOnly, "pipe"], encoding: "utf8" });
  closeSync(readOnly);
  expect(failed).toMatchObject({ status: 1, stderr: expect.stringContaining("could not be written") });

  const unread = spawn(node, args, { env: sandbox.env });
  unread.stdout.destroy();
  expect(await once(unread, "exit")).toEqual([0, null]);
});

it("refuses a typo with the nearest valid value, and changes nothing", async () => {
  const sandbox = new Sandbox();
  const typos = [
    [["snooze", "uncomitted_changes"], "uncommitted_changes"],
    [["snooze", "tests_stale", "5 minuts"], "5m"],
    [["disable", "test_stale"], "tests_stale"],
    [["focus", "1x"], "1m"],
    [["remind", "30", "Tea"], "30m"],
    [["inbx"], "inbox"],
  ];
  const before = [await sandbox.json(["list"]), await sandbox.json(["status"])];
  for (const [args, nearest] of typos) {
    expect(await sandbox.run(args)).toMatchObject({
      code: 1,
      stdout: "",
      stderr: expect.stringContaining(`Did you mean "${nearest}"?`),
    });
  }
  expect([await sandbox.json(["list"]), await sandbox.json(["status"])]).toEqual(before);
  expect(await sandbox.json(["reminders"])).toEqual([]);
});

describe("a bad config", () => {
  it("fails a command, with the file and the line, until it is fixed", async () => {
    const sandbox = new Sandbox();
    const file = sandbox.config('[git]\ncommit_afer = "2h"');
    expect(await sandbox.run(["remind", "1h", "Tea"])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining(`${file}:2:`),
    });
    expect(await sandbox.run(["doctor"])).toMatchObject({ code: 1, stdout: expect.stringContaining('"commit_after"') });
    sandbox.config('\ufeff[git]\r\ncommit_after = "2h"\r\n');
    expect([await sandbox.json(["reminders"]), await sandbox.json(["inbox"])]).toEqual([[], []]);
  });

  it("saved while the daemon runs leaves the last good one in force, and is reported once", async () => {
    const sandbox = new Sandbox();
    const priority = async () => (await sandbox.json(["list"])).find(({ name }) => name === "tests_stale").priority;
    sandbox.config('[rules.tests_stale]\npriority = "high"');
    expect(await priority()).toBe("high");
    for (let save = 0; save < 2; save++) {
      sandbox.config('[rules.tests_stale]\npriority = "critcal"');
      expect(await priority()).toBe("high");
    }
    expect((await sandbox.json(["why", "health"])).filter(({ outcome }) => outcome === "notified")).toHaveLength(1);
    sandbox.config('[rules.tests_stale]\npriority = "critical"');
    expect(await priority()).toBe("critical");
    expect(await sandbox.json(["inbox"])).toEqual([]);
  });
});

it("says nothing when the prompt has stopped reading its status line", async () => {
  const sandbox = new Sandbox();
  await sandbox.run(["focus", "25m"]);
  const [node, ...args] = selfCommand("statusline");
  const child = spawn(node, args, { env: sandbox.env, cwd: sandbox.project });
  child.stdout.destroy();
  expect(await Promise.all([text(child.stderr), once(child, "exit")])).toEqual(["", [0, null]]);
});

it("hands saved code to the Node that saved it, and to no other release", () => {
  const spy = `vm.Script = new Proxy(vm.Script, { construct(Script, [source, options]) {
      const script = new Script(source, options);
      console.log(script.cachedDataRejected === false ? "saved" : "compiled");
      return script;
    } });
    require(${JSON.stringify(selfCommand()[1])}).load("statusline");`;
  const run = (first: string) => spawnSync(process.execPath, ["-e", first + spy], { encoding: "utf8" }).stdout;
  expect(run("")).toBe("saved\n");
  expect(run('Object.defineProperty(process, "version", { value: "v20.19.0" });')).toBe("compiled\n");
});
