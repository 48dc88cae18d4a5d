import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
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
