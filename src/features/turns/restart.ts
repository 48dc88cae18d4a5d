import * as z from "zod";
import type { Context } from "../../core/context.ts";
import { type Conversation, isBusy, nameOf } from "../../core/conversation.ts";
import { DAY, formatRelative } from "../../core/duration.ts";
import { type Diagnosis, defineCommand, defineListener } from "../../core/feature.ts";
import { defineRule } from "../../core/rule.ts";
import { defineTable } from "../../core/table.ts";
import { heldNote, requireRule } from "../pauses.ts";
import { actorOf, isPersonsPrompt } from "./conversations.ts";

declare module "../../core/event.ts" {
  interface EventKinds {
    "restart.requested": Record<string, never>;
    "restart.finished": Record<string, never>;
  }
}

interface Restart {
  since: number;
  /** Those that were asked to stop, and have been neither interrupted nor given other work since. */
  asked: { id: string; turn?: string; told: boolean }[];
}

/** `stopping` and `stopped` have the request; `working` has not confirmed it, or cannot get it. */
type Readiness = "idle" | "working" | "stopping" | "stopped";

interface Listed {
  conversation: string;
  name: string;
}

const RULE = "restart_prep";
const PREPARE = "prepare";
const RESUME = "resume";
const CURRENT = "current";

export const restarts = defineTable<Restart>("agent_restarts");

export function isRestartPrepared({ table }: Context): boolean {
  return table(restarts).get(CURRENT) !== undefined;
}

export function holdForRestart(context: Context, rule: string): string | undefined {
  const isHeld = rule !== RULE && isRestartPrepared(context);
  return isHeld ? "a restart is being prepared, until `tactful restart resume`" : undefined;
}

/** What pays for one turn to stop, and one to go on. */
function setGrants({ grant }: Context, conversation: string, turns: 0 | 1, keys = [PREPARE, RESUME]): void {
  for (const key of keys) grant(conversation, { rule: RULE, key, turns });
}

export const restartPrep = defineRule({
  name: RULE,
  label: "Restart",
  description: "Asks working agents to reach a safe point before a restart, and continues them after it.",
  on: ["restart.requested", "restart.finished"],
  to: "agent",
  on_interrupt: "skip",
  priority: "high",
  keep: true,
  check({ event, cause }) {
    if (cause === "forced") return undefined;
    if (event.kind === "restart.finished") {
      const text = "The restart is over. Continue the work that you paused for it, if any remains.";
      return { key: RESUME, moment: "wake", text, expires: event.at + DAY };
    }
    const text =
      "The user is about to restart. Reach a safe point: leave no file half-edited and nothing running, start no " +
      "new work, say what remains, and end your turn. You will be told when to continue.";
    return { key: PREPARE, moment: "continue", midTurn: true, text };
  },
});

export const restartListener = defineListener(
  ["nudge.delivered", "turn.ended", "prompt.submitted"],
  (context, event) => {
    const restart = context.table(restarts).get(CURRENT);
    const delivered = event.kind === "nudge.delivered" && event.data.rule === RULE ? event.data.key : undefined;
    const isTold = delivered === PREPARE;
    // One that went with a prompt or a tool's result has not used its turn.
    if (delivered && event.conversation) setGrants(context, event.conversation, 0, [delivered]);
    // The request was on its way when the person resumed, and stops the agent all the same.
    if (isTold && !restart) context.emit({ kind: "restart.finished" });
    const own = restart?.asked.find(({ id }) => id === actorOf(context, event)?.id);
    if (!restart || !own) return;

    const others = restart.asked.filter((each) => each !== own);
    const wasCutShort = event.kind === "turn.ended" && event.data.outcome !== "completed";
    const hasOtherWork = isPersonsPrompt(event) && event.turn !== own.turn;
    if (isTold) context.table(restarts).put(CURRENT, { ...restart, asked: [...others, { ...own, told: true }] });
    else if (wasCutShort || hasOtherWork) {
      context.table(restarts).put(CURRENT, { ...restart, asked: others });
      context.withdraw(RULE, { conversation: own.id, key: PREPARE });
      setGrants(context, own.id, 0);
    }
  },
);

function listed(conversation: Conversation): Listed {
  return { conversation: conversation.id, name: nameOf(conversation) };
}

function hasRequest({ asked }: Restart, { id }: Conversation): boolean {
  return asked.some((each) => each.id === id && each.told);
}

export const restartCommands = {
  /** Safe to repeat: it asks nobody twice, and reports how far each has come. */
  "restart.prepare": defineCommand({
    input: z.object({}),
    run(context): (Listed & { state: Readiness })[] {
      requireRule(context, RULE);
      const restart = context.table(restarts).get(CURRENT) ?? { since: context.now, asked: [] };
      const agents = context.conversations().map((conversation) => {
        const { id, turn } = conversation;
        const busy = isBusy(conversation, context.now);
        if (busy && !restart.asked.some((each) => each.id === id)) {
          restart.asked.push({ id, turn: turn?.id, told: false });
          setGrants(context, id, 1);
          context.emit({ kind: "restart.requested", conversation: id, turn: turn?.id });
        }
        const [ifBusy, ifNot]: [Readiness, Readiness] = hasRequest(restart, conversation)
          ? ["stopping", "stopped"]
          : ["working", "idle"];
        return { ...listed(conversation), state: busy ? ifBusy : ifNot };
      });
      context.table(restarts).put(CURRENT, restart);
      return agents;
    },
  }),
  "restart.resume": defineCommand({
    input: z.object({}),
    run(context): { prepared: boolean; continued: (Listed & { wakes: boolean })[]; held?: string } {
      const restart = context.table(restarts).get(CURRENT);
      if (!restart) return { prepared: false, continued: [] };
      context.table(restarts).delete(CURRENT);
      context.withdraw(RULE, { key: PREPARE });
      for (const { id, told } of restart.asked) if (!told) setGrants(context, id, 0);
      const stopped = restart.asked.flatMap(({ id, told }) => (told && context.findConversation(id)) || []);
      const continued = stopped.map((conversation) => {
        context.emit({ kind: "restart.finished", conversation: conversation.id });
        return { ...listed(conversation), wakes: conversation.abilities.wake && conversation.endedAt === undefined };
      });
      return { prepared: true, continued, held: continued.length > 0 ? heldNote(context, RULE) : undefined };
    },
  }),
};

export function diagnoseRestart({ table, now }: Context): Diagnosis[] {
  const restart = table(restarts).get(CURRENT);
  if (!restart) return [];
  const text = `A restart was prepared ${formatRelative(restart.since, now)}. Agents get nothing until you run \`tactful restart resume\`.`;
  return [{ name: "restart", status: "warning", text }];
}
