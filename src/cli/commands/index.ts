import type { Command } from "commander";
import { registerAgents } from "./agents.ts";
import { registerAway } from "./away.ts";
import { registerChannel } from "./channel.ts";
import { registerCommit } from "./commit.ts";
import { registerCompletion } from "./completion.ts";
import { registerDaemon } from "./daemon.ts";
import { registerFocus } from "./focus.ts";
import { registerForge } from "./forge.ts";
import { registerGoal } from "./goal.ts";
import { registerHook } from "./hook.ts";
import { registerBare, registerInbox } from "./inbox.ts";
import { registerInstall } from "./install.ts";
import { registerMcp } from "./mcp.ts";
import { registerPanel } from "./panel.ts";
import { registerProject } from "./project.ts";
import { registerRemind } from "./remind.ts";
import { registerReplay } from "./replay.ts";
import { registerRule } from "./rule.ts";
import { registerRules } from "./rules.ts";
import { registerStats } from "./stats.ts";
import { registerStatus } from "./status.ts";
import { registerStatusline } from "./statusline.ts";
import { registerTested } from "./tested.ts";
import { registerTodo } from "./todo.ts";
import { registerTopic } from "./topic.ts";
import { registerTurns } from "./turns.ts";
import { registerWeb } from "./web.ts";

/** `help.ts` has each one's place in `--help`, and its example. */
export const COMMANDS: readonly ((program: Command) => void)[] = [
  registerInbox,
  registerRules,
  registerFocus,
  registerAway,
  registerChannel,
  registerRemind,
  registerTested,
  registerCommit,
  registerTodo,
  registerProject,
  registerStatus,
  registerInstall,
  registerHook,
  registerMcp,
  registerAgents,
  registerGoal,
  registerTurns,
  registerTopic,
  registerForge,
  registerPanel,
  registerWeb,
  registerStatusline,
  registerRule,
  registerReplay,
  registerStats,
  registerCompletion,
  registerDaemon,
  registerBare,
];
