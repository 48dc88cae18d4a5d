import type { Failure, StartSource, TodoUpdate, TurnOutcome } from "./agent.ts";
import type { ToolCall, ToolKind } from "./tool-call.ts";
import type { DialogQuestion, Wait } from "./wait.ts";

/** Who caused an event. Everything within a turn that Tactful caused has the origin `nudge`. */
export type Origin = "person" | "agent" | "nudge" | "outside" | "replay";

/** Where an event happened, or where a nudge goes. */
export interface Route {
  /** The project's root folder. */
  project?: string;
  conversation?: string;
  thread?: string;
  subject?: string;
}

/** The data of each kind of event. A feature adds its own kinds with `declare module`. */
export interface EventKinds {
  "conversation.started": { source: StartSource /** The last run stopped without ending. */; afterCrash: boolean };
  "conversation.ended": { crashed: boolean };
  "prompt.submitted": { length: number /** Since the last activity; absent on a first prompt. */; idleMs?: number };
  "permission.requested": { tool?: string; kind?: ToolKind };
  /** The ledger gives these for what a host shows. For a question, a feature emits them and the ledger follows. */
  "wait.began": Wait;
  "wait.ended": Pick<Wait, "id" | "kind">;
  /** A feature emits it as an Esc, which the ledger books and the host is told. `by` is another conversation. */
  "interrupt.ordered": { by?: string };
  /** A turn that had ended goes on, and not by Tactful's doing. */
  "turn.resumed": Record<string, never>;
  /** A tool call is about to run. Only guards see it. */
  "tool.requested": { tool: string; kind: ToolKind };
  /** A guard asks about a call where the host cannot. `key` stands for that exact call; `content.output` says why. */
  "tool.withheld": { key: string };
  /** `exit` is set when a command is not `ok` because its status is unknown, or it runs on in the background. */
  "tool.finished": { tool: string; kind: ToolKind; ok: boolean; exit?: "unknown" | "pending" };
  /** Comes again for one turn after a continuation or a subagent that outlasts it, and when `completed` turns out to be `interrupted`. */
  "turn.ended": {
    outcome: TurnOutcome;
    durationMs: number;
    toolCalls: number;
    /** The agent asked the person something, in its reply or with a tool. */
    asked: boolean;
    /** No end was reported: the next prompt, or the conversation's end, revealed it. */
    inferred: boolean;
    ending?: "blocked" | "offer" | "done";
    failure?: Failure;
  };
  "context.compacting": { trigger: "manual" | "auto" };
  "context.compacted": Record<string, never>;
  /** `path` is absolute, and the event's project is the file's. `source` is an editor's own verdict on it. */
  "file.written": { path: string; source?: boolean };
  "nudge.delivered": { rule: string; key: string };
  "nudge.dismissed": { rule: string; key: string };
}

/** What people and agents wrote. It stays in memory, so an event handled again after a crash has none. */
export interface EventContent {
  prompt?: string;
  reply?: string;
  call?: ToolCall;
  /** A shell tool's command line, unless it was sent to the background. */
  command?: string;
  input?: unknown;
  output?: string;
  questions?: DialogQuestion[];
  /** What else the person should know before they allow a call, such as another folder. */
  terms?: string;
  /** What a call of the host's own todo tool changed. */
  todos?: TodoUpdate;
}

export type EventData<Kind extends string> = Kind extends keyof EventKinds ? EventKinds[Kind] : Record<string, unknown>;

interface EventOf<Kind extends string> extends Route {
  id: string;
  kind: Kind;
  origin: Origin;
  at: number;
  turn?: string;
  /** Set when a subagent of the conversation did it. */
  subagent?: string;
  /** Ids and derived facts. Stored for seven days. */
  data: EventData<Kind>;
  content: EventContent;
}

export type Event<Kind extends string = string> = Kind extends unknown ? EventOf<Kind> : never;

/** An event before the engine has it. What is left out comes from the event or the place that caused it. */
export interface EventDraft<Kind extends string = string> extends Route {
  /** A second event with the same id is ignored. */
  id?: string;
  kind: Kind;
  origin?: Origin;
  turn?: string;
  subagent?: string;
  data?: EventData<Kind>;
  content?: EventContent;
}

/** The kinds that Tactful itself announces, besides `editor.<Autocmd>` and those that features list. */
export const CORE_EVENT_KINDS = [
  "conversation.started",
  "conversation.ended",
  "prompt.submitted",
  "permission.requested",
  "tool.requested",
  "tool.withheld",
  "tool.finished",
  "turn.ended",
  "turn.resumed",
  "context.compacting",
  "context.compacted",
  "file.written",
  "nudge.delivered",
  "nudge.dismissed",
] as const satisfies (keyof EventKinds)[];

export const EVENT_KIND = /^[A-Za-z][\w-]*(\.\w[\w-]*)*$/;

export function routeOf({ project, conversation, thread, subject }: Route): Route {
  return { project, conversation, thread, subject };
}
