import * as z from "zod";
import type { Conversation } from "../../core/conversation.ts";
import { Refusal } from "../../core/errors.ts";
import { defineTool } from "../../core/feature.ts";
import { omissible } from "../../core/validation.ts";
import { Board } from "./board.ts";
import { itemLines, nameList } from "./briefing.ts";
import { PERSON, type TodoList, withAdded, without, withStatus, withText } from "./list.ts";
import { defaultTitle } from "./listeners.ts";

const REPLY_TOKENS = 2000;
const ITEM_TOKENS = 200;
const MOST_LISTS = 10;
const STATUSES = { start: "in_progress", done: "completed", cancel: "cancelled", reopen: "pending" } as const;

/** Replies write an id as `#3`, and models give it back so. */
const itemId = z.preprocess((id) => (typeof id === "string" ? id.replace(/^#/, "") : id), z.coerce.number());

const input = z.strictObject({
  action: z.enum(["show", "add", "start", "done", "cancel", "reopen", "edit", "remove", "new", "resume", "lists"]),
  texts: omissible(z.array(z.string())).describe("For add, new, edit"),
  ids: omissible(z.array(itemId)).describe("Items; for add, the parent"),
  list: omissible(z.coerce.string()).describe("Title for new; id for resume"),
});

export const todoTool = defineTool({
  name: "todo",
  description:
    "The project's lasting todo list, which the user sees. If you have a built-in todo tool, use that instead: it is mirrored here.",
  input,
  run(context, { action, texts = [], ids: numbers = [], list: name }) {
    const { conversation } = context;
    const board = new Board(context, { is: "agent", conversation });
    const ids = numbers.map(String);
    switch (action) {
      case "lists": {
        const lists = board.lists("unfinished", MOST_LISTS);
        return lists.map(nameList).join("\n") || "No list is unfinished.";
      }
      case "show": {
        const list = name ? board.find(name) : board.askedFor(conversation);
        return list ? described(list) : "There is no todo list.";
      }
      case "resume": {
        const list = name ? board.find(name) : board.latest("unfinished");
        if (!list) throw new Refusal("No list is unfinished.");
        return `Resumed ${described(board.save(list))}`;
      }
      case "new":
        return add(board, board.draft(name ?? defaultTitle(conversation)), texts);
      case "add": {
        if (texts.length === 0) throw new Refusal("add needs texts.");
        if (ids.length > 1) throw new Refusal("add takes one id at most: the parent.");
        const named = name === undefined ? undefined : board.named(name);
        const list = ids.length > 0 ? holderOf(board, ids) : (named ?? board.own(conversation));
        if (list) requireEditable(board, conversation, list);
        const target = list ?? board.draft(name ?? defaultTitle(conversation));
        return add(board, target, texts, ids[0]);
      }
      default: {
        if (ids.length === 0) throw new Refusal(`${action} needs ids.`);
        const list = holderOf(board, ids);
        requireEditable(board, conversation, list);
        let edited: TodoList;
        if (action === "edit") edited = reworded(list, ids, texts, conversation);
        else edited = action === "remove" ? without(list, ids) : withStatus(list, ids, STATUSES[action]);
        return `Updated ${nameList(board.save(edited))}.`;
      }
    }
  },
});

function described(list: TodoList): string {
  return `${nameList(list)}:\n${itemLines(list.items, REPLY_TOKENS, ITEM_TOKENS) || "(empty)"}`;
}

function add(board: Board, list: TodoList, texts: string[], parent?: string): string {
  const saved = board.save(withAdded(list, texts, parent, board.writer));
  const [first, ...rest] = saved.items.slice(list.items.length).map(({ id }) => `#${id}`);
  if (!first) return `Began ${nameList(saved)}.`;
  return `Added ${rest.length > 0 ? `${first} to ${rest.at(-1)}, in order,` : first} to ${nameList(saved)}.`;
}

function reworded(list: TodoList, ids: string[], texts: string[], { id: author }: Conversation): TodoList {
  if (texts.length !== ids.length) throw new Refusal("edit needs one text for each id.");
  return ids.reduce((edited, id, index) => withText(edited, id, texts[index] ?? "", author), list);
}

function holderOf(board: Board, ids: string[]): TodoList {
  const [first, second] = board.holding(ids);
  if (!first || second) throw new Refusal("Those items are in different lists. Give the ids of one list.");
  return first.list;
}

/** A slip of an id must not reach another's list. A conversation with none of its own may take up the person's. */
function requireEditable(board: Board, conversation: Conversation, list: TodoList): void {
  const own = board.own(conversation);
  if (own ? list.id === own.id : list.author === PERSON) return;
  throw new Refusal(`That is not this conversation's list. To work on list ${list.id}, resume it first.`);
}
