import type { TodoUpdate } from "../../core/agent.ts";
import type { Conversation } from "../../core/conversation.ts";
import { defineListener, type Listener } from "../../core/feature.ts";
import { Board } from "./board.ts";
import { addCue } from "./cues.ts";
import { isOpen, isUnfinished, MOST_ITEMS, PERSON, type TodoList } from "./list.ts";
import {
  covers,
  createsEntry,
  type HostEntry,
  hostEntries,
  isCopyOf,
  isNewPlan,
  type Mirrored,
  merge,
} from "./mirror.ts";

export const listeners: Listener[] = [
  defineListener("tool.finished", (context, { content: { todos }, origin, subagent }) => {
    if (!todos || !context.conversation || origin === "replay") return;
    // A subagent's plan is its own, though it may finish a task that the conversation gave it.
    if (subagent && (todos.type === "list" || todos.text !== undefined)) return;
    const { conversation } = context;
    mirrorUpdate(new Board(context, { is: "agent", conversation }), conversation, todos);
  }),

  defineListener(["tests.passed", "commit.made", "topic.shifted"], (context, event) => {
    if (event.origin === "replay" || (event.kind === "tests.passed" && !event.data.fixed)) return;
    const board = new Board(context);
    const conversation = context.conversation ?? board.conversations()[0];
    if (!conversation || !board.inView(conversation)) return;
    addCue(context, conversation, { reason: event.kind === "topic.shifted" ? "topic_shift" : "progress" });
  }),
];

export function defaultTitle({ host }: Conversation): string {
  return `Plan from ${host}`;
}

function mirrorUpdate(board: Board, conversation: Conversation, update: TodoUpdate): void {
  const continued = continuedList(board, conversation, update);
  const base = continued?.base ?? [];
  const entries = hostEntries(base, update);
  if (!entries || (entries.length === 0 && !continued)) return;
  const target = continued?.list ?? listFor(board, conversation, entries);
  const { list, mirror } = merge(target, base, entries, board.writer);
  // A listener cannot refuse, and the host's call has succeeded.
  if (list.items.length > MOST_ITEMS) return;
  const { prompts } = conversation;
  const begunAt = continued?.begunAt ?? prompts;
  board.putOn(conversation, list, { entries: mirror, list: list.id, begunAt, writtenAt: prompts });
  board.save(list);
}

/** The list that the host's earlier calls went into, and what this call rewrites; undefined if it begins another. */
function continuedList(
  board: Board,
  conversation: Conversation,
  update: TodoUpdate,
): { list: TodoList; base: Mirrored[]; begunAt: number } | undefined {
  const { prompts } = conversation;
  const { mirror } = board.useBy(conversation);
  const list = board.get(mirror?.list);
  if (!mirror || !list) return undefined;
  const continued = { list, base: mirror.entries, begunAt: mirror.begunAt };
  const own = board.own(conversation);
  const switchedTo = own?.id === list.id ? undefined : own;

  if (update.type === "item") {
    const isOver = switchedTo !== undefined || (!isUnfinished(list) && mirror.writtenAt !== prompts);
    return isOver && createsEntry(mirror.entries, update) ? undefined : continued;
  }
  const entries = hostEntries([], update) ?? [];
  if (switchedTo && isCopyOf(switchedTo, entries)) return undefined;
  if (!isNewPlan(list, mirror.entries, entries)) return continued;
  if (switchedTo) return undefined;
  // Second thoughts replace a plan that was made for this very message, and of which nothing is done.
  if (mirror.begunAt === prompts && isUnfinished(list) && mirror.entries.every(isOpen)) return continued;
  // What the person added to an agent's list must stay in view, so the new plan joins the old one.
  const personWaits = list.author !== PERSON && list.items.some((item) => isOpen(item) && item.author === PERSON);
  return personWaits ? { list, base: [], begunAt: prompts } : undefined;
}

/** Where a host's new list goes: into one that the conversation chose, one that it is plainly copying, or a new one. */
function listFor(board: Board, conversation: Conversation, entries: HostEntry[]): TodoList {
  const own = board.own(conversation);
  const chosen = own && own.id !== board.useBy(conversation).mirror?.list;
  if (chosen && (isUnfinished(own) || own.items.length === 0)) return own;
  const left = own ? undefined : board.latest("unfinished");
  if (left && board.holders(left).length === 0) {
    const shows = (sign: typeof covers): boolean => sign(left, entries);
    const signs = [isCopyOf, covers];
    if (left.author === PERSON ? signs.some(shows) : signs.every(shows)) return left;
  }
  return board.draft(defaultTitle(conversation));
}
