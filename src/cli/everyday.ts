// The commands that people run all day, in one small bundle that needs no module loader.
import { pathToFileURL } from "node:url";
import { packagePath } from "../system/self.ts";
import { registerFocus } from "./commands/focus.ts";
import { registerBare, registerInbox } from "./commands/inbox.ts";
import { registerRules } from "./commands/rules.ts";
import { registerStatus } from "./commands/status.ts";
import { registerTodo } from "./commands/todo.ts";
import { buildProgram, run } from "./program.ts";

const program = buildProgram([registerInbox, registerRules, registerFocus, registerTodo, registerStatus, registerBare]);
const first = process.argv[2];

if (first === undefined || first === "--help" || program.commands.some((command) => command.name() === first)) {
  void run(program);
} else void import(pathToFileURL(packagePath("dist", "cli.js")).href);
