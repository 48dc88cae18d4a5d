import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { parsePs, processTable, psTable } from "./process-table.ts";
import { identify, isRunning, killGroup } from "./processes.ts";

/** Runs a script that prints a pid. */
async function shell(script: string, ...args: string[]) {
  const child = spawn("/bin/sh", ["-c", script, ...args], { detached: true });
  onTestFinished(() => killGroup(child.pid));
  return { child, printed: Number(await once(child.stdout, "data")) };
}

describe.each([
  ["the system's own table", processTable],
  ["ps", psTable],
])("through %s", (_, table) => {
  it("knows a process until it ends, and no other that has its pid", async () => {
    const { child } = await shell("echo $$; exec sleep 60");
    const identity = identify(child.pid, table);
    expect(isRunning(identity, table)).toBe(true);
    expect(isRunning({ pid: child.pid, started: identify(1, table).started }, table)).toBe(false);
    child.kill();
    await once(child, "exit");
    expect([isRunning(identity, table), identify(child.pid, table)]).toEqual([false, undefined]);
  });

  it("counts one that has ended, but was never waited for, as gone", async () => {
    const { printed } = await shell("sleep 0.2 & echo $!; exec sleep 60");
    await expect.poll(() => identify(printed, table)).toBeUndefined();
  });

  it("climbs from a process to its ancestors, whatever they are called", async () => {
    const folder = mkdtempSync(join(tmpdir(), "tactful-processes-"));
    onTestFinished(() => rmSync(folder, { recursive: true }));
    symlinkSync("/bin/sh", join(folder, "a) Z 1 (b"));
    const { child, printed } = await shell(`"$0" -c 'echo $$; sleep 60; :' & wait`, join(folder, "a) Z 1 (b"));
    const line = await table.ancestry(printed);
    expect(line.slice(0, 3).map(({ pid }) => pid)).toEqual([printed, child.pid, process.pid]);
    expect(line[0]).toMatchObject({ name: "a) Z 1 (b", group: child.pid, ...identify(printed, table) });
  });
});

it("reads ps as macOS lays it out", () => {
  expect(
    parsePs("  501     1   501 Ss   Mon Jan  5 09:00:01 2026     /Applications/My App.app/MacOS/My App\n"),
  ).toEqual([{ pid: 501, parent: 1, group: 501, started: "Mon Jan  5 09:00:01 2026", name: "My App" }]);
});
