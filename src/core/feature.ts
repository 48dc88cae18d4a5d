import type { z } from "zod";
import type { AgentAccess, Caller } from "./caller.ts";
import type { Clock, Locality } from "./clock.ts";
import type { Conversation } from "./conversation.ts";
import type { Event, EventDraft, Route } from "./event.ts";
import type { Git } from "./git.ts";
import type { Exec } from "./helpers.ts";
import type { AnyRuleDefinition, Awaitable, KindHint, RuleDefinition } from "./rule.ts";
import type { Section } from "./settings.ts";

/** JSON rows, addressed by partition and id. A released table keeps its name, and changes its rows by `upgrades`. */
export interface Table<Row> {
  name: string;
  /** Rows hold people's own words: they expire seven days after their last write, and `forget` removes them. */
  excerpts?: boolean;
  /** Milliseconds that a row lasts after its last write. */
  lifetime?: number;
  /**
   * One function for each change of the rows' shape, the oldest first. A row that was written before a change passes
   * through it whenever it is read. A released entry is never edited or removed.
   */
  upgrades?: readonly ((row: never, key: { partition: string; id: string }) => unknown)[];
  /** Only carries the type. */
  row?: Row;
}

export function defineTable<Row>(name: string, options: Omit<Table<Row>, "name" | "row"> = {}): Table<Row> {
  return { name, ...options };
}

/** One partition of a table. Reads give copies and see this context's own writes. */
export interface Rows<Row> {
  get(id: string): Row | undefined;
  /** In the order of their first write. */
  list(): Row[];
  put(id: string, row: Row): void;
  delete(id: string): void;
}

/** A read-only contract that one feature meets and others use. */
export interface Service<Api> {
  name: string;
  /** Only carries the type. */
  api?: Api;
}

/** What a feature's code may do. Its writes commit together when it returns, and not at all if it throws. */
export interface FeatureContext {
  readonly now: number;
  readonly cwd: string;
  readonly project: string | undefined;
  readonly conversation: Readonly<Conversation> | undefined;
  /** Readable by the owner alone. */
  readonly stateFolder: string;
  readonly git: Git;
  readonly exec: Exec;
  /** The section as configured for this project. */
  settings<Values>(section: Section<Values>): Values;
  table<Row>(table: Table<Row>, partition?: string): Rows<Row>;
  /** Undefined when the feature that meets it is absent. */
  service<Api>(service: Service<Api>): Api | undefined;
  /** Those that have not ended, the most recently active first. */
  conversations(): Conversation[];
  /** By id, ended or not. */
  findConversation(id: string): Conversation | undefined;
  isEnabled(rule: string): boolean;
  /** The next of 1, 2, 3… for ids that people type. */
  nextNumber(sequence: string): number;
  /**
   * Computes once for all the checks of this project in one tick, forced check or recheck. Use the helpers given,
   * which outlive a check that is stopped.
   */
  shared<Value>(key: string, compute: (helpers: { git: Git; exec: Exec }) => Value): Value;
  emit<Kind extends string>(event: EventDraft<Kind>): void;
  /** Emits the event once, at that time or as soon after it as Tactful runs. Replaces an earlier one of this id. */
  schedule<Kind extends string>(id: string, at: number, event: EventDraft<Kind>): void;
  unschedule(id: string): void;
  /** Withdraws a rule's waiting nudges: those that match every given part of the route and the key. */
  withdraw(rule: string, match: Route & { key?: string }): void;
  /** Holds every nudge to agents, except those of one rule, until called with `undefined`. */
  holdAgents(hold: { except: string; reason: string } | undefined): void;
}

export interface FeatureRuleFields {
  name: string;
  description: string;
  /** Reads a setting that replaces `every`. A configured `check_interval` still wins. */
  interval?(settings: FeatureContext["settings"]): number;
  /** Its timer check may be slow, so a forced check or a recheck runs beside it and does not wait. */
  slow?: boolean;
}

/** `defineRule`, with the feature's context added to the check's. */
export function defineFeatureRule<const Kind extends KindHint = never>(
  rule: RuleDefinition<Kind, FeatureContext> & FeatureRuleFields,
): AnyRuleDefinition {
  return rule;
}

