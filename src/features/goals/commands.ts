import * as z from "zod";
import type { Caller } from "../../core/caller.ts";
import type { Context } from "../../core/context.ts";
import { type Conversation, findNamed, isBusy, nameOf } from "../../core/conversation.ts";
import { Refusal } from "../../core/errors.ts";
import { defineCommand } from "../../core/feature.ts";
import type { GoalSummary } from "./contracts.ts";
import { create, extend, remove } from "./course.ts";
import { GOAL, type Goal, goals, isOpen, save, summaryOf } from "./goal.ts";
import { confirmation } from "./news.ts";
import { allowanceOf, allowanceSchema, termsOf, termsSchema } from "./terms.ts";

const target = { conversation: z.string().optional() };

/** The usual refusal would send the person to another terminal, which here they do not need. */
function requirePerson(caller: Caller): void {
  if (caller.is === "person") return;
  throw new Refusal(
    "Only the user may give, extend or stop a goal, and this comes from an agent's shell. Ask the user to do it. " +
      "If you are the user, send the same line as a prompt, without a leading !, or use another terminal.",
  );
}

function ownerFor(context: Context, name: string | undefined): Conversation | undefined {
  if (name !== undefined) return findNamed(context.conversations(), name);
  const here = context.conversations().filter(({ project }) => project === context.project);
  if (here.length <= 1) return here[0];
  const names = here.map(nameOf).join(", ");
  throw new Refusal(`Several agents are running here. Choose one with --conversation (${names}), or give --next.`);
}

/** An open goal goes before those that have ended, and of those the latest. */
function chosenGoal(context: Context, name: string | undefined): Goal {
  const all = context.table(goals).list();
  const owners = all.flatMap(({ conversation }) => context.findConversation(conversation ?? "") ?? []);
  const named =
    name === undefined
      ? undefined
      : findNamed([...new Map([...owners, ...context.conversations()].map((each) => [each.id, each])).values()], name);
  const candidates = all.filter((goal) => (named ? goal.conversation === named.id : goal.project === context.project));
  const open = candidates.filter(isOpen);
  if (open.length > 1) {
    const names = open.flatMap((goal) => summaryOf(context, goal).agent ?? []).join(", ");
    const pending = open.find(({ state }) => state === "pending");
    if (pending) return pending;
    throw new Refusal(`Several agents here have a goal. Choose one with --conversation: ${names}.`);
  }
  const goal = open[0] ?? candidates.sort((a, b) => a.endsAt - b.endsAt).at(-1);
  if (goal) return goal;
  throw new Refusal(`${named ? nameOf(named) : "This project"} has no goal. \`tactful goal\` lists them.`);
}

function outlook(context: Context, owner: Conversation, { text }: Goal): string {
  const hold = context.service("holds")?.on(GOAL);
  if (hold) return hold;
  if (isBusy(owner, context.now)) return "The first check comes when its turn completes.";
  if (text && owner.abilities.wake) return "It starts now.";
  return `It starts with your next prompt${text ? ", since it cannot be woken" : ""}.`;
}

export function listGoals(context: Context): GoalSummary[] {
  const isListed = (goal: Goal): boolean =>
    isOpen(goal) || (!goal.isPast && context.now < goal.endsAt + goal.allowance.span);
  return context
    .table(goals)
    .list()
    .filter(isListed)
    .map((goal) => summaryOf(context, goal));
}

type Confirmed = GoalSummary & { confirmation: string };

export const commands = {
  "goals.set": defineCommand({
    input: termsSchema.extend({ ...target, next: z.boolean().optional(), path: z.string().optional() }),
    openToAgents: "as themselves",
    closedToRules: true,
    run(context, input, caller): Confirmed {
      requirePerson(caller);
      const terms = { ...termsOf(input), path: input.path };
      if (input.next && input.conversation) throw new Refusal("Give either --next or --conversation.");
      const owner = input.next ? undefined : ownerFor(context, input.conversation);
      const goal = create(context, terms, owner);
      const route = { conversation: owner?.id };
      if (owner && goal.text) {
        save(context, { ...goal, isUntold: true });
        context.emit({ kind: "goal.assigned", ...route, data: { id: goal.id } });
      } else if (owner) context.emit({ kind: "goal.set", ...route, data: { id: goal.id, typed: false } });
      const next = owner ? ` ${outlook(context, owner, goal)}` : "";
      return { ...summaryOf(context, goal, 0), confirmation: confirmation(context, goal) + next };
    },
  }),
  "goals.more": defineCommand({
    input: allowanceSchema.extend(target),
    openToAgents: "as themselves",
    closedToRules: true,
    run(context, input, caller): Confirmed {
      requirePerson(caller);
      const before = chosenGoal(context, input.conversation);
      const goal = extend(context, before, allowanceOf(input, before.allowance));
      return { ...summaryOf(context, goal, goal.used), confirmation: confirmation(context, goal) };
    },
  }),
  "goals.stop": defineCommand({
    input: z.object(target),
    openToAgents: "as themselves",
    closedToRules: true,
    run(context, input, caller): Confirmed {
      requirePerson(caller);
      const goal = chosenGoal(context, input.conversation);
      const summary = summaryOf(context, goal);
      remove(context, goal);
      const state = isOpen(goal) ? "is stopped" : "had already ended";
      const text = `The goal${summary.agent ? ` of ${summary.agent}` : ""} ${state}, at try ${summary.used}/${summary.tries}.`;
      return { ...summary, state: "stopped", reason: "you stopped it", confirmation: text };
    },
  }),
  "goals.list": defineCommand({ input: z.object({}), openToAgents: "to read", run: listGoals }),
};
