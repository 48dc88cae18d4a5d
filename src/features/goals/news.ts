import type { Context } from "../../core/context.ts";
import { formatSpan } from "../../core/duration.ts";
import { Refusal } from "../../core/errors.ts";
import type { Finding } from "../../core/finding.ts";
import { defineRule } from "../../core/rule.ts";
import { plural } from "../../core/text.ts";
import { briefingKey, clockRunsFrom, extend } from "./course.ts";
import { conditionOf, GOAL, type Goal, goalById, goalOf, summaryOf } from "./goal.ts";

function briefing(goal: Goal, opening: string): Finding {
  return {
    key: briefingKey(goal),
    midTurn: true,
    expires: goal.endsAt,
    text: `${opening} It is met when ${conditionOf(goal)}, which Tactful checks whenever you end your turn.`,
    excerpt: goal.text && `The user's own words: ${goal.text}`,
  };
}

function notice(context: Context, goal: Goal, quiet: boolean): Finding {
  const { id, agent, state, reason, used, tries } = summaryOf(context, goal, goal.used);
  const headline = {
    passed: `${agent} has met its goal${used > 0 ? ` after ${plural(used, "try", "tries")}` : ""}`,
    other: `The goal${agent ? ` of ${agent}` : ""} ${state === "paused" ? "is paused" : "has stopped"} at try ${used}/${tries}`,
  };
  const label = `${state === "passed" ? "Check again, with" : "Give it"} ${plural(goal.allowance.tries, "more try", "more tries")}`;
  return {
    outlet: "inbox",
    key: id,
    text: `${state === "passed" ? headline.passed : headline.other}: ${reason}.`,
    priority: quiet ? "low" : undefined,
    blocks: !quiet && state !== "passed",
    actions: [{ id: "more", label, handler: "more", args: id }],
  };
}

/** What the person is told when a goal has been given or extended. */
export function confirmation(context: Context, goal: Goal): string {
  const { agent = "the next agent that you start and prompt here", condition } = summaryOf(context, goal);
  const limits = `${plural(goal.tries - goal.used, "try", "tries")}, for ${formatSpan(goal.endsAt - clockRunsFrom(context, goal))}`;
  return `Tactful keeps ${agent} going until ${condition}: ${limits}.`;
}

export const goalNews = defineRule({
  name: GOAL,
  label: "Goal",
  description: "Tells an agent of its goal, and tells you when the goal is met, paused or stopped.",
  on: ["goal.set", "goal.assigned", "goal.halted", "goal.answered", "context.compacted"],
  to: "agent",
  on_interrupt: "deliver",
  keep: true,
  check(context) {
    const { event, conversation } = context;
    if (context.cause === "forced") return undefined;
    if (event.kind === "goal.answered") {
      const { text, refused } = event.data;
      const outcome = refused ? `refused it. Tell the user: ${text}` : "has carried it out.";
      const shown: Finding = { outlet: conversation?.abilities.display ? "display" : "inbox", key: "answer", text };
      const told = `The first line of the user's prompt is a command to Tactful, so do not run it. Tactful ${outcome}`;
      return [{ key: "answer", text: told }, ...(refused || conversation?.abilities.display ? [shown] : [])];
    }
    if (event.kind === "context.compacted") {
      const own = goalOf(context, event.conversation);
      return own?.state === "active" && !own.isUntold && briefing(own, "The user's goal for you still stands.");
    }
    const goal = goalById(context, event.data.id);
    if (!goal) return undefined;
    if (event.kind === "goal.halted") return goal.state === event.data.state && notice(context, goal, event.data.quiet);
    if (event.kind === "goal.assigned") {
      return { ...briefing(goal, "The user has set you a goal. Work on it now."), moment: "wake" };
    }
    return briefing(event.data.typed ? { ...goal, text: undefined } : goal, "The user has set you a goal.");
  },
  handlers: {
    more(context, { args }) {
      const goal = goalById(context, args);
      if (!goal) throw new Refusal("This goal has been stopped, or replaced by another.");
      const extended = extend(context, goal, goal.allowance);
      const owner = context.findConversation(extended.conversation ?? "");
      const waits = owner && (owner.halted || !owner.abilities.wake) ? " It goes on with your next prompt." : "";
      return { done: confirmation(context, extended) + waits };
    },
  },
});
