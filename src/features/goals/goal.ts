import type { Context } from "../../core/context.ts";
import { type Conversation, nameOf, type Turn } from "../../core/conversation.ts";
import { DAY } from "../../core/duration.ts";
import { defineTable } from "../../core/table.ts";
import { clip } from "../../core/text.ts";
import { maskSecrets } from "../../secrets/index.ts";
import type { GoalState, GoalSummary } from "./contracts.ts";

/** The rule that briefs the agent, and tells the person. */
export const GOAL = "goal";
/** The rule that checks, and sends the agent back to work. The grant is for it alone. */
export const GOAL_CHECK = "goal_check";
/** It brings a failed check's log, so under a goal with `checks` its wakes are tries too. */
export const FORGE_CHECKS = "forge_checks";

/** What the person asked for. */
export interface Terms {
  text?: string;
  /** A shell command that must exit with 0. */
  until?: string;
  todos?: boolean;
  /** The forge's checks must pass on the latest commit. */
  checks?: boolean;
  /** How long the command may take. */
  timeout: number;
  /** The person's `PATH`, which a daemon that has restarted would not know. */
  path?: string;
  /** What the person gave at first, and what "more" gives again. */
  allowance: { tries: number; span: number };
}

export interface Goal extends Terms {
  id: string;
  project?: string;
  conversation?: string;
  /** While it is pending: the conversations that were there before it, and so are not the next. */
  notFor?: string[];
  state: GoalState;
  reason?: string;
  tries: number;
  /** As last noted. While it runs, its grant has the count. */
  used: number;
  /** The turns that its grant began with. */
  granted?: number;
  endsAt: number;
  /** Its clock stands still until then, which `endsAt` allows for. */
  standsUntil?: number;
  /** The agent has yet to get the text, so a check would say nothing about its work. */
  isUntold?: boolean;
  /** The agent has asked a question, and the person has not prompted since. */
  hasAsked?: boolean;
  /** The person has answered during the turn, which wakes the agent when that ends. */
  isAnswered?: boolean;
  /** The person has prompted since it ended. */
  isPast?: boolean;
  /** What the last check saw, as digests, and how many tries had been used by then. */
  seen?: { tree: string; findings: string; used: number };
  /** Tries in a row that changed nothing. */
  fruitless: number;
  /** Failed checks in a row that the agent never heard of. */
  unheard: number;
}

/** A conversation has one goal, and a project one more for its next conversation. */
export const goals = defineTable<Goal>("goals", { lifetime: 30 * DAY });

export function slotOf({ conversation, project }: Pick<Goal, "conversation" | "project">): string {
  return conversation ?? `next in ${project ?? ""}`;
}

export function goalOf({ table }: Context, conversation: string | undefined): Goal | undefined {
  return conversation === undefined ? undefined : table(goals).get(conversation);
}

export function goalById({ table }: Context, id: unknown): Goal | undefined {
  return table(goals)
    .list()
    .find((goal) => goal.id === id);
}

export function save({ table }: Context, goal: Goal): Goal {
  table(goals).put(slotOf(goal), goal);
  return goal;
}

export function isOpen({ state }: Goal): boolean {
  return state !== "passed" && state !== "stopped";
}

export function triesUsed(context: Context, goal: Goal): number {
  if (!isOpen(goal) || goal.conversation === undefined) return goal.used;
  const { grants = [] } = context.findConversation(goal.conversation) ?? {};
  const own = grants.find(({ key }) => key === goal.id);
  const byForge = (goal.granted ?? 0) - (grants.find(({ rule }) => rule === FORGE_CHECKS)?.turns ?? 0);
  return Math.min(goal.tries, goal.tries - (own?.turns ?? 0) + (goal.checks ? byForge : 0));
}

export function canBeKeptGoing({ abilities }: Conversation): boolean {
  return abilities.wake || abilities.continue !== false;
}

/** After a failed turn an agent waits for the person, unless a limit was the cause and has lifted. */
export function isDownForFailure({ outcome, failure }: Turn, now: number): boolean {
  return outcome === "failed" && (failure?.resetsAt ?? Infinity) > now;
}

export function commandOf({ until = "" }: Terms): string {
  return `\`${clip(maskSecrets(until).replace(/\s*\n\s*/g, " "), 300)}\``;
}

export function conditionOf(terms: Terms): string {
  return [
    terms.until && `${commandOf(terms)} passes`,
    terms.todos && "the todo list is done",
    terms.checks && "the forge's checks pass",
  ]
    .filter(Boolean)
    .join(" and ");
}

function progressOf({ state, tries }: Goal, used: number): string {
  if (state === "passed") return "goal met";
  if (state === "pending") return "goal set";
  return `try ${used}/${tries}${state === "active" ? "" : `, ${state}`}`;
}

/** `used` is for a goal whose grant this very context has changed, and the ledger does not show yet. */
export function summaryOf(context: Context, goal: Goal, used = triesUsed(context, goal)): GoalSummary {
  const { id, state, tries, text, endsAt, reason } = goal;
  const owner = goal.conversation === undefined ? undefined : context.findConversation(goal.conversation);
  return {
    ...{ id, conversation: goal.conversation ?? null, agent: owner && nameOf(owner), project: goal.project ?? null },
    ...{ state, tries, used, progress: progressOf(goal, used), text, condition: conditionOf(goal), endsAt, reason },
  };
}
