import { defineRule } from "tactful";

const LONG = 10 * 60_000;

export default defineRule({
  description: "An agent has finished a long turn.",
  // An event kind, or a list of them. Instead: `every: "10m"`, or `manual: true`.
  on: "turn.ended",
  // To tell the agent, add `to: "agent"` and `on_interrupt: "skip"`.
  cooldown: "5m",
  check({ event }) {
    const { outcome, durationMs } = event.data;
    // Returning nothing keeps the rule quiet.
    if (outcome !== "completed" || durationMs < LONG) return;
    return { text: `The agent finished after ${Math.round(durationMs / 60_000)} minutes.` };
  },
});
