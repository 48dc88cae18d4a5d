import type { Command } from "commander";
import { registerAgents } from "./commands/agents.ts";
import { registerAway } from "./commands/away.ts";
import { registerChannel } from "./commands/channel.ts";
import { registerCommit } from "./commands/commit.ts";
import { registerDaemon } from "./commands/daemon.ts";
import { registerFocus } from "./commands/focus.ts";
import { registerForge } from "./commands/forge.ts";
import { registerGoal } from "./commands/goal.ts";
import { registerBare, registerInbox } from "./commands/inbox.ts";
import { registerProject } from "./commands/project.ts";
import { registerRemind } from "./commands/remind.ts";
import { registerRules } from "./commands/rules.ts";
import { registerStats } from "./commands/stats.ts";
import { registerStatus } from "./commands/status.ts";
import { registerStatusline } from "./commands/statusline.ts";
import { registerTested } from "./commands/tested.ts";
import { registerTodo } from "./commands/todo.ts";
import { registerTurns } from "./commands/turns.ts";
import { registerWeb } from "./commands/web.ts";
import { buildProgram, run } from "./program.ts";

/** The commands that load nothing large. They have a small bundle of their own. The most used come first. */
export const EVERYDAY: readonly ((program: Command) => void)[] = [
  registerInbox,
  registerTodo,
  registerRules,
  registerFocus,
  registerAway,
  registerChannel,
  registerRemind,
  registerTested,
  registerCommit,
  registerProject,
  registerStatus,
  registerAgents,
  registerGoal,
  registerTurns,
  registerForge,
  registerWeb,
  registerStatusline,
  registerStats,
  registerDaemon,
];

/** Starts the command if it is one of those. */
export function runEveryday(): boolean {
  const first = process.argv[2];
  const isBare = first === undefined || first === "--help" || (first === "--json" && process.argv.length === 3);
  // Declaring commands takes a tenth of such a run, so it stops at the one that is wanted.
  const isDeclared = (program: Command): boolean => isBare || program.commands.some((each) => each.name() === first);
  const ifWanted = EVERYDAY.map((register) => (program: Command) => isDeclared(program) || register(program));
  const program = buildProgram([...ifWanted, registerBare]);
  if (isDeclared(program)) void run(program);
  return isDeclared(program);
}
