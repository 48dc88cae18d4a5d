import { type Caller, THE_PERSON } from "../../core/caller.ts";
import type { Context } from "../../core/context.ts";
import type { Conversation } from "../../core/conversation.ts";
import { Refusal } from "../../core/errors.ts";
import type { Rows } from "../../core/table.ts";
import { type Change, changesBetween } from "./changes.ts";
import { addCue } from "./cues.ts";
import { keyOf, noteHome } from "./home/homes.ts";
import { checkedText, isUnfinished, MOST_ITEMS, PERSON, progressOf, type TodoList, type Writer } from "./list.ts";
import { type ListKind, Shelf } from "./shelf.ts";
import { type ListUse, listUseTable, newsTable } from "./tables.ts";

const MOST_NEWS = 12;
/** The author of what an agent wrote that is none of the project's conversations. */
const OTHER_AGENT = "agent";

/** One project's lists, and which conversation is on which. All folders outside any project share one. */
export class Board {
  readonly key: string;
  /** The conversation that writes, if one does. */
  readonly conversation: Conversation | undefined;
  readonly #author: string;
  readonly #context: Context;
  readonly #shelf: Shelf;
  readonly #uses: Rows<ListUse>;

  /** All that is written through this board is the caller's. */
  constructor(context: Context, caller: Caller = THE_PERSON) {
    const conversation = caller.is === "agent" ? caller.conversation : undefined;
    this.conversation = conversation?.project === context.project ? conversation : undefined;
    this.#author = caller.is === "agent" ? (this.conversation?.id ?? OTHER_AGENT) : PERSON;
    this.key = keyOf(context);
    this.#context = context;
    this.#shelf = new Shelf(context, this.key);
    this.#uses = context.table(listUseTable, this.key);
  }

