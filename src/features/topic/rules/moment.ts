import type { Event } from "../../../core/event.ts";
import type { Plan } from "../tables.ts";
import type { Tracker } from "../tracker.ts";

const IN_BACKGROUND = "a tool is still running in the background";

/** Why a plan cannot be carried out at this event; undefined if it can. */
export function reasonToWait(
  { conversation, notes }: Tracker,
  plan: Plan,
  event: Event<"topic.planned" | "turn.ended">,
): string | undefined {
  if (plan.reason === "request" || plan.reason === "return") return undefined;
  if (notes.prompt?.moreComing) return "more is coming";
  if (event.kind === "topic.planned") {
    if (plan.waits || conversation.turn?.toolsRunning) return "it waits for the turn to end";
    const isBusy = conversation.turn?.outcome ? conversation.turn.backgroundWork : notes.leftWork;
    return isBusy ? IN_BACKGROUND : undefined;
  }
  if (event.data.outcome !== "completed" || event.origin === "nudge") return "it waits for a turn of yours to complete";
  return conversation.turn?.backgroundWork ? IN_BACKGROUND : undefined;
}
