import { resolve } from "node:path";
import type { Argument, Command, Option } from "commander";
import { Client, type CommandName, type InputOf, type OutputOf } from "../client/index.ts";
import { examples } from "./scaffold.ts";

export type Suggestion = [word: string, description?: string];

/** The shell completes paths itself. */
export type Completion = Suggestion[] | "files" | "folders";

interface Position {
  command: Command;
  operands: string[];
  /** The option whose value comes next. */
  option?: Option;
  cwd: string;
}

const LONGEST_WAIT = 1000;

/** What fits the last of the words that follow `tactful`. It starts no daemon. */
export async function complete(program: Command, words: readonly string[]): Promise<Completion> {
  const typed = words.at(-1) ?? "";
  const position = positionAfter(program, words.slice(0, -1));
  const found = await candidatesAt(position, typed).catch(() => []);
  return typeof found === "string" ? found : found.filter(([word]) => word.startsWith(typed));
}

function positionAfter(program: Command, words: readonly string[]): Position {
  const position: Position = { command: program, operands: [], cwd: process.cwd() };
  for (const word of words) {
    const { command, option, operands } = position;
    const subcommand = command.commands.find((each) => [each.name(), ...each.aliases()].includes(word));
    if (option) {
      if (option.short === "-C") position.cwd = resolve(position.cwd, word);
      position.option = undefined;
    } else if (word.startsWith("-")) {
      position.option = command.options.find(({ short, long, required }) => required && [short, long].includes(word));
    } else if (subcommand && operands.length === 0) position.command = subcommand;
    else operands.push(word);
  }
  return position;
}

async function candidatesAt(position: Position, typed: string): Promise<Completion> {
  const { command, option, operands } = position;
  const help = command.createHelp();
  if (option) return valuesFor(option, /<(.*)>/.exec(option.flags)?.[1] ?? "", position);
  if (typed.startsWith("-"))
    return help.visibleOptions(command).map(({ long, short, description }) => [long ?? short ?? "", description]);
  if (command.commands.length > 0)
    return operands.length > 0 ? [] : help.visibleCommands(command).map((each) => [each.name(), each.description()]);
  const last = command.registeredArguments.at(-1);
  const argument = command.registeredArguments[operands.length] ?? (last?.variadic ? last : undefined);
  return argument ? valuesFor(argument, argument.name(), position) : [];
}

/** An argument's name says what it takes. */
async function valuesFor({ argChoices }: Argument | Option, name: string, position: Position): Promise<Completion> {
  const { command, operands, cwd } = position;
  const client = new Client({ cwd, start: "never" });
  const ask = <Name extends CommandName>(called: Name, input: InputOf<Name>): Promise<OutputOf<Name>> =>
    client.call(called, input, AbortSignal.timeout(LONGEST_WAIT));
  const withText = (rows: { id: string; text: string }[]): Suggestion[] => rows.map(({ id, text }) => [id, text]);
  const family = command.parent?.parent ? command.parent.name() : command.name();

  if (argChoices) return argChoices.map((choice) => [choice]);
  if (/^(files?|path|transcript)$|\.\w+$/.test(name)) return "files";
  if (name === "dir") return "folders";
  if (name === "example") return [...examples().keys()].map((example) => [example]);
  if (name === "host") return (await import("../hosts/index.ts")).hosts.map(({ name, title }) => [name, title]);
  if (name === "rule") return (await ask("list", {})).map(({ name, description }) => [name, description]);
  if (name === "agent") return (await ask("agents", {})).map(({ name, task, state }) => [name, task ?? state]);
  if (name === "list") return (await ask("todo.lists", {})).map(({ id, title }) => [id, title]);
  if (name === "action") {
    const entry = (await ask("inbox", {})).find(({ id }) => id === operands[0]);
    return entry?.actions.map(({ id, label }) => [id, label]) ?? [];
  }
  if (name !== "id") return [];
  if (family === "todo") return withText(await ask("todo.list", {}));
  if (family === "unremind") return withText(await ask("reminders.list", {}));
  return family === "act" || family === "dismiss" ? withText(await ask("inbox", {})) : [];
}
