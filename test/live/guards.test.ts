import { existsSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { expect, test } from "vitest";
import { HOSTS } from "./support/index.ts";
import { setUp } from "./support/scenario.ts";

const guard = (verdict, text) =>
  `---\non: tool.requested\nif:\n  command: touch ${verdict}\nverdict: ${verdict}\n---\n${text}\n`;
const afterEdit = (path, more, text) =>
  `---\non: tool.finished\nif: { tool: edit, path: "${path}" }\nto: agent\non_interrupt: skip\nmid_turn: true\n${more}---\n${text}\n`;
const hookify = (name, event, pattern, action, text) =>
  `---\nname: ${name}\nenabled: true\nevent: ${event}\npattern: ${pattern}\naction: ${action}\n---\n${text}\n`;

const RULES = {
  "never.md": guard("deny", "That file must never exist."),
  "check-first.md": guard("ask", "That file is precious."),
  "careful.md": guard("warn", "That file is fragile."),
  "migration.md": afterEdit("migrations/**", "", "{{path}} must be reversible."),
  "lint.md": afterEdit("*.sh", "run: sleep 1; false\nwhen: failure\n", "The linter objects."),
};

test.each(HOSTS)("%s is denied, warned, reminded in time, and made to ask", async (host) => {
  const { lab, model, agent } = await setUp(host, RULES);
  lab.write(
    ".claude/hookify.a.local.md",
    hookify("no-imported", "bash", "touch\\s+imported", "block", "An import forbids it."),
  );
  lab.write(
    ".claude/hookify.b.local.md",
    hookify("no-logs", "file", "console\\.log", "warn", "An import dislikes logs."),
  );
  await lab.tactful("rule", "import", "hookify");
  const exists = (file) => existsSync(join(lab.project, file));
  const terminal = await agent.open();

  const steps = [
    [agent.shell("true && bash -c 'touch deny'"), "That file must never exist."],
    [agent.shell("touch imported"), "An import forbids it."],
    [agent.shell("touch warn"), "That file is fragile."],
    [agent.write("migrations/1.sql", "select 1;\n"), "migrations/1.sql must be reversible."],
    [agent.write("a.js", "console.log(1);\n"), "An import dislikes logs."],
    [agent.write("b.sh", "true\n"), "The linter objects."],
  ] as const;
  model.when("first job", ...steps.map(([reply]) => reply), "First is done.");
  await terminal.type("first job");
  await terminal.waitFor("First is done.");
  // Each text is first in the request that brings the result of its own call.
  const firstHeard = steps.map(([, text]) => model.turns.findIndex((turn) => turn.text.includes(text)));
  expect(firstHeard).toEqual([1, 2, 3, 4, 5, 6]);
  expect(["deny", "imported", "warn", "a.js"].filter(exists)).toEqual(["warn", "a.js"]);

  model.when("second job", agent.shell("touch ask"), "Second is done.");
  await terminal.type("second job");
  if (host === "codex" || host === "opencode") {
    await terminal.waitFor("Second is done.");
    expect([exists("ask"), model.turns.at(-1).fresh]).toEqual([
      false,
      expect.stringContaining("That file is precious."),
    ]);
    model.when("has allowed", agent.shell("touch ask"), "Allowed is done.");
    const { id } = (await lab.call("inbox")).find(({ rule }) => rule === "guard_asks");
    await lab.tactful("act", id, "allow");
    await terminal.waitFor("Allowed is done.");
  } else {
    await terminal.waitFor("That file is precious.");
    // A key that comes with the dialog is ignored.
    await delay(1000);
    expect(exists("ask")).toBe(false);
    terminal.press("Enter");
    await terminal.waitFor("Second is done.");
  }
  expect(exists("ask")).toBe(true);
  expect(await lab.tactful("why", "never")).toContain("denied");

  await lab.tactful("daemon", "stop");
  model.when("third job", agent.shell("touch deny"), "Third is done.");
  await terminal.type("third job");
  await terminal.waitFor("Third is done.");
  expect([exists("deny"), model.turns.at(-1).fresh]).toEqual([false, expect.stringContaining("must never exist")]);
});

test("pi is guarded when Tactful has started it", async () => {
  const { lab, model, agent } = await setUp("pi", RULES);
  Object.assign(agent.env, { TACTFUL_OFF: "1", TACTFUL_AGENT: "1" });
  model.when("first job", agent.shell("touch ask"));
  await agent.run("first job");
  expect([model.heard("That file is precious.").length, await lab.call("agents")]).toEqual([1, []]);
});

test.each(["claude-code", "gemini"])("%s without a terminal leaves the question to the inbox", async (host) => {
  const { lab, model, agent } = await setUp(host, RULES);
  model.when("first job", agent.shell("touch ask"));
  await agent.run("first job");
  expect(existsSync(join(lab.project, "ask"))).toBe(false);
  expect(await lab.call("inbox")).toContainEqual(expect.objectContaining({ rule: "guard_asks" }));
});
