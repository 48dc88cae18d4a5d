import { MINUTE } from "../../../core/duration.ts";
import { defineRule } from "../../../core/rule.ts";
import { afterSummary, summaryGuidance } from "../briefing.ts";
import { RULES } from "../tables.ts";
import { Tracker } from "../tracker.ts";

/** A compaction that begins this soon after an order is that order's. */
const ORDER_TAKES = MINUTE;

export const topicGuidance = defineRule({
  name: RULES.guidance,
  label: "Topic",
  description: "Tells every compaction the current topic and what to keep.",
  on: ["context.compacting", "context.compacted"],
  to: "agent",
  on_interrupt: "deliver",
  check(context) {
    const { event, now } = context;
    const tracker = Tracker.of(context);
    if (!tracker) return;
    const { label } = tracker.state;
    if (!tracker.conversation.abilities.guidance) {
      return event.kind === "context.compacted" && { ...afterSummary(context, label), midTurn: true };
    }
    if (event.kind === "context.compacted") return;
    if (event.data.trigger === "manual" && now < (tracker.notes.orderedAt ?? 0) + ORDER_TAKES) {
      tracker.note({ orderedAt: undefined });
      return context.explain("Tactful ordered this compaction, with the same instructions");
    }
    return { outlet: "guidance", ...summaryGuidance(context, label) };
  },
});
