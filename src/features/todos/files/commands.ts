import { isAbsolute } from "node:path";
import * as z from "zod";
import { Refusal } from "../../../core/errors.ts";
import { defineCommand } from "../../../core/feature.ts";
import { clip } from "../../../core/text.ts";
import { Board } from "../board.ts";
import { changesBetween } from "../changes.ts";
import { checkedText, DEFAULT_TITLE, LONGEST_TITLE, outline, type TodoList } from "../list.ts";
import { type ListView, listView } from "../views.ts";
import { LONGEST_MARKDOWN, readMarkdown, writeMarkdown } from "./markdown.ts";
import { mergeFile } from "./merge.ts";
import { Versions } from "./versions.ts";

interface ImportCounts {
  read: number;
  added: number;
  /** Items that were there, and now have other words or another status. */
  changed: number;
  removed: number;
  /** The line numbers of list items that have no box. */
  skipped: number[];
}

/** The file that the text comes from or goes to, if there is one. Only the client opens it. */
const file = z.string().refine(isAbsolute, "Expected an absolute path.").optional();

export const fileCommands = {
  /** Applies what changed in a file to the list that it feeds, or makes a new list. */
  "todo.import": defineCommand({
    openToAgents: "as themselves",
    input: z.object({
      markdown: z.string().max(LONGEST_MARKDOWN, `A file to import takes at most ${LONGEST_MARKDOWN} characters.`),
      file,
      /** The title, if no heading gives one. */
      name: z.string().optional(),
      list: z.string().optional(),
    }),
    run(context, { markdown, file, name, list: into }, caller): ListView & ImportCounts {
      const { title: heading, tasks, skipped } = readMarkdown(markdown);
      if (tasks.length === 0)
        throw new Refusal('There is no task in it. A task is a line such as "- [ ] Write tests".');
      const board = new Board(context, caller);
      const versions = new Versions(context, board);
      const title = checkedText(clip(heading || name || DEFAULT_TITLE, LONGEST_TITLE), "A title");
      const titles = [title, ...(tasks[0]?.headings ?? [])];
      const found = versions.find({ file, titles, tasks }, into === undefined ? undefined : board.find(into));
      const { last, list = board.draft(title) } = found;

      const merged = mergeFile(list, last?.items ?? [], tasks, board.writer);
      const isRetitled = heading !== undefined && last !== undefined && last.title !== title;
      const saved = board.save({ ...merged.list, title: isRetitled ? title : list.title });
      versions.remember({ list: list.id, file, by: "import", at: context.now, title, items: merged.version }, last);
      return { ...listView(board, saved), read: tasks.length, ...countsOf(list, saved), skipped };
    },
  }),

  "todo.export": defineCommand({
    openToAgents: "to read",
    input: z.object({ list: z.string().optional(), file }),
    run(context, { list: name, file }): string {
      const board = new Board(context);
      const list = board.chosen(name);
      const items = outline(list.items).map(({ author, depth, ...item }) => item);
      new Versions(context, board).remember({
        list: list.id,
        file,
        by: "export",
        at: context.now,
        title: list.title,
        items,
      });
      return writeMarkdown(list);
    },
  }),
};

function countsOf(before: TodoList, after: TodoList): Pick<ImportCounts, "added" | "changed" | "removed"> {
  const changes = changesBetween(before, after, false);
  const count = (wanted: string): number => changes.filter(({ kind }) => kind === wanted).length;
  const [added, removed] = [count("added"), count("removed")];
  return { added, removed, changed: new Set(changes.map(({ item }) => item)).size - added - removed };
}
