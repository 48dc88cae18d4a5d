import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { Client } from "../../src/client/index.ts";
import { FakeForge, TOKEN } from "../support/forge-server.ts";
import { freePort } from "../support/free-port.ts";
import { Lab } from "./support/lab.ts";
import { addFlagRule, tactfulJson } from "./support/neovim.ts";

const SMALL = { columns: 80, rows: 24 };

const tmux = (lab: Lab, ...args: string[]) => lab.exec("tmux", ["-S", lab.tmuxSocket, ...args]);

async function openPanel(lab: Lab) {
  const panel = lab.terminal(["tactful", "panel"], { ...lab.env, CI: "true" }, SMALL);
  await panel.waitFor("Pending");
  return panel;
}

describe("the terminal panel", () => {
  it("starts empty, follows every project live, and has the editor's keys", async () => {
    const lab = await Lab.create();
    const other = join(lab.root, "elsewhere");
    lab.write(join(other, "package.json"), "{}");
    addFlagRule(lab);
    const panel = await openPanel(lab);
    await panel.waitFor(/Nothing needs attention[\s\S]*▌ +flag +on[\s\S]*uncommitted_changes +on +never +every 5m/);

    lab.write(join(other, "flag"), "");
    await lab.tactful("-C", other, "check");
    await lab.tactful("-C", other, "todo", "add", "Write \x1b[31m漢字");
    await lab.tactful("remind", "2h", "Stretch");
    await lab.tactful("focus");
    await panel.waitFor(
      /Focus mode: on[\s\S]*▌ +● flag · normal · elsewhere[\s\S]*Todos +elsewhere[\s\S]*in 2h +Stretch/,
    );
    expect(panel.screen({ colour: true })).not.toContain("\x1b[31m漢字");

    panel.press("w");
    await panel.waitFor(/Why: flag[\s\S]*listed\n +you asked for a check/);
    panel.press("q", "s");
    await panel.waitFor("elsewhere · snoozed, back in 30m");
    panel.press("j", "Enter");
    await panel.waitFor("[x] Write");
    panel.press("j", "d");
    await panel.waitFor("Cancelled: Stretch");
    panel.press("g", "d");
    await panel.waitFor("Nothing needs attention");
    panel.press("G", "BTab", "Tab", "x");
    await panel.waitFor(/▌ +flag +off/);
    panel.press("Enter");
    await panel.waitFor("flag: nothing needs attention.");
  });

  it("runs an action in the terminal, and takes no paste for keys", async () => {
    const lab = await Lab.create();
    addFlagRule(lab);
    lab.write("flag", "");
    const panel = await openPanel(lab);
    await panel.waitFor("The flag is up.");
    await tmux(lab, "set-buffer", "d\nq", ";", "paste-buffer", "-p", "-t", panel.pane);
    panel.press("Enter");
    await panel.waitFor(/▌ +1 +Leave it in the inbox\n +2 +Lower it/);
    panel.press("2");
    await panel.waitFor("Done. Press a key");
    expect(existsSync(join(lab.project, "flag"))).toBe(false);
    panel.press("d");
    await panel.waitFor("Nothing needs attention");
  });

  it("shows a link that cannot be opened as text", async () => {
    const lab = await Lab.create();
    const actions = JSON.stringify([{ id: "open", label: "Open it", url: "https://example.com/\x1b[31mred" }]);
    lab.rule("link.ts", `export default { every: "1h", check: () => ({ text: "A link.", actions: ${actions} }) };`);
    for (const opener of ["xdg-open", "open"]) {
      writeFileSync(join(lab.root, "bin", opener), "#!/bin/sh\nexit 1\n", { mode: 0o755 });
    }
    const panel = await openPanel(lab);
    await panel.waitFor(/▌ +● link/);
    panel.press("Enter");
    await panel.waitFor(/2 +Open it/);
    panel.press("2");
    await panel.waitFor("It could not be opened");
    expect(panel.screen()).toContain("\\u001b[31mred");
  });

  it("snoozes one reminder, and leaves the others to ring", async () => {
    const lab = await Lab.create();
    await lab.tactful("remind", "1s", "Tea");
    const panel = await openPanel(lab);
    await panel.waitFor(/▌ +● Reminder/);
    panel.press("s", "s");
    await panel.waitFor("snoozed, back in 30m");
    expect(await tactfulJson(lab, "inbox")).toMatchObject([{ text: "Tea", snoozedUntil: expect.any(Number) }]);
    await lab.tactful("remind", "1s", "The oven");
    await panel.waitFor(/● Reminder · normal *\n.*The oven/);
  });

  it("says that a slow check is under way", async () => {
    const lab = await Lab.create();
    const check = "async ({ root }) => { while (!existsSync(root + '/go')) await setTimeout(50); }";
    lab.rule(
      "slow.ts",
      `import { existsSync } from "node:fs";
      import { setTimeout } from "node:timers/promises";
      export default { manual: true, check: ${check} };`,
    );
    const panel = await openPanel(lab);
    await panel.waitFor(/▌ +slow/);
    panel.press("Enter");
    await panel.waitFor("Working…");
    lab.write("go", "");
    await panel.waitFor("slow: nothing needs attention.");
  });

  it("shows a live agent, and sends it the answer to its question", async () => {
    const lab = await Lab.create();
    const agent = lab.agent("pi");
    await agent.install();
    lab.model.when("Add storage", { tool: "ask", input: { question: "Postgres or SQLite?" } }, "I have asked.");
    const chat = await agent.open();
    await chat.type("Add storage");
    await chat.waitFor("I have asked.");

    const panel = await openPanel(lab);
    await panel.waitFor(
      /Postgres or SQLite\?[\s\S]*Agents *\n +pi:\S+ +(working|waiting) +project on main · Add storage *\n.*asks: Postgres/,
    );
    await lab.tactful("remind", "--agent", "1h", "Rebase");
    await panel.waitFor(/Reminders *\n.*for pi:\S+ Rebase/);
    panel.press("Tab", "Tab", "d");
    await panel.waitFor("Cancelled: Rebase");
    panel.press("g", "Enter");
    await panel.waitFor(/▌ +1 +Answer/);
    panel.press("Enter");
    await panel.waitFor("Your answer:");
    panel.press("-l", "SQLite, quickx");
    panel.press("BSpace");
    await tmux(lab, "set-buffer", "ly\nplease", ";", "paste-buffer", "-p", "-t", panel.pane);
    await panel.waitFor("> SQLite, quickly please");
    panel.press("Enter");
    await expect.poll(() => JSON.stringify(lab.model.turns)).toContain("SQLite, quickly please");

    await panel.waitFor(/▌ +pi:[a-z]+ +idle[\s\S]*t tell · i interrupt/);
    lab.model.when("Add an index", { slow: true });
    panel.press("t");
    await panel.waitFor("Tell it:");
    panel.press("-l", "Add an index");
    panel.press("Enter");
    await chat.waitFor("Working on it");
    panel.press("i");
    await panel.waitFor(/pi:[a-z]+ +interrupted/);
  });

  it("shows forge activity as it comes", async () => {
    const lab = await Lab.create();
    const forge = await new FakeForge().start();
    onTestFinished(() => forge.stop());
    lab.config(`[forge]\nport = ${await freePort()}`);
    await lab.exec("tactful", ["forge", "add", forge.url], { ...lab.env, TACTFUL_FORGE_TOKEN: TOKEN });
    const panel = await openPanel(lab);
    forge.write("owner", "No mention here.");
    await forge.deliver();
    await panel.waitFor(/Forge[\s\S]* owner\/demo#1 +ignored +issues.opened by owner/);
  });

  it("scrolls a long list, and follows the terminal's size", async () => {
    const lab = await Lab.create();
    const markdown = Array.from({ length: 2000 }, (_, index) => `- [ ] Item ${index} ${"wide 漢 ".repeat(20)}`).join(
      "\n",
    );
    await new Client({ cwd: lab.project, env: lab.env }).call("todo.import", { markdown });
    const panel = await openPanel(lab);
    await panel.waitFor(/↓ \d{4} more/);
    panel.press("Tab", "k");
    await panel.waitFor(/▌ +\[ \] Item 1999/);

    for (const [columns, rows] of [
      [40, 8],
      [10, 3],
      [140, 40],
    ]) {
      await tmux(lab, "resize-window", "-t", panel.pane, "-x", `${columns}`, "-y", `${rows}`);
      await expect
        .poll(
          () =>
            panel
              .screen()
              .split("\n")
              .slice(-rows - 1)[0],
        )
        .toMatch(/^ Tactful/);
      await panel.waitFor(rows > 3 ? /▌ +\[ \] Item 1999.*…\n[\s\S]*enter open.*\n$/ : "▌");
    }
    await panel.waitFor(/Item 1999 (wide 漢 ){14}/);
  });

  it("reconnects after a crash, and says when the daemon was stopped", async () => {
    const lab = await Lab.create();
    const panel = await openPanel(lab);
    const { pid } = await tactfulJson(lab, "daemon", "status");
    process.kill(pid, "SIGKILL");
    await expect.poll(async () => ![pid, null].includes((await tactfulJson(lab, "daemon", "status")).pid)).toBe(true);
    await panel.waitFor("Pending");
    await lab.tactful("daemon", "stop");
    await panel.waitFor("Tactful is not running");
    await lab.tactful("remind", "1h", "Back again");
    await panel.waitFor("Back again");
  });

  it.each(["q", "C-c", "C-z", "SIGTERM"])("restores the terminal on %s", async (exit) => {
    const lab = await Lab.create();
    const shell = lab.terminal(["bash", "--norc"], lab.env, SMALL);
    await shell.type("echo Earlier output; stty -g >before; sh -c 'echo $$ >pid; exec tactful panel'");
    await shell.waitFor("Pending");
    if (exit === "SIGTERM") await lab.exec("sh", ["-c", "kill $(cat pid)"]);
    else shell.press(exit);
    const modes = () => tmux(lab, "display", "-p", "-t", shell.pane, "#{alternate_on}#{cursor_flag}#{wrap_flag}");
    await expect.poll(modes).toBe("011\n");
    await shell.type('test "$(stty -g)" = "$(cat before)" && echo Same $((1 + 1))');
    await shell.waitFor(/^Earlier output[\s\S]*Same 2/m);
    if (exit !== "C-z") return;
    await shell.type("fg");
    await shell.waitFor("Pending");
  });

  it("refuses to run without a terminal", async () => {
    await expect((await Lab.create()).tactful("panel")).rejects.toThrow("The panel needs a terminal");
  });
});

it("the status line shows in Claude Code, set up as the docs say", async () => {
  const lab = await Lab.create();
  const agent = lab.agent("claude-code");
  const file = join(lab.home, ".claude/settings.json");
  const documented = /```json\n(.*)/.exec(readFileSync(new URL("../../docs/panel.md", import.meta.url), "utf8"))[1];
  lab.write(file, JSON.stringify({ ...JSON.parse(readFileSync(file, "utf8")), ...JSON.parse(documented) }));
  await lab.tactful("focus");
  await lab.tactful("todo", "add", "One");
  await (await agent.open()).waitFor("FOCUS 0/1");
});
