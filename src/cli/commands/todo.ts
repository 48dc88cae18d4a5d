import { createReadStream, realpathSync, statSync } from "node:fs";
import { parse } from "node:path";
import { type Command, InvalidArgumentError } from "commander";
import type { InputOf, OutputOf } from "../../client/index.ts";
import { formatRelative } from "../../core/duration.ts";
import { Refusal, unknownWord } from "../../core/errors.ts";
import { clip, plural, printable } from "../../core/text.ts";
import { realPath } from "../../system/projects.ts";
import { call } from "../connect.ts";
import { JSON_OPTION, type JsonOption, paint, say, show, usesColour, warn } from "../output.ts";
import { table } from "../table.ts";
import { wholeText } from "../whole-text.ts";

type Item = OutputOf<"todo.add">;
type List = OutputOf<"todo.new">;
type Options = JsonOption & { list?: string; all?: boolean };
type ShowOptions = Options & Pick<InputOf<"todo.show">, "style" | "width">;

const LIST_OPTION = ["-l, --list <list>", "a list's id or title (default: the latest)"] as const;
const NO_TODOS = "There are no todos. Add one with: tactful todo add <text>";
const LARGEST_FILE = 1_000_000;

type Define = (usage: string, description: string) => Command;

export function registerTodo(program: Command): void {
  const todo = program
    .command("todo")
    .description("see and edit this project's todo lists")
    .usage("[command]")
    .allowExcessArguments()
    .option(...JSON_OPTION)
    .action((options: JsonOption) => {
      const [word] = todo.args;
      if (word === undefined) return showList(options);
      throw new Refusal(
        unknownWord(
          "command",
          word,
          todo.commands.map((known) => known.name()),
        ),
      );
    });
  const command: Define = (usage, description) =>
    todo
      .command(usage)
      .description(description)
      .allowExcessArguments(false)
      .option(...JSON_OPTION);
  registerReading(command);
  registerItems(command);
  registerLists(command);
  registerFiles(command);
}

async function showList({ list, all, style, width, json }: ShowOptions): Promise<void> {
  const { columns } = process.stdout;
  const fitted = width ?? (columns ? Math.max(30, Math.min(80, columns)) : undefined);
  const drawn = await call("todo.show", { list, all, style, width: fitted, colour: !json && usesColour() });
  show({ json }, drawn, () => [drawn?.text ?? NO_TODOS]);
}

function registerReading(command: Define): void {
  command("show", "draw the latest list (the default)")
    .option(...LIST_OPTION)
    .option("--style <style>", "minimalist, brutalist, terminal, modern or plain")
    .option("--width <columns>", "from 30 up (default: the terminal's, up to 80)", wholeNumber)
    .option("-a, --all", "fold nothing")
    .action(showList);

  command("list", "list the items of the latest list, and of every unfinished one")
    .option("-l, --list <list>", "only this list, by id or title")
    .option("-a, --all", "finished lists too")
    .action(async ({ list, all, json }: Options) => {
      show({ json }, await call("todo.list", { list, all }), (items) => {
        const titles = new Map(items.map((item) => [item.list, item.title]));
        const groups = [...titles].flatMap(([id, title]) => [
          "",
          `${paint("bold", title)} ${paint("dim", `(list ${id})`)}`,
          ...sectionedLines(items.filter((item) => item.list === id)),
        ]);
        return items.length === 0 ? [NO_TODOS] : groups.slice(1);
      });
    });

  command("lists", "list the lists, the latest first").action(async (options: JsonOption) => {
    show(options, await call("todo.lists", {}), (lists) =>
      lists.length === 0
        ? [NO_TODOS]
        : table(
            lists.map(({ id, done, total, updatedAt, title, conversations }) => [
              paint("bold", id),
              `${done}/${total}`,
              paint("dim", formatRelative(updatedAt, Date.now())),
              printable(title) + (conversations.length > 0 ? paint("dim", " (in use)") : ""),
            ]),
          ),
    );
  });
}

function registerItems(command: Define): void {
  command("add <text...>", "add an item")
    .option("-p, --parent <id>", "as a sub-item of this one")
    .option(...LIST_OPTION)
    .action(async (words: string[], { parent, list, json }: Options & { parent?: string }) => {
      show({ json }, await call("todo.add", { text: wholeText(words), parent, list }), (item) =>
        itemLines([item]).map((line) => `${line}  ${paint("dim", `(list ${item.list}, "${item.title}")`)}`),
      );
    });

  for (const [name, description] of [
    ["start", "mark items as in progress"],
    ["done", "complete items, and their open sub-items"],
    ["cancel", "cancel items, and their open sub-items"],
    ["reopen", "mark items as pending again"],
  ] as const) {
    command(`${name} <id...>`, description).action(async (ids: string[], options: JsonOption) => {
      show(options, await call(`todo.${name}`, { ids }), itemLines);
    });
  }

  command("edit <id> <text...>", "reword an item").action(async (id: string, words: string[], options: JsonOption) => {
    show(options, await call("todo.edit", { id, text: wholeText(words) }), (item) => itemLines([item]));
  });

  command("rm <id...>", "remove items, and their sub-items").action(async (ids: string[], options: JsonOption) => {
    show(options, await call("todo.rm", { ids }), (items) => [
      `Removed ${plural(items.length, "item")}:`,
      ...itemLines(items),
    ]);
  });
}

