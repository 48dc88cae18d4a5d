import type { ReportedCall } from "./tool-call.ts";
import type { DialogQuestion, Wait } from "./wait.ts";

export type TurnOutcome = "completed" | "interrupted" | "failed";
export type StartSource = "startup" | "resume" | "clear" | "compact";
export type TodoStatus = "pending" | "in_progress" | "completed" | "cancelled";

/** A call of a host's own todo tool: the whole list, or one item by the host's id. */
export type TodoUpdate =
  | { type: "list"; items: { id?: string; text: string; status: TodoStatus }[] }
  | { type: "item"; id: string; text?: string; status?: TodoStatus | "deleted" };

/** What a host can do, in the way that it runs now. */
export interface Abilities {
  /** `inline`: in the reply to the turn's end. `idle`: by a prompt, once a late interrupt is ruled out. */
  continue: "inline" | "idle" | false;
  wake: boolean;
  /** Shows text to the person that the model never sees. */
  display: boolean;
  /** The agent has Tactful's tools. */
  tools: boolean;
  /** `before-prompt` hosts can also compact while idle. */
  compact: "before-prompt" | "idle" | false;
  newSession: boolean;
  /** Takes instructions for the summary that a compaction writes. */
  guidance: boolean;
  /** Stops a running turn when told to. */
  interrupt?: boolean;
}

export const NO_ABILITIES: Abilities = {
  continue: false,
  wake: false,
  display: false,
  tools: false,
  compact: false,
  newSession: false,
  guidance: false,
};

/** What an adapter happens to know. Each report's fields overlay the earlier ones. */
export interface ConversationDetails {
  /** The host's own process. When it is gone, the conversation has crashed. */
  pid?: number;
  /** When that process started, since a pid is given out again. Only to be compared. */
  pidStarted?: string;
  /** The adapter sends again what was not acknowledged, and starts nothing until it is. */
  resends?: boolean;
  tmux?: { socket: string; pane: string };
  transcript?: string;
  /** A word to remember it by, which no other live conversation has. */
  nickname?: string;
  contextTokens?: number;
  contextWindow?: number;
  /** The size of the first request, which no compaction gets below. */
  startingTokens?: number;
  /** About the size at which the host compacts by itself, in mid-turn if need be. */
  compactsAt?: number;
  /** What the person types to compact. */
  compactCommand?: string;
  planMode?: boolean;
}

export const FAILURE_CAUSES = ["usage", "rate", "billing", "login", "context", "server", "network", "other"] as const;

/** Why a turn failed. `usage` and `rate` are limits. */
export interface Failure {
  cause: (typeof FAILURE_CAUSES)[number];
  /** When a limit lifts, where the host says. */
  resetsAt?: number;
}

/** The host asks the person something. `request` is its own id for that, and `terms` what the call does not tell. */
type Request = Partial<ReportedCall> &
  Pick<Wait, "request" | "exclusive" | "answerable"> & { questions?: DialogQuestion[]; terms?: string };

/** What happened, in no host's words. */
export type Signal =
  | { type: "started"; source: StartSource }
  | {
      type: "prompt";
      text: string;
      /** Only when the host says that no person typed it. The engine recognises its own messages by itself. */
      from?: "host" | "tactful";
      /** It joins the running turn. */
      steers?: boolean;
    }
  | ({ type: "permission" } & Request)
  | ({ type: "dialog" } & Request)
  /** That request has been answered or withdrawn. Without an id, all of the reporter's have. */
  | { type: "settled"; request?: string }
  | ({ type: "tool.started" } & ReportedCall)
  | (ReportedCall & {
      type: "tool.finished";
      /** False for a command that exited non-zero, or whose status is unknown. */
      ok: boolean;
      /** Why a command is not `ok` although it may not have failed. */
      exit?: "unknown" | "pending";
      output?: string;
      todos?: TodoUpdate;
      /** The reply may carry a message, which the host keeps apart from the tool's output. */
      takesContext?: boolean;
    })
  | {
      type: "stop";
      /** The host's own word for why it stopped. The engine reads interruptions from it. */
      reason?: string;
      failed?: boolean;
      failure?: Failure;
      /** The model's last words or, after a failure, the host's. */
      reply?: string;
      /** The host's loop flag: this stop follows a forced continuation. Absent where there is no such flag. */
      continued?: boolean;
      /** Work runs on that the agent waits for. A server that it left running is none. */
      backgroundWork?: boolean;
      /** The command lines, if all of that work is commands. Servers are then told from the rest. */
      backgroundCommands?: string[];
    }
  | { type: "interrupt" }
  | { type: "compacting"; trigger: "manual" | "auto" }
  /** `takesContext`: the reply may carry a message, which a running turn needs before the next prompt. */
  | { type: "compacted"; takesContext?: boolean }
  | { type: "ended"; crashed?: boolean }
  /** From Tactful itself: it may have missed reports, for this reason. */
  | { type: "gap"; reason: string }
  /** From Tactful itself: by the host's own word, nothing is missing any more. */
  | { type: "vouched" }
  /** Carries only new abilities or details. */
  | { type: "update" };

export interface AgentReport {
  host: string;
  /** The host's id for the conversation. */
  session: string;
  signal: Signal;
  /** The same in each copy of a report that may come twice. */
  id?: string;
  /** When it happened, if it arrives late. Nobody waits for the reply to such a report. */
  at?: number;
  cwd?: string;
  /** The host's id for the turn, the same in all of its reports. Leave it out if there is none. */
  turn?: string;
  subagent?: string;
  /** History that the host plays back. */
  replayed?: boolean;
  /** It may come from a hidden job of the host's, so it is ignored unless its conversation is already known. */
  unowned?: boolean;
  abilities?: Partial<Abilities>;
  details?: ConversationDetails;
}

/** What the adapter must now do. An empty reply means carry on. */
export interface AgentReply {
  /** In reply to a stop or a tool's result: a check that the person asked for is still running, so wait and ask again. */
  held?: true;
  /** Names this hand-over, to confirm or release it. */
  handover?: string;
  /** For the model: context in reply to a prompt, a continuation in reply to a stop, else a prompt that wakes it. */
  message?: string;
  /** For the person alone. */
  display?: string;
  /** In reply to `compacting`: instructions for the summary. */
  guidance?: string;
  /** Compact with these instructions: before the prompt that this replies to, else now. */
  compact?: string;
  /** Start a new conversation that opens with this context. */
  newSession?: string;
}

/** One of the tools that features give to agents, as a host is told of it. */
export interface ToolSpec {
  name: string;
  description: string;
  inputSchema: Record<string, unknown>;
}

export interface ToolResult {
  text: string;
  isError: boolean;
}

export function conversationId({ host, session }: Pick<AgentReport, "host" | "session">): string {
  return `${host}:${session}`;
}

/** The key of a held reply within its conversation: the tool call's id, or undefined for the reply to a stop. */
export function heldCallOf({ signal }: AgentReport): string | undefined {
  return signal.type === "tool.finished" ? (signal.call ?? "") : undefined;
}
