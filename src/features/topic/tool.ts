import * as z from "zod";
import { defineTool } from "../../core/feature.ts";
import { topicSettings } from "./settings.ts";
import { RULES } from "./tables.ts";
import { Tracker } from "./tracker.ts";

export const topicShiftTool = defineTool({
  name: "topic_shift",
  description: "Report that the user's latest prompt starts a new task. Call only when Tactful asks.",
  input: z.object({ label: z.string().trim().min(1).max(500).describe("The new task in 3-8 words") }),
  offered(context) {
    const { enabled, hosts } = context.settings(topicSettings);
    return enabled || Object.values(hosts).some((host) => host?.enabled);
  },
  run(context, { label }) {
    const tracker = Tracker.of(context);
    const prompt = tracker?.notes.prompt;
    const isPersonsTurn = context.conversation.turn?.origin === "person";
    if (!tracker || !prompt || prompt.guard || !isPersonsTurn || !context.isEnabled(RULES.shift)) {
      return "Nothing to do. Carry on with the user's request.";
    }
    if (!prompt.confirmed) {
      tracker.confirm("agent", label);
      // Only a question that was put can lead to a compaction without the person's say.
      const sure = prompt.asked && prompt.confidence >= prompt.thresholds.auto && prompt.cue !== "aside";
      if (tracker.pays && tracker.notes.plan?.action !== "compact") tracker.planShift(sure ? "compact" : "offer", true);
    }
    return "Noted. Carry on with the user's request.";
  },
});
