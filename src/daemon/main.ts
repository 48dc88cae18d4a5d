import { closeSync, existsSync, openSync, writeFileSync, writeSync } from "node:fs";
import { SECOND } from "../core/duration.ts";
import { messageOf } from "../core/errors.ts";
import { printableLines } from "../core/text.ts";
import { maskSecrets } from "../secrets/index.ts";
import { tryLock } from "../store/lock.ts";
import { installedBuild } from "../system/build.ts";
import { LAUNCHED, launchDaemon } from "../system/launch.ts";
import { preparePrivateFolders, resolvePaths } from "../system/paths.ts";
import { Daemon } from "./daemon.ts";
import { serve } from "./server.ts";

/** Long enough to outlast a client that is only testing the lock. */
const LOCK_WAIT = 150;
const SELF_CHECK_INTERVAL = 5 * SECOND;
const LONGEST_SHUTDOWN = 5 * SECOND;

const paths = resolvePaths();
const ownBuild = installedBuild() ?? 0;
/** A service manager runs it in the foreground, and restarts it itself. */
const isManaged = process.argv.includes("--foreground");

function log(message: string): void {
  try {
    writeSync(2, `${new Date().toISOString()} ${printableLines(maskSecrets(message))}\n`);
  } catch {
    // On a full disk, carrying on matters more than the log.
  }
}

/** The launcher reads to the end of standard output, and may be gone already. */
function tellLauncher(outcome: string): void {
  if (isManaged) {
    if (outcome !== LAUNCHED) log(outcome);
    return;
  }
  try {
    writeSync(1, outcome);
  } catch {
    // Nobody is listening.
  }
  // Reopened at once, so that no later file becomes standard output.
  closeSync(1);
  openSync("/dev/null", "w");
}

async function run(unlock: () => void): Promise<void> {
  writeFileSync(paths.pid, String(process.pid), { mode: 0o600 });
  writeFileSync(paths.lastPath, JSON.stringify(process.env.PATH ?? null), { mode: 0o600 });
  const daemon = new Daemon(paths, log);
  let isLeaving = false;

  const leave = async (reason: string, { relaunch = false } = {}): Promise<void> => {
    if (isLeaving) return;
    isLeaving = true;
    log(`Stopping: ${reason}.`);
    setTimeout(() => process.exit(1), LONGEST_SHUTDOWN);
    await stopServing();
    await daemon.close().catch((error) => log(messageOf(error)));
    unlock();
    if (relaunch && !isManaged) await launchDaemon(paths).catch((error) => log(messageOf(error)));
    process.exit(relaunch && isManaged ? 1 : 0);
  };
  const makesWay = (clientBuild: number): boolean => {
    if ((installedBuild() ?? ownBuild) !== ownBuild) void leave("Tactful was upgraded", { relaunch: true });
    else if (clientBuild > ownBuild) void leave("a newer installation is taking over");
    return isLeaving;
  };

  await daemon.start();
  const stopServing = await serve(daemon, makesWay);
  for (const signal of ["SIGTERM", "SIGINT"]) process.on(signal, () => void leave(signal));
  process.on("uncaughtException", (error) => log(`Unexpected: ${error?.stack ?? error}`));
  setInterval(() => {
    if (!existsSync(paths.lock)) void leave("its state folder is gone");
    else if (!existsSync(paths.socket)) void leave("its socket is gone", { relaunch: true });
    else makesWay(0);
  }, SELF_CHECK_INTERVAL);
  log(`Started as ${process.pid}.`);
}

try {
  process.umask(0o077);
  preparePrivateFolders(paths);
  const unlock = tryLock(paths.lock, LOCK_WAIT);
  if (unlock) await run(unlock);
  else if (isManaged) throw new Error("Another Tactful daemon is running. Run `tactful daemon stop` first.");
  tellLauncher(LAUNCHED);
} catch (error) {
  tellLauncher(messageOf(error));
  process.exit(1);
}
