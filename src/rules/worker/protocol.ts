import type { ExecOptions, ExecResult } from "../../core/helpers.ts";
import type { HandlerCall, RuleContext } from "../../core/rule.ts";

/** The part of a context that is plain data. */
export type ContextData = Pick<
  RuleContext<string>,
  "cwd" | "root" | "project" | "stateFolder" | "conversation" | "event" | "cause" | "matched" | "now" | "state"
>;

/** The worker's end of a socket on which it asks the daemon, and blocks until the answer: a line of JSON each way. */
export const QUESTION_FD = 4;

/** What the daemon's context is asked at once, because the context's own functions do not wait. */
export interface Question {
  id: number;
  read:
    | "row"
    | "rows"
    | "service"
    | "round"
    | "settings"
    | "conversations"
    | "findConversation"
    | "isEnabled"
    | "switchesOf"
    | "nextNumber";
  args: unknown[];
}

/** The functions that only change something. Their calls are kept, and made on the daemon's context when the task is done. */
export const WRITERS = ["emit", "schedule", "enqueue", "unschedule", "withdraw", "grant", "clear", "explain"] as const;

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
  calls?: [writer: (typeof WRITERS)[number], args: unknown[]][];
  /** By table and partition, as JSON. A row without a value is deleted. */
  rows?: [place: string, writes: [id: string, json?: string | null][]][];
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
