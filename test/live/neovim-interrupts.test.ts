import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { Lab } from "./support/lab.ts";
import { addDesktop, addFlagRule, NEOVIMS, Neovim, tactfulJson } from "./support/neovim.ts";

const OFFERED = 'require("tactful.state").view.offered';

describe.each(NEOVIMS)("an interruption in the %s Neovim", (version) => {
  it("comes in one of two editors and a panel, and acting on it clears it everywhere", async () => {
    const lab = await Lab.create();
    const desktop = await addDesktop(lab);
    addFlagRule(lab);
    const used = await Neovim.open(lab, version, { plain: true });
    const idle = await Neovim.open(lab, version);
    const panel = lab.terminal(["tactful", "panel"]);
    await panel.waitFor("Nothing needs attention");
    await used.enter();

    lab.write("flag", "");
    await used.terminal.waitFor(
      /The flag is up.\s+1: Leave it in the inbox\s+2: Lower it\s+3: Snooze 30m\s+4: Dismiss/,
    );
    await panel.waitFor("The flag is up.");
    await idle.poll("tactful.statusline()").toBe("1");

    used.terminal.press("2", "Enter");
    await used.confirm();
    await panel.waitFor("Nothing needs attention");
    for (const editor of [used, idle]) await editor.poll("tactful.statusline()").toBe("");
    expect(existsSync(join(lab.project, "flag"))).toBe(false);
    expect(await idle.get("{ menus, said }")).toEqual([[], []]);
    expect(await desktop()).toBe("");
  });

  it("waits while the person types, so that 1 and Enter reach the buffer, and Esc leaves it in the inbox", async () => {
    const lab = await Lab.create();
    addFlagRule(lab);
    const editor = await Neovim.open(lab, version, { plain: true, setup: "interrupt_after = 2" });
    editor.terminal.press("i", "x");
    lab.write("flag", "");
    await editor.poll(OFFERED).toBe(true);
    await editor.run("vim.wait(2500)");
    editor.terminal.press("1", "Enter");
    await editor.poll("vim.fn.getline(1, 9)").toEqual(["x1", ""]);

    // Normal mode, but the keys are not still.
    editor.terminal.press("Escape");
    for (let count = 0; count < 6; count++) {
      editor.terminal.press("k");
      await editor.run("vim.wait(400)");
    }
    expect(await editor.get(OFFERED)).toBe(true);
    await editor.terminal.waitFor("1: Leave it in the inbox");
    editor.terminal.press("Escape");
    await editor.poll("vim.api.nvim_get_mode().mode").toBe("n");
    await editor.run("vim.wait(2500)");
    expect(editor.terminal.screen()).not.toContain("Leave it");
    expect(await tactfulJson(lab, "inbox")).toMatchObject([{ rule: "flag" }]);
  });

  it("is dropped if it stops being true while it waits", async () => {
    const lab = await Lab.create();
    addFlagRule(lab, 'check_interval: "1h",');
    lab.write("flag", "");
    const editor = await Neovim.open(lab, version, { setup: "interrupt_after = 1000" });
    await editor.poll(OFFERED).toBe(true);
    rmSync(join(lab.project, "flag"));
    await editor.run("vim.wait(1000) tactful.setup({ interrupt_after = 0 })");
    await editor.poll("tactful.statusline()").toBe("");
    expect(await editor.get("menus")).toEqual([]);
  });

  it("goes to the desktop when focus is lost", async () => {
    const lab = await Lab.create();
    const desktop = await addDesktop(lab);
    const editor = await Neovim.open(lab, version);
    editor.terminal.press("-l", "\x1b[O");
    await editor.poll('require("tactful.state").view.front').toBe(false);
    await lab.tactful("remind", "1s", "Tea");
    await expect.poll(desktop).toContain("Tea");
    await editor.enter();
    await editor.run("vim.wait(800)");
    expect(await editor.get("{ menus, tactful.statusline() }")).toEqual([[], "1"]);
  });

  it("offers a reminder's own actions, and snoozes it alone", async () => {
    const lab = await Lab.create();
    const editor = await Neovim.open(lab, version);
    const add = `return tactful.reminders.add({ in_seconds = 1, message = "5m Deploy?",
      actions = { { label = "Ship", run = function() table.insert(log, "shipped") end } } })`;
    await editor.run(`tactful.unremind(tactful.remind("1s", "Never"))`);
    expect(await editor.run(add)).toMatch(/^r\w+$/);
    expect(await editor.menu()).toEqual({
      prompt: "[Tactful] 5m Deploy?",
      items: ["Leave it in the inbox", "Ship", "Snooze 30m", "Dismiss"],
    });
    await editor.pick("Ship");
    await editor.poll("{ log, tactful.statusline() }").toEqual([["shipped"], ""]);

    await editor.run(add);
    await editor.menu(2);
    await editor.pick("Snooze 30m");
    await editor.poll("said[#said]").toBe("It is snoozed, and is back in 30m.");
    await editor.poll("tactful.statusline()").toBe("");
    await lab.tactful("remind", "1s", "The oven");
    expect((await editor.menu(3)).prompt).toBe("[Tactful] The oven");
  });

  it.each([1, 0])("takes no key for a long notification, with a cmdheight of %d", async (height) => {
    const lab = await Lab.create();
    const setup = `custom_rules = { { name = "long", priority = "low",
      condition = function(_, done) done(true) end,
      action = function(_, _, rule) actions.notify("a\\nb") actions.prompt(rule, ("word\\n"):rep(90)) end } }`;
    const before = `vim.o.cmdheight = ${height}`;
    const editor = new Neovim(lab, version, { plain: true, before, setup, size: { columns: 80, rows: 24 } });
    await editor.terminal.waitFor("Tactful: long: word word");
    expect(editor.terminal.screen()).not.toContain("Press ENTER");
    if (height === 0) return;
    expect(await editor.get('vim.fn.execute("messages")')).toMatch(/Tactful: a b\nTactful: long: (word\s){89}word/);
  });

  it("takes no key for an answer or a window that comes while the person types", async () => {
    const lab = await Lab.create();
    lab.rule(
      "slow.ts",
      `export default { manual: true, check: () => ({ text: "Slow.",
        actions: [{ id: "echo", label: "Greet", argv: ["bash", "-c", "echo Hello there"] }] }) };`,
    );
    await lab.tactful("check", "slow");
    const before = 'vim.ui.select = function(items, _, choose) pick = function() choose("Greet", 2) end end';
    const editor = await Neovim.open(lab, version, { plain: true, before, setup: "interrupt_after = 1000" });
    await editor.run('vim.cmd("Tactful check slow")');
    await editor.poll("pick ~= nil").toBe(true);
    editor.terminal.press("i", "x");
    await editor.poll("vim.fn.getline(1)").toBe("x");
    await editor.run('pick() vim.cmd("Tactful list") vim.wait(1000)');
    editor.terminal.press("Enter", "y");
    await editor.poll("vim.fn.getline(1, 9)").toEqual(["x", "y"]);
    editor.terminal.press("Escape");
    await editor.terminal.waitFor(/Hello there[\s\S]*tactful:\/\/\d+\/Greet/);
  });

  it("can be acted on again after its window could not open", async () => {
    const lab = await Lab.create();
    addFlagRule(lab);
    lab.write("flag", "");
    const editor = await Neovim.open(lab, version);
    await editor.menu();
    await editor.run('while pcall(vim.cmd, "split") do end');
    await editor.pick("Lower it");
    await editor.poll("said[#said]").toMatch(/^Lower it failed/);
    const [{ id }] = await tactfulJson(lab, "inbox");
    await lab.tactful("act", id, "lower");
    expect(existsSync(join(lab.project, "flag"))).toBe(false);
  });
});
