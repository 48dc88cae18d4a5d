import type { Context } from "../../core/context.ts";
import type { Conversation } from "../../core/conversation.ts";
import type { EventData } from "../../core/event.ts";
import { confirmShift, newTopicState, type TopicState } from "./detector/index.ts";
import { settingsFor, type TopicSettings } from "./settings.ts";
import { ContextSize } from "./size.ts";
import { type Notes, notesTable, type Plan, RULES, stateTable } from "./tables.ts";

/** One conversation's topic and plans, as one listener, check or tool call sees them. */
export class Tracker {
  readonly conversation: Conversation;
  readonly settings: TopicSettings;
  readonly #context: Context;
  #notes: Notes;

  /** Undefined outside a conversation, and where `[topic]` is switched off. */
  static of(context: Context): Tracker | undefined {
    const tracker = context.conversation && new Tracker(context, context.conversation);
    return tracker?.settings.enabled ? tracker : undefined;
  }

  private constructor(context: Context, conversation: Conversation) {
    this.#context = context;
    this.conversation = conversation;
    this.settings = settingsFor(context, conversation);
    this.#notes = context.table(notesTable).get(conversation.id) ?? { tokens: 0 };
  }

  get notes(): Readonly<Notes> {
    return this.#notes;
  }

  note(changes: Partial<Notes>): void {
    this.#notes = { ...this.#notes, ...changes };
    this.#context.table(notesTable).put(this.conversation.id, this.#notes);
  }

  get state(): TopicState {
    return this.#context.table(stateTable).get(this.conversation.id) ?? newTopicState();
  }

  set state(state: TopicState) {
    this.#context.table(stateTable).put(this.conversation.id, state);
  }

  get size(): ContextSize {
    return new ContextSize(this.conversation, this.#notes);
  }

  /** Whether compacting would save more than it costs. Straight after a compaction it never does. */
  get pays(): boolean {
    const { tokens, unseenPast = false } = this.#notes;
    return (tokens > 0 || unseenPast) && this.size.frees(this.settings.min_context_tokens);
  }

  get isQuiet(): boolean {
    return this.#context.now < (this.#notes.quietUntil ?? 0);
  }

  /** Whether the host can be told to do as the style says, or at least to compact. */
  canCompact(style: Plan["style"]): boolean {
    return Boolean(this.conversation.abilities.compact) || this.startsAfresh(style);
  }

  startsAfresh(style: Plan["style"]): boolean {
    return style === "new_session" && this.conversation.abilities.newSession;
  }

  /** Announces, once for a prompt, that it began a new topic. */
  confirm(confirmedBy: EventData<"topic.shifted">["confirmedBy"], label?: string): void {
    const { prompt } = this.#notes;
    if (!prompt || prompt.confirmed) return;
    this.state = confirmShift(this.state, label ?? prompt.newLabel ?? "");
    this.note({ prompt: { ...prompt, confirmed: true } });
    // What these say is about the topic that has just ended.
    if (confirmedBy !== "person") this.withdraw(RULES.offer, RULES.guidance);
    this.#context.emit({ kind: "topic.shifted", data: { confidence: prompt.confidence, confirmedBy } });
  }

  plan(plan: Plan): void {
    this.note({ plan });
    this.#context.emit({ kind: "topic.planned" });
  }

  /** Plans to compact for the latest prompt or, where that is not wanted or possible, to offer it. */
  planShift(wanted: Plan["action"], waits: boolean): Plan["action"] | undefined {
    const style = this.settings.compaction_style;
    const action = this.canCompact(style) ? wanted : "offer";
    if (action === "offer" && this.isQuiet) return undefined;
    this.plan({ action, reason: "shift", style, waits, request: this.#notes.prompt?.request });
    return action;
  }

  withdraw(...rules: string[]): void {
    for (const rule of rules) this.#context.withdraw(rule, { conversation: this.conversation.id });
  }
}
