import type { EventDraft } from "../../core/event.ts";
import type { ExecOptions, ExecResult } from "../../core/helpers.ts";
import type { HandlerCall, RuleContext } from "../../core/rule.ts";

/** The part of a context that is plain data. */
export type ContextData = Pick<
  RuleContext<string>,
  "cwd" | "root" | "project" | "conversation" | "event" | "cause" | "now" | "state"
>;

export type Task =
  | { type: "describe" }
  | { type: "check"; context: ContextData }
  | { type: "handle"; context: ContextData; handler: string; call: HandlerCall }
  | { type: "acted"; context: ContextData; action: string };

export interface Module {
  path: string;
  /** The digests that its files must still have when it is loaded. */
  files: Record<string, string>;
}

/** A default export without its functions. */
export interface Description {
  fields: Record<string, unknown>;
  handlers: string[];
  hasActed: boolean;
}

/** What a task returned, and what it did to its context. */
export interface TaskResult {
  value: unknown;
  state?: Record<string, unknown>;
  emitted?: EventDraft[];
  cleared?: { key?: string }[];
  note?: string;
}

export type ToWorker =
  | { type: "task"; id: number; module: Module; task: Task }
  | { type: "abort"; id: number }
  | { type: "executed"; request: number; result?: ExecResult; error?: string }
  | { type: "ping" };

/** Programs are run by the daemon, so that killing the worker leaves none behind. */
export type FromWorker =
  | { type: "done"; id: number; result?: TaskResult; error?: string }
  | { type: "exec"; id: number; request: number; argv: readonly string[]; options?: ExecOptions }
  | { type: "pong" };
