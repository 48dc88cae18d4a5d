import { Refusal } from "../../../core/errors.ts";
import type { Finding } from "../../../core/finding.ts";
import { defineRule } from "../../../core/rule.ts";
import { requireRule } from "../../pauses.ts";
import { type Occasion, type Plan, RULES } from "../tables.ts";
import { Tracker } from "../tracker.ts";
import { reasonToWait } from "./moment.ts";
import { describeOccasion, OCCASION_EVENTS, occasionOf } from "./occasions.ts";

const isOccasion = (reason: Plan["reason"]): reason is Occasion => reason !== "shift" && reason !== "request";

/** Returns what came of it. */
function planFor(tracker: Tracker, occasion: Occasion): string {
  const { plan, offer, offered = [] } = tracker.notes;
  if (!tracker.pays) return "a compaction would free too little";
  if (plan || offered.includes(occasion) || offer?.atPrompt === tracker.conversation.prompts) {
    return "a compaction was planned or offered already";
  }
  if (tracker.isQuiet) return "you refused a compaction not long ago";
  tracker.plan({ action: "offer", reason: occasion, style: "compress", waits: false });
  return describeOccasion(occasion, tracker);
}

function offers(tracker: Tracker, { reason, style }: Plan, label: string | undefined): Finding[] {
  const { compactCommand, abilities } = tracker.conversation;
  const advice = `This is a good moment to compact${compactCommand ? ` (${compactCommand})` : ""}`;
  const words = isOccasion(reason)
    ? { text: `${advice}: ${describeOccasion(reason, tracker)}` }
    : { text: `${advice}, as the topic has changed${label ? " to:" : "."}`, excerpt: label };
  const action = {
    id: "compact",
    label: tracker.startsAfresh(style) ? "Start a new session" : "Compact",
    handler: "compact",
  };
  return [
    { ...words, actions: tracker.canCompact(style) ? [action] : [] },
    ...(abilities.display ? [{ ...words, outlet: "display" as const }] : []),
  ];
}

export const topicOffer = defineRule({
  name: RULES.offer,
  label: "Topic",
  description: "Offers to compact after a likely topic shift, and when a large context reaches a natural break.",
  on: ["topic.planned", ...OCCASION_EVENTS],
  scope: "conversation",
  priority: "low",
  check(context) {
    const { event } = context;
    const tracker = Tracker.of(context);
    if (!tracker || event.origin === "replay") return;
    const { plan, offered = [] } = tracker.notes;
    const isDue = plan?.action === "offer" && (event.kind === "topic.planned" || event.kind === "turn.ended");
    if (!isDue) {
      const occasion =
        event.kind === "topic.planned" || event.subagent ? undefined : occasionOf(context, tracker, event);
      return occasion && context.explain(planFor(tracker, occasion));
    }
    const obstacle = reasonToWait(tracker, plan, event);
    if (obstacle) {
      tracker.note({ plan: { ...plan, deferred: event.kind === "turn.ended" } });
      return context.explain(obstacle);
    }
    tracker.note({
      plan: undefined,
      offer: { ...plan, atPrompt: tracker.conversation.prompts },
      // Near the limit, any offer stands for that one.
      offered: [
        ...new Set([...offered, plan.reason, ...(tracker.size.nearsHostsLimit ? ["limit" as const] : [])]),
      ].filter(isOccasion),
    });
    // Without a tool, nobody has named the new topic yet.
    const { prompt } = tracker.notes;
    const unnamed = plan.reason === "shift" && !prompt?.confirmed;
    return offers(tracker, plan, (unnamed && prompt?.newLabel) || tracker.state.label);
  },
  handlers: {
    compact(context) {
      const tracker = Tracker.of(context);
      const offer = tracker?.notes.offer;
      if (!tracker || !offer) throw new Refusal("This offer no longer applies.");
      const { conversation } = tracker;
      const { style, request } = offer;
      if (!tracker.canCompact(style)) throw new Refusal(`${conversation.host} can no longer be told to compact.`);
      requireRule(context, RULES.compact);
      if (offer.reason === "shift" && offer.atPrompt === conversation.prompts) tracker.confirm("person");
      tracker.note({ offer: undefined });
      tracker.plan({ action: "compact", reason: "request", style, request, waits: false, announced: true });
      const doing = tracker.startsAfresh(style) ? "start a new session" : "compact";
      return {
        done: `${conversation.host} will ${doing} ${conversation.halted ? "after your next turn" : "as soon as it is idle"}.`,
      };
    },
  },
});
