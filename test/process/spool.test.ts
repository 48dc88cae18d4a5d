import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import Database from "libsql";
import { describe, expect, test } from "vitest";
import { addressOf } from "../../src/hosts/address.ts";
import { MARK } from "../../src/hosts/install/contents.ts";
import { nodeLink } from "../../src/hosts/node-link.ts";
import { MOST_SPOOLED, spoolFolder } from "../../src/hosts/spool.ts";
import { recorded } from "../fixtures/hosts/index.ts";
import { installedHook } from "../support/hooks.ts";
import { Sandbox } from "../support/sandbox.ts";
import { ClaudeTranscript } from "../support/transcript.ts";

const SILENCE = { code: 0, stdout: "", stderr: "" };
const ways = {
  "tactful hook": (box, input, env) => box.run(["hook", "claude-code"], { input, env }),
  "the installed command": installedHook,
};

function onDatabase(box, work) {
  const database = new Database(box.paths.database, { timeout: 5000 });
  try {
    return work(database);
  } finally {
    database.close();
  }
}

const stored = (box, table) =>
  onDatabase(box, (database) => database.prepare(`SELECT body FROM ${table} ORDER BY rowid`).all()).map(({ body }) =>
    JSON.parse(body),
  );
const conversations = (box) => stored(box, "conversations");

/** What the daemon has on record, as "kind outcome". */
const boundaries = (box) =>
  stored(box, "events")
    .filter(({ kind }) => /^(conversation|prompt|turn)\./.test(kind))
    .map(({ kind, data, origin }) => `${kind} ${data.outcome ?? origin}`);

const spooled = (box) => readdirSync(spoolFolder(box.paths)).filter((name) => !name.startsWith("."));
const agents = (box) => box.client().call("agents", {});

function stateOnDisk(box) {
  const paths = readdirSync(box.paths.state, { recursive: true }).map((name) => join(box.paths.state, name));
  return paths
    .flatMap((path) => (statSync(path, { throwIfNoEntry: false })?.isFile() ? readFileSync(path, "latin1") : []))
    .join();
}

describe.each(Object.keys(ways))("%s", (way) => {
  async function setUp() {
    const box = new Sandbox();
    box.rule("tests.md", "---\non: turn.ended\nto: agent\nmoment: continue\non_interrupt: skip\n---\nRun the tests.\n");
    await box.run(["install", "claude-code"]);
    await box.run(["daemon", "start"]);
    const transcript = new ClaudeTranscript(join(box.root, 'it\'s "the" transcript.jsonl'));
    const known = { cwd: box.project, session_id: "s", prompt_id: "p1", transcript_path: transcript.path };
    const hook = async (name, changes = {}) => {
      const input = JSON.stringify(recorded("claude-code", name, { ...known, ...changes }));
      expect(await ways[way](box, input)).toEqual(SILENCE);
    };
    return { box, hook, transcript };
  }

  test("keeps each boundary through `daemon stop`, in order, with its time and without its words", async () => {
    const { box, hook, transcript } = await setUp();
    await box.run(["daemon", "stop"]);
    await hook("SessionStart.startup");
    await hook("UserPromptSubmit", { prompt: 'Paint it mauve, "cwd": "/vermilion"' });
    await hook("Stop", { hook_event_name: "PostToolUse", tool_input: { hook_event_name: "Stop", cwd: "ochre" } });
    await hook("Interrupt");
    await hook("UserPromptSubmit", { prompt_id: "p2", prompt: "<tactful>\nWake up, indigo.\n</tactful>" });
    await hook("UserPromptSubmit.task-notification", { prompt_id: "p2" });
    await hook("Stop", { prompt_id: "p2", last_assistant_message: "It is cerise now." });
    const endedBy = Date.now();
    expect(await box.json(["daemon", "status"])).toMatchObject({ running: false });
    expect(spooled(box)).toHaveLength(6);
    expect(stateOnDisk(box)).not.toMatch(/mauve|vermilion|ochre|indigo|cerise/);

    await box.run(["daemon", "start"]);
    const [agent] = conversations(box);
    expect(agent).toMatchObject({ halted: true, prompts: 1, transcript: transcript.path });
    expect(agent.turn.endedAt).toBeLessThanOrEqual(endedBy);
    expect(boundaries(box)).toEqual([
      ...["conversation.started agent", "prompt.submitted person", "turn.ended interrupted"],
      ...["prompt.submitted nudge", "prompt.submitted nudge", "turn.ended completed"],
    ]);
    await expect.poll(() => spooled(box)).toEqual([]);
  });

  test("ten stops at once launch one daemon, and all arrive", async () => {
    const { box, hook } = await setUp();
    await box.kill();
    const sessions = Array.from({ length: 10 }, (_, index) => `s${index}`);
    // Each start of the daemon's program leaves a line, also one that then finds the lock taken.
    const launches = join(box.root, "launches");
    const counter = box.write(
      "count.cjs",
      `const processes = require("node:child_process"), { spawn } = processes;
       processes.spawn = (program, argv, options) => {
         if (String(argv).endsWith("daemon.js")) require("node:fs").appendFileSync(${JSON.stringify(launches)}, "x");
         return spawn(program, argv, options);
       };
       require("node:module").syncBuiltinESMExports();`,
    );
    box.env.NODE_OPTIONS = `--require ${counter}`;
    await Promise.all(sessions.map((session_id) => hook("StopFailure", { session_id })));
    await expect.poll(() => boundaries(box).filter((each) => each === "turn.ended failed")).toHaveLength(10);
    expect(readFileSync(launches, "utf8")).toBe("x");
    await expect.poll(() => spooled(box)).toEqual([]);
  });

  test("a daemon that hangs gets each boundary once, though both the socket and the spool hold it", async () => {
    const { box, hook } = await setUp();
    const { pid } = await box.json(["daemon", "status"]);
    process.kill(pid, "SIGSTOP");
    await hook("UserPromptSubmit");
    await hook("Stop");
    await hook("Interrupt");
    expect(spooled(box)).toHaveLength(3);
    process.kill(pid, "SIGCONT");
    await expect.poll(() => spooled(box)).toEqual([]);
    expect(await agents(box)).toMatchObject([{ state: "interrupted", prompts: 1 }]);
    expect(boundaries(box).slice(1)).toEqual([
      "prompt.submitted person",
      "turn.ended completed",
      "turn.ended interrupted",
    ]);
  });

  test("a boundary that the store refuses arrives once it takes writes again", async () => {
    const { box, hook } = await setUp();
    await hook("UserPromptSubmit");
    await expect.poll(() => agents(box)).toHaveLength(1);
    const refusal = "CREATE TRIGGER refusal BEFORE INSERT ON conversations BEGIN SELECT RAISE(ROLLBACK, 'full'); END";
    onDatabase(box, (database) => database.exec(refusal));
    await hook("Interrupt");
    expect(await agents(box)).toMatchObject([{ state: "working" }]);
    onDatabase(box, (database) => database.exec("DROP TRIGGER refusal"));
    await expect.poll(() => agents(box), { timeout: 20_000 }).toMatchObject([{ state: "interrupted" }]);
  });

  test("a stop over 4 MB ends its turn, and the question that it ended on is taken from the transcript", async () => {
    const { box, hook, transcript } = await setUp();
    transcript.prompt("Dump the table");
    await hook("UserPromptSubmit");
    const reply = `${"A row of the table.\n".repeat(300_000)}\nShall I drop it now?`;
    transcript.stop(reply);
    await hook("Stop", { last_assistant_message: reply, background_tasks: [{ id: "1" }] });
    await expect
      .poll(() => conversations(box))
      .toMatchObject([{ turn: { outcome: "completed", asked: true, backgroundWork: true } }]);
    await expect.poll(async () => JSON.stringify(await box.json(["inbox"]))).toContain("Shall I drop it now?");
  });

  test("the spool keeps only the newest boundaries", async () => {
    const { box, hook } = await setUp();
    await box.run(["daemon", "stop"]);
    for (let index = 0; index < MOST_SPOOLED; index++) writeFileSync(join(spoolFolder(box.paths), `old${index}`), "");
    await hook("Interrupt");
    expect(spooled(box)).toHaveLength(MOST_SPOOLED);
    expect(await agents(box)).toMatchObject([{ state: "interrupted" }]);
    await expect.poll(() => spooled(box)).toEqual([]);
  });
});

