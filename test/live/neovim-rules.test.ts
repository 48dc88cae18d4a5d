import { rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { Lab } from "./support/lab.ts";
import { NEOVIMS, Neovim, tactfulJson } from "./support/neovim.ts";

const TICKET = `tick_interval = 0.2, custom_rules = { {
  name = "update_ticket", desc = "Remind to update the ticket", trigger = "timer", cooldown = 3600,
  condition = function(ctx, done)
    require("tactful.git").branch(ctx.root, function(b)
      done(b ~= nil and b:match("^feature/") ~= nil, { branch = b, at = vim.uv.hrtime() })
    end)
  end,
  action = function(ctx, payload, rule)
    table.insert(log, "action")
    actions.prompt(rule, "On " .. payload.branch .. ": ticket up to date?",
      { { label = "Open ticket", run = function() table.insert(log, "opened") end } })
  end } }`;

const reasons = (lab: Lab, rule: string) => lab.tactful("why", rule);

describe.each(NEOVIMS)("a Lua rule in the %s Neovim", (version) => {
  it("is called only for events that meet its conditions", async () => {
    const lab = await Lab.create();
    const setup = `custom_rules = { { name = "sql", events = { "BufWritePost" }, ["if"] = { path = "*.sql" },
      condition = function(ctx, done) table.insert(log, vim.fs.basename(ctx.bufname)) done(false) end,
      action = function() end } }`;
    const editor = await Neovim.open(lab, version, { setup });
    await editor.run('vim.cmd("edit a.txt | write")');
    await expect.poll(() => reasons(lab, "sql")).toContain('"if path: *.sql" does not hold');
    await editor.run('vim.cmd("edit b.sql | write")');
    await editor.poll("log").toEqual(["b.sql"]);
  });

  it("runs its action in one editor, once the gates are passed, and its choice there from anywhere", async () => {
    const lab = await Lab.create();
    const idle = await Neovim.open(lab, version, { setup: TICKET });
    const used = await Neovim.open(lab, version, { setup: TICKET });
    await used.enter();
    await lab.tactful("snooze", "update_ticket");
    await lab.exec("git", ["switch", "-c", "feature/x"]);
    expect(await used.command("Tactful check update_ticket")).toContain("Remind to update");
    expect(await used.get("log")).toEqual([]);

    await lab.tactful("reset");
    expect(await used.menu()).toEqual({
      prompt: "[Tactful] On feature/x: ticket up to date?",
      items: ["Leave it in the inbox", "Open ticket", "Snooze 30m", "Dismiss"],
    });
    await used.pick();
    await expect.poll(() => reasons(lab, "update_ticket")).toContain("cooldown");
    const [entry] = await tactfulJson(lab, "inbox");
    await idle.enter();
    await lab.tactful("act", entry.id, "1");
    await used.poll("log").toEqual(["action", "opened"]);
    expect(await idle.get("{ log, menus }")).toEqual([[], []]);
    expect(await tactfulJson(lab, "inbox")).toEqual([]);
  });

  it("keeps its choices over a restart of the daemon, and leaves a plain entry when its editor goes", async () => {
    const lab = await Lab.create();
    await lab.exec("git", ["switch", "-c", "feature/x"]);
    const editor = await Neovim.open(lab, version, { setup: TICKET });
    await editor.menu();
    const before = await tactfulJson(lab, "inbox");
    await lab.tactful("daemon", "stop");
    await lab.tactful("daemon", "start");
    await editor.connected();
    await lab.tactful("check", "update_ticket");
    await editor.poll("log").toEqual(["action", "action"]);
    expect(await tactfulJson(lab, "inbox")).toMatchObject([{ id: before[0].id, actions: [{ label: "Open ticket" }] }]);

    editor.type(":qa!");
    await expect.poll(() => tactfulJson(lab, "inbox")).toMatchObject([{ text: before[0].text, actions: [] }]);
    await lab.tactful("dismiss", before[0].id);
  });

  it("may have punctuation in its name, and an empty list of events", async () => {
    const lab = await Lab.create();
    const setup = `custom_rules = { { name = "work:ticket/1", events = {}, condition = function(_, done) done(true) end,
      action = function(_, _, rule) actions.prompt(rule, "Current?") end } }`;
    const editor = await Neovim.open(lab, version, { setup });
    expect((await editor.menu()).prompt).toBe("[Tactful] Current?");
    await editor.pick("Snooze 30m");
    await editor.poll("said").toEqual(["work:ticket/1 is snoozed, and is back in 30m."]);
  });

  it("clears when its condition stops holding", async () => {
    const lab = await Lab.create();
    await lab.exec("git", ["switch", "-c", "feature/x"]);
    const editor = await Neovim.open(lab, version, { setup: TICKET });
    await editor.poll("tactful.statusline()").toBe("1");
    await lab.exec("git", ["switch", "main"]);
    await editor.poll("tactful.statusline()").toBe("");
  });

  it("stays dismissed for the same payload, and returns after the cooldown if it has none", async () => {
    const lab = await Lab.create();
    const before = `function rule(name, payload) return { name = name, cooldown = 1, priority = "low",
      condition = function(_, done) done(true, payload) end,
      action = function(_, _, rule) actions.prompt(rule, name .. "!") end } end`;
    const setup = 'tick_interval = 0.2, custom_rules = { rule("same", { a = 1 }), rule("water") }';
    const editor = await Neovim.open(lab, version, { before, setup });
    await editor.poll("tactful.statusline()").toBe("2");
    await lab.tactful("dismiss", ...(await tactfulJson(lab, "inbox")).map(({ id }) => id));
    await expect.poll(() => reasons(lab, "same")).toContain("you dismissed it, and its evidence has not changed");
    await expect.poll(() => tactfulJson(lab, "inbox")).toMatchObject([{ text: "water!" }]);
  });

  it("gets the context of any autocmd, and leaves no entry if it only notifies", async () => {
    const lab = await Lab.create();
    const other = join(lab.root, "other");
    lab.write(join(other, "package.json"), "{}");
    const editor = await Neovim.open(lab, version);
    await editor.run(`tactful.register({ name = "saved", trigger = "event", events = { "BufWritePost", "User" }, cooldown = 0,
      condition = function(ctx, done) done(true, function() return ctx end) end,
      action = function(_, payload) table.insert(log, payload()) actions.notify("Seen") end })`);
    await editor.run(`vim.cmd.edit("${other}/a.py") vim.cmd.write() vim.cmd.new()`);
    await editor.poll("log").toEqual([
      {
        ...{ cwd: lab.project, root: other, is_project: true, bufnr: 1, bufname: `${other}/a.py`, filetype: "python" },
        now: expect.closeTo(Date.now() / 1000, -2),
        event: { name: "BufWritePost", match: `${other}/a.py` },
      },
    ]);
    await editor.run('vim.cmd("doautocmd User Deployed")');
    await editor.poll("log[2]").toMatchObject({ root: lab.project, event: { name: "User", match: "Deployed" } });
    await editor.command("Tactful check saved");
    await editor.poll("said").toContain("Seen");
    await expect.poll(() => tactfulJson(lab, "inbox")).toEqual([]);
    expect(await editor.get("{ #log, menus }")).toEqual([3, []]);
  });

  it("reports autocmds to a rule file", async () => {
    const lab = await Lab.create();
    lab.rule("left.md", "---\non: editor.InsertLeave\n---\nYou left Insert mode.");
    const editor = await Neovim.open(lab, version);
    editor.terminal.press("i", "Escape");
    expect((await editor.menu()).prompt).toContain("You left Insert mode.");
  });

  it("runs by hand, with helpers, and may prompt later", async () => {
    const lab = await Lab.create();
    lab.write("new.txt", "");
    const setup = `custom_rules = { { name = "look", trigger = "manual",
      condition = function(ctx, done)
        local git = require("tactful.git")
        git.is_repo(ctx.root, function(repo) git.status(ctx.root, function(lines)
          git.ahead_behind(ctx.root, function(counts) git.seconds_since_last_commit(ctx.root, function(age)
            log = { repo, lines, counts, age < 600 } done(true)
        end) end) end) end)
      end,
      action = function(ctx, _, rule)
        actions.run_cmd(ctx.root, { "ls" }, function(result) actions.prompt(rule, result.stdout) end)
      end } }`;
    await lab.exec("sh", ["-c", "git branch up && git branch -u up && git commit --allow-empty -m More"]);
    const editor = await Neovim.open(lab, version, { setup });
    expect(await editor.get("log")).toEqual([]);
    await editor.run('tactful.check("look")');
    expect((await editor.menu()).prompt).toContain("new.txt");
    expect(await editor.get("log")).toEqual([true, ["?? new.txt"], { ahead: 1, behind: 0 }, true]);
  });

  it("times out if it never calls done, and runs again", async () => {
    const lab = await Lab.create();
    const setup = `tick_interval = 0.2, custom_rules = {
      { name = "mute", timeout = 0.3, action = print,
        condition = function(_, done) table.insert(log, 1) if #log > 1 then done(false) end end },
      { name = "faulty", action = print, condition = function() error("boom") end } }`;
    const editor = await Neovim.open(lab, version, { setup });
    await expect.poll(() => lab.tactful("inbox")).toContain("did not call done() within 0.3s");
    expect(await lab.tactful("inbox")).toContain("boom");
    await editor.poll("#log").toBeGreaterThan(1);
    await expect.poll(() => lab.tactful("inbox")).not.toContain("done()");
  });

  it("runs outside a project, unless require_project is set, and honours root_markers", async () => {
    const lab = await Lab.create();
    rmSync(join(lab.project, ".git"), { recursive: true });
    const before = `rules = { { name = "any", condition = function(ctx, done) done(true) end,
      action = function(ctx, _, rule) actions.prompt(rule, tostring(ctx.is_project) .. " " .. ctx.root) end } }`;
    const editor = await Neovim.open(lab, version, { before, setup: "custom_rules = rules, require_project = true" });
    expect(await editor.command("Tactful check any")).toContain('Unknown rule "any"');
    await editor.run('tactful.setup({ custom_rules = rules }) tactful.check("any")');
    expect((await editor.menu()).prompt).toBe(`[Tactful] false ${lab.project}`);
    lab.write(".root", "");
    await editor.run('tactful.setup({ custom_rules = rules, root_markers = { ".root" } })');
    await editor.poll('require("tactful.state").view.inbox[2].text').toBe(`true ${lab.project}`);
    expect(await editor.command("Tactful tested")).toBe("Marked as tested.");
  });
});
