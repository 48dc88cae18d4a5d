import { isAbsolute, relative, resolve } from "node:path";
import type { Context } from "../../../core/context.ts";
import type { Rows } from "../../../core/table.ts";
import { isFile } from "../../../system/files.ts";
import type { Board } from "../board.ts";
import { pairSurely } from "../identity.ts";
import type { TodoList } from "../list.ts";
import { covers, isCopyOf } from "../mirror.ts";
import { type Version, versionId, versionTable } from "../tables.ts";
import type { Task } from "./markdown.ts";

/** What is being imported. */
export interface Incoming {
  /** Absolute. Undefined for text from a pipe. */
  file: string | undefined;
  /** What its list may be called. */
  titles: string[];
  tasks: Task[];
}

interface Found {
  list?: TodoList;
  last?: Version;
}

/** The Markdown that a project's lists were last read from or written as, which an import is compared with. */
export class Versions {
  readonly #board: Board;
  readonly #root: string;
  readonly #rows: Rows<Version>;

  constructor(context: Context, board: Board) {
    this.#board = board;
    this.#root = context.project ?? "/";
    this.#rows = context.table(versionTable, board.key);
  }

  /** The list that this continues, unless one is chosen, and the version that it was edited from. Either may be none. */
  find(incoming: Incoming, chosen: TodoList | undefined): Found {
    const own = incoming.file === undefined ? undefined : this.#rows.get(this.#nameOf(incoming.file));
    if (!own || (chosen && chosen.id !== own.list)) return this.#search(incoming, chosen);
    // With another title and no item in common, as after a switch of branches, it leaves its old list as it is.
    const isSame = chosen || incoming.titles.includes(own.title) || pairSurely(own.items, incoming.tasks).size > 0;
    return isSame ? { list: this.#board.get(own.list), last: own } : this.#search(incoming, undefined);
  }

  #search(incoming: Incoming, chosen: TodoList | undefined): Found {
    // A file that is still there goes on feeding its list, so another file is not its next version.
    const all = this.#rows.list();
    const isRival = (version: Version): boolean => incoming.file !== undefined && this.#isOnDisk(version);
    const isRenamed = (version: Version): boolean => version.file !== undefined && !this.#isOnDisk(version);
    const fits = (version: Version): boolean =>
      chosen ? version.list === chosen.id : isRenamed(version) || incoming.titles.includes(version.title);
    const last = closest(
      all.filter((version) => fits(version) && !isRival(version)),
      incoming.tasks,
    );
    if (last) {
      const isSuccessor = last.by === "import" && (last.file === undefined) === (incoming.file === undefined);
      return { list: this.#board.get(last.list), last: isSuccessor ? last : sharedPart(last, incoming.tasks) };
    }
    if (chosen) return { list: chosen };

    const fed = new Set(all.filter(isRival).map(({ list }) => list));
    const isCopied = (list: TodoList): boolean => isCopyOf(list, incoming.tasks) || covers(list, incoming.tasks);
    return {
      list: this.#board
        .lists()
        .find((list) => incoming.titles.includes(list.title) && !fed.has(list.id) && isCopied(list)),
    };
  }

  /** `file` is absolute. */
  remember(version: Version, replaced?: Version): void {
    const named = { ...version, file: version.file && this.#nameOf(version.file) };
    // A file's old name would otherwise draw the next file of that name into this list.
    if (replaced?.file && named.file && !this.#isOnDisk(replaced)) this.#rows.delete(versionId(replaced));
    this.#rows.put(versionId(named), named);
  }

  forget(list: TodoList): void {
    for (const version of this.#rows.list()) if (version.list === list.id) this.#rows.delete(versionId(version));
  }

  /** A file within the project is named from its root, so that it is the same file after a move. */
  #nameOf(file: string): string {
    const inside = relative(this.#root, file);
    return inside.startsWith("../") || isAbsolute(inside) ? file : `./${inside}`;
  }

  #isOnDisk({ file }: Version): boolean {
    return file !== undefined && isFile(resolve(this.#root, file));
  }
}

/** Text that came another way than the version did may be an excerpt of it, so what it leaves out is not removed. */
function sharedPart(version: Version, tasks: Task[]): Version {
  const shared = new Set(pairSurely(version.items, tasks).values());
  return { ...version, items: version.items.filter((item) => shared.has(item)) };
}

/** Of the versions that share most of their tasks with these, both ways, the one that takes the fewest edits. */
function closest(versions: Version[], tasks: Task[]): Version | undefined {
  const scored = versions.flatMap((version) => {
    const pairs = [...pairSurely(version.items, tasks)];
    const longer = Math.max(version.items.length, tasks.length);
    if (pairs.length * 2 <= longer) return [];
    const changed = pairs.filter(([task, item]) => task.text !== item.text || task.status !== item.status).length;
    return [{ version, edits: version.items.length + tasks.length - 2 * pairs.length + changed }];
  });
  return scored.sort((a, b) => a.edits - b.edits || b.version.at - a.version.at)[0]?.version;
}
