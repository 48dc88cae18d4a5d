import type { ConversationDetails, Signal, TodoStatus, TodoUpdate } from "../core/agent.ts";
import type { ReportedCall } from "../core/tool-call.ts";
import { list, text } from "./fields.ts";

export type ToolFinished = Extract<Signal, { type: "tool.finished" }>;

/** What a host's own tool is asked to do, read from its arguments. */
export type Intent = Omit<ReportedCall, "tool" | "call" | "input">;

/** What came of it. */
export type Effects = Partial<Pick<ToolFinished, "ok" | "exit" | "todos">>;

/** A command sent to the background has neither passed nor failed. */
export const STILL_RUNNING: Effects = { ok: false, exit: "pending" };

const TODO_STATUSES: readonly TodoStatus[] = ["pending", "in_progress", "completed", "cancelled"];
const LONGEST_OUTPUT = 8000;

export function todoStatus(value: unknown): TodoStatus | undefined {
  return TODO_STATUSES.find((status) => status === value);
}

/** A whole todo list whose items keep their words under `key`. */
export function todoList(items: unknown, key: string): TodoUpdate | undefined {
  if (!Array.isArray(items)) return undefined;
  return {
    type: "list",
    items: list(items).flatMap((item) => {
      const words = text(item[key]);
      return words ? { text: words, status: todoStatus(item.status) ?? "pending" } : [];
    }),
  };
}

export function runs(command: unknown, folder?: unknown): Intent {
  return { kind: "shell", command: text(command), folder: text(folder) };
}

export function edits(path: unknown, ...written: unknown[]): Intent {
  return { kind: "edit", files: texts([path]), text: texts(written).join("\n") };
}

export function reads(...paths: unknown[]): Intent {
  return { kind: "read", reads: texts(paths.flat()) };
}

/** The files that a patch in OpenAI's `apply_patch` format touches, and the lines that it adds. */
export function patches(patch: unknown): Intent {
  const all = (pattern: RegExp): string[] => [...(text(patch) ?? "").matchAll(pattern)].map(([, found]) => found ?? "");
  const files = all(/^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)$/gm);
  return { kind: "edit", files, text: all(/^\+(.*)$/gm).join("\n") };
}

function texts(values: unknown[]): string[] {
  return values.filter((value) => typeof value === "string");
}

export function exited(code: unknown): Effects {
  return typeof code === "number" ? { ok: code === 0 } : { ok: false, exit: "unknown" };
}

/** A failed call changed no list. Of long output the end is kept, where a command sums up. */
export function toolFinished(call: Omit<ToolFinished, "type">, effects: Effects = {}): ToolFinished {
  const ok = call.ok && (effects.ok ?? true);
  const todos = ok ? effects.todos : undefined;
  return { type: "tool.finished", ...call, ...effects, ok, todos, output: call.output?.slice(-LONGEST_OUTPUT) };
}

/** The pane that the values of `TMUX` and `TMUX_PANE` name. */
export function tmuxPane(server: string | undefined, pane: string | undefined): ConversationDetails["tmux"] {
  const socket = server?.replace(/,\d+,-?\d+$/, "");
  return socket && pane ? { socket, pane } : undefined;
}

/** The bare name of one of Tactful's tools, from the name that a host's MCP client gave it. */
export function ownTool(name: string): string | undefined {
  return /^mcp__?(?:plugin_tactful_)?tactful__?([a-z]\w*)$/.exec(name)?.[1];
}
