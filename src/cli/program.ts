import { readFileSync } from "node:fs";
import { Command } from "commander";
import { messageOf, Refusal } from "../core/errors.ts";
import { printableLines } from "../core/text.ts";
import { packagePath } from "../system/self.ts";
import { checkAccess } from "./access.ts";
import { COMMANDS } from "./commands/index.ts";
import { fail } from "./output.ts";

function buildProgram(): Command {
  const { version, description } = JSON.parse(readFileSync(packagePath("package.json"), "utf8"));
  const program = new Command("tactful")
    .description(`${description}\n\nWithout a command, it checks this project and prints its inbox.`)
    .version(version)
    .option("-C <dir>", "run as if started in <dir>", changeFolder)
    .enablePositionalOptions()
    .showSuggestionAfterError()
    .hook("preAction", (_, command) => checkAccess(command))
    .configureOutput({ outputError: (text, write) => write(printableLines(text)) });
  for (const register of COMMANDS) register(program);
  return program;
}

function changeFolder(folder: string): string {
  try {
    if (folder !== "") process.chdir(folder);
    return folder;
  } catch {
    throw new Refusal(`Cannot change to "${folder}": there is no such folder.`);
  }
}

export async function run(argv: string[]): Promise<void> {
  process.stdout.on("error", (error: NodeJS.ErrnoException) => {
    // `tactful inbox | head` closes the pipe early, which is no fault.
    if (error.code !== "EPIPE") fail(`The output could not be written: ${messageOf(error)}`);
    process.exit();
  });
  try {
    await buildProgram().parseAsync(argv);
  } catch (error) {
    fail(
      error instanceof Error && !(error instanceof Refusal) && !("syscall" in error)
        ? (error.stack ?? "")
        : messageOf(error),
    );
  }
}
