import { once } from "node:events";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { describe, expect, it } from "vitest";
import { post } from "../../src/client/http.ts";
import { openStore } from "../../src/store/index.ts";
import { startHost } from "../support/agent-shell.ts";
import { Sandbox } from "../support/sandbox.ts";

const REFUSED = { code: 1, stderr: expect.stringMatching(/Ask the user.*use another terminal/s) };
const PROMPT = { type: "prompt", text: "Go on." };

async function withAgent(hostName = "codex") {
  const sandbox = new Sandbox();
  const host = startHost(sandbox);
  const agent = host.conversation(hostName, "first");
  await agent.report(PROMPT);
  const send = (path: string, body: object) =>
    post(sandbox.paths.socket, path, JSON.stringify(body), { caller: `pid=${host.child.pid}` });
  /** A request from the host's own process. */
  const request = async (path: string, body: object) => JSON.parse((await (await send(path, body)).toArray()).join(""));
  return { sandbox, host, agent, send, request };
}

const SEEN = `export default { on: ["ping", "tests.passed"], check: ({ event }) =>
  ({ key: event.id, text: [event.kind, event.origin, event.conversation].join(" ") }) };`;

const texts = async (sandbox: Sandbox) => (await sandbox.client().call("inbox", {})).map(({ text }) => text).sort();

describe("an agent's shell", () => {
  it("cannot answer another agent's question, however the command is started", async () => {
    const { sandbox, host } = await withAgent();
    const asker = startHost(sandbox).conversation("pi", "asker");
    await asker.report(PROMPT);
    await asker.call("ask", { question: "Drop the table?" });
    const [{ id }] = await sandbox.json(["inbox"]);
    const answer = `tactful answer ${id} Yes, drop it`;
    const bare = `env -i PATH="$PATH" HOME="$HOME" TACTFUL_HOME="$TACTFUL_HOME"`;
    const orphaned = `p=$$; (while kill -0 $p 2>/dev/null; do sleep 0.05; done; nohup ${answer}) &`;

    expect(await host.shell(answer)).toMatchObject(REFUSED);
    expect(await host.shell(`${bare} sh -c '(${answer})'`)).toMatchObject(REFUSED);
    expect((await host.shell(orphaned, { CODEX_THREAD_ID: "first" })).stderr).toEqual(REFUSED.stderr);
    expect((await host.shell(orphaned, {}, { detached: false })).stderr).toEqual(REFUSED.stderr);
    expect(await sandbox.json(["answer"])).toHaveLength(1);
    expect(await sandbox.run(["answer", id, "No"])).toMatchObject({ code: 0 });
  });

  it("is refused every command of the daemon's that does not say otherwise", async () => {
    const { request } = await withAgent();
    const closed = `act act.finish dismiss snooze inbox.snooze reset switch focus unfocus watch forget trust.grant
      trust.revoke forge.resolve forge.add forge.prove forge.remove forge.retry restart.prepare restart.resume reminders.add reminders.cancel`;
    for (const name of closed.split(/\s+/)) {
      expect([name, await request(`/v1/call/${name}`, {})]).toEqual([name, { error: REFUSED.stderr }]);
    }
    const open = "inbox check list why stats status agents doctor statusline threads.list forge.list forge.log";
    for (const name of open.split(" ")) expect(await request(`/v1/call/${name}`, {})).toHaveProperty("result");
  });

  it("cannot install, or stop the daemon, even one that hangs", async () => {
    const { sandbox, host } = await withAgent();
    expect(await host.shell("tactful install pi")).toMatchObject(REFUSED);
    expect(await host.shell("tactful install pi --dry-run")).toMatchObject({ code: 0 });
    process.kill((await sandbox.client().call("ping", {})).pid, "SIGSTOP");
    expect(await host.shell("tactful daemon stop")).toMatchObject(REFUSED);
    expect(existsSync(sandbox.paths.stopped)).toBe(false);
  });

  it("cannot stop the daemon from where it does not see its own process tree", async () => {
    const { sandbox, host } = await withAgent();
    writeFileSync(sandbox.paths.liveAgents, "[]");
    expect(await host.shell("tactful daemon stop", { CODEX_THREAD_ID: "first" })).toMatchObject(REFUSED);
  });

  it("does not undo `daemon stop`, even if the agent began afterwards", async () => {
    const { sandbox, host } = await withAgent();
    await sandbox.json(["daemon", "stop"]);
    expect(await host.shell("tactful inbox")).toMatchObject(REFUSED);
    expect(await host.shell("tactful daemon start --foreground")).toMatchObject(REFUSED);
    expect(await startHost(sandbox).shell("tactful inbox", { PI_SESSION_ID: "new" })).toMatchObject(REFUSED);
    expect(await sandbox.json(["daemon", "status"])).toMatchObject({ running: false });
    expect(await sandbox.run(["inbox"])).toMatchObject({ code: 0 });
  });

  it("lends its PATH neither to a running daemon nor to one that it starts", async () => {
    const { sandbox, host } = await withAgent();
    sandbox.rule("probe.md", '---\nmanual: true\nrun: echo "$PATH"\n---\n{{output}}');
    const probe = async () => JSON.parse((await host.shell("PATH=/agents:$PATH tactful check probe --json")).stdout);
    expect(await probe()).toMatchObject([{ text: sandbox.env.PATH }]);
    await sandbox.kill();
    expect(await probe()).toMatchObject([{ text: sandbox.env.PATH }]);
  });

  it("emits as its own conversation among several in one process, and as a nudge in a turn of Tactful's", async () => {
    const { sandbox, host, agent } = await withAgent();
    sandbox.rule("seen.mjs", SEEN);
    sandbox.rule(
      "more.md",
      "---\non: turn.ended\nto: agent\nmoment: continue\non_interrupt: skip\n---\nOne more thing.",
    );
    await host.conversation("codex", "second").report(PROMPT);
    await host.shell("tactful tested", { CODEX_THREAD_ID: "second" });
    expect(await agent.report({ type: "stop", reply: "Done." })).toHaveProperty("message");
    await agent.report({ type: "tool.started", tool: "Bash", call: "a" });
    await host.shell("tactful emit ping", { CODEX_THREAD_ID: "first" });
    expect(await texts(sandbox)).toEqual(["ping nudge codex:first", "tests.passed agent codex:second"]);
  });

  it("opens a face that shows, and does nothing else", async () => {
    const { sandbox, send, request } = await withAgent();
    sandbox.rule("probe.md", "---\nmanual: true\nrun: echo on\n---\n{{output}}");
    const profile = { cwd: sandbox.project, settings: { rules: { probe: { enabled: false } } } };
    const stream = await send("/v1/faces", { id: "its", kind: "editor", profile });
    const [line] = await once(
      createInterface({ input: stream.on("error", () => {}) }).on("error", () => {}),
      "line",
    );
    expect(JSON.parse(line).type).toBe("view");
    expect(await sandbox.json(["list"])).toContainEqual(expect.objectContaining({ name: "probe", enabled: true }));
    expect(await request("/v1/faces/its/claim", {})).toEqual({ error: REFUSED.stderr });
    stream.destroy();
  });
});

