// Boundaries that did not reach the daemon wait here, one to a file, until it has them on record. The hook script
// (install/script.ts) writes the same files, and claims a launch in the same way.

import { randomUUID } from "node:crypto";
import {
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  renameSync,
  rmSync,
  statSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import type { Paths } from "../system/paths.ts";
import { hostsFolder } from "./address.ts";

/**
 * Why it is here. `retrying`: its hook has launched the daemon, and will send it again. `unanswered`: its hook has
 * waited in vain for as long as a hook may. `adapter`: the body is a report, and no outline of a payload.
 */
export type SpoolCause = "undelivered" | "retrying" | "unanswered" | "adapter";

/** A file holds a line for each field up to the body. Its time is the file's own. */
export interface SpoolEntry {
  host: string;
  cause: SpoolCause;
  /** The same as in the request that carried it. */
  sender?: string;
  pid?: string;
  tmux?: string;
  pane?: string;
  body: string;
}

export interface SpoolFile extends SpoolEntry {
  path: string;
  writtenAt: number;
}

/** The oldest go first. Their conversations are in doubt anyway. */
export const MOST_SPOOLED = 500;
/** A launch that was claimed this many seconds ago has failed. */
export const LONGEST_LAUNCH_S = 10;

export function spoolFolder(paths: Paths): string {
  return join(hostsFolder(paths), "spool");
}

export function writeSpooled(
  paths: Paths,
  { host, cause, sender, pid, tmux, pane, body }: SpoolEntry,
  at: number,
): void {
  const [folder, name] = [spoolFolder(paths), randomUUID()];
  const draft = join(folder, `.${name}`);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  try {
    writeFileSync(draft, [host, cause, sender, pid, tmux, pane, body].join("\n"), { mode: 0o600 });
    utimesSync(draft, at / 1000, at / 1000);
    renameSync(draft, join(folder, name));
  } finally {
    rmSync(draft, { force: true });
  }
  for (const { path } of listSpooled(folder).slice(0, -MOST_SPOOLED)) rmSync(path, { force: true });
}

/** The oldest first. */
export function readSpooled(folder: string): SpoolFile[] {
  return listSpooled(folder).flatMap((file) => {
    const [host = "", cause, sender, pid, tmux, pane, ...body] =
      orNothing(() => readFileSync(file.path, "utf8"))?.split("\n") ?? [];
    return { ...file, host, cause: cause as SpoolCause, sender, pid, tmux, pane, body: body.join("\n") };
  });
}

function listSpooled(folder: string): Pick<SpoolFile, "path" | "writtenAt">[] {
  return (orNothing(() => readdirSync(folder)) ?? [])
    .filter((name) => !name.startsWith("."))
    .flatMap((name) => {
      const path = join(folder, name);
      const stats = statSync(path, { throwIfNoEntry: false });
      return stats?.isFile() ? { path, writtenAt: stats.mtimeMs } : [];
    })
    .sort((a, b) => a.writtenAt - b.writtenAt);
}

/** A symbolic link, which only one hook can make. Its target is when that was, in seconds. */
export function launchClaimPath(paths: Paths): string {
  return join(hostsFolder(paths), "launching");
}

/** Whether the caller is the one to launch the daemon. Where no claim can be made, each caller is. */
export function claimLaunch(paths: Paths): boolean {
  if (claimedAt(paths) !== undefined && !isLaunchClaimed(paths)) releaseLaunch(paths);
  try {
    mkdirSync(hostsFolder(paths), { recursive: true, mode: 0o700 });
    symlinkSync(String(Math.floor(Date.now() / 1000)), launchClaimPath(paths));
    return true;
  } catch (error) {
    return (error as NodeJS.ErrnoException).code !== "EEXIST";
  }
}

export function isLaunchClaimed(paths: Paths): boolean {
  return Math.abs(Date.now() / 1000 - (claimedAt(paths) ?? 0)) < LONGEST_LAUNCH_S;
}

function claimedAt(paths: Paths): number | undefined {
  return orNothing(() => Number(readlinkSync(launchClaimPath(paths))));
}

export function releaseLaunch(paths: Paths): void {
  orNothing(() => rmSync(launchClaimPath(paths), { force: true }));
}

/** Hooks and the daemon share these files, so any of them may be gone by now. */
function orNothing<Result>(work: () => Result): Result | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}
