import type { TodoStatus } from "../../core/agent.ts";
import type { Board } from "./board.ts";
import { isOpen, MARKS, outline, type Progress, progressOf, sectionOf, type TodoList } from "./list.ts";

export interface ItemView {
  id: string;
  text: string;
  status: TodoStatus;
  /** The status as a box, such as `[x]`. */
  mark: string;
  parent: string | null;
  depth: number;
  /** The headings that it stands under, such as `Backend › API`. */
  section: string | null;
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

export function itemViews(list: TodoList, ids?: readonly string[]): ItemView[] {
  const wanted = ids && new Set(ids);
  return outline(list.items)
    .filter(({ id }) => wanted?.has(id) ?? true)
    .map((row) => ({
      id: row.id,
      text: row.text,
      status: row.status,
      mark: MARKS[row.status],
      parent: row.parent ?? null,
      depth: row.depth,
      section: sectionOf(row) || null,
      list: list.id,
      title: list.title,
    }));
}

/** The items of the latest list and then of these others, each item followed by its sub-items. */
export function currentItems(board: Board, others: TodoList[]): ItemView[] {
  const latest = board.latest();
  const lists = latest ? [latest, ...others.filter(({ id }) => id !== latest.id)] : [];
  return lists.flatMap((list) => itemViews(list));
}

export function itemView(list: TodoList, id: string | undefined): ItemView {
  const view = itemViews(list).find((item) => item.id === id);
  if (!view) throw new Error(`Item ${id} is missing from the list that was just saved.`);
  return view;
}

export function listView(board: Board, list: TodoList): ListView {
  const { id, title, updatedAt } = list;
  const conversations = board.holders(list).map((conversation) => conversation.id);
  return { id, title, ...progressOf(list), open: list.items.filter(isOpen).length, updatedAt, conversations };
}
