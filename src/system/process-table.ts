import { execFile, spawnSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync, readlinkSync } from "node:fs";
import { uptime } from "node:os";
import { basename } from "node:path";

export interface ProcessEntry {
  pid: number;
  parent: number;
  group: number;
  /** When it started, and in which boot. Only to be compared. */
  started: string;
  /** The program's name, which the system may have cut to 15 characters. */
  name: string;
}

/** What the system says of running processes. One that has ended but was not yet waited for is not among them. */
export interface ProcessTable {
  read(pid: number): ProcessEntry | undefined;
  /** The process itself, then its parent, and so on up. Empty if it does not run. */
  ancestry(pid: number): Promise<ProcessEntry[]>;
  /** A running process's `started` on the wall clock, to within a second or so. */
  instantOf(started: string): number;
}

function climb(pid: number, read: ProcessTable["read"]): ProcessEntry[] {
  const line: ProcessEntry[] = [];
  // Pids that are given out again during the climb could close a circle.
  for (let entry = read(pid); entry && !line.some((seen) => seen.pid === entry?.pid); entry = read(entry.parent)) {
    line.push(entry);
  }
  return line;
}

function readProcFile(path: string): string {
  try {
    return readFileSync(`/proc/${path}`, "utf8");
  } catch {
    return "";
  }
}

let boot: string | undefined;

export const procTable: ProcessTable = {
  read(pid) {
    // The name may hold spaces and brackets, so the fields are counted from the last bracket.
    const [, name = "", rest] = /^\d+ \((.*)\) (.*)$/s.exec(readProcFile(`${pid}/stat`)) ?? [];
    const fields = rest?.split(" ");
    if (!fields || fields[0] === "Z") return undefined;
    boot ??= readProcFile("sys/kernel/random/boot_id").trim();
    return { pid, parent: Number(fields[1]), group: Number(fields[2]), started: `${boot}+${fields[19]}`, name };
  },
  ancestry: async (pid) => climb(pid, procTable.read),
  // The kernel counts in hundredths of a second since the boot.
  instantOf: (started) => Date.now() - uptime() * 1000 + Number(started.split("+")[1]) * 10,
};

const PS = "/bin/ps";
const PS_COLUMNS = ["pid", "ppid", "pgid", "stat", "lstart", "comm"].flatMap((column) => ["-o", `${column}=`]);
/** The start is printed as a date, which must read the same in every locale and zone. */
const PS_OPTIONS = { env: { LC_ALL: "C", TZ: "UTC" }, encoding: "utf8", timeout: 5000, maxBuffer: 2 ** 26 } as const;
const PS_LINE = /^ *(\d+) +(\d+) +(\d+) +[^Z\s]\S* +(\w+ +\w+ +\d+ +[\d:]+ +\d+) +(.*)$/gm;

export function parsePs(output: string): ProcessEntry[] {
  return [...output.matchAll(PS_LINE)].map(([, pid, parent, group, started = "", program = ""]) => ({
    pid: Number(pid),
    parent: Number(parent),
    group: Number(group),
    started,
    name: basename(program.trim()),
  }));
}

export const psTable: ProcessTable = {
  read: (pid) => parsePs(spawnSync(PS, [...PS_COLUMNS, "-p", String(pid)], PS_OPTIONS).stdout ?? "")[0],
  async ancestry(pid) {
    const output = await new Promise<string>((resolve, reject) => {
      execFile(PS, ["-A", ...PS_COLUMNS], PS_OPTIONS, (error, stdout) => (error ? reject(error) : resolve(stdout)));
    });
    const entries = new Map(parsePs(output).map((entry) => [entry.pid, entry]));
    return climb(pid, (each) => entries.get(each));
  },
  instantOf: (started) => Date.parse(`${started} UTC`),
};

/** macOS has no `/proc`. */
export const processTable: ProcessTable = existsSync("/proc/self/stat") ? procTable : psTable;

/** This process as `/proc` knows it, or only its pid: `ps` is too slow to ask at every start. */
export function ownIdentity(): { pid: number; started?: string } {
  if (processTable !== procTable) return { pid: process.pid };
  const pid = Number(readlinkSync("/proc/self"));
  return { pid, started: procTable.read(pid)?.started };
}

/** The pid here of a process that has another in its sandbox. Only Linux has such sandboxes. */
export function findSandboxed(innerPid: number, started: string): number | undefined {
  const pids = processTable === procTable ? readdirSync("/proc").map(Number).filter(Boolean) : [];
  const isKnownAs = new RegExp(`^NSpid:.*\\s${innerPid}\\b`, "m");
  return pids.find((pid) => procTable.read(pid)?.started === started && isKnownAs.test(readProcFile(`${pid}/status`)));
}
