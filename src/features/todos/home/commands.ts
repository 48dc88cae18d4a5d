import * as z from "zod";
import type { Context } from "../../../core/context.ts";
import { Refusal } from "../../../core/errors.ts";
import { defineCommand } from "../../../core/feature.ts";
import { Board } from "../board.ts";
import type { TodoList } from "../list.ts";
import { Shelf } from "../shelf.ts";
import { versionId, versionTable } from "../tables.ts";
import { type ListView, listView } from "../views.ts";
import { noteHome, strandedHomes } from "./homes.ts";

export const homeCommands = {
  /** The old paths of projects that have lists and were not found again. */
  "todo.stranded": defineCommand({
    openToAgents: "to read",
    input: z.object({}),
    run(context): { path: string; titles: string[] }[] {
      // Opening the board first lets this project claim what is its own.
      new Board(context);
      return strandedHomes(context)
        .map(({ key, path }) => ({ path, titles: [...new Shelf(context, key).each()].map(({ title }) => title) }))
        .filter(({ titles }) => titles.length > 0);
    },
  }),

  /** Moves the lists of such a project into this one. */
  "todo.adopt": defineCommand({
    input: z.object({ path: z.string() }),
    run(context, { path }): ListView[] {
      const board = new Board(context);
      const homes = strandedHomes(context).filter((home) => home.path === path && home.key !== board.key);
      const lists = homes.flatMap(({ key }) => moveLists(context, key, board.key));
      if (lists.length === 0) {
        throw new Refusal(`No todos were left behind at ${path}. To see where some were, run: tactful todo adopt`);
      }
      noteHome(context, board.key);
      return lists.map((list) => listView(board, list));
    },
  }),
};

/** Lists and items get new ids, since theirs may be taken. */
function moveLists(context: Context, fromKey: string, toKey: string): TodoList[] {
  const [from, to] = [new Shelf(context, fromKey), new Shelf(context, toKey)];
  const renumbering = (kind: "list" | "item"): ((id: string) => string) => {
    const ids = new Map<string, string>();
    return (id) => {
      const next = ids.get(id) ?? String(to.next(kind));
      ids.set(id, next);
      return next;
    };
  };
  const [listId, itemId] = [renumbering("list"), renumbering("item")];
  const renumbered = <Item extends { id: string; parent?: string }>(items: Item[]): Item[] =>
    items.map((item) => ({ ...item, id: itemId(item.id), parent: item.parent && itemId(item.parent) }));

  const moved = [...from.each()].reverse().map((list) => {
    from.delete(list.id);
    return to.put({ ...list, id: listId(list.id), items: renumbered(list.items) });
  });
  const [oldVersions, newVersions] = [context.table(versionTable, fromKey), context.table(versionTable, toKey)];
  for (const version of oldVersions.list()) {
    oldVersions.delete(versionId(version));
    const renewed = { ...version, list: listId(version.list), items: renumbered(version.items) };
    if (!newVersions.get(versionId(renewed))) newVersions.put(versionId(renewed), renewed);
  }
  return moved;
}
