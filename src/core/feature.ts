import type { z } from "zod";
import type { ToolResult } from "./agent.ts";
import type { AgentAccess, Caller } from "./caller.ts";
import type { Clock, Locality } from "./clock.ts";
import type { Context, Services } from "./context.ts";
import type { Conversation } from "./conversation.ts";
import type { Event, Route } from "./event.ts";
import type { AnyRuleDefinition, Awaitable, KindHint } from "./rule.ts";
import type { Section } from "./settings.ts";
import type { Table } from "./table.ts";

/** Bookkeeping that commits with the event itself, before any rule sees it, whatever is disabled. */
export interface Listener {
  on: readonly string[];
  handle(context: Context, event: Event): void;
}

export function defineListener<const Kind extends KindHint>(
  on: Kind | readonly Kind[],
  handle: (context: Context, event: Event<Kind>) => void,
): Listener {
  return { on: typeof on === "string" ? [on] : on, handle: handle as Listener["handle"] };
}

/**
 * Something that clients call. The context is that of the client's folder and, if an agent calls, of its conversation.
 * Throw a `Refusal` for bad input.
 */
export interface Command<Input extends z.ZodType = z.ZodType, Output = unknown> extends AgentAccess {
  input: Input;
  run(context: Context, input: z.output<Input>, caller: Caller): Awaitable<Output>;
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
  offered?(context: Context): boolean;
  /** Whether this call puts a question to the person, which rules out continuing the turn. */
  asksPerson?(input: z.output<Input>): boolean;
  /** To refuse and still keep what it wrote, it returns an error result. */
  run(
    context: Context & { conversation: Conversation },
    input: z.output<Input>,
    locality: Locality,
  ): Awaitable<string | ToolResult>;
}

export function defineTool<Input extends z.ZodType>(tool: Tool<Input>): Tool {
  return tool;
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
  run<Result>(route: Route, work: (context: Context) => Awaitable<Result>): Promise<Result>;
  /** Calls back after an event of one of these kinds is on disk. Returns the way to stop listening. */
  onEvent(kinds: readonly string[], callback: (event: Event) => void): () => void;
  log(message: string): void;
}

/** A list that editors and panels show and keep up to date. Its name is its field in their view. */
export interface ListView<Item = unknown> {
  /** It is read for each project that the face shows, not once. */
  perProject?: boolean;
  /** Only the terminal panel shows it. */
  panelOnly?: boolean;
  read(context: Context): Item[];
}

/** A kind of durable work. A job that a crash cuts short runs again, so `run` must be safe to repeat. */
export interface JobKind<Data = unknown> {
  name: string;
  /** How many jobs of this kind may run at once. The default is 4. */
  atOnce?: number | ((context: Context) => number);
  /** The signal aborts when Tactful stops. */
  run(runtime: FeatureRuntime, data: Data, signal: AbortSignal): Awaitable<void>;
  /** Returns how long to wait for the next try, for which `wait` is the usual. To give up, tell the person instead. */
  failed(context: Context, data: Data, failure: { error: unknown; count: number; wait: number }): number | undefined;
  /** Only carries the type. */
  data?: Data;
}

export interface Feature<Commands = Record<string, Command>, Views = Record<string, ListView>> {
  name: string;
  rules?: AnyRuleDefinition[];
  /** The kinds of event that are its own. Nobody else may emit them. */
  events?: readonly string[];
  /** Those of them that bring the person's own words to a conversation. Each counts as a prompt. */
  promptEvents?: readonly string[];
  /** Those that bring text from outside, such as a log. The turn that passes it on is paid for, but not its tokens. */
  relayedEvents?: readonly string[];
  jobs?: JobKind[];
  /** Why a rule's nudges must not reach any agent for now, if there is a reason. */
  holds?(context: Context, rule: string): string | undefined;
  /** Whether the person has allowed the call that was withheld under this key. Saying yes uses that leave up. */
  waives?(context: Context, key: string): boolean;
  tables?: Table<unknown>[];
  settings?: Section<unknown>[];
  listeners?: Listener[];
  commands?: Commands;
  tools?: Tool[];
  views?: Views;
  /** Its parts of the status line, each by its field in the JSON. */
  statusline?: Record<string, (context: Context) => { text: string; value: unknown } | undefined>;
  services?: { [Name in keyof Services]?: (context: Context) => Services[Name] };
  doctor?(context: Context): Awaitable<Diagnosis[]>;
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
