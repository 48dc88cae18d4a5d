// Recognises a project's folder after a move. It only looks: nothing is written into the project.

import { lstatSync, readdirSync, readFileSync, type Stats, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { digest } from "../../../core/digest.ts";

/** What a rename keeps and a copy does not: the inode and birth time of the folder, and of a `.git` folder in it. */
export interface Identity {
  folder: string;
  git?: string;
}

/** When each entry of a folder was last modified, which a move to another file system keeps. */
type Stamps = Record<string, number>;

export interface Sighting extends Identity {
  path: string;
  /** By the real clock, since it is compared with the times of files. */
  at: number;
  device: number;
  /** The project has been on this device since then, or longer. */
  arrivedAt: number;
  files: Stamps;
  /** Empty for a worktree, whose git folder lies elsewhere and does not move with it. */
  gitFiles: Stamps;
  /** A digest of the reflog's first line, which says when this very clone was made. */
  origin?: string;
}

const MOST_STAMPS = 32;
const MOST_NEIGHBOURS = 2000;

/** Undefined if there is no such folder. Cheap enough for every hook. */
export function identityOf(path: string): Identity | undefined {
  const folder = inodeOf(path);
  return folder === undefined ? undefined : { folder, git: inodeOf(join(path, ".git")) };
}

export function sight(path: string): Sighting | undefined {
  const [identity, root] = [identityOf(path), orNothing(() => statSync(path))];
  if (!identity || !root) return undefined;
  const gitFolder = join(path, ".git");
  const entries = entriesOf(path);
  const origin = firstLine(join(gitFolder, "logs", "HEAD"));
  return {
    ...identity,
    path,
    at: Date.now(),
    device: root.dev,
    arrivedAt: Math.min(root.ctimeMs, ...entries.map(([, { ctimeMs }]) => ctimeMs)),
    files: stampsOf(entries),
    gitFiles: stampsOf(entriesOf(gitFolder)),
    origin: origin && digest(origin),
  };
}

/** Whether it is the very folder or repository that was seen, under whatever name. */
export function isSame(earlier: Sighting, now: Sighting): boolean {
  if (earlier.git !== undefined && earlier.git === now.git) return true;
  if (earlier.folder !== now.folder) return false;
  if (earlier.git === undefined) return true;
  // The folder's repository is gone. The project stays, unless it was carried off or its files are gone too.
  const keepsFiles = Object.keys(earlier.files).length === 0 || stampsAgree(earlier.files, now.files);
  return keepsFiles && !isAround({ ...earlier, folder: "" }, now.path);
}

/** Whether it came from the folder that was seen, by a move or a copy. Another clone of its repository did not. */
export function descendsFrom(earlier: Sighting, now: Sighting): boolean {
  const areRepositories = [earlier, now].every(({ gitFiles }) => Object.keys(gitFiles).length > 0);
  if (!areRepositories) return stampsAgree(earlier.files, now.files);
  if (stampsAgree(earlier.gitFiles, now.gitFiles)) return true;
  // A script that makes a repository afresh in its place may write the same reflog.
  const isInPlace = earlier.path === now.path && earlier.device === now.device;
  return !isInPlace && earlier.origin !== undefined && earlier.origin === now.origin;
}

/** Whether what was seen is still at its path, or under another name near it or near `other`. */
export function isAround(earlier: Identity & { path: string }, other: string): boolean {
  const waiting = [earlier.path];
  const beside = [...new Set([dirname(earlier.path), dirname(other)])].flatMap(foldersIn);
  for (const folder of beside) if (waiting.length < MOST_NEIGHBOURS) waiting.push(folder);
  for (const folder of beside) if (waiting.length < MOST_NEIGHBOURS) waiting.push(...foldersIn(folder));
  return waiting.some((path) => {
    const found = identityOf(path);
    return found?.folder === earlier.folder || (earlier.git !== undefined && found?.git === earlier.git);
  });
}

/** A few equal milliseconds are no coincidence. Whole seconds, as archives and some disks keep them, take a majority. */
function stampsAgree(earlier: Stamps, now: Stamps): boolean {
  const stamps = Object.entries(earlier);
  let evidence = 0;
  for (const [name, before] of stamps) {
    const after = now[name] ?? Number.NaN;
    const [tolerance, weight] = after % 1000 === 0 ? [2000, 2] : [1, 6];
    if (Math.abs(after - before) <= tolerance) evidence += weight;
  }
  return evidence > stamps.length;
}

/** Device numbers change between boots, so one is used only where the file system keeps no birth times. */
function inodeOf(folder: string): string | undefined {
  const stats = orNothing(() => statSync(folder, { bigint: true, throwIfNoEntry: false }));
  return stats?.isDirectory() ? `${stats.ino}:${stats.birthtimeNs || stats.dev}` : undefined;
}

function entriesOf(folder: string): [string, Stats][] {
  const names = (orNothing(() => readdirSync(folder)) ?? []).filter((name) => name !== ".git");
  return names.slice(0, MOST_STAMPS).flatMap((name): [string, Stats][] => {
    const stats = orNothing(() => lstatSync(join(folder, name)));
    return stats ? [[name, stats]] : [];
  });
}

function stampsOf(entries: [string, Stats][]): Stamps {
  return Object.fromEntries(entries.map(([name, { mtimeMs }]) => [name, Math.round(mtimeMs)]));
}

function foldersIn(folder: string): string[] {
  return (orNothing(() => readdirSync(folder, { withFileTypes: true })) ?? [])
    .filter((entry) => entry.isDirectory() && !entry.name.startsWith("."))
    .slice(0, MOST_NEIGHBOURS)
    .map(({ name }) => join(folder, name));
}

function firstLine(file: string): string | undefined {
  return orNothing(() => readFileSync(file, "utf8").split("\n", 1)[0]);
}

/** What cannot be read is no evidence either way. */
function orNothing<Value>(read: () => Value): Value | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}