it("takes the program that hosts an agent for the person, and a terminal whose agent has gone", async () => {
  const { sandbox, host } = await withAgent();
  await expect(sandbox.client().call("focus", {})).resolves.toBeDefined();
  host.child.kill();
  await once(host.child, "exit");
  expect(await sandbox.run(["unfocus"], { env: { CODEX_THREAD_ID: "first" } })).toMatchObject({ code: 0 });
});

describe("a program that a rule starts", () => {
  it("goes on the chain of events that led to it, which has an end", async () => {
    const { sandbox } = await withAgent();
    const log = join(sandbox.root, "errors");
    sandbox.rule(
      "again.md",
      `---\non: todo.changed\ntimeout: 1m\nrun: tactful todo add "Step $$" 2>>${log}\n---\nAdded.`,
    );
    await sandbox.run(["todo", "add", "First"]);
    await expect.poll(() => existsSync(log) && readFileSync(log, "utf8"), { timeout: 60_000 }).toMatch(/in a chain/);
    expect(await sandbox.client().call("todo.list", {})).toHaveLength(8);
  });

  it("keeps the person's other commands, and neither answers nor grants a turn", async () => {
    const { sandbox, agent } = await withAgent();
    await agent.call("ask", { question: "Drop the table?" });
    const [{ id }] = await sandbox.json(["answer"]);
    const commands = [
      `answer ${id} Yes`,
      "restart prepare",
      "remind --agent every 1m Go",
      "remind 1h Tea",
      "todo add A",
    ];
    const script = commands.map((each) => `tactful ${each} >/dev/null 2>&1; printf $?`).join("; ");
    sandbox.rule("shell.md", `---\nmanual: true\ntimeout: 1m\nrun: ${script}\n---\n{{output}}`);
    sandbox.rule(
      "code.ts",
      `import { execFile } from "node:child_process";
       export default { manual: true, timeout: "1m", check: () => new Promise((resolve) =>
         execFile("tactful", ["answer", "${id}", "Yes"], (_, __, text) => resolve({ text }))) };`,
    );

    expect(await sandbox.run(["check", "shell"])).toMatchObject({ stdout: expect.stringContaining("11000") });
    expect((await sandbox.run(["check", "code"])).stdout).toContain("a program that a rule started");
    expect(await sandbox.json(["answer"])).toHaveLength(1);
    await sandbox.kill();
    const store = openStore(sandbox.paths.database);
    expect(store.conversations.get(agent.id).grants ?? []).toEqual([]);
    store.close();
  });
});
