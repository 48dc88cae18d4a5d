import * as z from "zod";
import type { TodoStatus } from "../../core/agent.ts";
import { findNamed, nameOf } from "../../core/conversation.ts";
import { Refusal } from "../../core/errors.ts";
import { type Command, defineCommand } from "../../core/feature.ts";
import { clip } from "../../core/text.ts";
import { Board } from "./board.ts";
import { changesBetween } from "./changes.ts";
import { draw, NARROWEST, WIDEST } from "./display/draw.ts";
import { STYLE_NAMES } from "./display/styles.ts";
import {
  checkedText,
  isOpen,
  isUnfinished,
  LONGEST_TITLE,
  outline,
  PERSON,
  type Progress,
  progressOf,
  type TodoList,
  withAdded,
  without,
  withStatus,
  withText,
} from "./list.ts";
import { LONGEST_MARKDOWN, readMarkdown, withImported, writeMarkdown } from "./markdown.ts";
import { covers, isCopyOf } from "./mirror.ts";
import { todoSettings } from "./settings.ts";

export interface ItemView {
  id: string;
  text: string;
  status: TodoStatus;
  parent: string | null;
  depth: number;
  /** The id and the title of its list. */
  list: string;
  title: string;
}

export interface ListView extends Progress {
  id: string;
  title: string;
  open: number;
  updatedAt: number;
  /** The live conversations that work on it. */
  conversations: string[];
}

interface ImportCounts {
  read: number;
  added: number;
  /** Items that were there, and now have other words or another status. */
  changed: number;
  /** The line numbers of list items that have no box. */
  skipped: number[];
}

const DEFAULT_TITLE = "Todo";
const WIDTHS = `It takes ${NARROWEST} to ${WIDEST} columns.`;

