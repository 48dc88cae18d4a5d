import { spawn } from "node:child_process";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import Database from "libsql";
import { expect, onTestFinished, test } from "vitest";
import { Sandbox } from "../support/sandbox.ts";
import { ClaudeTranscript } from "../support/transcript.ts";

/** An idle agent whose adapter, like the released one, neither spools nor resends. */
async function idleAgent({ hasTranscript = true, pid = undefined } = {}) {
  const box = new Sandbox();
  box.rule("ping.md", "---\non: ping\nto: agent\nmoment: wake\non_interrupt: deliver\n---\nCheck the build.\n");
  const transcript = new ClaudeTranscript(join(box.root, "transcript.jsonl"));
  const post = async (route, body) => json(await box.client().post(`/agents/${route}`, JSON.stringify(body)));
  const known = { host: "claude-code", session: "s", cwd: box.project, abilities: { wake: true } };
  const details = { pid, transcript: hasTranscript ? transcript.path : undefined };
  const report = (signal) => post("report", { report: { ...known, details, signal } });
  transcript.prompt("Fix the build");
  await report({ type: "prompt", text: "Fix the build" });
  transcript.stop("Done.");
  await report({ type: "stop", reply: "Done." });

  /** Resolves with the wake that comes of it, or with why there is none. */
  const ping = async () => {
    await box.run(["emit", "ping"]);
    let outcome: string | undefined;
    post("next", { conversation: "claude-code:s" }).then(
      ({ message }) => (outcome ??= message),
      () => {},
    );
    const held = async () => (await box.json(["why", "ping"])).find((each) => each.outcome === "held")?.reason;
    await expect.poll(async () => (outcome = (await held()) ?? outcome)).toBeDefined();
    return outcome;
  };
  return { box, transcript, report, ping };
}

function onDatabase(box, sql) {
  const database = new Database(box.paths.database, { timeout: 5000 });
  database.exec(sql);
  database.close();
}

test("an ordinary restart costs no wake when the transcript can vouch", async () => {
  const { box, ping } = await idleAgent();
  await box.run(["daemon", "stop"]);
  expect(await ping()).toContain("Check the build.");
});

test("an Esc that only the transcript knows of holds the wake", async () => {
  const { box, transcript, ping } = await idleAgent();
  await box.run(["daemon", "stop"]);
  transcript.prompt("Now the tests");
  transcript.interrupt();
  expect(await ping()).toBe("the agent was interrupted, so it waits for your next prompt");
});

test("so does one that the store refused", async () => {
  const { box, transcript, report, ping } = await idleAgent();
  onDatabase(box, "CREATE TRIGGER full BEFORE INSERT ON conversations BEGIN SELECT RAISE(ROLLBACK, 'full'); END");
  transcript.interrupt();
  expect(await report({ type: "interrupt" })).toHaveProperty("error");
  onDatabase(box, "DROP TRIGGER full");
  expect(await ping()).toBe("the agent was interrupted, so it waits for your next prompt");
});

test("if nobody can tell, the wake goes to the person, and then with their next prompt", async () => {
  const { box, report, ping } = await idleAgent({ hasTranscript: false });
  await box.run(["daemon", "stop"]);
  expect(await ping()).toContain("cannot tell whether you interrupted");
  const withheld = async () => (await box.json(["inbox"])).filter(({ rule }) => rule === "wake_withheld");
  await expect
    .poll(withheld)
    .toMatchObject([{ text: expect.stringMatching(/not woken.*cannot tell.*Check the build/) }]);
  expect((await report({ type: "prompt", text: "Go on" })).message).toContain("Check the build.");
  expect(await withheld()).toEqual([]);
});

test.each([
  ["with its start", `json_set(body, '$.pidStarted', 'another boot')`],
  [
    "without its start, by the released version",
    `json_set(json_remove(body, '$.pidStarted'), '$.lastSeenAt', ${Date.now() - 60_000})`,
  ],
])("an agent whose pid has gone to another program has crashed: stored %s", async (_, stored) => {
  const other = spawn("sleep", ["600"]);
  onTestFinished(() => void other.kill());
  const { box } = await idleAgent({ pid: other.pid });
  await box.run(["daemon", "stop"]);
  onDatabase(box, `UPDATE conversations SET body = ${stored}`);
  await expect.poll(() => box.json(["agents"])).toEqual([]);
});

test("an agent that was stored without its start, and still runs, stays", async () => {
  const host = spawn("sleep", ["600"]);
  onTestFinished(() => void host.kill());
  const { box, ping } = await idleAgent({ pid: host.pid });
  await box.run(["daemon", "stop"]);
  onDatabase(box, "UPDATE conversations SET body = json_remove(body, '$.pidStarted')");
  expect(await ping()).toContain("Check the build.");
});
