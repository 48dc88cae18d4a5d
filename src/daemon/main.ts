import { chmodSync, closeSync, existsSync, openSync, writeFileSync, writeSync } from "node:fs";
import { SECOND } from "../core/duration.ts";
import { messageOf } from "../core/errors.ts";
import { printableLines } from "../core/text.ts";
import { maskSecrets } from "../secrets/index.ts";
import { tryLock } from "../store/lock.ts";
import { LAUNCHED, launchDaemon } from "../system/launch.ts";
import { preparePrivateFolders, resolvePaths } from "../system/paths.ts";
import { Daemon } from "./daemon.ts";
import { serve } from "./server.ts";
import { type Departure, Standing } from "./standing.ts";

/** Long enough to outlast a client that is only testing the lock. */
const LOCK_WAIT = 150;
const SELF_CHECK_INTERVAL = 5 * SECOND;
const LONGEST_SHUTDOWN = 5 * SECOND;

const paths = resolvePaths();
/** A service manager runs it in the foreground, and restarts it itself. */
const isManaged = process.argv.includes("--foreground");

function log(message: string): void {
  logPlainly(printableLines(maskSecrets(message)));
}

function logPlainly(line: string): void {
  try {
    writeSync(2, `${new Date().toISOString()} ${line}\n`);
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
  // Each file gets its own mode, since the programs that the daemon runs would inherit a umask.
  chmodSync(paths.lock, 0o600);
  const standing = new Standing(paths);
  writeFileSync(paths.pid, String(process.pid), { mode: 0o600 });
  writeFileSync(paths.lastPath, JSON.stringify(process.env.PATH ?? null), { mode: 0o600 });
  const daemon = new Daemon(paths, log);
  let isLeaving = false;

  const leave = async ({ reason, relaunch, unannounced }: Departure): Promise<void> => {
    if (isLeaving) return;
    isLeaving = true;
    log(`Stopping: ${reason}.`);
    setTimeout(() => process.exit(1), LONGEST_SHUTDOWN);
    await stopServing();
    await daemon.close().catch((error) => log(messageOf(error)));
    unlock();
    const tell = (why: string): Promise<void> =>
      daemon.channels.desktop.say(`Tactful has stopped, because ${why}. No reminder rings until you run it again.`);
    if (relaunch && !isManaged) {
      await launchDaemon(paths).catch((error) => {
        log(messageOf(error));
        return tell(`${reason} and it could not restart`);
      });
    } else if (unannounced) await tell(reason);
    process.exit(relaunch && isManaged ? 1 : 0);
  };
  const makesWay = (clientBuild: number): boolean => {
    const departure = isLeaving ? undefined : standing.departure(daemon.store.db.fault(), clientBuild);
    if (departure) void leave(departure);
    return isLeaving;
  };

  const stopServing = await serve(daemon, { makesWay, ownsSocket: () => standing.ownsSocket() });
  standing.listening();
  daemon.store.db.onLoss(() => setImmediate(makesWay, 0));
  for (const signal of ["SIGTERM", "SIGINT"]) process.on(signal, () => void leave({ reason: signal }));
  process.on("uncaughtException", (error) => log(`Unexpected: ${error?.stack ?? error}`));
  setInterval(makesWay, SELF_CHECK_INTERVAL, 0);
  logPlainly(`Started as ${process.pid}.`);
}

async function main(): Promise<void> {
  preparePrivateFolders(paths);
  const unlock = tryLock(paths.lock, LOCK_WAIT);
  // A hook launches in the background, so `daemon stop` can come between its look at this file and the lock.
  if (existsSync(paths.stopped) && !isManaged) unlock?.();
  else if (unlock) await run(unlock);
  else if (isManaged) throw new Error("Another Tactful daemon is running. Run `tactful daemon stop` first.");
  tellLauncher(LAUNCHED);
}

main().catch((error) => {
  tellLauncher(messageOf(error));
  process.exit(1);
});
