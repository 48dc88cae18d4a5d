import { Refusal } from "../../../core/errors.ts";
import { defineFeatureRule } from "../../../core/feature.ts";
import type { Finding } from "../../../core/finding.ts";
import { COMPACT_COMMANDS } from "../settings.ts";
import { type Plan, RULES } from "../tables.ts";
import { Tracker } from "../tracker.ts";
import { reasonToWait } from "./moment.ts";

function planMilestone(tracker: Tracker): string | undefined {
  const { plan, milestoneOffered } = tracker.notes;
  if (tracker.fullness <= 0.5) return "the context is not over half full";
  if (plan || milestoneOffered) return "a compaction was planned or offered already";
  if (tracker.isQuiet) return "you refused a compaction not long ago";
  tracker.plan({ action: "offer", reason: "milestone", style: "compress", waits: false });
  return undefined;
}

function offers(tracker: Tracker, { reason, style }: Plan, label: string | undefined): Finding[] {
  const { host, abilities } = tracker.conversation;
  const command = COMPACT_COMMANDS[host];
  const advice = `This is a good moment to compact${command ? ` (${command})` : ""}`;
  const words =
    reason === "milestone"
      ? { text: `${advice}: a todo item is done, and the context is ${Math.round(100 * tracker.fullness)}% full.` }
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

export const topicOffer = defineFeatureRule({
  name: RULES.offer,
  label: "Topic",
  description: "Offers to compact after a likely topic shift, or a finished todo item in a half-full context.",
  on: ["topic.planned", "turn.ended", "todo.changed"],
  scope: "conversation",
  priority: "low",
  check(context) {
    const { event } = context;
    const tracker = Tracker.of(context);
    if (!tracker || event.origin === "replay") return;
    if (event.kind === "todo.changed") {
      const finished = event.conversation !== undefined && event.data.completed.length > 0;
      return context.explain((finished ? planMilestone(tracker) : "no item was finished") ?? "an item was finished");
    }
    const { plan } = tracker.notes;
    if (plan?.action !== "offer") return;
    const obstacle = reasonToWait(tracker, plan, event);
    if (obstacle) {
      tracker.note({ plan: { ...plan, deferred: event.kind === "turn.ended" } });
      return context.explain(obstacle);
    }
    tracker.note({
      plan: undefined,
      offer: { ...plan, atPrompt: tracker.conversation.prompts },
      ...(plan.reason === "milestone" && { milestoneOffered: true }),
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
      if (!context.isEnabled(RULES.compact)) throw new Refusal(`The rule ${RULES.compact} is disabled.`);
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
