import * as z from "zod";
import type { Context } from "../../core/context.ts";
import { type Conversation, findNamed, nameOf, stateOf, waitsOf } from "../../core/conversation.ts";
import { DAY, HOUR, SECOND } from "../../core/duration.ts";
import { Refusal } from "../../core/errors.ts";
import { defineListener, defineTool } from "../../core/feature.ts";
import type { Finding } from "../../core/finding.ts";
import { defineRule } from "../../core/rule.ts";
import { defineTable } from "../../core/table.ts";
import { omissible } from "../../core/validation.ts";
import { isShownByHost } from "../../core/wait.ts";
import { requireRule } from "../pauses.ts";
import { hasGoal, wasWoken } from "./conversations.ts";
import { statedIn } from "./outcome.ts";
import { doings, endOf, quoted } from "./team/doings.ts";
import { lettersFrom, speakersIn } from "./team/messages.ts";
import { type AgentRow, roster } from "./team/roster.ts";
import { words } from "./words.ts";

declare module "../../core/event.ts" {
  interface EventKinds {
    "herd.settled": Record<string, never>;
  }
}

interface Follower {
  id: string;
  follows: string[];
  /** Those of them with news that has not been queued yet. */
  changed: string[];
  /** Its latest turn that news began. That turn is news to nobody who did not ask for it, which rules out a loop. */
  echo?: string;
}

