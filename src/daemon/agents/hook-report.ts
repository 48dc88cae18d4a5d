import type { AgentReport } from "../../core/agent.ts";
import { digest } from "../../core/digest.ts";
import { validate } from "../../core/validation.ts";
import type { Fields } from "../../hosts/fields.ts";
import type { Host } from "../../hosts/host.ts";
import { tmuxPane } from "../../hosts/signals.ts";
import type { SpoolEntry } from "../../hosts/spool.ts";
import { reportSchema } from "./schemas.ts";

/** What a command hook says, by request or through the spool. Undefined for an event that is of no interest. */
export function hookReport(
  { hooks, remote }: Host,
  payload: Fields,
  { sender, pid, tmux, pane }: Pick<SpoolEntry, "sender" | "pid" | "tmux" | "pane">,
): AgentReport | undefined {
  const read = hooks?.read(payload);
  if (!hooks || !read) return undefined;
  const event = String(payload.hook_event_name);
  const mayComeTwice = sender && hooks.outline.boundaries.includes(event);
  return validate(reportSchema, {
    ...read,
    // The sender is a pid, which is given out again in time.
    id: mayComeTwice ? digest([sender, event, read.turn]).slice(0, 11) : undefined,
    details: { ...read.details, pid: Number(pid) || undefined, tmux: remote ? undefined : tmuxPane(tmux, pane) },
  });
}
