import { spawn } from "node:child_process";
import { Refusal } from "../core/errors.ts";
import type { Step } from "../core/finding.ts";

const OPENER = process.platform === "darwin" ? "open" : "xdg-open";

/** Runs an action's step in this terminal, and resolves with its exit code. */
export async function runStep(step: Step): Promise<number> {
  const [program = "", ...args] = "url" in step ? [OPENER, step.url] : step.argv;
  // Ctrl-C is for the step. This process stays to report how it ended.
  const stay = (): void => {};
  process.on("SIGINT", stay);
  try {
    return await new Promise((resolve, reject) => {
      spawn(program, args, { cwd: "cwd" in step ? step.cwd : undefined, stdio: "inherit" })
        .on("error", (error) => reject(new Refusal(`Could not run ${program}: ${error.message}.`)))
        // Quitting a pager early ends its writer with SIGPIPE, which is no failure.
        .on("exit", (code, signal) => resolve(code ?? (signal === "SIGPIPE" ? 0 : 130)));
    });
  } finally {
    process.off("SIGINT", stay);
  }
}
