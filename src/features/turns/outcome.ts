import * as z from "zod";
import type { Context } from "../../core/context.ts";
import { type Conversation, nameOf, threadTag } from "../../core/conversation.ts";
import { DAY } from "../../core/duration.ts";
import { defineCommand, defineListener, defineTool } from "../../core/feature.ts";
import { defineRule } from "../../core/rule.ts";
import { defineTable } from "../../core/table.ts";
import { withoutFencedCode } from "../../core/text.ts";
import { actorOf } from "./conversations.ts";

const STATUSES = ["done", "waiting", "need-you"] as const;

interface ThreadStatus {
  /** Null stands for the untagged part of the conversation. */
  thread: string | null;
  status: (typeof STATUSES)[number];
  at: number;
  turn?: string;
}

const RULE = "turn_outcome";
const MOST_MARKERS = 20;
const MARKER = /\[status: ?(done|waiting|need[- _]you)\]/i;

/** Partitioned by conversation. A status is kept apart from every route, so setting one moves nothing. */
export const statuses = defineTable<ThreadStatus>("thread_statuses", { lifetime: 30 * DAY });

function setStatus(
  { table, withdraw, now }: Context,
  conversation: Conversation,
  status: ThreadStatus["status"],
  thread = conversation.thread,
): void {
  const row = { thread: thread ?? null, status, at: now, turn: conversation.turn?.id };
  table(statuses, conversation.id).put(thread ?? "", row);
  withdraw(RULE, { conversation: conversation.id });
}

/** What the agent said of its latest turn's work, in any thread. */
export function statedIn({ table }: Context, { id, turn }: Conversation): ThreadStatus["status"][] {
  return table(statuses, id)
    .list()
    .flatMap((row) => (row.turn === turn?.id ? [row.status] : []));
}

/** A marker is for the thread that is tagged on its line, else for the turn's. */
export const markerListener = defineListener("turn.ended", (context, event) => {
  const conversation = actorOf(context, event);
  if (!conversation || event.data.outcome !== "completed") return;
  const lines = withoutFencedCode(event.content.reply ?? "").split("\n");
  for (const line of lines.filter((each) => MARKER.test(each) && !each.startsWith(">")).slice(-MOST_MARKERS)) {
    const word = MARKER.exec(line)?.[1]?.toLowerCase();
    setStatus(context, conversation, STATUSES.find((status) => status === word) ?? "need-you", threadTag(line));
  }
});

export const turnOutcome = defineRule({
  name: RULE,
  label: "Turn outcome",
  description: "Asks an agent that worked, and stopped without saying done, waiting or need-you, to say which.",
  on: "turn.ended",
  to: "agent",
  moment: "continue",
  on_interrupt: "skip",
  enabled: false,
  check(context) {
    const { conversation, event, explain } = context;
    const { outcome, toolCalls, asked } = event.data;
    if (!conversation || outcome !== "completed") return;
    if (toolCalls === 0) return explain("the agent used no tool");
    if (asked) return explain("the agent asked you something");
    if (conversation.turn?.backgroundWork) return explain("the agent is waiting on background work");
    if (statedIn(context, conversation).length > 0) return explain("the agent stated its outcome");
    return {
      text: "You stopped without saying how things stand. Say which holds: [status: done], [status: waiting] or [status: need-you].",
      evidence: event.turn,
    };
  },
});

export const outcomeTool = defineTool({
  name: "outcome",
  description: "State how your work stands, if asked to.",
  input: z.strictObject({ status: z.enum(STATUSES) }),
  asksPerson: ({ status }) => status === "need-you",
  run(context, { status }) {
    setStatus(context, context.conversation, status);
    return "Recorded.";
  },
});

export const listThreads = defineCommand({
  openToAgents: "to read",
  input: z.object({}),
  run: ({ conversations, table }): (Omit<ThreadStatus, "turn"> & { conversation: string; name: string })[] =>
    conversations().flatMap((owner) =>
      table(statuses, owner.id)
        .list()
        .map(({ thread, status, at }) => ({ conversation: owner.id, name: nameOf(owner), thread, status, at })),
    ),
});
