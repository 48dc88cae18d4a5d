import { defineFeature } from "../../core/feature.ts";
import { goalCheck } from "./check.ts";
import { commands, listGoals } from "./commands.ts";
import { goalOf, goals as goalTable, summaryOf } from "./goal.ts";
import { listeners } from "./listeners.ts";
import { goalNews } from "./news.ts";

export const goals = defineFeature({
  name: "goals",
  rules: [goalNews, goalCheck],
  events: ["goal.set", "goal.assigned", "goal.due", "goal.missed", "goal.expired", "goal.halted", "goal.answered"],
  promptEvents: ["goal.assigned"],
  relayedEvents: ["goal.set", "goal.answered"],
  tables: [goalTable],
  listeners,
  commands,
  services: {
    goals: (context) => ({
      of(conversation) {
        const goal = goalOf(context, conversation);
        return goal && !goal.isPast ? summaryOf(context, goal) : undefined;
      },
    }),
  },
  statusline: {
    goal(context) {
      const goal = listGoals(context).findLast(
        ({ project, state }) => project === (context.project ?? null) && (state === "active" || state === "paused"),
      );
      return goal && { text: goal.progress, value: { state: goal.state, tries: goal.tries, used: goal.used } };
    },
  },
});
