import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { ScratchHome } from "../test/support/scratch-home.ts";
import type { Figure } from "./figure.ts";
import { megabytesAfterIdling } from "./memory.ts";

const CLIENTS = 10;

async function watchedRepository(home: ScratchHome): Promise<number> {
  execFileSync("git", ["init", "-q"], { cwd: home.project, env: home.env });
  await home.run(["watch"]);
  await home.run([]);
  return (await home.json(["daemon", "status"])).pid;
}

function joinAsAgent(home: ScratchHome, session: string): Promise<unknown> {
  const input = JSON.stringify({ hook_event_name: "SessionStart", session_id: session, cwd: home.project });
  return home.run(["hook", "claude-code"], { input });
}

/** How often git is asked for the status in the first interval, with this many conversations open. */
async function snapshots(home: ScratchHome, clients: number): Promise<number> {
  const git = execFileSync("sh", ["-c", "command -v git"], { encoding: "utf8" }).trim();
  const log = home.write("git.log", "");
  home.write("bin/git", `#!/bin/sh\necho "$*" >> "${log}"\nexec "${git}" "$@"`, 0o755);
  home.config('tick_interval = "1s"');
  execFileSync(git, ["init", "-q"], { cwd: home.project, env: home.env });
  await home.run(["status"]);
  for (let client = 0; client < clients; client++) await joinAsAgent(home, `session${client}`);
  await delay(3000);
  return readFileSync(join(home.root, "git.log"), "utf8").match(/ status /g)?.length ?? 0;
}

export default async function measure(): Promise<Figure[]> {
  const homes = Array.from({ length: 5 }, () => new ScratchHome());
  const [plain, typed, inUse, few, many] = homes;
  try {
    for (const home of [typed, inUse])
      home.rule(
        "mine.ts",
        'export default defineRule({ on: "turn.ended", to: "agent", on_interrupt: "skip", check: (): undefined => {} });',
      );
    const pids = [await watchedRepository(plain), await watchedRepository(typed), await watchedRepository(inUse)];
    await joinAsAgent(inUse, "session");
    await inUse.run(["check", "mine"]);
    const memory = await megabytesAfterIdling(pids);
    return [
      { name: "Memory after two idle minutes", unit: "MB", value: memory[0], target: { atMost: 90 } },
      { name: "The same with a TypeScript rule", unit: "MB", value: memory[1], target: { atMost: 120 } },
      {
        name: "The same with a conversation open, which keeps the worker",
        unit: "MB",
        value: memory[2],
        target: { atMost: 120 },
      },
      {
        name: `Git snapshots in one interval with ${CLIENTS} clients`,
        unit: "snapshots",
        value: await snapshots(many, CLIENTS),
        baseline: { name: "one client", value: await snapshots(few, 1) },
        target: { atMost: 1 },
      },
    ];
  } finally {
    for (const home of homes) await home.remove();
  }
}
