import { appendFileSync } from "node:fs";

/** Writes a conversation's rows as Claude Code does. */
export class ClaudeTranscript {
  readonly path: string;
  readonly #now: () => number;

  constructor(path: string, now = Date.now) {
    this.path = path;
    this.#now = now;
  }

  prompt(text: string) {
    this.#add({ type: "user", message: { role: "user", content: text } });
  }

  stop(text: string) {
    const message = { role: "assistant", content: [{ type: "text", text }], stop_reason: "end_turn" };
    this.#add({ type: "assistant", message });
    this.#add({ type: "system", subtype: "stop_hook_summary" });
  }

  /** The model goes on with a tool. */
  work() {
    const content = [{ type: "tool_use", id: "call", name: "Read", input: {} }];
    this.#add({ type: "assistant", message: { role: "assistant", content, stop_reason: "tool_use" } });
  }

  interrupt() {
    const content = [{ type: "text", text: "[Request interrupted by user]" }];
    this.#add({ type: "user", message: { role: "user", content } });
  }

  #add(row: object) {
    appendFileSync(this.path, `${JSON.stringify({ ...row, timestamp: new Date(this.#now()).toISOString() })}\n`);
  }
}
