import * as z from "zod";
import { type Caller, onlyThePerson } from "../../core/caller.ts";
import type { Context } from "../../core/context.ts";
import { type Conversation, findNamed, nameOf } from "../../core/conversation.ts";
import { DAY, formatLateness, formatRelative, MINUTE } from "../../core/duration.ts";
import { Refusal } from "../../core/errors.ts";
import { defineCommand, defineListener, defineTool } from "../../core/feature.ts";
import { onOneLine } from "../../core/message.ts";
import { defineRule } from "../../core/rule.ts";
import { budgetSettings } from "../../core/settings.ts";
import { defineTable } from "../../core/table.ts";
import { plural } from "../../core/text.ts";
import { omissible, validate } from "../../core/validation.ts";
import { maskSecrets } from "../../secrets/index.ts";
import {
  describeRepeat,
  describeWhen,
  localitySchema,
  nextRepeat,
  parseWhen,
  splitWhen,
  type When,
} from "../../when/index.ts";
import { requireRule } from "../pauses.ts";
import { isPersonsPrompt } from "./conversations.ts";
import { holdOn } from "./holds.ts";
import { wakesLeft, wakesNeeded } from "./timer-budget.ts";
import { words } from "./words.ts";

declare module "../../core/event.ts" {
  interface EventKinds {
    "timer.due": { id: string };
    /** The agent asked for a timer that its budget has no wake for. */
    "timer.refused": When & { text: string };
  }
}

export interface Timer extends When {
  id: string;
  text: string;
  conversation: string;
  /** The conversation's short name, which outlives its record. */
  agent: string;
  thread?: string;
  by: "agent" | "person";
  /** It has come due, and is kept until it is delivered so that it can still be cancelled. */
  rung?: boolean;
}

const RULE = "timer";
const REFUSED = "refused";
const MOST_TIMERS = 10;
const SHORTEST_REPEAT = MINUTE;
const timerText = words(500);

export const timers = defineTable<Timer>("agent_timers");

/** The soonest first. */
export function timersOf({ table }: Context, conversation?: string): Timer[] {
  return table(timers)
    .list()
    .filter((timer) => conversation === undefined || timer.conversation === conversation)
    .sort((a, b) => a.due - b.due);
}

export function describeTimer(timer: Timer, now: number): string {
  const { id, due, by, text } = timer;
  const repeat = describeRepeat(timer);
  return `${id} due ${formatRelative(due, now)}${repeat ? `, then ${repeat}` : ""}${by === "person" ? ", set by the user" : ""}: ${onOneLine(text)}`;
}

function arm({ table, schedule }: Context, timer: Timer): void {
  const { id, due, conversation, thread } = timer;
  table(timers).put(id, timer);
  schedule(`timer:${id}`, due, { kind: "timer.due", conversation, thread, data: { id } });
}

function add(context: Context, owner: Conversation, fields: When & Pick<Timer, "text" | "by" | "thread">): Timer {
  if (fields.every && fields.every < SHORTEST_REPEAT) throw new Refusal('The shortest repeat is "every 1m".');
  const ids = timersOf(context, owner.id).flatMap(({ id, by }) => (by === fields.by ? [id] : []));
  if (ids.length >= MOST_TIMERS) {
    throw new Refusal(`The limit of ${MOST_TIMERS} timers is reached. Cancel one first: ${ids.join(", ")}.`);
  }
  const timer = { id: `t${context.nextNumber("timers")}`, ...fields, conversation: owner.id, agent: nameOf(owner) };
  arm(context, timer);
  return timer;
}

/** Why the agent's own timer could not wake it, if it could not. */
function shortageFor(context: Context, owner: Conversation, time: When): string | undefined {
  const own = timersOf(context, owner.id).filter(({ by }) => by === "agent");
  if (!owner.abilities.wake || wakesNeeded([...own, time]) <= wakesLeft(context, owner, RULE)) return undefined;
  const others = own.length > 0 ? `, counting your other timers (${own.map(({ id }) => id).join(", ")})` : "";
  return `No timer was set: your budget of wakes is used up until the user's next prompt${others}. Do not wait for one.`;
}

/** A sentence for the person, if the timer that they set will not wake the agent unless they prompt it first. */
function obstacleTo(context: Context, owner: Conversation, timer: Timer): string | undefined {
  const isUnpaid = !describeRepeat(timer) && wakesLeft(context, owner, RULE) === 0;
  const cause = owner.halted ? "was interrupted" : isUnpaid && "has used up its wakes";
  return cause ? `${timer.agent} ${cause}, so the timer is held until your next prompt.` : undefined;
}

