import { Command } from "commander";
import manifest from "../../package.json" with { type: "json" };
import { messageOf, Refusal } from "../core/errors.ts";
import { printableLines } from "../core/text.ts";
import { checkAccess } from "./access.ts";
import { addHelp } from "./help.ts";
import { fail } from "./output.ts";

export function buildProgram(commands: readonly ((program: Command) => void)[]): Command {
  const program = new Command("tactful")
    .version(manifest.version)
    .option("-C <dir>", "run as if started in <dir>", changeFolder)
    .enablePositionalOptions()
    .showSuggestionAfterError()
    .hook("preAction", (_, command) => checkAccess(command))
    .configureOutput({ outputError: (text, write) => write(printableLines(text + hintFor(text, program))) });
  for (const register of commands) register(program);
  addHelp(program);
  return program;
}

function hintFor(error: string, command: Command): string {
  const inner = command.commands.find((each) => each.name() === command.args[0]);
  if (inner) return hintFor(error, inner);
  const takesText = command.registeredArguments.some((argument) => /^(text|title)$/.test(argument.name()));
  return takesText && error.includes("unknown option") ? "If it is part of your text, put the text in quotes.\n" : "";
}

function changeFolder(folder: string): string {
  try {
    if (folder !== "") process.chdir(folder);
    return folder;
  } catch {
    throw new Refusal(`Cannot change to "${folder}": there is no such folder.`);
  }
}

export async function run(program: Command): Promise<void> {
  process.stdout.on("error", (error: NodeJS.ErrnoException) => {
    // `tactful inbox | head` closes the pipe early, which is no fault.
    if (error.code !== "EPIPE") fail(`The output could not be written: ${messageOf(error)}`);
    process.exit();
  });
  try {
    await program.parseAsync();
  } catch (error) {
    fail(
      error instanceof Error && !(error instanceof Refusal) && !("syscall" in error)
        ? (error.stack ?? "")
        : messageOf(error),
    );
  }
}
