import * as z from "zod";
import type { TodoStatus } from "../../core/agent.ts";
import { onlyThePerson } from "../../core/caller.ts";
import { findNamed, nameOf } from "../../core/conversation.ts";
import { Refusal } from "../../core/errors.ts";
import { type Command, defineCommand } from "../../core/feature.ts";
import { Board } from "./board.ts";
import { draw, NARROWEST, WIDEST } from "./display/draw.ts";
import { STYLE_NAMES } from "./display/styles.ts";
import { fileCommands } from "./files/commands.ts";
import { Versions } from "./files/versions.ts";
import { homeCommands } from "./home/commands.ts";
import {
  checkedText,
  DEFAULT_TITLE,
  isUnfinished,
  PERSON,
  type TodoList,
  withAdded,
  without,
  withStatus,
  withText,
} from "./list.ts";
import { todoSettings } from "./settings.ts";
import { currentItems, type ItemView, itemView, itemViews, type ListView, listView } from "./views.ts";

const WIDTHS = `It takes ${NARROWEST} to ${WIDEST} columns.`;

const itemId = z.union([z.string(), z.int()]).transform((id) => String(id).replace(/^#/, ""));
const itemIds = z.object({ ids: z.array(itemId).min(1) });
/** An id or a title. The default is the list that was written last. */
const listName = z.string().optional();

/** The latest list, unless that is an agent's that is over and done with. */
function listToAddTo(board: Board): TodoList {
  const latest = board.latest();
  const alive = latest && (latest.author === PERSON || isUnfinished(latest) || board.holders(latest).length > 0);
  return alive ? latest : board.draft(DEFAULT_TITLE);
}

function statusCommand(status: TodoStatus): Command<typeof itemIds, ItemView[]> {
  return defineCommand({
    openToAgents: "as themselves",
    input: itemIds,
    run(context, input, caller) {
      const board = new Board(context, caller);
      return board
        .holding(input.ids)
        .flatMap(({ list, ids }) => itemViews(board.save(withStatus(list, ids, status)), ids));
    },
  });
}

export const commands = {
  "todo.list": defineCommand({
    openToAgents: "to read",
    input: z.object({ list: listName, all: z.boolean().optional() }),
    run(context, { list: name, all }): ItemView[] {
      const board = new Board(context);
      if (name !== undefined) return itemViews(board.find(name));
      return currentItems(board, board.lists(all ? "any" : "unfinished"));
    },
  }),

  "todo.lists": defineCommand({
    openToAgents: "to read",
    input: z.object({}),
    run(context): ListView[] {
      const board = new Board(context);
      return board.lists().map((list) => listView(board, list));
    },
  }),

  /** One list, drawn. Null if the project has none. */
  "todo.show": defineCommand({
    openToAgents: "to read",
    input: z.object({
      list: listName,
      style: z.enum(STYLE_NAMES).optional(),
      width: z.int().min(NARROWEST, WIDTHS).max(WIDEST, WIDTHS).optional(),
      colour: z.boolean().optional(),
      all: z.boolean().optional(),
    }),
    run(context, { list: name, style, width, colour, all }): (ListView & { items: ItemView[]; text: string }) | null {
      const board = new Board(context);
      const list = name === undefined ? board.latest() : board.find(name);
      if (!list) return null;
      const settings = context.settings(todoSettings);
      const text = draw(list, {
        style: style ?? (settings.plain ? "plain" : (settings.style ?? "minimalist")),
        width: width ?? settings.width,
        rows: all ? undefined : settings.rows,
        colour,
      });
      return { ...listView(board, list), items: itemViews(list), text };
    },
  }),

  "todo.add": defineCommand({
    openToAgents: "as themselves",
    input: z.object({ text: z.string(), parent: itemId.optional(), list: listName }),
    run(context, { text, parent, list: name }, caller): ItemView {
      const board = new Board(context, caller);
      const named = name === undefined ? undefined : board.find(name);
      const list = named ?? board.holding(parent === undefined ? [] : [parent])[0]?.list ?? listToAddTo(board);
      const saved = board.save(withAdded(list, [text], parent, board.writer));
      return itemView(saved, saved.items.at(-1)?.id);
    },
  }),

  "todo.start": statusCommand("in_progress"),
  "todo.done": statusCommand("completed"),
  "todo.cancel": statusCommand("cancelled"),
  "todo.reopen": statusCommand("pending"),

  "todo.edit": defineCommand({
    openToAgents: "as themselves",
    input: z.object({ id: itemId, text: z.string() }),
    run(context, { id, text }, caller): ItemView {
      const board = new Board(context, caller);
      const list = board.chosen(board.holding([id])[0]?.list.id);
      return itemView(board.save(withText(list, id, text, board.writer.author)), id);
    },
  }),

  /** Returns what it removed, sub-items included. */
  "todo.rm": defineCommand({
    openToAgents: "as themselves",
    input: itemIds,
    run(context, input, caller): ItemView[] {
      const board = new Board(context, caller);
      return board.holding(input.ids).flatMap(({ list, ids }) => {
        const left = new Set(board.save(without(list, ids)).items.map(({ id }) => id));
        return itemViews(list).filter(({ id }) => !left.has(id));
      });
    },
  }),

  "todo.new": defineCommand({
    openToAgents: "as themselves",
    input: z.object({ title: z.string() }),
    run(context, { title }, caller): ListView {
      const board = new Board(context, caller);
      return listView(board, board.save(board.draft(title)));
    },
  }),

  "todo.rename": defineCommand({
    openToAgents: "as themselves",
    input: z.object({ title: z.string(), list: listName }),
    run(context, { title, list: name }, caller): ListView {
      const board = new Board(context, caller);
      return listView(board, board.save({ ...board.chosen(name), title: checkedText(title, "A title") }));
    },
  }),

  "todo.delete": defineCommand({
    openToAgents: "as themselves",
    input: z.object({ list: z.string() }),
    run(context, { list: name }, caller): ListView {
      const board = new Board(context, caller);
      const list = board.find(name);
      board.remove(list);
      new Versions(context, board).forget(list);
      return listView(board, list);
    },
  }),

  /** Makes a list the latest and, if the project has a live conversation, that conversation's own. */
  "todo.switch": defineCommand({
    openToAgents: "as themselves",
    input: z.object({ list: z.string(), conversation: z.string().optional() }),
    run(context, { list: name, conversation: wanted }, caller): ListView {
      const board = new Board(context, caller);
      const list = board.find(name);
      const live = board.conversations();
      if (caller.is === "agent") {
        if (wanted !== undefined && findNamed(live, wanted).id !== board.conversation?.id) {
          throw onlyThePerson("switch another conversation's list", caller.conversation);
        }
        return listView(board, board.save(list));
      }
      if (wanted === undefined && live.length > 1) {
        throw new Refusal(`Name one live conversation with --conversation: ${live.map(nameOf).join(", ")}.`);
      }
      const conversation = wanted === undefined ? live[0] : findNamed(live, wanted);
      if (conversation) board.assign(conversation, list);
      return listView(board, board.save(list));
    },
  }),

  ...fileCommands,
  ...homeCommands,
};