function cancel({ table, unschedule, withdraw, grant }: Context, { id, conversation }: Timer): void {
  grant(conversation, { rule: RULE, key: id, turns: 0 });
  table(timers).delete(id);
  unschedule(`timer:${id}`);
  withdraw(RULE, { key: id });
}

export const timerRule = defineRule({
  name: RULE,
  label: "Timer",
  description: "Wakes an agent when a timer that it set, or that you set for it, is due.",
  on: ["timer.due", "timer.refused"],
  to: "agent",
  moment: "wake",
  on_interrupt: "deliver",
  keep: true,
  check(context) {
    const { event, conversation, now } = context;
    if (event.kind === "timer.refused") {
      if (!conversation || context.cause === "forced") return undefined;
      return {
        outlet: "inbox",
        key: REFUSED,
        blocks: true,
        evidence: [conversation.prompts, event.turn],
        text: `${nameOf(conversation)} has used up its wakes, and was refused a timer:`,
        excerpt: event.data.text,
        actions: [{ id: "refill", label: "Set the timer, and refill its wakes", handler: "refill", args: event.data }],
      };
    }
    const timer = context.table(timers).get(event.data.id);
    if (!timer || context.cause === "forced") return undefined;
    const { id, due, by, agent, text } = timer;
    const repeat = describeRepeat(timer);
    const orphaned = `${agent} has ended, so its timer comes to you: ${text}`;

    if (!conversation || conversation.endedAt !== undefined) {
      context.table(timers).delete(id);
      const notes = [formatLateness(due, now), repeat && "it will not repeat"].filter(Boolean);
      return { key: id, outlet: "inbox", text: orphaned + notes.map((note) => ` (${note})`).join("") };
    }

    const next = nextRepeat(timer, now);
    if (next) arm(context, { ...timer, due: next.due });
    else context.table(timers).put(id, { ...timer, rung: true });
    const repeats = repeat ? ` It repeats ${repeat}.` : "";
    const missed = next?.missed ? ` ${plural(next.missed, "repeat")} missed.` : "";
    const setter = by === "person" ? "The user set it earlier" : "You set it";
    return {
      key: id,
      due,
      text: `This is timer ${id}, not the user speaking.${repeats}${missed} ${setter}, with this text: ${onOneLine(text)}`,
      inboxText: orphaned,
    };
  },
  handlers: {
    refill(context, { args }) {
      const { conversation, now } = context;
      if (!conversation || conversation.endedAt !== undefined) throw new Refusal("Its conversation has ended.");
      const asked = args as When & { text: string };
      const turns = Math.max(1, context.settings(budgetSettings).wakes);
      const due = Math.max(now, asked.due);
      const { id } = add(context, conversation, { ...asked, due, by: "agent", thread: conversation.thread });
      context.grant(conversation.id, { rule: RULE, turns, until: due + DAY });
      return { done: `Timer ${id} is set, and ${nameOf(conversation)} has ${plural(turns, "more wake")}.` };
    },
  },
});

export const timerListener = defineListener(["nudge.delivered", "conversation.ended"], (context, event) => {
  if (!event.conversation || (event.kind === "nudge.delivered" && event.data.rule !== RULE)) return;
  for (const { id, rung } of timersOf(context, event.conversation)) {
    if (rung && (event.kind === "conversation.ended" || event.data.key === id)) context.table(timers).delete(id);
  }
});

export const refusalListener = defineListener(
  ["prompt.submitted", "message.told", "goal.assigned", "conversation.ended"],
  ({ withdraw }, event) => {
    const isSettled = event.kind !== "prompt.submitted" || isPersonsPrompt(event);
    if (isSettled && event.conversation) withdraw(RULE, { conversation: event.conversation, key: REFUSED });
  },
);

