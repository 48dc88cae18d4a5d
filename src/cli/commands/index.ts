import type { Command } from "commander";
import { EVERYDAY } from "../everyday.ts";
import { registerCompletion } from "./completion.ts";
import { registerHook } from "./hook.ts";
import { registerBare } from "./inbox.ts";
import { registerInstall } from "./install.ts";
import { registerMcp } from "./mcp.ts";
import { registerPanel } from "./panel.ts";
import { registerReplay } from "./replay.ts";
import { registerRule } from "./rule.ts";
import { registerTopic } from "./topic.ts";

/** `help.ts` has each one's place in `--help`, and its example. */
export const COMMANDS: readonly ((program: Command) => void)[] = [
  ...EVERYDAY,
  registerInstall,
  registerHook,
  registerMcp,
  registerTopic,
  registerPanel,
  registerRule,
  registerReplay,
  registerCompletion,
  registerBare,
];
