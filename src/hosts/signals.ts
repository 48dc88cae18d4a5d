import type { ConversationDetails, Signal, TodoStatus, TodoUpdate } from "../core/agent.ts";
import { list, text } from "./fields.ts";

export type ToolFinished = Extract<Signal, { type: "tool.finished" }>;

/** What a host's own tool did, as far as Tactful cares. */
export type Effects = Partial<Pick<ToolFinished, "ok" | "files" | "command" | "output" | "todos">>;

/** A command sent to the background has neither passed nor failed, so its line is not reported. */
export const STILL_RUNNING: Effects = { ok: false };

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

export function wrote(path: unknown): Effects {
  return typeof path === "string" ? { files: [path] } : {};
}

/** The files that a patch in OpenAI's `apply_patch` format touches. */
export function patched(patch: unknown): Effects {
  const headers = (text(patch) ?? "").matchAll(/^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)$/gm);
  return { files: [...headers].flatMap(([, path]) => path ?? []) };
}

/** A failed call changed no file and no list. Of long output the end is kept, where a command sums up. */
export function toolFinished(call: Omit<ToolFinished, "type">, effects: Effects): ToolFinished {
  const signal = { ...call, ...effects, ok: call.ok && (effects.ok ?? true) };
  const undone = signal.ok ? {} : { files: undefined, todos: undefined };
  return { type: "tool.finished", ...signal, ...undone, output: signal.output?.slice(-LONGEST_OUTPUT) };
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