export const timerTool = defineTool({
  name: "timer",
  description: "Be woken later with text, instead of sleeping or polling. No arguments: list timers.",
  input: z.strictObject({
    when: omissible(words(100)).describe("10m, at 3pm, every 1h"),
    text: omissible(timerText),
    cancel: omissible(words(20)).describe("Timer id"),
  }),
  run(context, { when, text, cancel: id }, locality) {
    const { conversation, now } = context;
    const own = timersOf(context, conversation.id);
    const listing = own.map((timer) => describeTimer(timer, now)).join("\n") || "You have no timers.";
    if (id !== undefined) {
      if (when || text) throw new Refusal("Give either cancel, or when and text.");
      const timer = own.find((each) => each.id === id.toLowerCase());
      if (!timer) throw new Refusal(`You have no timer "${id}".\n${listing}`);
      if (timer.by === "person") throw new Refusal(`The user set ${id}, and can cancel it: tactful unremind ${id}`);
      cancel(context, timer);
      return `Cancelled ${timer.id}.`;
    }
    if (!when && !text) return listing;
    if (!when || !text) throw new Refusal('Give both when and text, as in {"when":"10m","text":"Check the build"}.');

    const time = parseWhen(when, now, locality);
    requireRule(context, RULE, { instead: "Carry on without a timer.", at: time.due });
    const shortage = shortageFor(context, conversation, time);
    // With no other timer to come, nothing will wake it again.
    if (shortage && own.length === 0)
      context.emit({ kind: "timer.refused", data: { ...time, text: maskSecrets(text) } });
    if (shortage) return { text: shortage, isError: true };
    const timer = add(context, conversation, { ...time, text, by: "agent", thread: conversation.thread });
    const limit = `, up to ${plural(wakesLeft(context, conversation, RULE), "time")} before the user's next prompt`;
    const arrival = conversation.abilities.wake
      ? `It wakes you once you have ended your turn${describeRepeat(timer) ? limit : ""}.`
      : "This host cannot be woken, so it may only reach you with the user's next prompt.";
    return `Timer ${timer.id} is due ${describeWhen(timer, now, locality)}. ${arrival}`;
  },
});

function onlyOneHere({ conversations, project }: Context): Conversation {
  const [only, ...others] = conversations().filter((conversation) => conversation.project === project);
  if (only && others.length === 0) return only;
  const live = conversations().map(nameOf).join(", ");
  if (!live) throw new Refusal("No agent is running. Start one first, or leave out --agent.");
  const problem = only ? "Several agents are" : "No agent is";
  throw new Refusal(`${problem} running in this project. Choose one with --conversation: ${live}.`);
}

function ownerFor(context: Context, caller: Caller, name: string | undefined): Conversation {
  const named = name === undefined ? undefined : findNamed(context.conversations(), name);
  if (caller.is !== "agent") return named ?? onlyOneHere(context);
  const own = caller.conversation;
  if (!own || (named && named.id !== own.id)) throw onlyThePerson("set a timer for another agent", own);
  return own;
}

export const timerCommands = {
  "timers.add": defineCommand({
    input: z.object({
      words: z.array(z.string()).min(1),
      ...localitySchema.shape,
      conversation: z.string().optional(),
    }),
    openToAgents: "as themselves",
    run(context, input, caller): Timer & { wakes: boolean; guess?: string; held?: string } {
      // A snooze only puts it off.
      requireRule(context, RULE, { at: Infinity });
      const { rest, guess, ...time } = splitWhen(input.words, context.now, input);
      if (rest.length === 0) throw new Refusal('Say what to tell the agent, as in "remind --agent 30m Check CI".');
      const text = validate(timerText, rest.join(" "));
      const owner = ownerFor(context, caller, input.conversation);
      const shortage = caller.is === "agent" && shortageFor(context, owner, time);
      if (shortage) throw new Refusal(shortage);
      const setter = caller.is === "agent" ? { by: caller.is, thread: owner.thread } : { by: "person" as const };
      const timer = add(context, owner, { ...time, text, ...setter });
      if (caller.is === "person" && describeRepeat(timer)) context.grant(owner.id, { rule: RULE, key: timer.id });
      const held = holdOn(context, RULE, timer.due) ?? obstacleTo(context, owner, timer);
      return { ...timer, wakes: owner.abilities.wake, guess, held };
    },
  }),
  "timers.list": defineCommand({
    input: z.object({}),
    openToAgents: "to read",
    run: (context): Timer[] => timersOf(context),
  }),
  "timers.cancel": defineCommand({
    input: z.object({ id: z.string() }),
    openToAgents: "as themselves",
    run(context, { id }, caller): Timer {
      const timer = context.table(timers).get(id.toLowerCase());
      if (!timer) throw new Refusal(`There is no timer "${id}". \`tactful reminders\` lists them.`);
      if (caller.is === "agent" && (timer.by !== "agent" || timer.conversation !== caller.conversation?.id)) {
        throw onlyThePerson(`cancel ${timer.id}`, caller.conversation);
      }
      cancel(context, timer);
      return timer;
    },
  }),
};