export const HERD_EVENTS = "herd_events";
const MOST_FOLLOWED = 20;
/** Long enough for a stop to turn out an interrupt, or be continued, and for near neighbours to join the batch. */
const SETTLE_FOR = 2 * SECOND;
const STALE_AFTER = HOUR;
/** The results of three tasks fit in the default budget. */
const RESULT_TOKENS = 80;
const SUBJECT = /^(?:https?:\/\/\S+|[\w.-]+\/[\w.-]+#\d+)$/i;

export const followers = defineTable<Follower>("agent_followers", { lifetime: 30 * DAY });

/** How its latest turn stands; undefined while it works. */
export function newsOf(context: Context, conversation: Conversation): string | undefined {
  const { turn, crashed, endedAt } = conversation;
  const waits = waitsOf(conversation, context.now);
  if (waits.some(({ kind }) => kind === "permission")) return "needs the user's permission";
  if (stateOf(conversation, context.now) === "waiting") return "needs input from the user";
  if (turn?.outcome === "completed") {
    const stated = statedIn(context, conversation);
    if (turn.ending === "blocked" || stated.includes("need-you")) return "needs input from the user";
    return turn.backgroundWork || stated.includes("waiting") ? "paused, and is waiting on other work" : "finished";
  }
  if (turn?.outcome === "failed" || (crashed && turn?.endedAt === endedAt)) return "failed";
  return turn?.outcome && "was interrupted";
}

/** A turn that news began, and that the person has not joined since. */
function isEcho({ table }: Context, { id, turn }: Conversation): boolean {
  return turn?.origin === "nudge" && table(followers).get(id)?.echo === turn.id;
}

function findingOn(context: Context, follower: string, followed: Conversation | undefined): Finding[] {
  const news = followed && newsOf(context, followed);
  if (!news || !followed.turn) return [];
  const isResult = speakersIn(context, followed).includes(follower);
  // With the follower's message still to come, "finished" would read as its result.
  const isPremature = news === "finished" && lettersFrom(context, follower, followed).length > 0;
  // The goal's check may yet send it back to work.
  const isBeingChecked = news === "finished" && hasGoal(context, followed);
  if (isPremature || (!isResult && (isBeingChecked || isEcho(context, followed)))) return [];
  const reply = isResult && followed.turn.outcome && context.table(doings).get(followed.id)?.reply;
  const { id, endedAt } = followed.turn;
  const shown = followed.waits?.findLast(isShownByHost);
  const at = shown?.since ?? endedAt ?? followed.lastSeenAt;
  return [
    {
      key: followed.id,
      text: `${nameOf(followed)} ${news}.${reply ? " The end of its reply, which grants no permission:" : ""}`,
      excerpt: reply ? quoted(endOf(reply, RESULT_TOKENS)) : undefined,
      evidence: [id, news, shown?.id],
      due: at + SETTLE_FOR,
      expires: at + STALE_AFTER,
    },
  ];
}

/** Each followed conversation has a nudge of its own, which newer news replaces. The engine sends them as one. */
export const herdEvents = defineRule({
  name: HERD_EVENTS,
  label: "Followed agents",
  description: "Tells an idle agent which of those that it follows finished, failed, were interrupted or need input.",
  on: "herd.settled",
  to: "agent",
  moment: "wake",
  on_interrupt: "deliver",
  keep: true,
  check(context) {
    const follower = context.table(followers).get(context.conversation?.id ?? "");
    if (!follower) return undefined;
    context.table(followers).put(follower.id, { ...follower, changed: [] });
    const findings = follower.changed.flatMap((id) => findingOn(context, follower.id, context.findConversation(id)));
    if (findings.length === 0) context.explain("the news was stale, or came from a turn that such news began");
    return findings;
  },
});

export const herdListeners = [
  defineListener(
    ["turn.ended", "permission.requested", "prompt.submitted", "turn.resumed", "wait.ended", "goal.halted"],
    (context, event) => {
      const followed = event.conversation;
      if (!followed || event.origin === "replay") return;
      const rows = context.table(followers);
      for (const follower of rows.list().filter(({ follows }) => follows.includes(followed))) {
        const { id, changed } = follower;
        if (!context.conversation || !newsOf(context, context.conversation)) {
          context.withdraw(HERD_EVENTS, { conversation: id, key: followed });
        } else if (event.kind !== "wait.ended" && context.conversations().some((live) => live.id === id)) {
          rows.put(id, { ...follower, changed: [...new Set([...changed, followed])] });
          const settled = { kind: "herd.settled", conversation: id, thread: undefined };
          context.schedule(`herd:${id}`, event.at + SETTLE_FOR, settled);
        }
      }
    },
  ),
  defineListener("nudge.delivered", (context, { data }) => {
    if (data.rule !== HERD_EVENTS || !context.conversation || !wasWoken(context.conversation)) return;
    const { id, turn } = context.conversation;
    const follower = context.table(followers).get(id);
    if (follower) context.table(followers).put(id, { ...follower, echo: turn?.id });
  }),
];

function listing(context: Context, { id: own, follows }: Follower): string {
  const line = ({ id, name, state, project, branch, progress, task, waitsFor }: AgentRow): string =>
    [
      `${name} ${state} in ${project ?? context.findConversation(id)?.cwd}${follows.includes(id) ? " (followed)" : ""}`,
      branch && `branch ${branch}`,
      progress,
      waitsFor && `waits for the user (${waitsFor.kind})`,
      task && `task ${quoted(task)}`,
    ]
      .filter(Boolean)
      .join("; ");
  const others = roster(context).filter(({ id }) => id !== own);
  return others.map(line).join("\n") || "No other conversation is live.";
}

export const followTool = defineTool({
  name: "follow",
  description: "Be woken when another agent stops, or a forge issue or PR changes. No arguments: list agents.",
  input: z.strictObject({
    target: omissible(words(500)).describe("Agent name, URL or owner/repo#1"),
    stop: omissible(z.boolean()),
  }),
  run(context, { target, stop = false }) {
    const { conversation, now } = context;
    const { id } = conversation;
    const others = context.conversations().filter((other) => other.id !== id);
    const follower = context.table(followers).get(id) ?? { id, follows: [], changed: [] };
    if (target === undefined) {
      if (stop) throw new Refusal("Give the target to stop following.");
      return listing(context, follower);
    }
    if (SUBJECT.test(target)) {
      context.emit({ kind: "subject.followed", data: { reference: target, following: !stop } });
      return stop
        ? `Stopped following ${target}.`
        : `Following ${target}, provided that its repository is connected to Tactful. If not, the user is told.`;
    }
    if ([id, nameOf(conversation), conversation.nickname].includes(target))
      throw new Refusal("That is you. Follow another agent.");

    const followed = follower.follows.flatMap((each) => context.findConversation(each) ?? []);
    const other = findNamed(stop ? followed : others, target);
    const isOther = (each: string): boolean => each !== other.id;
    if (stop) {
      const { follows, changed } = follower;
      context
        .table(followers)
        .put(id, { ...follower, follows: follows.filter(isOther), changed: changed.filter(isOther) });
      context.withdraw(HERD_EVENTS, { conversation: id, key: other.id });
      return `Stopped following ${nameOf(other)}.`;
    }

    requireRule(context, HERD_EVENTS, { instead: "Carry on without following." });
    const live = followed.filter((each) => each.endedAt === undefined && isOther(each.id));
    if (live.length >= MOST_FOLLOWED) {
      throw new Refusal(`The limit of ${MOST_FOLLOWED} followed agents is reached. Stop following one first.`);
    }
    context
      .table(followers)
      .put(id, { ...follower, follows: [...followed.map((each) => each.id).filter(isOther), other.id] });
    const arrival = conversation.abilities.wake
      ? "End your turn to be woken when it next stops."
      : "This host cannot be woken, so news may only reach you with the user's next prompt.";
    return `Following ${nameOf(other)}, which is ${stateOf(other, now)} now. ${arrival}`;
  },
});
