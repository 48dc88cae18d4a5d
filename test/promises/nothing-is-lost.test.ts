import { spawn } from "node:child_process";
import { existsSync } from "node:fs";
import { expect, it } from "vitest";
import { selfCommand } from "../../src/system/self.ts";
import { crashStorm, seeded } from "../support/crash-storm.ts";
import { Sandbox } from "../support/sandbox.ts";

it("loses and repeats nothing when the daemon is killed under load", { timeout: 240_000 }, async () => {
  const result = await crashStorm(new Sandbox(), 8, seeded(1));
  expect(result).toMatchObject({ lost: 0, countedTwice: 0, remindedTwice: 0 });
  expect(result.acknowledged).toBeGreaterThanOrEqual(20);
});

it("refuses what a full disk cannot take, keeps answering, and keeps all that it acknowledged", async () => {
  const sandbox = new Sandbox();
  await sandbox.json(["daemon", "start"]);
  await sandbox.json(["daemon", "stop"]);
  // No file of this daemon can grow past about 1 MB.
  const limited = ["-c", 'ulimit -f 2000; exec "$@"', "sh", ...selfCommand("daemon", "start", "--foreground")];
  const daemon = spawn("sh", limited, { env: sandbox.env, stdio: "ignore" });
  await expect.poll(() => existsSync(sandbox.paths.socket)).toBe(true);

  const client = sandbox.client();
  const acknowledged: string[] = [];
  const refusals: string[] = [];
  while (refusals.length < 10 && acknowledged.length < 900) {
    const batch = Array.from({ length: 5 }, () => client.call("reminders.add", { words: ["1h", "text ".repeat(300)] }));
    for (const outcome of await Promise.allSettled(batch)) {
      if (outcome.status === "fulfilled") acknowledged.push(outcome.value.id);
      else refusals.push(outcome.reason.message);
    }
  }
  expect(acknowledged.length).toBeGreaterThan(0);
  expect(refusals[0]).toContain("could not save");
  expect(await client.call("ping", {})).toMatchObject({ pid: daemon.pid });
  await sandbox.kill();
  expect((await sandbox.json(["reminders"])).map(({ id }) => id).sort()).toEqual(acknowledged.sort());
});
