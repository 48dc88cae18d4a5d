// The part of pi's extension API that Tactful uses.

import type { Fields } from "../fields.ts";

export interface Context {
  cwd: string;
  hasUI: boolean;
  ui: {
    notify(text: string, level: "info"): void;
    confirm(title: string, message: string, options: { signal?: AbortSignal }): Promise<boolean>;
  };
  sessionManager: { getSessionId(): string; getSessionFile(): string | undefined; getEntries(): { type: string }[] };
  /** Of the running turn. */
  signal?: AbortSignal;
  isIdle(): boolean;
  abort(): void;
  getContextUsage(): { tokens: number | null; contextWindow: number } | undefined;
  compact(options: {
    customInstructions: string;
    onComplete(result: unknown): void;
    onError(error: Error): void;
  }): void;
}

export interface CustomMessage {
  customType: string;
  content: string;
  display: boolean;
}

export type Delivery = { triggerTurn: boolean } | { deliverAs: "steer" };

interface CommandContext {
  newSession(options: {
    withSession(session: { sendMessage(message: CustomMessage): Promise<void> }): Promise<void>;
  }): Promise<unknown>;
}

export interface Pi {
  on(event: string, handler: (event: Fields, context: Context) => unknown): void;
  registerTool(tool: {
    name: string;
    label: string;
    description: string;
    parameters: object;
    execute(id: string, input: unknown, signal: unknown, update: unknown, context: Context): Promise<object>;
  }): void;
  registerCommand(
    name: string,
    command: { description: string; handler(text: string, context: CommandContext): Promise<unknown> },
  ): void;
  sendMessage(message: CustomMessage, options: Delivery): void;
  sendUserMessage(text: string, options: { expandPromptTemplates: boolean }): void;
}
