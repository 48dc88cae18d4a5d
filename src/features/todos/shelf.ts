import type { Context } from "../../core/context.ts";
import type { Rows } from "../../core/table.ts";
import { isUnfinished, PERSON, type TodoList } from "./list.ts";
import { counterTable, listTable, recencyTable } from "./tables.ts";

const KINDS = {
  any: () => true,
  unfinished: isUnfinished,
  personal: ({ author }) => author === PERSON,
  personalUnfinished: (list) => list.author === PERSON && isUnfinished(list),
} satisfies Record<string, (list: TodoList) => boolean>;

export type ListKind = keyof typeof KINDS;

/** One project's stored lists. The ids of each kind are kept in order, so that finding the latest reads one list. */
export class Shelf {
  readonly #lists: Rows<TodoList>;
  readonly #recency: Rows<string>;
  readonly #counters: Rows<number>;

  constructor(context: Context, key: string) {
    this.#lists = context.table(listTable, key);
    this.#recency = context.table(recencyTable, key);
    this.#counters = context.table(counterTable, key);
  }

  get(id: string | undefined): TodoList | undefined {
    return id === undefined ? undefined : this.#lists.get(id);
  }

  /** The most recently written first, each read only when it is reached. */
  *each(kind: ListKind = "any"): Generator<TodoList, undefined> {
    for (const [id] of this.#ids(kind).matchAll(/\d+/g)) {
      const list = this.#lists.get(id);
      if (list) yield list;
    }
  }

  latest(kind: ListKind = "any"): TodoList | undefined {
    return this.each(kind).next().value;
  }

  /** Stores the list as the latest. */
  put(edited: TodoList): TodoList {
    const list = { ...edited, revision: this.next("revision") };
    this.#reorder(list.id, (kind) => KINDS[kind](list));
    this.#lists.put(list.id, list);
    return list;
  }

  delete(id: string): void {
    this.#reorder(id, () => false);
    this.#lists.delete(id);
  }

  /** Not `nextNumber`, which writes at once: a long list would cost a write for each item. */
  next(kind: "list" | "item" | "revision"): number {
    const next = (this.#counters.get(kind) ?? 0) + 1;
    this.#counters.put(kind, next);
    return next;
  }

  /** Puts an id first in the kinds that it belongs to, and takes it out of the others. */
  #reorder(id: string, belongs: (kind: ListKind) => boolean): void {
    for (const kind of Object.keys(KINDS) as ListKind[]) {
      const before = this.#ids(kind);
      const after = (belongs(kind) ? ` ${id}` : "") + before.replace(` ${id} `, " ");
      if (after !== before) this.#recency.put(kind, after);
    }
  }

  /** One string, such as " 7 3 ", which is read far faster than an array. It is made from the lists when absent. */
  #ids(kind: ListKind): string {
    const stored = this.#recency.get(kind);
    if (stored !== undefined) return stored;
    const lists = this.#lists.list().filter(KINDS[kind]);
    const ids = ["", ...lists.sort((a, b) => b.revision - a.revision).map(({ id }) => id), ""].join(" ");
    if (this.#counters.get("list") !== undefined) this.#recency.put(kind, ids);
    return ids;
  }
}
