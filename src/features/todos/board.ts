import type { Conversation } from "../../core/conversation.ts";
import { Refusal } from "../../core/errors.ts";
import type { FeatureContext, Rows } from "../../core/feature.ts";
import { type Change, changesBetween } from "./changes.ts";
import { addCue } from "./cues.ts";
import { checkedText, isUnfinished, MOST_ITEMS, PERSON, progressOf, type TodoList, type Writer } from "./list.ts";
import { counterTable, listTable, newsTable, type Seat, seatTable } from "./tables.ts";

const MOST_NEWS = 12;

/** One project's lists, and which conversation is on which. All folders outside any project share one. */
export class Board {
  readonly #context: FeatureContext;
  readonly #place: string;
  readonly #lists: Rows<TodoList>;
  readonly #seats: Rows<Seat>;

  constructor(context: FeatureContext) {
    this.#context = context;
    this.#place = context.project ?? "";
    this.#lists = context.table(listTable, this.#place);
    this.#seats = context.table(seatTable, this.#place);
  }

  /** The most recently written first. */
  lists(): TodoList[] {
    return this.#lists.list().sort((a, b) => b.revision - a.revision);
  }

  get(id: string | undefined): TodoList | undefined {
    return id === undefined ? undefined : this.#lists.get(id);
  }

  latestUnfinished(): TodoList | undefined {
    return this.lists().find(isUnfinished);
  }

  /** By id, or else the latest with that title. */
  named(name: string): TodoList | undefined {
    const wanted = name.trim().toLowerCase();
    return this.get(wanted) ?? this.lists().find(({ title }) => title.toLowerCase() === wanted);
  }

  /** As `named`, but refuses a name that fits none. */
  find(name: string): TodoList {
    const list = this.named(name);
    if (!list) throw new Refusal(`This project has no todo list with the id or title "${name}".`);
    return list;
  }

  /** The lists that hold these items, each with its share of the ids. */
  holding(ids: readonly string[]): { list: TodoList; ids: string[] }[] {
    const missing = new Set(ids);
    const found = this.lists().flatMap((list) => {
      const own = list.items.map(({ id }) => id).filter((id) => missing.delete(id));
      return own.length > 0 ? [{ list, ids: own }] : [];
    });
    if (missing.size > 0) throw new Refusal(`This project has no todo item ${[...missing].join(", ")}.`);
    return found;
  }

  /** A list that exists once it is saved. */
  draft(title: string, author: string): TodoList {
    const checked = checkedText(title, "A title");
    return {
      id: String(this.#next("list")),
      title: checked,
      author,
      items: [],
      updatedAt: this.#context.now,
      revision: 0,
    };
  }

  writer(author: string): Writer {
    return { author, nextId: () => String(this.#next("item")) };
  }

  /** The project's conversations that have not ended, the most recently active first. */
  conversations(): Conversation[] {
    return this.#context.conversations().filter(({ project = "" }) => project === this.#place);
  }

  /** Those of them that began or resumed this list. */
  holders(list: TodoList): Conversation[] {
    return this.conversations().filter((conversation) => this.seat(conversation).list === list.id);
  }

  seat({ id }: Conversation): Seat {
    return this.#seats.get(id) ?? { conversation: id, writtenAt: 0 };
  }

  /** Makes the list the conversation's own, and restarts its interval. */
  sit(conversation: Conversation, list: TodoList, mirror = this.seat(conversation).mirror): void {
    const { id, prompts } = conversation;
    this.#seats.put(id, { conversation: id, list: list.id, writtenAt: prompts, mirror });
  }

  /** As `sit`, on the person's word, which the agent hears with the next prompt. */
  assign(conversation: Conversation, list: TodoList): void {
    this.sit(conversation, list);
    this.#tell(conversation, list, [], true);
  }

  own(conversation: Conversation): TodoList | undefined {
    return this.get(this.seat(conversation).list);
  }

  /** What the conversation's triggers show: its own list or, without one, the latest that the person began. */
  inView(conversation: Conversation): TodoList | undefined {
    return this.own(conversation) ?? this.lists().find(({ author }) => author === PERSON);
  }

  /**
   * What a request to see "the list" means. Without a list of its own, a conversation may look at any. Having
   * finished its own, it may look at the person's.
   */
  askedFor(conversation: Conversation): TodoList | undefined {
    const own = this.own(conversation);
    if (!own) return this.latestUnfinished() ?? this.inView(conversation);
    if (isUnfinished(own)) return own;
    return this.lists().find((list) => list.author === PERSON && isUnfinished(list)) ?? own;
  }

  /** Stores the list, and tells whom it concerns. A conversation that writes a list makes it its own. */
  save(edited: TodoList, by: Conversation | typeof PERSON): TodoList {
    if (edited.items.length > MOST_ITEMS) throw new Refusal(`A list takes at most ${MOST_ITEMS} items.`);
    const before = this.get(edited.id);
    const list = { ...edited, updatedAt: this.#context.now, revision: this.#next("revision") };
    this.#lists.put(list.id, list);
    const changes = changesBetween(before, list, by !== PERSON);
    // What a first list calls completed is history, and not an event.
    const idsOf = (wanted: Change["kind"]): string[] =>
      before || wanted === "started" ? changes.filter(({ kind }) => kind === wanted).map(({ item }) => item) : [];
    const [completed, started] = [idsOf("completed"), idsOf("started")];
    if (by !== PERSON) this.sit(by, list);
    if (changes.length === 0) return list;

    const moved = [...started, ...completed];
    for (const conversation of by === PERSON ? this.#audience(list) : [by]) {
      if (by === PERSON) this.#tell(conversation, list, changes);
      if (this.inView(conversation)?.id !== list.id) continue;
      this.#seats.put(conversation.id, { ...this.seat(conversation), writtenAt: conversation.prompts });
      if (moved.length > 0) addCue(this.#context, conversation, { list: list.id, items: moved });
    }
    const data = { list: list.id, by: by === PERSON ? by : "agent", completed, started, ...progressOf(list) } as const;
    this.#context.emit({ kind: "todo.changed", data });
    return list;
  }

  remove(list: TodoList): void {
    this.save({ ...list, items: [] }, PERSON);
    for (const conversation of this.holders(list)) this.#tell(conversation, list, []);
    this.#lists.delete(list.id);
  }

  /** Who hears of the person's change: the list's conversations, ended or not; if none is live, those with no list. */
  #audience(list: TodoList): Conversation[] {
    const seated = this.#seats
      .list()
      .filter((seat) => seat.list === list.id)
      .flatMap((seat) => this.#context.findConversation(seat.conversation) ?? []);
    const inUse = list.author !== PERSON && seated.some(({ endedAt }) => endedAt === undefined);
    return inUse ? seated : [...seated, ...this.conversations().filter((conversation) => !this.own(conversation))];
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

  /** Not `nextNumber`, which writes at once: a long list would cost a write for each item. */
  #next(kind: "list" | "item" | "revision"): number {
    const counters = this.#context.table(counterTable, this.#place);
    const next = (counters.get(kind) ?? 0) + 1;
    counters.put(kind, next);
    return next;
  }
}
