import type { Conversation } from "./conversation.ts";
import type { EventDraft, Route } from "./event.ts";
import type { Git } from "./git.ts";
import type { Grant } from "./grant.ts";
import type { Exec } from "./helpers.ts";
import type { Section } from "./settings.ts";
import type { Rows, Table } from "./table.ts";
import type { Answer } from "./wait.ts";

/** Read-only contracts that one feature meets and others use, by name. A feature adds its own with `declare module`. */
// biome-ignore lint/suspicious/noEmptyInterface: features fill it.
export interface Services {}

/** Work for later, of a kind that a feature declares. */
export interface Job<Data = unknown> {
  /** A later job with this id replaces it. */
  id: string;
  /** The default is now. */
  at?: number;
  /** Jobs of one lane run one at a time, in order. The default is a lane of its own. */
  lane?: string;
  data: Data;
}

/** What rules, listeners, commands and tools may do. Their writes are saved together when they return, or not at all. */
export interface Context {
  /** Milliseconds since the epoch, read once. */
  readonly now: number;
  /** The agent's folder in a conversation, else the project's root, else the home folder. */
  readonly cwd: string;
  /** The project's root, or `cwd` outside a project. */
  readonly root: string;
  /** The project's root; undefined outside a project. */
  readonly project: string | undefined;
  readonly conversation: Readonly<Conversation> | undefined;
  /** Readable by the owner alone. */
  readonly stateFolder: string;
  readonly git: Git;
  readonly exec: Exec;
  /** The section as configured for this project, or for that of `route`. */
  settings<Values>(section: Section<Values>, route?: Route): Values;
  /** If someone else changes a row between this code's reading and saving it, the code runs again. */
  table<Row>(table: Table<Row>, partition?: string): Rows<Row>;
  /** Undefined when the feature that meets it is absent. It answers for this context's place, or for `route`. */
  service<Name extends keyof Services>(name: Name, route?: Route): Services[Name] | undefined;
  /** Those that have not ended, the most recently active first. */
  conversations(): Conversation[];
  /** By id, ended or not. */
  findConversation(id: string): Conversation | undefined;
  isEnabled(rule: string): boolean;
  /** The main switch, the rule's own, and its snooze. */
  switchesOf(rule: string): { main: boolean; own: boolean; snoozedUntil?: number };
  /** The next of 1, 2, 3… for ids that people type. */
  nextNumber(sequence: string): number;
  /**
   * Computes once for all the checks of this project in one tick, forced check or recheck. Use the helpers given,
   * which outlive a check that is stopped.
   */
  shared<Value>(key: string, compute: (helpers: { git: Git; exec: Exec }) => Value): Value;
  /** It refuses a kind that belongs to another feature, or to the engine. */
  emit<Kind extends string>(event: EventDraft<Kind>): void;
  /** Emits the event once, at that time or as soon after it as Tactful runs. Replaces an earlier one of this id. */
  schedule<Kind extends string>(id: string, at: number, event: EventDraft<Kind>): void;
  /** Cancels a scheduled event or a job. */
  unschedule(id: string): void;
  /**
   * Withdraws a rule's waiting nudges: those that match every given part of the route and the key. Given a
   * conversation and no key, it also stops the rule's running check there.
   */
  withdraw(rule: string, match: Route & { key?: string }): void;
  /** Replaces the grant with the same rule and key. Only the person's command, action or prompt may give any turns. */
  grant(conversation: string, grant: Grant): void;
  /** Answers a host's request now, or rejects with the reason. Only Tactful's own code has it, when the person acts. */
  readonly answerHost?: (conversation: Conversation, request: string, answer: Answer) => Promise<void>;
  /** Stores a job of one of this feature's kinds. */
  enqueue<Data>(kind: { name: string; data?: Data }, job: Job<Data>): void;
}
