import * as z from "zod";
import { judgeRun } from "../../src/features/hygiene/agent-commands.ts";
import { readCommandLine } from "../../src/shell/index.ts";
import { share } from "./share.ts";

const label = z.enum(["passed", "failed", "unknown", "not-a-test"]);
const schema = z.array(z.object({ command: z.string(), output: z.string(), ok: z.boolean(), label }));

/** The commands are read, never run. Rows name no project, so every folder counts as the project's. */
export function measureCommands(given: unknown[]): string[] {
  const rows = schema.parse(given).map(({ command, output, ok, label }) => {
    const { commands } = readCommandLine(command, { cwd: "/project" });
    const { tests = "not-a-test" } = judgeRun({ commands, line: command, output, ok, project: "/" });
    return { label, result: tests };
  });
  const labelled = (...labels: string[]): typeof rows => rows.filter(({ label }) => labels.includes(label));
  const runs = labelled("passed", "failed");
  return [
    `Runs with the right result:    ${share(runs, ({ label, result }) => result === label)}`,
    `Runs seen, with any result:    ${share(runs, ({ result }) => result !== "not-a-test")}`,
    `Failures called a pass:        ${share(labelled("failed"), ({ result }) => result === "passed")}`,
    `Unknown results called a pass: ${share(labelled("unknown"), ({ result }) => result === "passed")}`,
    `Other commands called a run:   ${share(labelled("not-a-test"), ({ result }) => result !== "not-a-test")}`,
  ];
}
