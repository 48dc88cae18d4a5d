import type { Context } from "../../../core/context.ts";
import type { Conversation } from "../../../core/conversation.ts";
import { defineRule } from "../../../core/rule.ts";
import { Board } from "../board.ts";
import { reasonsOf } from "../changes.ts";
import { takeCues } from "../cues.ts";
import { draw } from "../display/draw.ts";
import { isUnfinished, type TodoList } from "../list.ts";
import { promptAsksForTodos } from "../request/index.ts";
import { todoSettings } from "../settings.ts";
import { type Cue, shownTable } from "../tables.ts";
import { REASONS, type Reason, TRIGGERS } from "../triggers.ts";

interface Occasion {
  reason: Reason;
  list: TodoList;
}

/**
 * A request is answered at once, since nothing outranks it. Every other trigger waits for the turn's end, when it is
 * known which is the first and that the turn was not interrupted.
 */
export const todoDisplay = defineRule({
  name: "todo_display",
  label: "Todos",
  description: "Shows you the todo list when you ask, when work moves, and when you have not seen it for a while.",
  on: ["prompt.submitted", "turn.ended"],
  scope: "conversation",
  check(context) {
    const { conversation, event } = context;
    if (!conversation || event.origin === "replay") return;
    const { triggers, interval, plain, style: fixed, width, rows } = context.settings(todoSettings);
    const asked = event.kind === "prompt.submitted";
    if (asked && !(event.origin === "person" && promptAsksForTodos(event))) return;
    if (asked && !triggers.user_request) return context.explain("user_request is switched off");
    if (!asked && event.data.outcome !== "completed") return context.explain(`the turn was ${event.data.outcome}`);

    const board = new Board(context);
    const cues = takeCues(context, conversation, event.turn);
    const list = asked ? board.askedFor(conversation) : board.inView(conversation);
    if (!list?.items.length) return context.explain("there is no todo list, or it is empty");
    const shown = context.table(shownTable);
    if (event.turn !== undefined && shown.get(conversation.id)?.turn === event.turn) {
      return context.explain("the list was already shown in this turn");
    }

    const unseen = messagesUnseen(context, board, conversation);
    const candidates = cues.flatMap((cue) => candidatesOf(cue, board, list));
    if (asked) candidates.push({ reason: "user_request", list });
    if (unseen >= interval) candidates.push({ reason: "message_interval", list });
    const held = worthShowing(candidates);
    const chosen = held.find(({ reason }) => triggers[reason]);
    if (!chosen) {
      if (held[0]) return context.explain(`${held[0].reason} is switched off`);
      return context.explain(
        isUnfinished(list) ? `no trigger; message ${unseen} of ${interval}` : "the list is finished",
      );
    }

    shown.put(conversation.id, { message: conversation.prompts, turn: event.turn });
    context.explain(chosen.reason);
    const { style: usual, emoji, words } = TRIGGERS[chosen.reason];
    const style = plain ? "plain" : (fixed ?? usual);
    const message = style === "plain" ? words(interval) : `${emoji} ${words(interval)}`;
    const fresh = cues.flatMap((cue) => ("items" in cue ? cue.items : []));
    const summary = !asked && hostDrew(board, conversation, chosen.list);
    return {
      outlet: "display",
      text: draw(chosen.list, { style, width, rows, message, fresh, summary }),
    };
  },
});

/** The person's messages since the list was last shown or written. */
export function messagesUnseen(context: Context, board: Board, conversation: Conversation): number {
  const shownAt = context.table(shownTable).get(conversation.id)?.message ?? 0;
  return conversation.prompts - Math.max(shownAt, board.useBy(conversation).writtenAt);
}

/** Whether the host's own tool has, since the person's last message, put this very list on the screen. */
function hostDrew(board: Board, conversation: Conversation, { id, items }: TodoList): boolean {
  const { mirror } = board.useBy(conversation);
  if (mirror?.list !== id || mirror.writtenAt !== conversation.prompts) return false;
  const drawn = new Map(mirror.entries.map((entry) => [entry.item, entry]));
  return items.every(({ id, text, status }) => drawn.get(id)?.text === text && drawn.get(id)?.status === status);
}

function candidatesOf(cue: Cue, board: Board, inView: TodoList): Occasion[] {
  if ("reason" in cue) return [{ reason: cue.reason, list: inView }];
  const list = cue.list === inView.id ? inView : board.get(cue.list);
  return list ? [...reasonsOf(list, cue.items)].map((reason) => ({ reason, list })) : [];
}

/** In order of priority. A finished list is shown only along with its last completion. */
function worthShowing(candidates: Occasion[]): Occasion[] {
  const completing = new Set(candidates.filter(({ reason }) => reason === "completion").map(({ list }) => list.id));
  return candidates
    .filter(({ list }) => completing.has(list.id) || isUnfinished(list))
    .sort((a, b) => REASONS.indexOf(a.reason) - REASONS.indexOf(b.reason));
}