test("an adapter's boundaries outlive its host, and arrive once if it sends them again", async () => {
  const box = new Sandbox();
  await box.run(["install", "pi"]);
  await box.run(["daemon", "stop"]);
  const link = nodeLink(addressOf(box.paths, "pi"));
  const report = (signal) => link.report({ host: "pi", session: "s", cwd: box.project, signal });
  await report({ type: "prompt", text: "Paint it mauve" });
  await report({ type: "interrupt" });
  await expect.poll(() => existsSync(spoolFolder(box.paths)) && spooled(box)).toHaveLength(2);
  expect(stateOnDisk(box)).not.toContain("mauve");

  expect(await agents(box)).toMatchObject([{ state: "interrupted", prompts: 1 }]);
  await report({ type: "ended" });
  await expect.poll(() => agents(box)).toEqual([]);
  expect(boundaries(box).slice(1)).toEqual([
    "prompt.submitted person",
    "turn.ended interrupted",
    "conversation.ended agent",
  ]);
});

test("the daemon refreshes its own script and bundle, and nothing that a host has the person trust", async () => {
  const box = new Sandbox({ homeName: "it's home" });
  await box.run(["install", "claude-code", "pi"], { env: { XDG_CONFIG_HOME: join(box.root, "it's\nconfig") } });
  await box.kill();
  const { script } = addressOf(box.paths, "claude-code");
  const [mod, hooks] = ["mod.js", "hooks.json"].map((name) => join(box.env.HOME, ".claude/skills/tactful/hooks", name));
  const extension = join(box.env.HOME, ".pi/agent/extensions/tactful.js");
  const read = (path) => readFileSync(path, "utf8");
  const current = [script, mod].map(read);
  writeFileSync(script, read(script).replace(/^case \$1 in.*/ms, ""));
  for (const path of [mod, hooks]) writeFileSync(path, MARK);
  writeFileSync(extension, "// Mine now.");

  await box.run(["daemon", "start"]);
  expect([script, mod, hooks, extension].map(read)).toEqual([...current, MARK, "// Mine now."]);
});
