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
import { requireRule, wasWoken } from "./conversations.ts";
import { statedIn } from "./outcome.ts";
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
  /** Its latest turn that news began. That turn is news to nobody, which is what rules out a loop. */
  echo?: string;
}

const RULE = "herd_events";
const MOST_FOLLOWED = 20;
/** Long enough for a stop to turn out an interrupt, or be continued, and for near neighbours to join the batch. */
const SETTLE_FOR = 2 * SECOND;
const STALE_AFTER = HOUR;
const SUBJECT = /^(?:https?:\/\/\S+|[\w.-]+\/[\w.-]+#\d+)$/i;

export const followers = defineTable<Follower>("agent_followers", { lifetime: 30 * DAY });

/** How its latest turn stands; undefined while it works. */
function newsOf(context: Context, conversation: Conversation): string | undefined {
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

function findingOn(context: Context, followed: Conversation | undefined): Finding[] {
  const news = followed && newsOf(context, followed);
  if (!news || !followed.turn || isEcho(context, followed)) return [];
  const { id, endedAt } = followed.turn;
  const shown = followed.waits?.findLast(isShownByHost);
  const at = shown?.since ?? endedAt ?? followed.lastSeenAt;
  return [
    {
      key: followed.id,
      text: `${nameOf(followed)} ${news}.`,
      evidence: [id, news, shown?.id],
      due: at + SETTLE_FOR,
      expires: at + STALE_AFTER,
    },
  ];
}

/** Each followed conversation has a nudge of its own, which newer news replaces. The engine sends them as one. */
export const herdEvents = defineRule({
  name: RULE,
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
    const findings = follower.changed.flatMap((id) => findingOn(context, context.findConversation(id)));
    if (findings.length === 0) context.explain("the news was stale, or came from a turn that such news began");
    return findings;
  },
});

export const herdListeners = [
  defineListener(
    ["turn.ended", "permission.requested", "prompt.submitted", "turn.resumed", "wait.ended"],
    (context, event) => {
      const followed = event.conversation;
      if (!followed || event.origin === "replay") return;
      const rows = context.table(followers);
      for (const follower of rows.list().filter(({ follows }) => follows.includes(followed))) {
        const { id, changed } = follower;
        if (!context.conversation || !newsOf(context, context.conversation)) {
          context.withdraw(RULE, { conversation: id, key: followed });
        } else if (event.kind !== "wait.ended" && context.conversations().some((live) => live.id === id)) {
          rows.put(id, { ...follower, changed: [...new Set([...changed, followed])] });
          const settled = { kind: "herd.settled", conversation: id, thread: undefined };
          context.schedule(`herd:${id}`, event.at + SETTLE_FOR, settled);
        }
      }
    },
  ),
  defineListener("nudge.delivered", (context, { data }) => {
    if (data.rule !== RULE || !context.conversation || !wasWoken(context.conversation)) return;
    const { id, turn } = context.conversation;
    const follower = context.table(followers).get(id);
    if (follower) context.table(followers).put(id, { ...follower, echo: turn?.id });
  }),
];

function roster(others: Conversation[], { follows }: Follower, now: number): string {
  const line = (other: Conversation): string =>
    `${nameOf(other)} ${stateOf(other, now)} in ${other.project ?? other.cwd}${follows.includes(other.id) ? " (followed)" : ""}`;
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
      return roster(others, follower, now);
    }
    if (SUBJECT.test(target)) {
      context.emit({ kind: "subject.followed", data: { reference: target, following: !stop } });
      return stop
        ? `Stopped following ${target}.`
        : `Following ${target}, provided that its repository is connected to Tactful. If not, the user is told.`;
    }
    if (target === id || target === nameOf(conversation)) throw new Refusal("That is you. Follow another agent.");

    const followed = follower.follows.flatMap((each) => context.findConversation(each) ?? []);
    const other = findNamed(stop ? followed : others, target);
    const isOther = (each: string): boolean => each !== other.id;
    if (stop) {
      const { follows, changed } = follower;
      context
        .table(followers)
        .put(id, { ...follower, follows: follows.filter(isOther), changed: changed.filter(isOther) });
      context.withdraw(RULE, { conversation: id, key: other.id });
      return `Stopped following ${nameOf(other)}.`;
    }

    requireRule(context, RULE, "Carry on without following.");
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
