import type { Event } from "../../../core/event.ts";
import type { Plan } from "../tables.ts";
import type { Tracker } from "../tracker.ts";

/** Why a plan cannot be carried out at this event; undefined if it can. */
export function reasonToWait(
  { conversation, notes }: Tracker,
  plan: Plan,
  event: Event<"topic.planned" | "turn.ended">,
): string | undefined {
  if (plan.reason === "request") return undefined;
  if (notes.prompt?.moreComing) return "more is coming";
  if (event.kind === "topic.planned") {
    return plan.waits || conversation.turn?.toolsRunning ? "it waits for the turn to end" : undefined;
  }
  if (event.data.outcome !== "completed" || event.origin === "nudge") return "it waits for a turn of yours to complete";
  return conversation.turn?.backgroundWork ? "a tool is still running in the background" : undefined;
}
