import { type ChildProcess, spawn } from "node:child_process";
import { processTable } from "./process-table.ts";

/** A pid alone is given out again, also after a reboot. With its start it names one process for ever. */
export interface ProcessIdentity {
  pid: number;
  /** Only to be compared. */
  started: string;
}

/** Undefined if no such process runs. */
export function identify(pid: number, table = processTable): ProcessIdentity | undefined {
  const found = table.read(pid);
  return found && { pid, started: found.started };
}

export function isRunning({ pid, started }: ProcessIdentity, table = processTable): boolean {
  return isAlive(pid) && table.read(pid)?.started === started;
}

/** Whether any process has this pid. */
export function isAlive(pid: number): boolean {
  try {
    process.kill(pid, 0);
    return true;
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "EPERM";
  }
}

/** Signals a detached child together with everything that it started. */
export function killGroup(pid: number | undefined, signal: NodeJS.Signals = "SIGKILL"): void {
  try {
    if (pid !== undefined) process.kill(-pid, signal);
  } catch {
    // It has ended already.
  }
}

/**
 * A child that spins never notices that its parent was killed. A shell waits on a pipe that the system closes when
 * this process dies, and then kills the detached child's group.
 */
export function endWithThisProcess(child: ChildProcess): void {
  if (child.pid === undefined) return;
  const guard = spawn("/bin/sh", ["-c", 'read -r _; kill -9 "-$0"', String(child.pid)], {
    stdio: ["pipe", "ignore", "ignore"],
    detached: true,
  });
  guard.on("error", () => {});
  child.on("exit", () => guard.kill("SIGKILL"));
}