function registerLists(command: Define): void {
  command("new <title...>", "begin another list").action(async (words: string[], options: JsonOption) => {
    show(options, await call("todo.new", { title: wholeText(words) }), (list) => [`Began ${nameOf(list)}.`]);
  });

  command("rename <title...>", "give a list another title")
    .option(...LIST_OPTION)
    .action(async (words: string[], { list, json }: Options) => {
      show({ json }, await call("todo.rename", { title: wholeText(words), list }), (list) => [
        `Renamed ${nameOf(list)}.`,
      ]);
    });

  command("switch <list>", "make a list the latest, and the open conversation's")
    .option("--conversation <name>", "which conversation, if several are open")
    .action(async (list: string, { conversation, json }: JsonOption & { conversation?: string }) => {
      show({ json }, await call("todo.switch", { list, conversation }), (list) => [`Switched to ${nameOf(list)}.`]);
    });

  command("delete <list>", "delete a whole list").action(async (list: string, options: JsonOption) => {
    show(options, await call("todo.delete", { list }), (list) => [`Deleted ${nameOf(list)}.`]);
  });

  command("adopt [path]", "take over the lists of a project that is no longer at its path").action(
    async (path: string | undefined, options: JsonOption) => {
      if (path !== undefined) {
        const lists = await call("todo.adopt", { path: realPath(path) });
        return show(options, lists, () => lists.map((list) => `Adopted ${nameOf(list)}.`));
      }
      show(options, await call("todo.stranded", {}), (projects) =>
        projects.length === 0
          ? ["No project has left todos behind."]
          : table(projects.map(({ path, titles }) => [printable(path), paint("dim", clip(titles.join(", "), 50))])),
      );
    },
  );
}

function registerFiles(command: Define): void {
  command("import [file]", "read a Markdown task list from a file, or from standard input")
    .option("-l, --list <list>", "update this list, by id or title")
    .action(async (file: string | undefined, { list, json }: Options) => {
      const path = file === "-" ? undefined : file;
      if (file === undefined && process.stdin.isTTY) throw new Refusal("Name a Markdown file, or pipe one in.");
      const markdown = await readText(path);
      const source = fileBehind(path ?? "/dev/fd/0");
      const name = source && parse(path && !path.startsWith("/dev/") ? path : source).name;
      const imported = await call("todo.import", { markdown, file: source, name, list });
      show({ json }, imported, ({ read, added, changed, removed }) => {
        const counts = [`${added} new`, changed > 0 && `${changed} changed`, removed > 0 && `${removed} removed`];
        return [`Read ${plural(read, "item")} (${counts.filter(Boolean).join(", ")}) into ${nameOf(imported)}.`];
      });
      const { skipped } = imported;
      if (skipped.length > 0 && !json) {
        const lines = `${skipped.length === 1 ? "line" : "lines"} ${clip(skipped.join(", "), 60)}`;
        warn(`Left out ${plural(skipped.length, "bullet")} without a box such as "[ ]": ${lines}.`);
      }
    });

  command("export", "print a list as a Markdown task list")
    .option(...LIST_OPTION)
    .action(async ({ list, json }: Options) => {
      const markdown = await call("todo.export", { list, file: json ? undefined : fileBehind("/dev/fd/1") });
      if (json) show({ json }, { markdown }, () => []);
      else say(markdown.trimEnd());
    });
}

function itemRow({ id, status, mark, depth, text }: Item): string[] {
  const line = `${"  ".repeat(depth)}${mark} ${text}`;
  return [paint("bold", id), status === "completed" || status === "cancelled" ? paint("dim", line) : printable(line)];
}

function itemLines(items: Item[]): string[] {
  return table(items.map(itemRow));
}

function sectionedLines(items: Item[]): string[] {
  return table(
    items.flatMap((item, index) => {
      const opens = item.section && item.section !== items[index - 1]?.section;
      return opens ? [["", paint("bold", `## ${item.section}`)], itemRow(item)] : [itemRow(item)];
    }),
  );
}

/** The real path of the plain file that a name or a redirection leads to. A pipe or a terminal has none. */
function fileBehind(path: string): string | undefined {
  try {
    const real = realpathSync(path);
    return statSync(real).isFile() && !real.startsWith("/dev/fd/") ? real : undefined;
  } catch {
    return undefined;
  }
}

function nameOf({ id, title }: List): string {
  return `list ${id}, "${printable(title)}"`;
}

function wholeNumber(text: string): number {
  if (!/^\d{1,6}$/.test(text)) throw new InvalidArgumentError("It must be a whole number.");
  return Number(text);
}

async function readText(path: string | undefined): Promise<string> {
  const name = path ?? "The input";
  const stats = path === undefined ? undefined : statSync(path, { throwIfNoEntry: false });
  if (path !== undefined && !stats) throw new Refusal(`There is no file "${path}".`);
  if (stats?.isDirectory()) throw new Refusal(`"${path}" is a folder. Name a Markdown file.`);
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of path === undefined ? process.stdin : createReadStream(path)) {
    size += chunk.length;
    if (size > LARGEST_FILE) throw new Refusal(`${name} is over the limit of 1 MB.`);
    chunks.push(chunk);
  }
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(Buffer.concat(chunks));
  } catch {
    throw new Refusal(`${name} is not UTF-8 text. Save it as UTF-8 and try again.`);
  }
}
