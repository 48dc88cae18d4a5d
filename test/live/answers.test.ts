import { existsSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { expect, test } from "vitest";
import { addPhone, ignoredReplies, noticeWith } from "./support/away.ts";
import { NEOVIMS, Neovim } from "./support/neovim.ts";
import { setUp } from "./support/scenario.ts";

const GUARD = "---\non: tool.requested\nif:\n  command: touch\nverdict: ask\n---\nThat file is precious.\n";
const options = [
  { label: "Postgres", description: "A server" },
  { label: "SQLite", description: "A file" },
];
const question = { question: "Which database?", header: "Database", options };
const delegation = {
  "claude-code": { tool: "Agent", input: { description: "Look", prompt: "look around" } },
  codex: { tool: "multi_agent_v1.spawn_agent", input: { message: "look around" } },
  opencode: { tool: "task", input: { description: "Look", prompt: "look around", subagent_type: "general" } },
};

test.each([
  ["claude-code", "Do you want", "AskUserQuestion", { multiSelect: false }],
  ["codex", "Would you like", "request_user_input", { id: "database" }],
  ["opencode", "Allow once", "question", {}],
  ["pi", "Allow this call?"],
] as const)("%s is answered from the phone, the inbox or its terminal", async (host, dialog, tool?, extra?) => {
  const { lab, model, agent } = await setUp(host, host === "pi" ? { "check-first.md": GUARD } : {});
  const exists = (file) => existsSync(join(lab.project, file));
  const risky = (command) => (host === "pi" ? agent.shell(command) : agent.askingPermission(command));
  const entries = async () => (await lab.call("inbox")).filter(({ rule }) => rule === "agent_waiting");
  const call = risky("");
  const running = (command) => ({ ...call, input: { ...call.input, ...agent.shell(command).input } });
  const { phone } = await addPhone(lab);
  const terminal = await agent.open();
  /** Has the agent ask to run a command, and walks away. */
  const ask = async (name, command = `touch ${name}`) => {
    model.when(`job ${name}`, running(command), `Over with ${name}.`);
    await terminal.type(`job ${name}`);
    await terminal.waitFor(dialog);
    await lab.call("away", {});
    return noticeWith(phone, command);
  };

  const first = await ask("allowed");
  expect(first.actions.map(({ label }) => label)).toEqual(["Allow", "Deny"]);
  await phone.press(first, "Allow");
  await terminal.waitFor("Over with allowed.");
  expect(exists("allowed")).toBe(true);
  expect(await lab.tactful("why", "agent_waiting")).toContain("allow from ntfy");

  // It is asked again, so the leave was for one call. The old button does nothing for the new request.
  const second = await ask("denied");
  await phone.press(first, "Allow");
  await expect.poll(() => ignoredReplies(lab)).toBe(1);
  await phone.press(second, "Deny");
  await terminal.waitFor("Over with denied.");
  expect([exists("denied"), model.turns.at(-1).fresh]).toEqual([
    false,
    expect.stringMatching(/denied|reject|not allow/),
  ]);

  const third = await ask("local", "touch local; until test -e go; do sleep 0.2; done");
  // Hosts ignore a key that comes as soon as their dialog does.
  await delay(700);
  terminal.press("Enter");
  await expect.poll(() => phone.shown()).toEqual([]);
  expect(await entries()).toEqual([]);
  await phone.press(third, "Deny");
  await expect.poll(() => ignoredReplies(lab)).toBe(2);
  lab.write("go", "");
  await terminal.waitFor("Over with local.");
  expect(exists("local")).toBe(true);

  // The dialog outlives the daemon, and the next daemon can answer it.
  await ask("later");
  await lab.tactful("daemon", "stop");
  await lab.tactful("daemon", "start");
  await terminal.waitFor(dialog);
  expect(await lab.tactful("act", (await entries())[0].id, "allow")).toContain("this one call");
  await terminal.waitFor("Over with later.");
  expect(exists("later")).toBe(true);

  await ask("stuck");
  const { pid } = await lab.call("ping", {});
  process.kill(pid, "SIGSTOP");
  await delay(700);
  terminal.press("Enter");
  await terminal.waitFor("Over with stuck.").finally(() => process.kill(pid, "SIGCONT"));
  expect(exists("stuck")).toBe(true);
  await expect.poll(entries).toEqual([]);

  if (!tool) {
    await lab.call("back", {});
    const editor = await Neovim.open(lab, NEOVIMS[0], { plain: true });
    model.when("job edited", running("touch edited"), "Over with edited.");
    await terminal.type("job edited");
    await editor.enter();
    await editor.terminal.waitFor(/touch edited[\s\S]*2: Allow/);
    editor.terminal.press("-l", "2j:w\ry\r");
    await editor.terminal.waitFor("Nothing was done");
    expect([exists("edited"), await entries()]).toMatchObject([false, [{}]]);
    return;
  }
  if (host === "codex") {
    await terminal.type("/plan");
    await terminal.waitFor("Plan mode");
  }
  model.when("job choose", { tool, input: { questions: [{ ...question, ...extra }] } }, "Over with choosing.");
  await terminal.type("job choose");
  await terminal.waitFor("A server");
  await expect.poll(entries).toHaveLength(1);
  const [{ id }] = await entries();
  await expect(lab.tactful("answer", id, "1, 2")).rejects.toThrow("only one option");
  expect(await lab.tactful("answer", id, "2")).toContain("has your answer");
  await terminal.waitFor("Over with choosing.");
  expect(model.turns.at(-1).fresh).toContain("SQLite");
  await expect.poll(entries).toEqual([]);

  model.when("job delegate", delegation[host]).when("look around", running("touch delegated"));
  if (host === "codex") terminal.press("BTab");
  await terminal.type("job delegate");
  await expect.poll(entries).toMatchObject([{ text: expect.stringMatching(/^A subagent.*touch delegated$/) }]);
  const [delegated] = await entries();
  if (host === "claude-code") {
    // A hook that waited would hide this dialog.
    expect(delegated).toMatchObject({ text: expect.stringContaining("at its terminal"), actions: [{ id: "jump" }] });
    await terminal.waitFor(dialog);
    await delay(700);
    terminal.press("Enter");
  } else await lab.tactful("act", delegated.id, "allow");
  await expect.poll(() => exists("delegated")).toBe(true);
});
