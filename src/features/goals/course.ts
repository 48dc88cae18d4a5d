// Every change of a goal's state. Those that give tries work only in a context of the person's.

import type { Context } from "../../core/context.ts";
import { type Conversation, nameOf } from "../../core/conversation.ts";
import { Refusal } from "../../core/errors.ts";
import { requireRule } from "../pauses.ts";
import {
  canBeKeptGoing,
  FORGE_CHECKS,
  GOAL,
  GOAL_CHECK,
  type Goal,
  goals,
  isOpen,
  save,
  slotOf,
  type Terms,
  triesUsed,
} from "./goal.ts";

export const dueId = ({ id }: Goal): string => `goal due:${id}`;
const expiryId = ({ id }: Goal): string => `goal expiry:${id}`;

function requireRules(context: Context): void {
  for (const rule of [GOAL, GOAL_CHECK]) requireRule(context, rule);
}

/** Replaces the goal of this conversation or, without one, the goal for the project's next. */
export function create(context: Context, terms: Terms, owner: Conversation | undefined): Goal {
  requireRules(context);
  if (owner && !canBeKeptGoing(owner)) {
    throw new Refusal(`${nameOf(owner)} can be neither continued nor woken as it runs, so it cannot keep to a goal.`);
  }
  if (terms.checks && !context.service("checks")?.current()) {
    throw new Refusal("--checks needs a forge. `tactful forge add` connects this repository.");
  }
  const { tries, span } = terms.allowance;
  const fresh = { id: `g${context.nextNumber("goals")}`, tries, used: 0, fruitless: 0, unheard: 0 };
  return open(
    context,
    { ...terms, ...fresh, project: context.project, state: "pending", endsAt: context.now + span },
    owner,
  );
}

/** Gives a pending goal to the conversation that has started. Its time counts from now. */
export function adopt(context: Context, goal: Goal, owner: Conversation): Goal {
  context.table(goals).delete(slotOf(goal));
  return open(context, { ...goal, endsAt: context.now + goal.allowance.span, standsUntil: undefined }, owner);
}

/** Adds tries, and time from now. If its conversation has ended, it waits for the next. */
export function extend(context: Context, goal: Goal, { tries, span }: Terms["allowance"]): Goal {
  requireRules(context);
  const owner = context.findConversation(goal.conversation ?? "");
  const used = triesUsed(context, goal);
  const endsAt = Math.max(goal.endsAt, clockRunsFrom(context, goal) + span);
  const more = { ...goal, used, tries: (isOpen(goal) ? goal.tries : used) + tries, endsAt, fruitless: 0, unheard: 0 };
  const goesOn = owner && owner.endedAt === undefined && canBeKeptGoing(owner);
  if (!goesOn) remove(context, goal);
  const extended = open(context, { ...more, isPast: undefined }, goesOn ? owner : undefined);
  if (!goesOn) return extended;
  const [conversation, data] = [owner.id, { id: goal.id }];
  // A briefing that still waits ends with the old time, and no check runs before the agent has had one.
  if (!goal.isUntold) context.emit({ kind: "goal.due", conversation, turn: owner.turn?.id, data });
  else if (owner.halted) context.emit({ kind: "goal.set", conversation, data: { ...data, typed: false } });
  else context.emit({ kind: "goal.assigned", conversation, data });
  return extended;
}

function open(context: Context, given: Goal, owner: Conversation | undefined): Goal {
  const { id, tries, used } = given;
  const project = owner ? owner.project : given.project;
  const notFor = owner ? undefined : context.conversations().map((each) => each.id);
  const state = owner ? "active" : "pending";
  const goal: Goal = {
    ...given,
    conversation: owner?.id,
    project,
    notFor,
    state,
    reason: undefined,
    granted: tries - used,
  };
  const replaced = context.table(goals).get(slotOf(goal));
  if (replaced && replaced.id !== id) remove(context, replaced);
  context.withdraw(GOAL, { key: id });
  // The grants name no time: the goal's end can move without the person, and revokes them.
  if (owner) context.grant(owner.id, { rule: GOAL_CHECK, key: id, turns: tries - used });
  if (owner && goal.checks) context.grant(owner.id, { rule: FORGE_CHECKS, turns: tries - used });
  return save(context, withExpiry(context, goal));
}

function withExpiry(context: Context, goal: Goal): Goal {
  const { id, project, endsAt } = goal;
  context.schedule(expiryId(goal), endsAt, { kind: "goal.expired", project, data: { id } });
  return goal;
}

export function clockRunsFrom({ now }: Context, { standsUntil = 0 }: Goal): number {
  return Math.max(now, standsUntil);
}

/** The time that the goal has left counts from `until`. */
export function stopClock(context: Context, goal: Goal, until: number): Goal {
  const left = goal.endsAt - clockRunsFrom(context, goal);
  return withExpiry(context, { ...goal, endsAt: until + left, standsUntil: until });
}

/** The grant stays, so that it can go on without the person's giving it again. */
export function pause(context: Context, goal: Goal, reason: string, { quiet }: { quiet: boolean }): void {
  holdOff(context, goal);
  tell(context, save(context, { ...goal, state: "paused", reason, used: triesUsed(context, goal) }), quiet);
}

export function resume(context: Context, goal: Goal): Goal {
  if (goal.state === "paused") context.withdraw(GOAL, { key: goal.id });
  const running = goal.standsUntil === undefined ? goal : stopClock(context, goal, context.now);
  return save(context, { ...running, state: "active", reason: undefined, standsUntil: undefined });
}

export function finish(context: Context, goal: Goal, state: "passed" | "stopped", reason: string): void {
  const used = triesUsed(context, goal);
  revoke(context, goal);
  // The person has heard of the pause, and nothing has happened since.
  const quiet = goal.state === "paused" && state === "stopped";
  tell(context, save(context, { ...goal, state, reason, used }), quiet);
}

export function remove(context: Context, goal: Goal): void {
  revoke(context, goal);
  context.withdraw(GOAL, { key: goal.id });
  context.table(goals).delete(slotOf(goal));
}

/** Stops its check, and takes back what that has found. */
export function holdOff(context: Context, goal: Goal): void {
  context.unschedule(dueId(goal));
  if (goal.conversation) context.withdraw(GOAL_CHECK, { conversation: goal.conversation });
}

function revoke(context: Context, goal: Goal): void {
  holdOff(context, goal);
  context.unschedule(expiryId(goal));
  context.withdraw(GOAL, { key: briefingKey(goal) });
  if (goal.conversation === undefined) return;
  context.grant(goal.conversation, { rule: GOAL_CHECK, key: goal.id, turns: 0 });
  if (goal.checks) context.grant(goal.conversation, { rule: FORGE_CHECKS, turns: 0 });
}

export const briefingKey = ({ id }: Goal): string => `briefing ${id}`;

function tell({ emit }: Context, { id, state, conversation, project }: Goal, quiet: boolean): void {
  emit({ kind: "goal.halted", conversation, project, data: { id, state, quiet } });
}
