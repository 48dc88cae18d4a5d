import type { Command } from "commander";
import { resolvePaths } from "../system/paths.ts";

/**
 * The commands, with all below them, that an agent's shell may start. Each changes nothing of Tactful's, or only
 * through the daemon, which decides for itself. Any other is the person's alone.
 */
export const OPEN_TO_AGENTS = [
  ...["check", "inbox", "list", "why", "stats", "status", "agents", "threads", "doctor", "statusline", "panel"],
  ...["answer", "emit", "tested", "todo", "remind", "reminders", "unremind"],
  ...["forge list", "forge log", "forge follow", "forge unfollow", "daemon start", "daemon status"],
  ...["hook", "mcp", "rule", "replay", "topic", "completion"],
];

function pathOf(command: Command): string[] {
  return command.parent ? [...pathOf(command.parent), command.name()] : [];
}

/** Runs before every command. */
export async function checkAccess(command: Command): Promise<void> {
  const name = pathOf(command).join(" ");
  const { dryRun, foreground } = command.opts();
  const isListed = name === "" || OPEN_TO_AGENTS.some((open) => `${name} `.startsWith(`${open} `));
  if (dryRun || (isListed && !foreground)) return;
  await (await import("../client/person.ts")).requirePerson(`run \`tactful ${name}\``, resolvePaths());
}
