import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { addressOf } from "../src/hosts/address.ts";
import { nodeLink } from "../src/hosts/node-link.ts";
import { packagePath, selfCommand } from "../src/system/self.ts";
import { type Figure, median, millisecondsOf } from "./figure.ts";
import { LivedInHome, sentence, times } from "./lived-in-home.ts";
import { installed } from "./programs.ts";

const RUNS = 9;
const COMMANDS = [
  ...["check", "inbox", "list", "why", "stats", "status", "doctor", "statusline", "agents", "reminders", "todo list"],
  ...["todo add Soon", "remind 9d Later", "rule try --command ls"],
];

const NEOVIM_PANEL = `
  require("tactful").setup()
  local link = require("tactful.link")
  require("tactful").panel()
  assert(vim.wait(60000, function() return link.status == "up" and vim.api.nvim_buf_line_count(0) > 20 end, 1))`;

type Work = (home: LivedInHome, round: number) => unknown;

function run({ project: cwd, env }: LivedInHome, [program = "", ...args]: string[], input?: string): string {
  return execFileSync(program, args, { cwd, env, input, encoding: "utf8", stdio: "pipe" });
}

/** About 2 KB for each unit of size. */
const prose = ({ size }: LivedInHome, round: number): string => times(25 * size, (n) => sentence(n + round)).join("\n");
const script = ({ size }: LivedInHome): string =>
  times(10 * size, (n) => `grep -n part${n} src/${n}/*.ts | head -3`).join(" && ");

function hook(name: "hook" | "guard", fields: (home: LivedInHome, round: number) => object): Work {
  return (home, round) => {
    const payload = { session_id: "conversation-0", prompt_id: `r${round}`, cwd: home.project, ...fields(home, round) };
    return run(home, ["/bin/sh", "-c", `CLAUDE_PID=${home.host.pid}; ${home.commands[name]}`], JSON.stringify(payload));
  };
}

const shellCall = (home: LivedInHome, round: number) => ({
  ...{ tool_name: "Bash", tool_use_id: `c${round}`, tool_input: { command: script(home) } },
});

const WORK: Record<string, Work> = {
  ...Object.fromEntries(
    COMMANDS.map((line) => [`tactful ${line}`, (home: LivedInHome) => run(home, selfCommand(...line.split(" ")))]),
  ),
  "hook, a prompt": hook("hook", (home, round) => ({
    hook_event_name: "UserPromptSubmit",
    prompt: prose(home, round),
  })),
  "hook, guards before a shell call": hook("guard", (home, round) => ({
    hook_event_name: "PreToolUse",
    ...shellCall(home, round),
  })),
  "hook, a shell call's result": hook("hook", (home, round) => ({
    hook_event_name: "PostToolUse",
    ...shellCall(home, round),
    tool_response: { stdout: prose(home, round).repeat(10), stderr: "" },
  })),
  "hook, a turn's end": hook("hook", (home, round) => ({
    hook_event_name: "Stop",
    last_assistant_message: prose(home, round),
  })),
  async "adapter, a turn that asks for the todo list"(home, round) {
    const [link, speaker] = [nodeLink(addressOf(home.paths, "pi")), { host: "pi", session: "s", cwd: home.project }];
    const signal = { type: "prompt", text: "Show me the todo list" } as const;
    await link.report({ ...speaker, abilities: { display: true, tools: true }, signal });
    await link.report({ ...speaker, signal: { type: "stop", reply: prose(home, round) } });
  },
  async "panel, its first view"(home, round) {
    const opening = { id: `panel-${round}`, kind: "panel", profile: { cwd: home.project }, panel: home.project };
    const response = await home.client().post("/v1/faces", JSON.stringify(opening));
    await once(response, "data");
    response.destroy();
  },
  "Neovim, from its start to the panel"(home) {
    const lua = home.write("panel.lua", `vim.opt.runtimepath:prepend(${JSON.stringify(packagePath())})${NEOVIM_PANEL}`);
    return run(home, [installed("nvim-current/bin/nvim"), "--clean", "-l", lua]);
  },
};

export default async function measure(): Promise<Figure[]> {
  const homes = [new LivedInHome(1), new LivedInHome(10)];
  const samples = Object.entries(WORK).map(([name, work]) => ({ name, work, bySize: homes.map((): number[] => []) }));
  try {
    for (const home of homes) await home.fill();
    for (let round = 0; round < RUNS; round++) {
      for (const { work, bySize } of samples) {
        for (const [index, home] of homes.entries()) bySize[index]?.push(await millisecondsOf(() => work(home, round)));
      }
    }
    // A hook fails silently, and a failure would be fast.
    const denied = hook("guard", () => ({
      ...{ hook_event_name: "PreToolUse", tool_name: "Bash", tool_input: { command: "deploy-1 now" } },
    }));
    if (!homes.every((home) => String(denied(home, 0)).includes("deny"))) throw new Error("A guard did not answer.");
    return samples.map(({ name, bySize: [small = [], large = []] }) => ({
      name,
      unit: "ms",
      value: median(large),
      baseline: { name: "a tenth of it", value: median(small) },
      target: { atMost: 10 },
    }));
  } finally {
    await Promise.all(homes.map((home) => home.remove()));
  }
}