const itemId = z.union([z.string(), z.int()]).transform((id) => String(id).replace(/^#/, ""));
const itemIds = z.object({ ids: z.array(itemId).min(1) });
/** An id or a title. The default is the list that was written last. */
const listName = z.string().optional();

function itemViews(list: TodoList, ids?: readonly string[]): ItemView[] {
  const wanted = ids && new Set(ids);
  return outline(list.items)
    .filter(({ id }) => wanted?.has(id) ?? true)
    .map(({ id, text, status, parent = null, depth }) => ({
      id,
      text,
      status,
      parent,
      depth,
      list: list.id,
      title: list.title,
    }));
}

function itemView(list: TodoList, id: string | undefined): ItemView {
  const view = itemViews(list).find((item) => item.id === id);
  if (!view) throw new Error(`Item ${id} is missing from the list that was just saved.`);
  return view;
}

function listView(board: Board, list: TodoList): ListView {
  const { id, title, updatedAt } = list;
  const conversations = board.holders(list).map((conversation) => conversation.id);
  return { id, title, ...progressOf(list), open: list.items.filter(isOpen).length, updatedAt, conversations };
}

function chosen(board: Board, name: string | undefined): TodoList {
  const list = name === undefined ? board.lists()[0] : board.find(name);
  if (!list) throw new Refusal("This project has no todo list. Begin one with: tactful todo add <text>");
  return list;
}

/** The latest list, unless that is an agent's that is over and done with. */
function listToAddTo(board: Board): TodoList {
  const [latest] = board.lists();
  const alive = latest && (latest.author === PERSON || isUnfinished(latest) || board.holders(latest).length > 0);
  return alive ? latest : board.draft(DEFAULT_TITLE, PERSON);
}

function statusCommand(status: TodoStatus): Command<typeof itemIds, ItemView[]> {
  return defineCommand({
    input: itemIds,
    run(context, input) {
      const board = new Board(context);
      return board
        .holding(input.ids)
        .flatMap(({ list, ids }) => itemViews(board.save(withStatus(list, ids, status), PERSON), ids));
    },
  });
}

export const commands = {
  /** The items of the latest list and then of every other unfinished one, each item followed by its sub-items. */
  "todo.list": defineCommand({
    input: z.object({ list: listName, all: z.boolean().optional() }),
    run(context, { list: name, all }): ItemView[] {
      const board = new Board(context);
      const lists = name === undefined ? board.lists() : [board.find(name)];
      return lists.filter((list, index) => all || index === 0 || isUnfinished(list)).flatMap((list) => itemViews(list));
    },
  }),

  "todo.lists": defineCommand({
    input: z.object({}),
    run(context): ListView[] {
      const board = new Board(context);
      return board.lists().map((list) => listView(board, list));
    },
  }),

  /** One list, drawn. Null if the project has none. */
  "todo.show": defineCommand({
    input: z.object({
      list: listName,
      style: z.enum(STYLE_NAMES).optional(),
      width: z.int().min(NARROWEST, WIDTHS).max(WIDEST, WIDTHS).optional(),
      colour: z.boolean().optional(),
      all: z.boolean().optional(),
    }),
    run(context, { list: name, style, width, colour, all }): (ListView & { items: ItemView[]; text: string }) | null {
      const board = new Board(context);
      const list = name === undefined ? board.lists()[0] : board.find(name);
      if (!list) return null;
      const settings = context.settings(todoSettings);
      const text = draw(list, {
        style: style ?? (settings.plain ? "plain" : "minimalist"),
        width: width ?? settings.width,
        rows: all ? undefined : settings.rows,
        colour,
      });
      return { ...listView(board, list), items: itemViews(list), text };
    },
  }),

  "todo.add": defineCommand({
    input: z.object({ text: z.string(), parent: itemId.optional(), list: listName }),
    run(context, { text, parent, list: name }): ItemView {
      const board = new Board(context);
      const named = name === undefined ? undefined : board.find(name);
      const list = named ?? board.holding(parent === undefined ? [] : [parent])[0]?.list ?? listToAddTo(board);
      const saved = board.save(withAdded(list, [text], parent, board.writer(PERSON)), PERSON);
      return itemView(saved, saved.items.at(-1)?.id);
    },
  }),

  "todo.start": statusCommand("in_progress"),
  "todo.done": statusCommand("completed"),
  "todo.cancel": statusCommand("cancelled"),
  "todo.reopen": statusCommand("pending"),

  "todo.edit": defineCommand({
    input: z.object({ id: itemId, text: z.string() }),
    run(context, { id, text }): ItemView {
      const board = new Board(context);
      const list = chosen(board, board.holding([id])[0]?.list.id);
      return itemView(board.save(withText(list, id, text, PERSON), PERSON), id);
    },
  }),

  /** Returns what it removed, sub-items included. */
  "todo.rm": defineCommand({
    input: itemIds,
    run(context, input): ItemView[] {
      const board = new Board(context);
      return board.holding(input.ids).flatMap(({ list, ids }) => {
        const left = new Set(board.save(without(list, ids), PERSON).items.map(({ id }) => id));
        return itemViews(list).filter(({ id }) => !left.has(id));
      });
    },
  }),

  "todo.new": defineCommand({
    input: z.object({ title: z.string() }),
    run(context, { title }): ListView {
      const board = new Board(context);
      return listView(board, board.save(board.draft(title, PERSON), PERSON));
    },
  }),

  "todo.rename": defineCommand({
    input: z.object({ title: z.string(), list: listName }),
    run(context, { title, list: name }): ListView {
      const board = new Board(context);
      return listView(board, board.save({ ...chosen(board, name), title: checkedText(title, "A title") }, PERSON));
    },
  }),

  "todo.delete": defineCommand({
    input: z.object({ list: z.string() }),
    run(context, { list: name }): ListView {
      const board = new Board(context);
      const list = board.find(name);
      board.remove(list);
      return listView(board, list);
    },
  }),

  /** Makes a list the latest and, if the project has a live conversation, that conversation's own. */
  "todo.switch": defineCommand({
    input: z.object({ list: z.string(), conversation: z.string().optional() }),
    run(context, { list: name, conversation: wanted }): ListView {
      const board = new Board(context);
      const list = board.find(name);
      const live = board.conversations();
      if (wanted === undefined && live.length > 1) {
        throw new Refusal(`Name one live conversation with --conversation: ${live.map(nameOf).join(", ")}.`);
      }
      const conversation = wanted === undefined ? live[0] : findNamed(live, wanted);
      if (conversation) board.assign(conversation, list);
      return listView(board, board.save(list, PERSON));
    },
  }),

  /** Makes a new list, or updates the named one, or the one with this title that the file is mostly a copy of. */
  "todo.import": defineCommand({
    input: z.object({
      markdown: z.string().max(LONGEST_MARKDOWN, `A file to import takes at most ${LONGEST_MARKDOWN} characters.`),
      /** The title, if the file has no heading. */
      name: z.string().optional(),
      list: listName,
    }),
    run(context, { markdown, name, list: into }): ListView & ImportCounts {
      const { title: heading, entries, skipped } = readMarkdown(markdown);
      if (entries.length === 0)
        throw new Refusal('There is no task in it. A task is a line such as "- [ ] Write tests".');
      const board = new Board(context);
      const title = checkedText(clip(heading || name || DEFAULT_TITLE, LONGEST_TITLE), "A title");
      const earlier =
        into === undefined
          ? board.lists().find((list) => list.title === title && (isCopyOf(list, entries) || covers(list, entries)))
          : board.find(into);
      const list = earlier ?? board.draft(title, PERSON);
      const saved = board.save(withImported(list, entries, board.writer(PERSON)), PERSON);
      const added = saved.items.length - list.items.length;
      const changed = new Set(changesBetween(list, saved, false).map(({ item }) => item)).size - added;
      return { ...listView(board, saved), read: entries.length, added, changed, skipped };
    },
  }),

  "todo.export": defineCommand({
    input: z.object({ list: listName }),
    run: (context, { list }): string => writeMarkdown(chosen(new Board(context), list)),
  }),
};
