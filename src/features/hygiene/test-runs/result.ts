import type { SimpleCommand } from "../../../shell/index.ts";
import { isLog, isToldToBeQuiet, type Role } from "./runners.ts";
import { readSummary, type Summary } from "./summary.ts";

/** `silent`: nothing failed, but the output was hidden, and would have looked the same had no test run. */
export type TestResult = "passed" | "failed" | "silent" | "unknown";

/** A command line, and how it ended. */
export interface LineEnd {
  line?: string;
  ok: boolean;
  exit?: "unknown" | "pending";
  output?: string;
}

/** The result of a line's tests, or undefined if it ran none. `roles` has the commands that run tests, or may. */
export function testResult(
  commands: SimpleCommand[],
  roles: Map<SimpleCommand, Role>,
  ending: LineEnd,
): TestResult | undefined {
  const tests = commands.filter((command) => (roles.get(command) ?? "possible") !== "possible");
  const first = tests[0] ?? commands.find((command) => roles.has(command));
  if (!first) return undefined;
  if (ending.exit === "pending") return tests.length > 0 ? "unknown" : undefined;

  const output = printsOldLog(commands, tests.length > 0) ? "" : (ending.output ?? "");
  const summary = readSummary(output, commands.slice(commands.indexOf(first) + 1));
  if (summary.failed) return "failed";
  const lineFailed = !ending.ok && !ending.exit;
  if (tests.length === 0) {
    if (!summary.claimsPass) return undefined;
    // A script that failed after some tests passed may have failed in others.
    return summary.passes > 0 && !lineFailed && !hasDoubt(summary) ? "passed" : "unknown";
  }

  const known = new Set(tests);
  const suspects = lineFailed ? commands.filter(({ ifLineFails }) => ifLineFails !== "unknown") : [];
  if (suspects.length > 0 && suspects.every((suspect) => known.has(suspect))) return "failed";
  if (summary.empty) return summary.isCut ? "unknown" : undefined;

  const unproven = tests.filter(
    (test) => !(ending.ok && roles.get(test) === "runner" && test.ifLinePasses === "passed"),
  );
  if (unproven.length === 0) {
    if (summary.claimsPass) return "passed";
    if (hasDoubt(summary)) return "unknown";
    // Every runner exits with 0 when it has skipped all its tests, and most do when they find none.
    const isHidden = summary.isFiltered || divertsOutput(commands, first, ending.line) || tests.every(isToldToBeQuiet);
    return isHidden ? "silent" : "passed";
  }
  if (summary.hasFailureMark && !summary.claimsPass) return "failed";
  if (summary.task === "failed" && roles.size === tests.length && !summary.claimsPass) return "failed";
  const passes = Math.max(summary.passes, summary.task === "succeeded" ? 1 : 0);
  return passes >= unproven.length && !hasDoubt(summary) ? "passed" : "unknown";
}

/** A redirection of the run itself, or of what it stands in, comes no later than the run in the list. */
function divertsOutput(commands: SimpleCommand[], run: SimpleCommand, line = ""): boolean {
  const around = commands.slice(0, commands.indexOf(run)).filter(({ wraps, program }) => wraps || program === "");
  return /(?<!2|2>)>\s*\/dev\/null/.test(line) || [run, ...around].some(({ writes }) => writes.length > 0);
}

function hasDoubt({ task, hasFailureMark }: Summary): boolean {
  return task === "failed" || hasFailureMark;
}

/** Whether the line prints a file that it did not write, and that may hold the summary of an earlier run. */
function printsOldLog(commands: SimpleCommand[], hasRunner: boolean): boolean {
  const written = new Set(commands.flatMap(({ writes }) => writes));
  return commands.some(
    ({ program, reads }) =>
      !/^(source|\.|cp|mv|ln)$/.test(program) &&
      reads.some((path) => !written.has(path) && (!hasRunner || isLog(path))),
  );
}
