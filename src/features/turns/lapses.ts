import type { Context } from "../../core/context.ts";
import { DAY } from "../../core/duration.ts";
import type { Event } from "../../core/event.ts";
import { defineListener } from "../../core/feature.ts";
import { defineTable } from "../../core/table.ts";
import { actorOf, isPersonsPrompt } from "./conversations.ts";

export const RECOVERY = "recovery";

/** A loss of context that the agent has not yet been helped over. */
interface Lapse {
  cause: "compaction" | "crash";
  /** The id of the event of the person's first prompt since. */
  prompt?: string;
}

/** By conversation. */
export const lapses = defineTable<Lapse>("agent_lapses", { lifetime: 30 * DAY });

/** Why `recovery` speaks with this prompt. When it does, the rules whose news it includes stay silent. */
export function lapseBefore(context: Context, prompt: Event): Lapse["cause"] | undefined {
  const lapse = context.table(lapses).get(prompt.conversation ?? "");
  return lapse?.prompt === prompt.id && context.isEnabled(RECOVERY) ? lapse.cause : undefined;
}

export const lapseListener = defineListener(
  ["context.compacted", "conversation.started", "prompt.submitted"],
  (context, event) => {
    const id = actorOf(context, event)?.id;
    if (!id) return;
    const rows = context.table(lapses);
    const lapse = rows.get(id);
    const isOwed = lapse !== undefined && lapse.prompt === undefined;
    if (event.kind === "conversation.started" && event.data.afterCrash) rows.put(id, { cause: "crash" });
    else if (event.kind === "context.compacted" && !isOwed) rows.put(id, { cause: "compaction" });
    else if (isPersonsPrompt(event) && isOwed) rows.put(id, { ...lapse, prompt: event.id });
  },
);
