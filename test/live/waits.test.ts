import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { expect, test } from "vitest";
import { setUp } from "./support/scenario.ts";

const options = [
  { label: "Postgres", description: "A server" },
  { label: "SQLite", description: "A file" },
];
const question = { question: "Which database?", header: "Database", options };
const ASKED = /asks in a dialog.*:\sWhich database\?\s1\. Postgres: A server\s2\. SQLite: A file$/;

const entriesOf = (lab) => async () => (await lab.call("inbox")).filter(({ rule }) => rule === "agent_waiting");

/** Hosts ignore a key that comes as soon as their dialog does. */
async function accept(terminal, shown) {
  await terminal.waitFor(shown);
  await delay(700);
  terminal.press("Enter");
}

test.each([
  ["claude-code", "AskUserQuestion", { multiSelect: false }, "Do you want"],
  ["codex", "request_user_input", { id: "database" }, "Would you like"],
  ["opencode", "question", {}, "Allow once"],
  ["gemini", "ask_user", { type: "choice" }, "Allow once"],
] as const)("%s has its question and its request for permission in the inbox", async (host, tool, extra, asking) => {
  const { lab, model, agent, conversations } = await setUp(host);
  const entries = entriesOf(lab);
  const risky = agent.askingPermission("echo made > made");
  model.when("first job", { tool, input: { questions: [{ ...question, ...extra }] } }, risky, "All done.");
  const terminal = await agent.open();
  if (host === "codex") {
    await terminal.type("/plan");
    await terminal.waitFor("Plan mode");
  }
  await terminal.type("first job");

  await expect.poll(entries).toMatchObject([{ text: expect.stringMatching(ASKED) }]);
  if (host === "gemini")
    await expect(lab.tactful("answer", (await entries())[0].id, "SQLite")).rejects.toThrow("agent's terminal");
  await accept(terminal, "A server");
  await expect.poll(entries).toMatchObject([{ text: expect.stringMatching(/permission.*: echo made > made$/) }]);
  expect(await conversations()).toMatchObject([{ state: "waiting", waitsFor: { kind: "permission", cut: false } }]);
  await accept(terminal, asking);
  await terminal.waitFor("All done.");
  await expect.poll(conversations).toMatchObject([{ state: "idle", waitsFor: null }]);
});

test("pi has another extension's dialog in the inbox, with the command that it holds up", async () => {
  const { lab, model, agent } = await setUp("pi");
  const entries = entriesOf(lab);
  lab.write(
    join(lab.home, ".pi/agent/extensions/a-gate.js"),
    `export default (pi) => pi.on("tool_call", async (_, { ui }) => void (await ui.confirm("Run it?", "Think first.")));`,
  );
  model.when("first job", agent.shell("sleep 60"));
  const terminal = await agent.open();
  await terminal.type("first job");
  await expect.poll(entries).toMatchObject([{ text: expect.stringMatching(/its terminal\):\sRun it\?\ssleep 60$/) }]);
  await accept(terminal, "Think first.");
  await expect.poll(entries).toEqual([]);
});

test.each([
  ["claude-code", ".claude/settings.json", "Do you want"],
  ["codex", ".codex/hooks.json", "Would you like"],
] as const)("%s is followed through a turn that someone else's stop hook continues", async (host, file, asking) => {
  const { lab, model, agent, conversations } = await setUp(host);
  const risky = agent.askingPermission("until test -e ../go; do sleep 0.2; done; echo made > made");
  const command = `grep -q '"stop_hook_active": *true' || echo '{"decision":"block","reason":"Check it again."}'`;
  const settings = host === "codex" ? {} : JSON.parse(readFileSync(join(lab.home, file), "utf8"));
  const hooks = { Stop: [{ hooks: [{ type: "command", command }] }] };
  lab.write(join(lab.home, file), JSON.stringify({ ...settings, hooks }));
  model.when("first job", "Done.").when("Check it again.", risky, "Awaiting your approval before I push it.");
  if (host === "codex") await agent.trustHooks();
  const terminal = await agent.open();
  await terminal.type("first job");

  await expect.poll(conversations).toMatchObject([{ state: "waiting", waitsFor: { kind: "permission" } }]);
  await accept(terminal, asking);
  // Only Claude Code tells of the approval while the command still runs.
  if (host === "claude-code") await expect.poll(conversations).toMatchObject([{ state: "working", waitsFor: null }]);
  lab.write(join(lab.project, "../go"), "");
  const closing = { kind: "question", text: expect.stringContaining("Awaiting your approval") };
  await expect.poll(conversations).toMatchObject([{ state: "waiting", waitsFor: closing }]);
});

test.each(["codex", "pi"] as const)("%s has the error that ended its turn in the inbox", async (host) => {
  const { lab, model, agent } = await setUp(host);
  model.when("first job", { status: 400 });
  await (await agent.open()).type("first job");
  await expect.poll(entriesOf(lab)).toMatchObject([{ text: expect.stringMatching(/an error:.*scripted failure/s) }]);
});
