import type { Context } from "../../../core/context.ts";
import { HOUR } from "../../../core/duration.ts";
import type { Event } from "../../../core/event.ts";
import { formatTokens } from "../size.ts";
import type { Occasion } from "../tables.ts";
import type { Tracker } from "../tracker.ts";

/** The longest that providers usually keep a prompt's cache. */
const CACHE_LIFETIME = HOUR;
const LARGE_CONTEXT = 80_000;

export const OCCASION_EVENTS = ["turn.ended", "todo.changed", "prompt.submitted", "conversation.started"] as const;

function endsTask(context: Context, { conversation, notes }: Tracker, { data, origin }: Event<"turn.ended">): boolean {
  if (data.outcome !== "completed" || origin === "nudge" || notes.leftWork) return false;
  if (conversation.turn?.ending === "blocked") return false;
  return Boolean(notes.wrappedUp) || !context.service("todos")?.openItems().length;
}

function returnsToColdCache(
  { conversation, notes }: Tracker,
  event: Event<"prompt.submitted" | "conversation.started">,
): boolean {
  if (notes.leftWork) return false;
  if (event.kind === "prompt.submitted") {
    return event.origin === "person" && !notes.prompt?.steers && (event.data.idleMs ?? 0) >= CACHE_LIFETIME;
  }
  const idle = event.at - (conversation.turn?.endedAt ?? event.at);
  return event.data.source === "resume" && idle >= CACHE_LIFETIME;
}

/** The reason to compact, other than a shift, that this event gives. */
export function occasionOf(
  context: Context,
  tracker: Tracker,
  event: Event<(typeof OCCASION_EVENTS)[number]>,
): Occasion | undefined {
  const { size } = tracker;
  switch (event.kind) {
    case "todo.changed":
      return event.conversation && event.data.completed.length > 0 && size.fullness > 0.5 ? "milestone" : undefined;
    case "turn.ended":
      return size.nearsHostsLimit && endsTask(context, tracker, event) ? "limit" : undefined;
    default:
      return size.tokens >= LARGE_CONTEXT && returnsToColdCache(tracker, event) ? "return" : undefined;
  }
}

export function describeOccasion(occasion: Occasion, { size }: Tracker): string {
  const [tokens, freeable] = [formatTokens(size.tokens), formatTokens(size.freeable)];
  const reasons = {
    milestone: `a todo item is done, and the context is ${Math.round(100 * size.fullness)}% full`,
    limit: `the task is done, and at ${tokens} tokens the agent will soon compact in the middle of a turn`,
    return: `you are back to a context of ${tokens} tokens, whose cache has gone cold`,
  };
  return `${reasons[occasion]}. It would free up to ${freeable} tokens.`;
}
