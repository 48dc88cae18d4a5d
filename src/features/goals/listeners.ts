import type { Context } from "../../core/context.ts";
import { type Conversation, isRunning } from "../../core/conversation.ts";
import { SECOND } from "../../core/duration.ts";
import { Refusal } from "../../core/errors.ts";
import { defineListener, type Listener } from "../../core/feature.ts";
import { validate } from "../../core/validation.ts";
import { maskSecrets } from "../../secrets/index.ts";
import {
  adopt,
  briefingKey,
  create,
  dueId,
  extend,
  finish,
  holdOff,
  pause,
  remove,
  resume,
  stopClock,
} from "./course.ts";
import {
  GOAL,
  GOAL_CHECK,
  type Goal,
  goalById,
  goalOf,
  goals,
  isDownForFailure,
  isOpen,
  save,
  slotOf,
} from "./goal.ts";
import { isStartedByAgent } from "./nesting.ts";
import { confirmation } from "./news.ts";
import { readPromptLine, type TypedCommand } from "./prompt-line.ts";
import { allowanceOf, allowanceSchema, termsOf, termsSchema } from "./terms.ts";

/** A result that has waited this long is not said. The check runs again instead. */
const FRESH_FOR = 30 * SECOND;
/** A provider's clock may be behind ours. */
const AFTER_RESET = 30 * SECOND;
const WITH_PROMPT = "It goes on with your next prompt";

/** Returns what the person is told. */
function obey(context: Context, conversation: Conversation, { verb, input }: TypedCommand): string {
  if (isStartedByAgent(context, conversation))
    throw new Refusal("Only the user may, and another agent started this one.");
  if (verb === "set") {
    const goal = create(context, termsOf(validate(termsSchema, input)), conversation);
    context.emit({ kind: "goal.set", data: { id: goal.id, typed: true } });
    return confirmation(context, goal);
  }
  const goal = goalOf(context, conversation.id);
  if (!goal) throw new Refusal("This conversation has no goal.");
  if (verb === "stop") {
    remove(context, goal);
    return "The goal is stopped.";
  }
  return confirmation(context, extend(context, goal, allowanceOf(validate(allowanceSchema, input), goal.allowance)));
}

function takeCommand(context: Context, conversation: Conversation, prompt: string): void {
  try {
    const typed = readPromptLine(prompt);
    const text = typed && obey(context, conversation, typed);
    if (text) context.emit({ kind: "goal.answered", data: { text, refused: false } });
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    const text = `No goal was set or changed. ${maskSecrets(error.message)}`;
    context.emit({ kind: "goal.answered", data: { text, refused: true } });
  }
}

function takePending(context: Context, conversation: Conversation): void {
  const pending = context.table(goals).get(slotOf({ project: conversation.project }));
  if (
    pending?.state !== "pending" ||
    pending.notFor?.includes(conversation.id) ||
    isStartedByAgent(context, conversation)
  )
    return;
  const { id } = adopt(context, pending, conversation);
  context.emit({ kind: "goal.set", data: { id, typed: false } });
}

function beginTurn(context: Context, goal: Goal, byPerson: boolean): void {
  if (isOpen(goal)) {
    holdOff(context, goal);
    resume(context, { ...goal, unheard: 0, ...(byPerson && { fruitless: 0, seen: undefined, hasAsked: undefined }) });
  } else if (byPerson && !goal.isPast) {
    save(context, { ...goal, isPast: true });
    context.withdraw(GOAL, { key: goal.id });
  }
}

const onPrompt = defineListener(["prompt.submitted", "turn.resumed"], (context, { origin, subagent, content }) => {
  const { conversation } = context;
  if (!conversation || subagent || origin === "replay" || conversation.halted) return;
  const goal = goalOf(context, conversation.id);
  if (goal) beginTurn(context, goal, origin === "person");
  if (origin !== "person") return;
  takePending(context, conversation);
  takeCommand(context, conversation, content.prompt ?? "");
});

/** The failure has an entry of its own, so a pause is quiet. */
function sitOutFailure(context: Context, goal: Goal): void {
  const { now, conversation } = context;
  const resetsAt = conversation?.turn?.failure?.resetsAt;
  if (resetsAt === undefined) {
    pause(context, goal, `the agent's turn failed. ${WITH_PROMPT}`, { quiet: true });
    return;
  }
  const at = Math.max(now, resetsAt) + AFTER_RESET;
  const time = new Date(resetsAt).toLocaleString(undefined, { weekday: "short", hour: "numeric", minute: "2-digit" });
  const canWake = conversation?.abilities.wake;
  const reason = `the agent's usage limit resets at ${time}. ${canWake ? "It goes on then" : WITH_PROMPT}`;
  pause(context, stopClock(context, goal, at), reason, { quiet: true });
  if (canWake)
    context.schedule(dueId(goal), at, { kind: "goal.due", turn: conversation.turn?.id, data: { id: goal.id } });
}

const onTurnEnd = defineListener("turn.ended", (context, { conversation, origin, data }) => {
  const goal = goalOf(context, conversation);
  if (!goal || !isOpen(goal) || origin === "replay" || data.outcome === "completed") return;
  if (data.outcome === "failed") sitOutFailure(context, goal);
  else if (data.inferred) pause(context, goal, `the agent's turn was cut short. ${WITH_PROMPT}`, { quiet: false });
  else pause(context, goal, `you interrupted the agent with Esc. ${WITH_PROMPT}`, { quiet: true });
});

/** Between turns, such as during the check, a host has no turn to report as interrupted. */
const onInterrupt = defineListener("interrupt.ordered", (context) => {
  const { conversation } = context;
  const goal = goalOf(context, conversation?.id);
  if (conversation && goal && isOpen(goal) && !isRunning(conversation))
    pause(context, goal, `you interrupted the agent. ${WITH_PROMPT}`, { quiet: true });
});

const onAnswer = defineListener("question.answered", (context) => {
  const { conversation } = context;
  const goal = goalOf(context, conversation?.id);
  if (conversation?.abilities.wake && goal && isOpen(goal) && isRunning(conversation))
    save(context, { ...goal, isAnswered: true });
});

const onMiss = defineListener(["goal.missed", "goal.due"], (context, { kind, conversation, turn, data }) => {
  const goal = goalOf(context, conversation);
  const last = context.conversation?.turn;
  if (goal?.id !== data.id) return;
  if (kind === "goal.missed")
    context.schedule(dueId(goal), context.now + FRESH_FOR, { kind: "goal.due", conversation, turn, data });
  else if (last && isDownForFailure(last, context.now)) sitOutFailure(context, goal);
  else holdOff(context, goal);
});

const onDelivery = defineListener("nudge.delivered", (context, { conversation, data }) => {
  const goal = goalOf(context, conversation);
  if (goal?.isUntold && data.key === briefingKey(goal)) save(context, { ...goal, isUntold: undefined });
  else if (goal && data.rule === GOAL_CHECK) {
    context.unschedule(dueId(goal));
    save(context, { ...goal, unheard: 0 });
  }
});

const onExpiry = defineListener("goal.expired", (context, { data }) => {
  const goal = goalById(context, data.id);
  if (!goal || !isOpen(goal)) return;
  finish(context, goal, "stopped", goal.state === "pending" ? "no agent was started in time" : "its time is up");
});

export const listeners: Listener[] = [onPrompt, onTurnEnd, onInterrupt, onAnswer, onMiss, onDelivery, onExpiry];
