import type { Command } from "commander";
import { ownTrace } from "../callers/trace.ts";
import { Client } from "../client/index.ts";
import { onlyThePerson } from "../core/caller.ts";
import { SECOND } from "../core/duration.ts";
import { resolvePaths } from "../system/paths.ts";
import { pathOf } from "./help.ts";

/**
 * The commands, with all below them, that an agent's shell may start. Each changes nothing of Tactful's, or only
 * through the daemon, which decides for itself. Any other is the person's alone.
 */
export const OPEN_TO_AGENTS = [
  ...["check", "inbox", "list", "why", "stats", "status", "agents", "threads", "doctor", "statusline", "panel"],
  ...["answer", "tell", "emit", "tested", "todo", "goal", "remind", "reminders", "unremind"],
  ...["forge list", "forge log", "forge follow", "forge unfollow", "daemon start", "daemon status"],
  ...["hook", "mcp", "rule list", "rule new", "rule test", "rule types", "rule try", "replay", "topic", "completion"],
];

/** Runs before every command. */
export async function checkAccess(command: Command): Promise<void> {
  const name = pathOf(command).join(" ");
  const { dryRun, foreground } = command.opts();
  const isListed = name === "" || OPEN_TO_AGENTS.some((open) => `${name} `.startsWith(`${open} `));
  if (dryRun || (isListed && !foreground)) return;
  const deed = `run \`tactful ${name}\``;
  await (await import("../client/person.ts")).requirePerson(deed, resolvePaths());
  if (Object.keys(ownTrace(process.env).marks).length === 0) return;
  // From within a sandbox the agent's process cannot be seen, but a running daemon sees both.
  const asked = new Client({ start: "never" }).call("caller", {}, AbortSignal.timeout(2 * SECOND));
  if ((await asked.catch(() => undefined)) === "agent") throw onlyThePerson(deed);
}
