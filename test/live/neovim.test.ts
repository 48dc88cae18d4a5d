import { existsSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { describe, expect, it, onTestFinished } from "vitest";
import { Client } from "../../src/client/index.ts";
import { Lab } from "./support/lab.ts";
import { NEOVIMS, Neovim, tactfulJson } from "./support/neovim.ts";

const complete = (editor: Neovim, line: string) => editor.get(`vim.fn.getcompletion("${line}", "cmdline")`);
const ruleState = async (lab: Lab, name: string, ...where: string[]) =>
  (await tactfulJson(lab, ...where, "list")).find((rule) => rule.name === name)?.state;

describe.each(NEOVIMS)("the %s Neovim", (version) => {
  it("has every command, with completion", async () => {
    const lab = await Lab.create();
    const editor = await Neovim.open(lab, version);
    expect(await complete(editor, "Tactful ")).toHaveLength(17);
    expect(await complete(editor, "silent Tactful snooze unc")).toEqual(["uncommitted_changes"]);
    expect(await editor.command("Tactful check")).toBe("Nothing needs attention.");
    expect(await editor.command("Tactful list")).toMatch(/open_todos +off +low +every 30m/);
    expect(await editor.command("Tactful disable")).toBe("Tactful is off.");
    expect(await editor.command("Tactful status")).toMatch(/^Tactful is off/);
    expect(await editor.command("Tactful toggle")).toBe("Tactful is on.");
    expect(await editor.command("Tactful enable open_todos")).toBe("open_todos is on.");
    expect(await editor.command("Tactful snooze tests_stale 5")).toBe("tests_stale is snoozed, and is back in 5m.");
    expect(await editor.command("Tactful why tests_stale")).toMatch(/snoozed[\s\S]*may next speak in 5m/);
    await editor.command("Tactful reset tests_stale");
    expect(await ruleState(lab, "tests_stale")).toBe("on");
    expect(await editor.command("Tactful tested")).toBe("Marked as tested.");

    expect(await editor.command("Tactful remind 30m Stand up")).toMatch(
      /^Reminder 1 is due in 30m \(\w+ \d\d:\d\d\): Stand up$/,
    );
    expect(await editor.command("Tactful reminders")).toMatch(/^1 {2}in 30m \(.+\) {2}Stand up$/);
    await expect.poll(() => complete(editor, "Tactful unremind ")).toEqual(["1"]);
    expect(await editor.command("Tactful unremind 1")).toBe("Cancelled: Stand up");
    await editor.run('vim.env.TZ, vim.env.LC_ALL = "Australia/Sydney", "en_AU.UTF-8"');
    expect(await editor.command("Tactful remind pay the rent every year on 03/04 at 9")).toMatch(
      /09:00\), then every year on 3 April at 09:00 Australia\/Sydney: pay the rent$/,
    );
    await editor.command("Tactful unremind 2");
    expect(await editor.command("Tactful todo add Write the docs")).toBe("[ ] 1 Write the docs");
    await expect.poll(() => complete(editor, "Tactful todo done ")).toEqual(["1"]);
    await editor.command("Tactful todo done 1");
    expect(await editor.command("Tactful todo")).toBe("[x] 1 Write the docs");

    expect(await editor.command("Tactful snooze")).toBe("Usage: :Tactful snooze {rule} [minutes]");
    expect(await editor.command("Tactful chek")).toMatch(/^Unknown command "chek"/);
    expect(await editor.command("Tactful why test_stale")).toContain('Did you mean "tests_stale"?');
    expect(await editor.command("Tactful remind soon x")).toContain('"soon" is not a time');
  });

  it("keeps the status line and on_update in step", async () => {
    const lab = await Lab.create();
    const setup = "on_update = function() table.insert(log, tactful.statusline()) end";
    const editor = await Neovim.open(lab, version, { setup });
    expect(await editor.get("tactful.statusline()")).toBe("");
    expect(await editor.run('tactful.focus("25m") return tactful.is_focused()')).toBe(true);
    await editor.run('tactful.remind("1s", "Tea")');
    await editor.poll("tactful.statusline()").toBe("FOCUS 1");
    expect(await editor.get("said[#said]")).toBe("Reminder: Tea");
    await lab.tactful("unfocus");
    await editor.poll("tactful.statusline()").toBe("1");
    await lab.tactful("dismiss", (await tactfulJson(lab, "inbox"))[0].id);
    await editor.poll("log").toEqual(["FOCUS", "FOCUS 1", "1", ""]);
    expect(await editor.get("menus")).toEqual([]);

    await editor.run('tactful.focus("-5m")');
    await editor.poll("said[#said]").toContain("is not a duration");
    expect(await editor.get("tactful.is_focused()")).toBe(false);
  });

  it("validates options, and lays them over its own projects only while it is open", async () => {
    const lab = await Lab.create();
    const other = join(lab.root, "other");
    lab.write(join(other, "package.json"), "{}");
    const setup = `enabled = true, tick_interval = 60, default_cooldown = 1800, require_project = false,
      interrupt_priority = "high", root_markers = { ".git" }, notify = { title = "Workflow", level = vim.log.levels.INFO },
      state = { persist = true, path = "/unused" }, reminders = { scan_interval = 30 }, custom_rules = {},
      git = { commit_after = 3600, fetch_interval = 1800, auto_fetch = true }, todos = { patterns = { "LATER" }, threshold = 1 },
      tests = { command = { "make", "test" }, remind_after_writes = 10, filetypes = { "lua" } },
      rules = { open_todos = true, unpushed_commits = false, unpushd = false }`;
    lab.write("a.py", "-- LATER\n-- TODO\n");
    const editor = await Neovim.open(lab, version, { setup });
    expect(await editor.get("said[1]")).toContain('Unknown rule "unpushd"');
    expect(await editor.command("Tactful check open_todos")).toContain("1 LATER marker");
    expect(await ruleState(lab, "unpushed_commits")).toBe("off");
    expect(await ruleState(lab, "unpushed_commits", "-C", other)).toBe("on");

    const refusal = (options: string) => editor.get(`select(2, pcall(tactful.setup, { ${options} }))`);
    expect(await refusal("tick_interval = true")).toMatch(/opts.tick_interval: expected a number of seconds/);
    expect(await refusal('git = { commit_after = "1h30" }')).toMatch(/opts.git.commit_after: expected a number/);
    expect(await refusal("git = { comit_after = 1 }")).toMatch(/opts.git: unknown key "comit_after".*commit_after/);
    expect(await refusal('interrupt_priority = "loud"')).toMatch(/one of none, low, normal, high, critical/);
    expect(await refusal('custom_rules = { { name = "x", action = print } }')).toMatch(/\[1\].condition: expected a f/);

    editor.type(":qa!");
    await expect.poll(() => ruleState(lab, "unpushed_commits")).toBe("on");
    expect((await tactfulJson(lab, "status")).projects).toEqual([]);
  });

  it("stays dormant with enabled = false, until it is enabled", async () => {
    const lab = await Lab.create();
    const editor = await Neovim.open(lab, version, { setup: "enabled = false" });
    expect(await tactfulJson(lab, "status")).toMatchObject({ enabled: true, projects: [] });
    await editor.command("Tactful toggle");
    expect(await tactfulJson(lab, "status")).toMatchObject({ enabled: true, projects: [lab.project] });
  });

  it("reports a write for the buffer's project, even as it quits", async () => {
    const lab = await Lab.create();
    const other = join(lab.root, "other");
    lab.write(join(other, "package.json"), "{}");
    lab.config("[tests]\nremind_after_writes = 2");
    const editor = await Neovim.open(lab, version);
    await editor.run(`vim.cmd.edit("${other}/a.ts") vim.cmd.write()`);
    editor.type(":wq");
    await expect.poll(() => lab.tactful("-C", other, "check", "tests_stale")).toContain("2 source writes");
    expect(await tactfulJson(lab, "check", "tests_stale")).toEqual([]);
  });

  it("shows actions in a diff view, a git plugin, the quickfix list and a terminal split", async () => {
    const lab = await Lab.create();
    lab.write("src/a.py", "return 1 -- TODO: two\n");
    const setup = `git = { commit_after = 0 }, rules = { open_todos = { enabled = true, priority = "normal" },
      tests_stale = { priority = "normal" } }, interrupt_after = 1000,
      tests = { remind_after_writes = 1, command = "test -f pass && echo All green" }`;
    const editor = await Neovim.open(lab, version, { setup, args: ["src/a.py"] });
    let menus = 0;
    const choose = async (rule: string, label: RegExp) => {
      await editor.run(`vim.cmd("stopinsert | silent only | buffer 1 | Tactful check ${rule}")`);
      await editor.pick((await editor.menu(++menus)).items.find((item) => label.test(item)));
    };

    await choose("uncommitted_changes", /Review/);
    await editor.poll("vim.bo.filetype").toBe("diff");
    await editor.terminal.waitFor("+return 1");
    await editor.run('vim.api.nvim_create_user_command("Git", function() table.insert(log, "Git") end, {})');
    await choose("uncommitted_changes", /Review/);
    await editor.poll("log").toEqual(["Git"]);

    await choose("open_todos", /List/);
    await editor.poll("vim.fn.getqflist()").toMatchObject([{ bufnr: 1, lnum: 1, text: "return 1 -- TODO: two" }]);

    const isPending = async () => (await tactfulJson(lab, "inbox")).some(({ rule }) => rule === "tests_stale");
    await editor.run('vim.cmd("cclose | buffer 1 | write")');
    await choose("tests_stale", /Run/);
    await editor.terminal.waitFor("Process exited 1");
    expect(await isPending()).toBe(true);
    lab.write("pass", "");
    await choose("tests_stale", /Run/);
    await editor.terminal.waitFor(/^All green/m);
    await expect.poll(isPending).toBe(false);
  });

  it("has a live panel with its keys", async () => {
    const lab = await Lab.create();
    await lab.tactful("todo", "add", "Write the docs");
    await lab.tactful("focus", "25m");
    const editor = await Neovim.open(lab, version, { size: { columns: 80, rows: 24 } });
    const { terminal } = editor;
    const at = (text: string) => editor.run(`vim.fn.search("${text}", "cw")`);
    editor.type(":Tactful panel");
    await terminal.waitFor(/Focus mode: on \(ends in 25m\)[\s\S]*Nothing needs attention[\s\S]*\[ \] Write the docs/);
    terminal.press("Enter");
    await terminal.waitFor("[x] Write the docs");

    await at("tests_stale");
    await lab.tactful("remind", "1s", "Tea");
    await terminal.waitFor(/Reminder · normal.*\n.*Tea/);
    terminal.press("s");
    await terminal.waitFor(/tests_stale +snoozed 30m +never +every 1m/);
    terminal.press("w");
    await editor.poll("said[#said]").toContain("the rule is snoozed");
    terminal.press("x");
    await terminal.waitFor(/tests_stale +off/);
    terminal.press("Enter");
    await editor.poll("said[#said]").toBe("Nothing needs attention.");

    const report = { host: "pi", session: "alpha", cwd: lab.project, signal: { type: "prompt", text: "Brew it" } };
    (await new Client({ env: lab.env }).post("/agents/report", JSON.stringify({ report }))).resume();
    await terminal.waitFor(/Agents[\s\S]*pi:alpha +working · main · 1\/1 · Brew it/);

    await at("Tea");
    terminal.press("Enter");
    expect((await editor.menu()).prompt).toBe("[Tactful] Tea");
    terminal.press("d");
    await expect.poll(() => tactfulJson(lab, "inbox")).toEqual([]);
    terminal.press("q");
    await editor.poll("#vim.api.nvim_list_wins()").toBe(1);
  });

  it("closes the panel for good when its buffer is also shown in a split", async () => {
    const editor = await Neovim.open(await Lab.create(), version);
    await editor.run(`tactful.panel()
      local float = vim.api.nvim_get_current_win()
      vim.cmd.split()
      vim.api.nvim_win_close(float, true)
      require("tactful.panel").draw()`);
    await editor.poll("#vim.api.nvim_list_wins()").toBe(1);
    await editor.run("tactful.panel()");
    await editor.terminal.waitFor("Nothing needs attention");
  });

  it("reconnects after a crash, and leaves a stopped daemon alone until a command", async () => {
    const lab = await Lab.create();
    // So deep that the socket has to live elsewhere.
    lab.env.TACTFUL_HOME = join(lab.root, "deep".repeat(25));
    const editor = await Neovim.open(lab, version, { setup: "rules = { unpushed_commits = false }" });
    const { pid, socket } = await tactfulJson(lab, "daemon", "status");
    process.kill(pid, "SIGKILL");
    await expect.poll(async () => ![pid, null].includes((await tactfulJson(lab, "daemon", "status")).pid)).toBe(true);
    await editor.connected();
    expect(await ruleState(lab, "unpushed_commits")).toBe("off");
    expect(await editor.get("said")).toEqual([]);

    await lab.tactful("daemon", "stop");
    await editor.poll("said").toEqual([expect.stringContaining("the daemon was stopped")]);
    await editor.run("vim.wait(1500)");
    expect((await tactfulJson(lab, "daemon", "status")).running).toBe(false);
    expect(await editor.get("#said")).toBe(1);
    expect(await editor.command("Tactful status")).toMatch(/^Tactful is on/);
    await lab.tactful("daemon", "stop");
    rmSync(join(socket, ".."), { recursive: true });
  });

  it("sends to the next daemon what one that is being upgraded turns away", async () => {
    const lab = await Lab.create();
    const { socket } = await tactfulJson(lab, "daemon", "start");
    await lab.tactful("daemon", "stop");
    const view = { inbox: [], todos: [], reminders: [], ruleNames: [], autocmds: [] };
    let isUpgraded = false;
    const departing = createServer((request, response) => {
      if (request.url === "/v1/faces") return void response.write(`${JSON.stringify({ type: "view", view })}\n`);
      if (!isUpgraded) return void response.end("{}");
      response.writeHead(503).end('{"error":"Restarting."}', () => departing.close().closeAllConnections());
    }).listen(socket);
    onTestFinished(() => departing.close().closeAllConnections());
    const editor = await Neovim.open(lab, version);
    await editor.poll('require("tactful.link").is_idle()').toBe(true);
    rmSync(join(socket, "../stopped"));
    isUpgraded = true;
    expect(await editor.command("Tactful remind 1h Stand up")).toMatch(/^Reminder 1 is due in 1h \(.+\): Stand up$/);
  });

  it("builds the daemon in a coroutine, as lazy.nvim does, and can be aborted", async () => {
    const lab = await Lab.create();
    const editor = await Neovim.open(lab, version);
    const root = fileURLToPath(new URL("../..", import.meta.url));
    const build = async (script: string, answer = "nil") => {
      lab.write("tools/npm", `#!/bin/sh\n${script}`);
      await lab.exec("chmod", ["+x", "tools/npm"]);
      return editor.run(`vim.env.PATH = "${lab.project}/tools"
        local task, ok, fault = coroutine.create(loadfile("${root}build.lua")), true, nil
        while coroutine.status(task) ~= "dead" do ok, fault = coroutine.resume(task, ${answer}) vim.wait(10) end
        return ok or fault`);
    };
    expect(await build('test "$1" = ci && test -f package-lock.json')).toBe(true);
    expect(await build("echo No network >&2; exit 1")).toBe("npm ci failed:\nNo network\n");
    expect(await build("exec /bin/sleep 60", '"abort"')).toBe("aborted");
  });

  it("works as before with a missing or a hung daemon", async () => {
    const lab = await Lab.create();
    const editor = new Neovim(lab, version, { setup: 'cmd = { "no-such-program" }', args: ["a.ts"] });
    await editor.poll("said").toEqual([expect.stringContaining("no-such-program could not be run")]);
    await editor.run("for _ = 1, 5 do vim.cmd.write() vim.wait(300) end");
    expect(await editor.get("#said")).toBe(1);
    expect(await editor.command("Tactful status")).toContain("Not connected");

    const { pid } = await tactfulJson(lab, "daemon", "start");
    await editor.connected();
    process.kill(pid, "SIGSTOP");
    try {
      editor.type(":Tactful status");
      editor.type(":file b.ts | wq");
      const ask = ["-S", lab.tmuxSocket, "display", "-p", "-t", editor.terminal.pane, "#{pane_dead}"];
      await expect.poll(() => lab.exec("tmux", ask)).toBe("1\n");
      expect(existsSync(join(lab.project, "b.ts"))).toBe(true);
    } finally {
      process.kill(pid, "SIGCONT");
    }
  });

  it("has a health check and help", async () => {
    const lab = await Lab.create();
    // conda-forge's 0.10 lacks the parser that its own plugin for help files starts.
    const editor = await Neovim.open(lab, version, { plain: true, before: 'vim.cmd("filetype plugin off")' });
    editor.type(":checkhealth tactful");
    await editor.terminal.waitFor(/OK Connected on[\s\S]*OK database/);
    await lab.exec("cp", ["-r", new URL("../../doc", import.meta.url).pathname, lab.project]);
    editor.type(`:execute "helptags doc" | set rtp+=${lab.project} | help tactful`);
    await editor.terminal.waitFor("It throws if an option is wrong");
  });
});
