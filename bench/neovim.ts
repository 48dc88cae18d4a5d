import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { packagePath, selfCommand } from "../src/system/self.ts";
import { type Figure, median, millisecondsOf } from "./figure.ts";
import { installed } from "./programs.ts";

const NVIM = installed("nvim-current/bin/nvim");
const RUNS = 15;
const MANY_RULES = 1000;

/** From the first `require`, with no bytecode cache. Connecting comes later, on the main loop. */
const SETUP = `
  local start = vim.uv.hrtime()
  require("tactful").setup({
    git = { commit_after = 3600 }, tests = { command = { "make", "test" } }, rules = { open_todos = true },
    custom_rules = { { name = "own", events = { "BufEnter" }, condition = print, action = print } },
  })
  io.write((vim.uv.hrtime() - start) / 1e6)`;

/** The editor's time in the autocmd and in the report that follows it, as the median in microseconds. */
const AUTOCMD = `
  require("tactful").setup()
  local link, session = require("tactful.link"), require("tactful.session")
  assert(vim.wait(60000, function() return link.status == "up" and link.is_idle() end))
  assert(#vim.api.nvim_get_autocmds({ group = "tactful", event = "InsertLeave" }) == 1)
  local times = {}
  for run = 1, 101 do
    local start = vim.uv.hrtime()
    vim.api.nvim_exec_autocmds("InsertLeave", {})
    session.report()
    times[run] = (vim.uv.hrtime() - start) / 1e3
    assert(vim.wait(60000, link.is_idle, 1))
    vim.wait(10)
  end
  table.sort(times)
  io.write(times[51])`;

/** Needs the Neovim of `.ci/install-editor`. */
export default async function measure(): Promise<Figure[]> {
  const home = mkdtempSync(join(tmpdir(), "tactful-bench-"));
  const env = { HOME: home, TACTFUL_HOME: join(home, "tactful"), PATH: `${dirname(process.execPath)}:/usr/bin:/bin` };
  const run = ([program = "", ...args]: string[]): string =>
    execFileSync(program, args, { cwd: home, env, encoding: "utf8", stdio: ["ignore", "pipe", "ignore"] });
  const inNeovim = (lua: string): number => {
    writeFileSync(join(home, "run.lua"), `vim.opt.runtimepath:prepend(${JSON.stringify(packagePath())})${lua}`);
    return Number(run([NVIM, "--clean", "-l", "run.lua"]));
  };
  const autocmdWith = (rules: number): number => {
    for (let index = 0; index < rules; index++) {
      writeFileSync(
        join(env.TACTFUL_HOME, `rules/r${index}.md`),
        "---\non: editor.InsertLeave\ncheck_interval: 1h\npriority: none\n---\nText",
      );
    }
    run(selfCommand("list"));
    return inNeovim(AUTOCMD);
  };
  const startOf = async (argv: string[]): Promise<number> => {
    const times = [];
    for (let count = 0; count < RUNS; count++) times.push(await millisecondsOf(() => run(argv)));
    return median(times);
  };

  try {
    mkdirSync(join(env.TACTFUL_HOME, "rules"), { recursive: true });
    run(selfCommand("focus"));
    const setup = median(Array.from({ length: RUNS }, () => inNeovim(SETUP)));
    const [statusline, node] = [await startOf(selfCommand("statusline")), await startOf([process.execPath, "-e", "0"])];
    const [few, many] = [autocmdWith(1), autocmdWith(MANY_RULES)];
    return [
      { name: "setup()", unit: "ms", value: setup, target: { atMost: 3 } },
      {
        ...{ name: `an autocmd with ${MANY_RULES} rules on it`, unit: "µs", value: many },
        ...{ baseline: { name: "one rule", value: few }, target: { atMost: 1.5 } },
      },
      { name: "tactful statusline", unit: "ms", value: statusline, baseline: { name: "node -e 0", value: node } },
    ];
  } finally {
    run(selfCommand("daemon", "stop"));
    rmSync(home, { recursive: true, force: true });
  }
}
