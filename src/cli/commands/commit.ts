import type { Command } from "commander";

const steps = (): Promise<typeof import("../git-steps.ts")> => import("../git-steps.ts");

/** What the actions of the git rules run, at a work tree's root. They are not for typing, so help leaves them out. */
export function registerCommit(program: Command): void {
  const step = program.command("step", { hidden: true });
  step.command("commit").action(async () => (await steps()).commit());
  step.command("review").action(async () => (await steps()).review());
  step.command("log <range>").action(async (range: string) => (await steps()).printLog(range));
  step.command("files <revision>").action(async (revision: string) => (await steps()).printFiles(revision));
  step.command("markers <patterns...>").action(async (patterns: string[]) => (await steps()).printMarkers(patterns));
}
