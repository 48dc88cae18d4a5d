import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { setTimeout as delay } from "node:timers/promises";

const IDLE = 120_000;

function kilobytesOf(pid: number | string, fields: RegExp): number {
  const lines = readFileSync(`/proc/${pid}/smaps_rollup`, "utf8").split("\n");
  return lines.filter((line) => fields.test(line)).reduce((total, line) => total + Number(line.split(/\s+/)[1]), 0);
}

/** The daemon's resident memory, and what its children hold besides the pages of Node that they share with it. */
function megabytesOf(pid: number): number {
  const children = spawnSync("pgrep", ["-P", String(pid)], { encoding: "utf8" }).stdout.match(/\d+/g) ?? [];
  return children.reduce((total, child) => total + kilobytesOf(child, /^Private_/), kilobytesOf(pid, /^Rss:/)) / 1024;
}

export async function megabytesAfterIdling(pids: number[]): Promise<number[]> {
  await delay(IDLE);
  return pids.map(megabytesOf);
}