  /** The most recently written first. Whatever runs in each turn gives `most`, so that old lists cost it nothing. */
  lists(kind?: ListKind, most = Infinity): TodoList[] {
    const lists: TodoList[] = [];
    for (const list of this.#shelf.each(kind)) if (lists.push(list) >= most) break;
    return lists;
  }

  get(id: string | undefined): TodoList | undefined {
    return this.#shelf.get(id);
  }

  latest(kind?: ListKind): TodoList | undefined {
    return this.#shelf.latest(kind);
  }

  /** By id, or else the latest with that title. */
  named(name: string): TodoList | undefined {
    const wanted = name.trim().toLowerCase();
    const byId = this.get(wanted);
    if (byId) return byId;
    for (const list of this.#shelf.each()) if (list.title.toLowerCase() === wanted) return list;
    return undefined;
  }

  /** As `named`, but refuses a name that fits none. */
  find(name: string): TodoList {
    const list = this.named(name);
    if (!list) throw new Refusal(`This project has no todo list with the id or title "${name}".`);
    return list;
  }

  /** The named list or, without a name, the latest. */
  chosen(name: string | undefined): TodoList {
    const list = name === undefined ? this.latest() : this.find(name);
    if (!list) throw new Refusal("This project has no todo list. Begin one with: tactful todo add <text>");
    return list;
  }

  /** The lists that hold these items, each with its share of the ids. */
  holding(ids: readonly string[]): { list: TodoList; ids: string[] }[] {
    const missing = new Set(ids);
    const found: { list: TodoList; ids: string[] }[] = [];
    for (const list of this.#shelf.each()) {
      const own = list.items.map(({ id }) => id).filter((id) => missing.delete(id));
      if (own.length > 0) found.push({ list, ids: own });
      if (missing.size === 0) break;
    }
    if (missing.size > 0) throw new Refusal(`This project has no todo item ${[...missing].join(", ")}.`);
    return found;
  }

  /** A list that exists once it is saved. */
  draft(title: string): TodoList {
    const checked = checkedText(title, "A title");
    return {
      id: String(this.#shelf.next("list")),
      title: checked,
      author: this.#author,
      items: [],
      updatedAt: this.#context.now,
      revision: 0,
    };
  }

  get writer(): Writer {
    return { author: this.#author, nextId: () => String(this.#shelf.next("item")) };
  }

  /** The project's conversations that have not ended, the most recently active first. */
  conversations(): Conversation[] {
    return this.#context.conversations().filter(({ project }) => project === this.#context.project);
  }

  /** Those of them that began or resumed this list. */
  holders(list: TodoList): Conversation[] {
    return this.conversations().filter((conversation) => this.useBy(conversation).list === list.id);
  }

  useBy({ id }: Conversation): ListUse {
    return this.#uses.get(id) ?? { conversation: id, writtenAt: 0 };
  }

  /** Makes the list the conversation's own, and restarts its interval. */
  putOn(conversation: Conversation, list: TodoList, mirror = this.useBy(conversation).mirror): void {
    const { id, prompts } = conversation;
    this.#uses.put(id, { conversation: id, list: list.id, writtenAt: prompts, mirror });
  }

  /** As `putOn`, on the person's word, which the agent hears with the next prompt. */
  assign(conversation: Conversation, list: TodoList): void {
    this.putOn(conversation, list);
    this.#tell(conversation, list, [], true);
  }

  own(conversation: Conversation): TodoList | undefined {
    return this.get(this.useBy(conversation).list);
  }

  /** What the conversation's triggers show: its own list or, without one, the latest that the person began. */
  inView(conversation: Conversation): TodoList | undefined {
    return this.own(conversation) ?? this.latest("personal");
  }

  /**
   * What a request to see "the list" means. Without a list of its own, a conversation may look at any. Having
   * finished its own, it may look at the person's.
   */
  askedFor(conversation: Conversation): TodoList | undefined {
    const own = this.own(conversation);
    if (!own) return this.latest("unfinished") ?? this.inView(conversation);
    if (isUnfinished(own)) return own;
    return this.latest("personalUnfinished") ?? own;
  }

  /** Stores the list, and tells whom it concerns. A conversation that writes a list makes it its own. */
  save(edited: TodoList): TodoList {
    const isPersonal = this.#author === PERSON;
    if (edited.items.length > MOST_ITEMS) throw new Refusal(`A list takes at most ${MOST_ITEMS} items.`);
    const before = this.get(edited.id);
    const list = this.#shelf.put({ ...edited, updatedAt: this.#context.now });
    if (isPersonal || !before) noteHome(this.#context, this.key);
    const changes = changesBetween(before, list, !isPersonal);
    // What a first list calls completed is history, and not an event.
    const idsOf = (wanted: Change["kind"]): string[] =>
      before || wanted === "started" ? changes.filter(({ kind }) => kind === wanted).map(({ item }) => item) : [];
    const [completed, started] = [idsOf("completed"), idsOf("started")];
    if (this.conversation) this.putOn(this.conversation, list);
    if (changes.length === 0) return list;

    const moved = [...started, ...completed];
    for (const conversation of this.conversation ? [this.conversation] : this.#audience(list)) {
      if (isPersonal) this.#tell(conversation, list, changes);
      if (this.inView(conversation)?.id !== list.id) continue;
      this.#uses.put(conversation.id, { ...this.useBy(conversation), writtenAt: conversation.prompts });
      if (moved.length > 0) addCue(this.#context, conversation, { list: list.id, items: moved });
    }
    const data = { list: list.id, by: isPersonal ? PERSON : "agent", completed, started, ...progressOf(list) } as const;
    this.#context.emit({ kind: "todo.changed", data });
    return list;
  }

  remove(list: TodoList): void {
    this.save({ ...list, items: [] });
    if (this.#author === PERSON) for (const conversation of this.holders(list)) this.#tell(conversation, list, []);
    this.#shelf.delete(list.id);
  }

  /** Whom a change from outside concerns: the list's conversations, ended or not; if none is live, those with no list. */
  #audience(list: TodoList): Conversation[] {
    const users = this.#uses
      .list()
      .filter((use) => use.list === list.id)
      .flatMap((use) => this.#context.findConversation(use.conversation) ?? []);
    const inUse = list.author !== PERSON && users.some(({ endedAt }) => endedAt === undefined);
    return inUse ? users : [...users, ...this.conversations().filter((conversation) => !this.own(conversation))];
  }

  #tell({ id }: Conversation, list: TodoList, changes: Change[], switched = false): void {
    const table = this.#context.table(newsTable);
    const waiting = table.get(id) ?? [];
    const earlier = waiting.find((news) => news.list === list.id);
    const all = [...(earlier?.changes ?? []), ...changes];
    const more = (earlier?.more ?? 0) + Math.max(0, all.length - MOST_NEWS);
    table.put(id, [
      ...waiting.filter((news) => news !== earlier),
      { list: list.id, changes: all.slice(-MOST_NEWS), more, switched: switched || earlier?.switched },
    ]);
  }
}
