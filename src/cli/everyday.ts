import { registerFocus } from "./commands/focus.ts";
import { registerBare, registerInbox } from "./commands/inbox.ts";
import { registerRules } from "./commands/rules.ts";
import { registerStatus } from "./commands/status.ts";
import { registerTodo } from "./commands/todo.ts";
import { buildProgram, run } from "./program.ts";

const EVERYDAY = [registerInbox, registerRules, registerFocus, registerTodo, registerStatus, registerBare];

/** Starts the command if it is one that people run all day. These have a small bundle of their own. */
export function runEveryday(): boolean {
  const program = buildProgram(EVERYDAY);
  const first = process.argv[2];
  const isOurs = first === undefined || first === "--help" || program.commands.some((each) => each.name() === first);
  if (isOurs) void run(program);
  return isOurs;
}
