import { Command } from "commander";
import { expect, it } from "vitest";
import { readCommandLine } from "../shell/index.ts";
import { COMMANDS } from "./commands/index.ts";
import { examplesOf, overview, pathOf, TASKS } from "./help.ts";
import { buildProgram } from "./program.ts";

function below(command: Command): Command[] {
  const visible = command.createHelp().visibleCommands(command);
  return command.commands.filter((each) => visible.includes(each)).flatMap((each) => [each, ...below(each)]);
}

it("fits a terminal of 80 by 24", () => {
  const lines = overview().split("\n");
  expect(lines.length).toBeLessThan(24);
  expect(lines.filter(({ length }) => length > 80)).toEqual([]);
});

it("has an example of every command", () => {
  const without = below(buildProgram(COMMANDS)).filter((command) => examplesOf(command).length === 0);
  expect(without.map((command) => pathOf(command).join(" "))).toEqual([]);
});

it.each(Object.values(TASKS).flat())("takes `tactful %s`", (example) => {
  const program = new Command().enablePositionalOptions();
  for (const register of COMMANDS) register(program);
  const run: Command[] = [];
  for (const command of below(program)) command.exitOverride().action(() => void run.push(command));
  const [line] = readCommandLine(`tactful ${example}`, { cwd: "/", home: "/home/me" }).commands;
  program.exitOverride().parse(line?.words, { from: "user" });
  expect(run.map((command) => examplesOf(command).length > 0)).toEqual([true]);
});
