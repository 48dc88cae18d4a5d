// The part of OpenCode's plugin API that Tactful uses.

import type { Fields } from "../fields.ts";

type Request = (options: { path?: { id: string }; body?: object; throwOnError: true }) => Promise<{ data: unknown }>;

export interface PluginInput {
  directory: string;
  client: {
    session: Record<"get" | "create" | "prompt" | "promptAsync" | "summarize" | "abort", Request>;
    tui: Record<"showToast" | "publish", Request>;
    _client: { post(options: { url: string; body: object; headers: object }): Promise<{ response: Response }> };
  };
}

interface Tool {
  description: string;
  args: object;
  execute(input: unknown, context: { sessionID: string }): Promise<string>;
}

export interface Hooks {
  tool: Record<string, Tool>;
  "tool.definition"(input: { toolID: string }, output: { jsonSchema?: object }): Promise<void>;
  event(input: { event: { type: string; properties: Fields } }): Promise<void>;
  "chat.message"(input: { sessionID: string }, output: { message: Fields; parts: Fields[] }): Promise<void>;
  "chat.params"(input: { sessionID: string; model: Fields; agent: string }): Promise<void>;
  "tool.execute.before"(
    input: { sessionID: string; tool: string; callID: string },
    output: { args: unknown },
  ): Promise<void>;
  /** An MCP server's tool has `content` in place of `output`. */
  "tool.execute.after"(
    input: { sessionID: string; callID: string },
    result: { output?: string; content?: object[]; metadata?: Fields } | undefined,
  ): Promise<void>;
  "experimental.session.compacting"(input: { sessionID: string }, output: { context: string[] }): Promise<void>;
  dispose(): Promise<void>;
}