/** Bookkeeping that commits with the event itself, before any rule sees it, whatever is disabled. */
export interface Listener {
  on: readonly string[];
  handle(context: FeatureContext, event: Event): void;
}

export function defineListener<const Kind extends KindHint>(
  on: Kind | readonly Kind[],
  handle: (context: FeatureContext, event: Event<Kind>) => void,
): Listener {
  return { on: typeof on === "string" ? [on] : on, handle: handle as Listener["handle"] };
}

/**
 * Something that clients call. The context is that of the client's folder and, if an agent calls, of its conversation.
 * Throw a `Refusal` for bad input.
 */
export interface Command<Input extends z.ZodType = z.ZodType, Output = unknown> extends AgentAccess {
  input: Input;
  run(context: FeatureContext, input: z.output<Input>, caller: Caller): Awaitable<Output>;
}

export function defineCommand<Input extends z.ZodType, Output>(
  command: Command<Input, Output>,
): Command<Input, Output> {
  return command;
}

/** Something that agents call. The context is that of the caller's conversation. A `Refusal` goes to the model. */
export interface Tool<Input extends z.ZodType = z.ZodType> {
  name: string;
  description: string;
  input: Input;
  /** A tool that is of no use as things are set up costs no tokens. */
  offered?(context: FeatureContext): boolean;
  /** Whether this call puts a question to the person, which rules out continuing the turn. */
  asksPerson?(input: z.output<Input>): boolean;
  run(
    context: FeatureContext & { conversation: Conversation },
    input: z.output<Input>,
    locality: Locality,
  ): Awaitable<string>;
}

export function defineTool<Input extends z.ZodType>(tool: Tool<Input>): Tool {
  return tool;
}

export interface Provider {
  service: Service<unknown>;
  create(context: FeatureContext): unknown;
}

export function provide<Api>(service: Service<Api>, create: (context: FeatureContext) => Api): Provider {
  return { service, create };
}

export interface Diagnosis {
  name: string;
  status: "ok" | "warning" | "problem";
  /** What was found and, unless all is well, how to fix it. */
  text: string;
}

/** For work of a feature's own that outlasts one call, such as a server. */
export interface FeatureRuntime {
  clock: Clock;
  /** Readable by the owner alone. */
  stateFolder: string;
  /** Runs `work`, and resolves once its writes are on disk. */
  run<Result>(route: Route, work: (context: FeatureContext) => Awaitable<Result>): Promise<Result>;
  /** Calls back after an event of one of these kinds is on disk. */
  onEvent(kinds: readonly string[], callback: (event: Event) => void): void;
  log(message: string): void;
}

/** A list that editors and panels show and keep up to date. Its name is its field in their view. */
export interface ListView<Item = unknown> {
  /** It is read for each project that the face shows, not once. */
  perProject?: boolean;
  /** Only the terminal panel shows it. */
  panelOnly?: boolean;
  read(context: FeatureContext): Item[];
}

export interface Feature<Commands = Record<string, Command>, Views = Record<string, ListView>> {
  name: string;
  rules?: AnyRuleDefinition[];
  /** The kinds of event that it emits for others, so that a mistyped kind in a rule is caught. */
  events?: string[];
  tables?: Table<unknown>[];
  settings?: Section<unknown>[];
  listeners?: Listener[];
  commands?: Commands;
  tools?: Tool[];
  views?: Views;
  services?: Provider[];
  doctor?(context: FeatureContext): Awaitable<Diagnosis[]>;
  /** Called by the daemon, never by replay. Returns the way to stop. */
  start?(runtime: FeatureRuntime): Awaitable<() => Awaitable<void>>;
}

/** Keeps the types of the commands and views, from which the client's are derived. */
export function defineFeature<
  Commands extends Record<string, Command> = Record<never, never>,
  Views extends Record<string, ListView> = Record<never, never>,
>(feature: Feature<Commands, Views>): Feature<Commands, Views> {
  return feature;
}
