import type { Context } from "../../core/context.ts";
import type { Conversation } from "../../core/conversation.ts";
import { SECOND } from "../../core/duration.ts";
import { Refusal } from "../../core/errors.ts";
import { defineListener, type Listener } from "../../core/feature.ts";
import { validate } from "../../core/validation.ts";
import { maskSecrets } from "../../secrets/index.ts";
import { adopt, briefingKey, create, dueId, extend, finish, holdOff, pause, remove, resume } from "./course.ts";
import { GOAL_CHECK, type Goal, goalById, goalOf, goals, isOpen, save, slotOf } from "./goal.ts";
import { confirmation } from "./news.ts";
import { readPromptLine, type TypedCommand } from "./prompt-line.ts";
import { allowanceOf, allowanceSchema, termsOf, termsSchema } from "./terms.ts";

/** A result that has waited this long is not said. The check runs again instead. */
const FRESH_FOR = 30 * SECOND;

/** Returns what the person is told. */
function obey(context: Context, conversation: Conversation, { verb, input }: TypedCommand): string {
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
  if (pending?.state !== "pending" || pending.notFor?.includes(conversation.id)) return;
  const { id } = adopt(context, pending, conversation);
  context.emit({ kind: "goal.set", data: { id, typed: false } });
}

function beginTurn(context: Context, goal: Goal, byPerson: boolean): void {
  if (isOpen(goal)) {
    holdOff(context, goal);
    resume(context, { ...goal, unheard: 0, ...(byPerson && { fruitless: 0, seen: undefined, hasAsked: undefined }) });
  } else if (byPerson && !goal.isPast) save(context, { ...goal, isPast: true });
}

const onPrompt = defineListener("prompt.submitted", (context, { origin, subagent, content }) => {
  const { conversation } = context;
  if (!conversation || subagent || origin === "replay" || conversation.halted) return;
  const goal = goalOf(context, conversation.id);
  if (goal) beginTurn(context, goal, origin === "person");
  if (origin !== "person") return;
  takePending(context, conversation);
  takeCommand(context, conversation, content.prompt ?? "");
});

const onTurnEnd = defineListener("turn.ended", (context, { conversation, origin, data }) => {
  const goal = goalOf(context, conversation);
  if (!goal || !isOpen(goal) || origin === "replay" || data.outcome === "completed") return;
  const next = "It goes on with your next prompt";
  if (data.outcome === "failed") pause(context, goal, `the agent's turn failed. ${next}`, { quiet: true });
  else if (data.inferred) pause(context, goal, `the agent's turn was cut short. ${next}`, { quiet: false });
  else pause(context, goal, `you interrupted the agent with Esc. ${next}`, { quiet: true });
});

const onMiss = defineListener(["goal.missed", "goal.due"], (context, { kind, conversation, turn, data }) => {
  const goal = goalOf(context, conversation);
  if (goal?.id !== data.id) return;
  if (kind === "goal.due") holdOff(context, goal);
  else context.schedule(dueId(goal), context.now + FRESH_FOR, { kind: "goal.due", conversation, turn, data });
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

export const listeners: Listener[] = [onPrompt, onTurnEnd, onMiss, onDelivery, onExpiry];
