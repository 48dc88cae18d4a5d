import type { Command } from "commander";
import { call } from "../connect.ts";
import { say, shortPath } from "../output.ts";

export function registerTested(program: Command): void {
  program
    .command("tested")
    .description("say that this project's tests have just passed")
    .action(async () => say(`Marked ${shortPath((await call("tests.passed", {})).project)} as tested.`));
}
