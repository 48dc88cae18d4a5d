import { rmSync } from "node:fs";
import type { Command } from "commander";
import { Client } from "../../client/index.ts";
import type { DaemonStatus } from "../../client/lifecycle.ts";
import { SECOND } from "../../core/duration.ts";
import { printable } from "../../core/text.ts";
import { resolvePaths } from "../../system/paths.ts";
import { loadBundle } from "../../system/self.ts";
import { call } from "../connect.ts";
import { JSON_OPTION, type JsonOption, say, show, warn } from "../output.ts";

export function registerDaemon(program: Command): void {
  const daemon = program.command("daemon").description("start, stop or look at the background process");

  daemon
    .command("start")
    .description("start it, as any other command also would")
    .option("--foreground", "stay in this process, for a service manager")
    .option(...JSON_OPTION)
    .action(async (options: JsonOption & { foreground?: boolean }) => {
      if (options.foreground) {
        rmSync(resolvePaths().stopped, { force: true });
        loadBundle("daemon");
        return;
      }
      await call("status", {});
      await report(options);
    });

  daemon
    .command("stop")
    .description("stop it; hooks and editors leave it stopped until you run a command")
    .option(...JSON_OPTION)
    .action(async (options: JsonOption) => {
      const lapsing = await guardsThatLapse();
      const wasRunning = await (await import("../../client/lifecycle.ts")).stopDaemon(resolvePaths());
      if (wasRunning && !options.json) say("The daemon has stopped.");
      else await report(options);
      if (lapsing.length > 0) warn(`Until it starts again, these guards stop nothing: ${lapsing.join(", ")}.`);
    });

  daemon
    .command("status")
    .description("say whether it runs, without starting it")
    .option(...JSON_OPTION)
    .action(report);
}

/** A daemon that hangs must still be stopped. */
async function guardsThatLapse(): Promise<string[]> {
  const asked = new Client({ cwd: process.cwd(), start: "never" }).call("list", {}, AbortSignal.timeout(SECOND));
  const rules = await asked.catch(() => []);
  return rules.flatMap(({ name, state, withoutDaemon }) => (state === "on" && withoutDaemon === "lets go" ? name : []));
}

async function report(options: JsonOption): Promise<void> {
  const { daemonStatus } = await import("../../client/lifecycle.ts");
  show(options, daemonStatus(resolvePaths()), ({ running, pid, socket }: DaemonStatus) => [
    running ? printable(`The daemon is running as pid ${pid}, on ${socket}.`) : "The daemon is not running.",
  ]);
}
