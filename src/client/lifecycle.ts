import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { setTimeout as delay } from "node:timers/promises";
import { Refusal } from "../core/errors.ts";
import { tryLock } from "../store/lock.ts";
import { type Paths, preparePrivateFolders } from "../system/paths.ts";
import { isAlive } from "../system/processes.ts";

export interface DaemonStatus {
  running: boolean;
  pid: number | null;
  socket: string;
}

const POLITE_WAIT = 6000;
const FORCED_WAIT = 2000;

/** The lock decides, so a daemon that hangs still counts as running. */
export function daemonStatus({ lock, pid, socket }: Paths): DaemonStatus {
  // The wait outlasts another client's look at the lock.
  const unlock = existsSync(lock) ? tryLock(lock, 20) : () => {};
  unlock?.();
  if (unlock) return { running: false, pid: null, socket };
  return { running: true, pid: (existsSync(pid) && Number(readFileSync(pid, "utf8"))) || null, socket };
}

/** Stops the daemon, by force if it hangs, and tells hooks and editors to leave it so. Resolves with whether it ran. */
export async function stopDaemon(paths: Paths): Promise<boolean> {
  preparePrivateFolders(paths);
  writeFileSync(paths.stopped, "", { mode: 0o600 });
  const { running, pid } = daemonStatus(paths);
  if (!running || pid === null) return false;
  for (const [signal, wait] of [
    ["SIGTERM", POLITE_WAIT],
    ["SIGKILL", FORCED_WAIT],
  ] as const) {
    if (isAlive(pid)) process.kill(pid, signal);
    for (const until = performance.now() + wait; performance.now() < until; await delay(20)) {
      if (!daemonStatus(paths).running) return true;
    }
  }
  throw new Refusal(`The daemon (pid ${pid}) does not stop.`);
}
