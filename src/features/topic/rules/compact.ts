import type { Finding } from "../../../core/finding.ts";
import { defineRule } from "../../../core/rule.ts";
import { opening, summaryGuidance } from "../briefing.ts";
import { RULES } from "../tables.ts";
import { Tracker } from "../tracker.ts";
import { reasonToWait } from "./moment.ts";

function notice(tracker: Tracker, afresh: boolean, when: string): Finding {
  const { label } = tracker.state;
  const doing = afresh ? "Starting a new session" : "Compacting";
  return {
    outlet: "display",
    key: "notice",
    text: `${doing}${when} for the new topic${label ? ":" : "."}`,
    excerpt: label,
  };
}

export const topicCompact = defineRule({
  name: RULES.compact,
  label: "Topic",
  description: "Compacts, or starts a new session, after a sure topic shift or when you accept an offer.",
  on: ["topic.planned", "turn.ended"],
  to: "agent",
  on_interrupt: "skip",
  check(context) {
    const { event } = context;
    const tracker = Tracker.of(context);
    const plan = tracker?.notes.plan;
    if (!tracker || plan?.action !== "compact" || event.origin === "replay") return;
    const obstacle = reasonToWait(tracker, plan, event);
    if (obstacle) {
      tracker.note({ plan: { ...plan, deferred: event.kind === "turn.ended" } });
      return context.explain(obstacle);
    }

    const { abilities } = tracker.conversation;
    const afresh = tracker.startsAfresh(plan.style);
    const atPrompt = event.kind === "topic.planned" && plan.reason === "shift";
    const goesFirst = atPrompt && !afresh && abilities.compact === "before-prompt";
    const announces = !plan.announced && abilities.display;
    if (atPrompt && !goesFirst) {
      // The order itself is written when the turn ends, with the todos and questions as they are by then.
      tracker.note({ plan: { ...plan, announced: true } });
      return announces && notice(tracker, afresh, " after this turn");
    }

    tracker.note({ plan: undefined });
    const { label } = tracker.state;
    const order: Finding = afresh
      ? { outlet: "new_session", ...opening(context, label, { request: plan.request, reply: event.content.reply }) }
      : { outlet: "compact", ...summaryGuidance(context, label) };
    return [
      ...(announces ? [notice(tracker, afresh, "")] : []),
      { ...order, key: "order", moment: goesFirst ? "next-prompt" : "wake" },
    ];
  },
});
