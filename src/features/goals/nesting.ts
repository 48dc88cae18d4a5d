import type { Context } from "../../core/context.ts";
import type { Conversation } from "../../core/conversation.ts";
import { processTable } from "../../system/process-table.ts";

const DEEPEST = 50;

/** Its host runs in another live agent's shell, so its prompts are that agent's, whatever the host calls them. */
export function isStartedByAgent({ conversations }: Context, { pid }: Conversation): boolean {
  const others = conversations().filter((other) => other.pid !== undefined && other.pid !== pid);
  let entry = pid === undefined || others.length === 0 ? undefined : processTable.read(pid);
  for (let depth = 0; entry && depth < DEEPEST; depth++) {
    const above = processTable.read(entry.parent);
    if (above && others.some((other) => other.pid === above.pid && other.pidStarted === above.started)) return true;
    entry = above;
  }
  return false;
}
