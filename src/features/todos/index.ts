import type { Context } from "../../core/context.ts";
import { HOUR } from "../../core/duration.ts";
import { defineFeature } from "../../core/feature.ts";
import { Board } from "./board.ts";
import { commands } from "./commands.ts";
import { findUnseenHomes, homeTable, pathTable } from "./home/homes.ts";
import { isOpen, isUnfinished, outline, progressOf, type TodoList } from "./list.ts";
import { listeners } from "./listeners.ts";
import { todoChanges } from "./rules/changes.ts";
import { todoContext } from "./rules/context.ts";
import { todoDisplay } from "./rules/display.ts";
import { todoOffer } from "./rules/offer.ts";
import { todoSettings } from "./settings.ts";
import {
  counterTable,
  cueTable,
  listTable,
  listUseTable,
  newsTable,
  recencyTable,
  shownTable,
  versionTable,
} from "./tables.ts";
import { todoTool } from "./tool.ts";
import { currentItems, type ItemView } from "./views.ts";

/** How long a finished list keeps its `7/7` in the status line. */
const AFTERGLOW = HOUR;
const MOST_PANEL_LISTS = 10;

function panelItems(context: Context): ItemView[] {
  const board = new Board(context);
  return currentItems(board, board.lists("unfinished", MOST_PANEL_LISTS));
}

function currentList(context: Context): TodoList | undefined {
  const board = new Board(context);
  return context.conversation ? board.inView(context.conversation) : board.latest();
}

function currentProgress(context: Context): { done: number; total: number } | undefined {
  const list = currentList(context);
  if (!list || (!isUnfinished(list) && context.now - list.updatedAt > AFTERGLOW)) return undefined;
  const progress = progressOf(list);
  return progress.total > 0 ? progress : undefined;
}

export const todos = defineFeature({
  name: "todos",
  rules: [todoDisplay, todoOffer, todoChanges, todoContext],
  events: ["todo.changed"],
  tables: [
    listTable,
    counterTable,
    recencyTable,
    versionTable,
    homeTable,
    pathTable,
    listUseTable,
    cueTable,
    newsTable,
    shownTable,
  ],
  settings: [todoSettings],
  listeners,
  commands,
  views: { todos: { perProject: true, read: panelItems } },
  tools: [todoTool],
  async start(runtime) {
    await runtime.run({}, findUnseenHomes);
    return () => {};
  },
  services: {
    todos: (context) => ({
      openItems: () =>
        outline(currentList(context)?.items ?? [])
          .filter(isOpen)
          .map(({ text, status }) => ({ text, status })),
      progress: () => currentProgress(context),
      updatedAt: () => currentList(context)?.updatedAt,
    }),
  },
  statusline: {
    todo(context) {
      const value = currentProgress(context);
      return value && { text: `${value.done}/${value.total}`, value };
    },
  },
});
