import { homedir } from "node:os";
import { readCommandLine, resolvePath, type SimpleCommand } from "../../shell/index.ts";
import { type LineEnd, type TestResult, testResult } from "./test-runs/result.ts";
import { gitSubcommand, type Role, roleOf } from "./test-runs/runners.ts";

/** Options that say which folder a program works in. */
const RUNS_IN = /^(-C|--(prefix|dir|directory|cd|cwd|manifest-path))$/;
/** These change a file's name or mode, or remove it. */
const WRITES_NO_TEXT = /^(rm|rmdir|unlink|mkdir|touch|chmod|chown|chgrp|ln)$/;

export interface AgentRun extends LineEnd {
  commands: SimpleCommand[];
  project: string;
  /** `tests.command` */
  testCommand?: string | string[];
}

export interface Deeds {
  tests?: TestResult;
  committed: boolean;
  /** The project's paths that it may have written after its last test run. Only the disk can tell that it did. */
  targets: string[];
}

/** What a command line that an agent ran tells about its project. */
export function judgeRun(run: AgentRun): Deeds {
  const { commands, project, ok } = run;
  const isInside = (path: string): boolean => `${expandHome(path)}/`.startsWith(project.replace(/\/?$/, "/"));
  // A folder that the line does not name, such as a container's, is most often the project's.
  const isHere = (command: SimpleCommand): boolean => isInside(workingFolder(command) ?? project);
  const configured = configuredCommand(run.testCommand);
  const roles = new Map<SimpleCommand, Role>();
  for (const command of commands) {
    const role = roleOf(command, configured);
    if (role && isHere(command)) roles.set(command, role);
  }
  const tests = testResult(commands, roles, run);
  const lastTest = commands.findLastIndex((command) => (roles.get(command) ?? "possible") !== "possible");
  const lastRun = lastTest === -1 && tests ? commands.findLastIndex((command) => roles.has(command)) : lastTest;
  const writers = ok ? commands.slice(lastRun + 1).filter(({ program }) => !WRITES_NO_TEXT.test(program)) : [];
  return {
    tests,
    committed: ok && commands.some((each) => each.ifLinePasses === "passed" && commits(each) && isHere(each)),
    targets: [...new Set(writers.flatMap(({ writes }) => writes))].filter(isInside).map(expandHome),
  };
}

function expandHome(path: string): string {
  return path.replace(/^~(?=\/|$)/, homedir);
}

function workingFolder({ folder, words }: SimpleCommand): string | undefined {
  const parts = words.flatMap((word) => (word.startsWith("--") ? word.split("=", 2) : word));
  const named = parts.find((_, index) => RUNS_IN.test(parts[index - 1] ?? ""));
  return named === undefined ? folder : resolvePath(folder, named);
}

/** Of a command line with several steps, such as `make && ./run-tests | tail`, the last that may run tests. */
function configuredCommand(given: AgentRun["testCommand"] = ""): SimpleCommand | undefined {
  const line = typeof given === "string" ? given : given.map((word) => `'${word.replaceAll("'", "'\\''")}'`).join(" ");
  const { commands } = readCommandLine(line);
  return commands.findLast((command) => roleOf(command, undefined)) ?? commands.at(-1);
}

function commits(command: SimpleCommand): boolean {
  return gitSubcommand(command) === "commit" && !command.words.some((word) => /^(--dry-run|--help)$/.test(word));
}
