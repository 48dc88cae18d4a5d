// The part of Claude Code's mod API that Tactful uses. The host publishes its types only to a loaded mod.

import type { Fields } from "../fields.ts";

export interface Engine {
  ui: { resolve(event: Fields): { Box: unknown; Text: unknown } };
  http: {
    fetch(
      url: string,
      init: { method: string; body: string; socketPath: string; timeoutMs: number },
    ): Promise<{ status: number; text: string }>;
  };
  process: {
    run(argv: string[]): Promise<{ exitCode: number }>;
    hookEnv(): Promise<Record<string, string>>;
  };
  env: { get(name: string): Promise<string | undefined>; set(name: string, value: string): Promise<unknown> };
  clock: { sleep(milliseconds: number): Promise<void>; after(milliseconds: number, run: () => unknown): unknown };
  session: {
    id(): Promise<string>;
    append(row: { message: { type: "system"; name: string; content: object[] } }): Promise<unknown>;
    usage(): Promise<{ context: { tokens?: number; window: number } }>;
    compact(request: { instructions: string }): Promise<unknown>;
  };
  prompt: { submit(prompt: { text: string }): Promise<{ drop?: string }> };
  turn: { abort(request: { turnId: string }): Promise<unknown> };
  command: { run(request: { command: string }): Promise<unknown> };
}

/** What a hook on one of the classic events may answer. */
export interface HookResult {
  additionalContext?: string[];
  block?: string;
  preventContinuation?: true;
  decision?: Decision;
}

export type Decision = { behavior: "allow"; updatedInput?: Fields } | { behavior: "deny"; message: string };

/** Its signal aborts once Claude Code has gone on without the hook. */
export type Next = ((event: Fields) => Promise<HookResult>) & { signal: AbortSignal };

export interface On {
  (event: string, hook: ($: Engine, event: Fields, next: Next) => Promise<HookResult>): unknown;
  (event: "ui.render", matcher: Fields, draw: ($: Engine, event: Fields) => unknown): unknown;
}
