import type { Context } from "../../core/context.ts";
import type { Conversation } from "../../core/conversation.ts";
import { SECOND } from "../../core/duration.ts";
import { budgetSettings } from "../../core/settings.ts";

/** Timers that are due this close together can share a wake. */
const TOGETHER = SECOND;

/** How many more times the agent's own timers can wake it before the person prompts. */
export function wakesLeft({ settings, now }: Context, { spent, grants = [] }: Conversation, rule: string): number {
  const granted = grants.find((each) => each.rule === rule && each.key === undefined && now < (each.until ?? Infinity));
  return Math.max(0, settings(budgetSettings).wakes - spent.wakes) + (granted?.turns ?? 0);
}

export function wakesNeeded(timers: readonly { due: number }[]): number {
  const times = timers.map(({ due }) => due).sort((a, b) => a - b);
  return times.filter((due, index) => due - (times[index - 1] ?? -Infinity) > TOGETHER).length;
}
