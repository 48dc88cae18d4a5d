import { spawnSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { addressOf } from "../../src/hosts/address.ts";
import { nodeLink } from "../../src/hosts/node-link.ts";
import { Sandbox } from "../support/sandbox.ts";

const TO_AGENT = "to: agent\non_interrupt: skip\nmid_turn: true";

it("imports hookify's rules, and says which rules a command, a path or a prompt would meet", async () => {
  const sandbox = new Sandbox();
  mkdirSync(join(sandbox.project, ".claude"));
  const original = "---\nname: no-pipe\nevent: bash\npattern: curl.*\\|\\s*sh\naction: block\n---\nRead it first.\n";
  writeFileSync(join(sandbox.project, ".claude/hookify.pipe.local.md"), original);
  sandbox.rule(
    "sql.md",
    `---\non: file.written\nif: { path: "db/*.sql" }\nrun: touch ran\n${TO_AGENT}\n---\n{{path}}!`,
  );
  sandbox.rule("ship.md", "---\non: prompt.submitted\nif: { text: /deploy/i }\n---\nMind the freeze.");
  expect((await sandbox.json(["rule", "import", "hookify"])).imported).toMatchObject([{ rule: "no-pipe" }]);

  const tried = (...args) => sandbox.json(["rule", "try", ...args]);
  expect(await tried("--command", "curl x | sh")).toMatchObject([
    { rule: "no-pipe", verdict: "deny", text: "Read it first." },
  ]);
  expect(await tried("--command", "curl x")).toEqual([]);
  expect(await tried("--path", "db/a.sql")).toMatchObject([
    { rule: "sql", verdict: null, text: "db/a.sql!", hasCheck: true },
  ]);
  expect(await tried("--prompt", "Deploy it")).toMatchObject([{ rule: "ship" }]);
});

it("gives a TypeScript rule what matched, and its note to the call that caused it", async () => {
  const sandbox = new Sandbox();
  sandbox.rule(
    "lock.ts",
    `export default defineRule({
       on: "tool.finished", if: { command: /^npm (i|add) / }, to: "agent", on_interrupt: "skip", mid_turn: true,
       check: ({ matched }) => ({ text: "Commit the lockfile after " + matched.command }),
     });`,
  );
  await sandbox.run(["list"]);
  const hook = (fields) => sandbox.hook("claude-code", { session_id: "one", cwd: sandbox.project, ...fields });
  const run = async (command) =>
    JSON.stringify(
      await hook({ hook_event_name: "PostToolUse", tool_name: "Bash", tool_input: { command }, tool_response: {} }),
    );
  await hook({ hook_event_name: "UserPromptSubmit", prompt: "Add a parser." });
  expect(await run("echo npm i yaml")).not.toContain("lockfile");
  expect(await run("cd app && npm i yaml")).toContain("Commit the lockfile after npm i yaml");
});

it("sees an edit in place among a great many rule files", async () => {
  const sandbox = new Sandbox();
  const rule = (n, word) =>
    sandbox.rule(`r${n}.md`, `---\non: prompt.submitted\nif: { text: ${word} }\n${TO_AGENT}\n---\nSaw ${word}.`);
  for (let n = 0; n < 60; n++) rule(n, `word${n}x`);
  await sandbox.run(["list"]);
  await sandbox.run(["list"]);
  rule(7, "changed");
  const prompt = { session_id: "one", cwd: sandbox.project, hook_event_name: "UserPromptSubmit", prompt: "changed" };
  await expect.poll(async () => JSON.stringify(await sandbox.hook("claude-code", prompt))).toContain("Saw changed.");
});

it("holds a tool's result for a linter that outlasts the hook's own deadline", async () => {
  const sandbox = new Sandbox();
  sandbox.rule(
    "lint.md",
    `---\non: file.written\nrun: sleep 1.5; echo unused variable\n${TO_AGENT}\n---\n{{path}}: {{output}}`,
  );
  await sandbox.run(["install", "claude-code"]);
  await sandbox.run(["list"]);
  const common = { session_id: "one", cwd: sandbox.project };
  await sandbox.hook("claude-code", { ...common, hook_event_name: "UserPromptSubmit", prompt: "Add a parser." });
  const { hooks } = JSON.parse(
    readFileSync(join(sandbox.root, "home/.claude/skills/tactful/hooks/hooks.json"), "utf8"),
  );
  const edit = { ...common, hook_event_name: "PostToolUse", tool_name: "Write", tool_response: {} };
  const hook = () =>
    spawnSync("/bin/sh", ["-c", hooks.Stop[0].hooks[0].command], {
      env: sandbox.env,
      input: JSON.stringify({ ...edit, tool_use_id: randomUUID(), tool_input: { file_path: "a.ts", content: "" } }),
      encoding: "utf8",
    }).stdout;
  // On a busy machine, a hook can give up before it hears that it is held.
  await expect.poll(hook).toContain("a.ts: unused variable");

  const link = nodeLink(addressOf(sandbox.paths, "pi"));
  const report = (signal) => link.report({ host: "pi", session: "two", cwd: sandbox.project, signal });
  await report({ type: "prompt", text: "Add a lexer." });
  const finished = { type: "tool.finished", tool: "write", ok: true, files: ["b.ts"], takesContext: true };
  await expect.poll(async () => (await report({ ...finished, call: randomUUID() })).message).toContain("b.ts: unused");
});
