import { Command } from "commander";
import { expect, it } from "vitest";
import { OPEN_TO_AGENTS } from "./access.ts";
import { COMMANDS } from "./commands/index.ts";

it("opens only commands that exist", () => {
  const program = new Command();
  for (const register of COMMANDS) register(program);
  const names = program.commands.flatMap((top) => [
    top.name(),
    ...top.commands.map((sub) => `${top.name()} ${sub.name()}`),
  ]);
  expect(OPEN_TO_AGENTS.filter((name) => !names.includes(name))).toEqual([]);
});
