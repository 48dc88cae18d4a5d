import { defineRule } from "../../../core/rule.ts";
import { type JudgedPrompt, RULES } from "../tables.ts";
import { Tracker } from "../tracker.ts";

/** With its envelope, this is under 50 tokens. */
const QUESTION = "If this prompt starts a new task, call topic_shift with its label. Else ignore this.";

function figures({ confidence, parts, cue, guard }: JudgedPrompt): string {
  const shown = Object.entries(parts).map(([part, value]) => `${part} ${value.toFixed(2)}`);
  const remarks = [cue !== "none" && `${cue} cue`, guard && `never a shift: ${guard}`].filter(Boolean);
  return [`confidence ${confidence.toFixed(2)} (${shown.join(", ")})`, ...remarks].join(", ");
}

const PLANNED = { compact: "so it compacts", offer: "so it offers to compact" };
const REFUSED = "but you refused a compaction not long ago";

/** Acts on the prompt, and says how. */
function respond(tracker: Tracker, prompt: JudgedPrompt): { outcome: string; asks?: boolean } {
  const { confidence, thresholds, cue, moreComing, steers } = prompt;
  const { conversation, notes } = tracker;
  if (confidence < thresholds.suggest) return { outcome: `below ${thresholds.suggest.toFixed(2)}` };
  const sure = confidence >= thresholds.auto;
  const outright = sure && cue === "outright";
  if (outright) tracker.confirm("cue");
  if (!tracker.pays) return { outcome: "but the context is too small, above its starting size, for compaction to pay" };
  if (notes.plan && !outright) return { outcome: "but a compaction is planned already" };

  if (outright || (sure && !conversation.abilities.tools)) {
    const action = tracker.planShift(outright ? "compact" : "offer", steers);
    return { outcome: action ? PLANNED[action] + (moreComing ? " once you have finished" : "") : REFUSED };
  }
  if (!conversation.abilities.tools)
    return { outcome: `below ${thresholds.auto.toFixed(2)}, with no tool to confirm it` };
  if (moreComing) return { outcome: "but more is coming" };
  if (steers) return { outcome: "but the agent is at work" };
  if (tracker.isQuiet) return { outcome: REFUSED };
  if (!sure && conversation.prompts <= (notes.spareAgentUntil ?? 0))
    return { outcome: "but the agent has just seen no shift" };
  tracker.note({ prompt: { ...prompt, asked: true } });
  return { outcome: "so the agent is asked", asks: true };
}

export const topicShift = defineRule({
  name: RULES.shift,
  label: "Topic",
  description: "Judges whether a prompt starts a new task, and asks the agent when in doubt.",
  on: "prompt.submitted",
  to: "agent",
  on_interrupt: "skip",
  check(context) {
    const tracker = Tracker.of(context);
    if (!tracker) return context.explain("[topic] is not enabled here");
    const { prompt } = tracker.notes;
    if (prompt?.event !== context.event.id) return context.explain("you did not write this prompt");
    // A question that missed its prompt would be taken to be about this one.
    context.clear();
    const { outcome, asks } = respond(tracker, prompt);
    context.explain(`${figures(prompt)}, ${outcome}`);
    return asks && { text: QUESTION };
  },
});
