import * as z from "zod";
import type { TurnOutcome } from "../../../core/agent.ts";
import type { Context } from "../../../core/context.ts";
import {
  type Conversation,
  type ConversationState,
  type EndingKind,
  nameOf,
  stateOf,
} from "../../../core/conversation.ts";
import { defineCommand } from "../../../core/feature.ts";
import { clip } from "../../../core/text.ts";
import { peekBranch } from "../../../git/head.ts";
import { maskSecrets } from "../../../secrets/index.ts";
import type { OpenWait } from "../contracts.ts";
import { openWaits } from "../waits.ts";
import { doings, endOf } from "./doings.ts";

/** One live agent, as every list shows it. */
export interface AgentRow {
  id: string;
  name: string;
  state: ConversationState;
  /** It waits for the person, has failed, or has been left with its goal unmet. */
  needsYou: boolean;
  project: string | null;
  thread?: string;
  branch: string | null;
  task: string | null;
  /** Of its todo list and its goal, such as `4/6, try 2/5`. */
  progress: string | null;
  waitsFor: OpenWait | null;
  /** Null until a turn has ended, and while the next one runs. */
  ending: EndingKind | Exclude<TurnOutcome, "completed"> | null;
  /** The end of its last reply. */
  lastReply: string | null;
  /** What it waits for or else how it stopped, in one line. */
  news: string | null;
}

const WANTS = { permission: "awaits permission", dialog: "asks", question: "asks" } as const;
const ENDINGS = { done: "said", offer: "offers", blocked: "asked", failed: "failed", interrupted: "was interrupted" };
const LONGEST_NEWS = 200;
const NEWS_TOKENS = 30;

function newsOf({ waitsFor, ending, lastReply }: Pick<AgentRow, "waitsFor" | "ending" | "lastReply">): string | null {
  const line = (lead: string, words = ""): string => (words ? `${lead}: ${words.replace(/\s+/g, " ")}` : lead);
  if (waitsFor) return clip(line(WANTS[waitsFor.kind], waitsFor.text ?? waitsFor.tool), LONGEST_NEWS);
  if (!ending || (ending === "done" && !lastReply)) return null;
  return line(ENDINGS[ending], endOf(lastReply ?? "", NEWS_TOKENS));
}

function rowOf(context: Context, conversation: Conversation): AgentRow {
  const { id, project, thread, turn } = conversation;
  const { task, reply: lastReply = null } = context.table(doings).get(id) ?? {};
  const list = context.service("todos", { project, conversation: id });
  const [todos, goal] = [list?.progress(), context.service("goals")?.of(id)];
  const [waitsFor = null] = openWaits(context, conversation);
  const ending = turn?.outcome === "completed" ? (turn.ending ?? "done") : (turn?.outcome ?? null);
  // After a restart, no prompt is remembered.
  const standIn = (): string | null => {
    const words = goal?.text ?? list?.openItems().find(({ status }) => status === "in_progress")?.text;
    return words ? clip(maskSecrets(words), LONGEST_NEWS) : null;
  };
  return {
    ...{ id, name: nameOf(conversation), state: stateOf(conversation, context.now) },
    needsYou: waitsFor !== null || ending === "failed" || goal?.state === "stopped",
    ...{ project: project ?? null, thread, branch: (project && peekBranch(project)) ?? null, task: task ?? standIn() },
    progress: [todos && `${todos.done}/${todos.total}`, goal?.progress].filter(Boolean).join(", ") || null,
    ...{ waitsFor, ending, lastReply, news: newsOf({ waitsFor, ending, lastReply }) },
  };
}

function urgencyOf({ waitsFor, needsYou, state }: AgentRow): number {
  return waitsFor ? 3 : needsYou ? 2 : Number(state === "interrupted");
}

/** Those who need the person come first, the longest wait before the others. The rest keep their places. */
export function roster(context: Context): AgentRow[] {
  return context
    .conversations()
    .toSorted((a, b) => a.startedAt - b.startedAt || a.id.localeCompare(b.id))
    .map((conversation) => rowOf(context, conversation))
    .sort((a, b) => urgencyOf(b) - urgencyOf(a) || (a.waitsFor?.since ?? 0) - (b.waitsFor?.since ?? 0));
}

export const listAgents = defineCommand({
  input: z.object({}),
  openToAgents: "to read",
  run: (context) =>
    roster(context).flatMap((row) => {
      const conversation = context.findConversation(row.id);
      if (!conversation) return [];
      const { host, session, pid, tmux, prompts, abilities, spent, startedAt, lastSeenAt } = conversation;
      const facts = { host, session, pid, tmux, prompts, abilities, spent, startedAt, lastSeenAt };
      return [{ ...row, waits: openWaits(context, conversation), ...facts }];
    }),
});
