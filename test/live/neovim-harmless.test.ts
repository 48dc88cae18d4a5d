import { chmodSync, cpSync, existsSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { Lab } from "./support/lab.ts";
import { NEOVIMS, Neovim, PLUGIN } from "./support/neovim.ts";

/** As most pickers do, it filters by what is typed and takes the first match. */
const PICKER = `vim.ui.select = function(items, _, choose)
  local typed = vim.fn.input(table.concat(items, " | ") .. " > ")
  local label = vim.fn.matchfuzzy(items, typed)[1] or items[1]
  choose(label, vim.fn.index(items, label) + 1)
end`;

async function withRemote() {
  const lab = await Lab.create();
  const script = "git init -q --bare ../origin && git remote add origin ../origin && git push -qu origin main";
  await lab.exec("sh", ["-c", script]);
  return lab;
}

describe.each(NEOVIMS)("a menu that nobody asked for, in the %s Neovim", (version) => {
  it.each([
    { menu: "its own", before: "", strays: "2j:w\ry\r", meant: "2\r" },
    { menu: "a picker", before: PICKER, strays: "p\ryes\r", meant: "push\r" },
  ])("pushes from $menu only when that is confirmed", async ({ before, strays, meant }) => {
    const lab = await withRemote();
    const unpushed = async () => Number(await lab.exec("git", ["rev-list", "--count", "origin/main..main"]));
    const setup =
      "tick_interval = 1, git = { push_after = 0 }, rules = { unpushed_commits = { cooldown = 0, check_interval = 1 } }";
    const editor = await Neovim.open(lab, version, { plain: true, before, setup });
    const offerPush = async () => {
      await lab.exec("git", ["commit", "--allow-empty", "-m", "More"]);
      await editor.terminal.waitFor(/Leave it in the inbox[\s\S]*Push/);
    };
    await offerPush();
    editor.terminal.press("-l", strays);
    await editor.terminal.waitFor("Nothing was done");
    expect(await unpushed()).toBe(1);

    await lab.exec("git", ["push"]);
    await editor.poll("tactful.statusline()").toBe("");
    await offerPush();
    editor.terminal.press("-l", meant);
    await editor.confirm();
    await expect.poll(unpushed).toBe(0);
  });
});

it("opens no git plugin from such a menu, since keys commit and push there", async () => {
  const lab = await Lab.create();
  lab.write("a.py", "new\n");
  const before = 'vim.api.nvim_create_user_command("Neogit", function() table.insert(log, "Neogit") end, {})';
  const editor = await Neovim.open(lab, "current", { before, setup: "git = { commit_after = 0 }" });
  await editor.pick((await editor.menu()).items[0]);
  await editor.poll("vim.bo.filetype").toBe("diff");
  expect(await editor.get("log")).toEqual([]);
});

async function atCommitMessage(version) {
  const lab = await Lab.create();
  lab.write("a.py", "new\n");
  await lab.exec("git", ["add", "a.py"]);
  const editor = await Neovim.open(lab, version, { setup: "git = { commit_after = 0 }" });
  await editor.pick((await editor.menu()).items.find((item) => item.includes("Commit")));
  await editor.poll("vim.bo.filetype").toBe("gitcommit");
  return { lab, editor };
}

it.each(NEOVIMS)("has the commit message written in a buffer of the %s Neovim", async (version) => {
  const { lab, editor } = await atCommitMessage(version);
  await editor.run('vim.fn.setline(1, "Add a") vim.cmd("wq")');
  await expect.poll(() => lab.exec("git", ["log", "-1", "--format=%s"])).toContain("Add a");
});

it.each(NEOVIMS)("takes :cq in a commit message to abort the commit, and not the %s Neovim", async (version) => {
  const { lab, editor } = await atCommitMessage(version);
  await editor.run('vim.fn.setline(1, "Add a") vim.cmd("write")');
  editor.type(":cq");
  await editor.terminal.waitFor(/Aborting commit/);
  expect(await editor.get("1")).toBe(1);
  expect(await lab.exec("git", ["status", "--porcelain"])).toContain("A  a.py");
});

it("polls with the editor's own SSH command, and a Lua rule's git runs no filter", async () => {
  const lab = await withRemote();
  lab.write(".gitattributes", "*.bin filter=store\n");
  lab.write("a.bin", "one");
  const script = `git add . && git commit -qm Ahead && git push -q && git reset -q --soft @~ && git update-ref refs/remotes/origin/main @
    git remote set-url origin "127.0.0.1:${lab.root}/origin" && git config filter.store.clean "tee .git/copy"`;
  await lab.exec("sh", ["-c", script]);
  lab.write("a.bin", "two");
  await lab.tactful("daemon", "start");
  const before = `vim.env.GIT_SSH_COMMAND = [[f() { eval "$2"; }; f]] vim.env.GIT_SSH_VARIANT = "simple"`;
  const editor = await Neovim.open(lab, "current", { before });
  expect((await editor.menu()).prompt).toContain("origin/main has 1 new commit");
  await editor.run('require("tactful.git").status(".", function(lines) log = lines end)');
  await editor.poll("log").toEqual(["A  .gitattributes", "AM a.bin"]);
  expect(existsSync(join(lab.project, ".git/copy"))).toBe(false);
});

describe("after an update of the plugin", () => {
  async function updated() {
    const lab = await Lab.create();
    const plugin = join(lab.root, "plugin");
    for (const part of ["lua", "plugin", "bin", "build.lua"])
      cpSync(join(PLUGIN, part), join(plugin, part), { recursive: true });
    lab.write(join(plugin, "lua/tactful/new.lua"), "return {}\n");
    return { lab, plugin };
  }

  it("says once that the daemon is of another version", async () => {
    const { lab, plugin } = await updated();
    const editor = await Neovim.open(lab, "current", { plugin });
    await editor.poll("said").toEqual([expect.stringContaining("different versions")]);
    await editor.run('vim.cmd("checkhealth tactful")');
    await editor.terminal.waitFor(/ERROR The plugin and the daemon/);
    expect(await editor.get("#said")).toBe(1);
  });

  it("builds the plugin's own copy though it is on the PATH, and leaves another installation alone", async () => {
    const { lab, plugin } = await updated();
    const editor = await Neovim.open(lab, "current");
    const [npm, calls, link] = ["bin/npm", "calls", "linked/tactful"].map((path) => join(lab.root, path));
    rmSync(npm);
    lab.write(npm, `#!/bin/sh\necho "$1 $PWD" >> ${calls}\n`);
    chmodSync(npm, 0o755);
    const build = `local build = coroutine.create(loadfile("${plugin}/build.lua"))
      vim.wait(60000, function() assert(coroutine.resume(build)) return coroutine.status(build) == "dead" end)`;
    await editor.run(build);
    expect(existsSync(calls)).toBe(false);
    await editor.run(`vim.env.PATH = "${lab.root}/linked:" .. vim.env.PATH`);
    lab.write(join(lab.root, "linked/.keep"), "");
    symlinkSync(join(plugin, "bin/tactful.js"), link);
    await editor.run(build);
    expect(readFileSync(calls, "utf8")).toBe(`ci ${plugin}\nprune ${plugin}\n`);
  });
});

it("does not connect where the socket's folder is another user's", async () => {
  const lab = await Lab.create();
  await lab.tactful("daemon", "start");
  const before = `local lstat = vim.uv.fs_lstat
    vim.uv.fs_lstat = function(path)
      local stat = lstat(path)
      return stat and vim.endswith(path, "/state") and vim.tbl_extend("force", stat, { uid = stat.uid + 1 }) or stat
    end`;
  const editor = new Neovim(lab, "current", { before, plain: true, size: { columns: 200 } });
  await editor.terminal.waitFor("belongs to another user");
  expect(await editor.get('require("tactful.link").status')).not.toBe("up");
});
