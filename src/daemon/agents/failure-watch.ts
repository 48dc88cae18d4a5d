import type { AgentReport } from "../../core/agent.ts";
import { type Conversation, isRunning } from "../../core/conversation.ts";
import { SECOND } from "../../core/duration.ts";
import { findHost } from "../../hosts/index.ts";

const LOOK_EVERY = 3 * SECOND;

/** Some hosts tell no hook of a turn that fails. While one of their turns is silent, this reads its transcript. */
export class FailureWatch {
  readonly #timers = new Map<string, NodeJS.Timeout>();
  readonly #find: (id: string) => Conversation | undefined;
  readonly #report: (report: AgentReport) => Promise<unknown>;

  constructor(find: (id: string) => Conversation | undefined, report: (report: AgentReport) => Promise<unknown>) {
    this.#find = find;
    this.#report = report;
  }

  /** Call it after each of the conversation's reports. */
  watch(id: string): void {
    clearTimeout(this.#timers.get(id));
    this.#timers.delete(id);
    const conversation = this.#find(id);
    if (!conversation || !isRunning(conversation) || !findHost(conversation.host)?.failureOf) return;
    this.#timers.set(id, setTimeout(() => this.#look(id), LOOK_EVERY).unref());
  }

  close(): void {
    for (const timer of this.#timers.values()) clearTimeout(timer);
  }

  #look(id: string): void {
    const { host = "", session = "", transcript, turn } = this.#find(id) ?? {};
    const reply = transcript && turn && findHost(host)?.failureOf?.(transcript, turn.id);
    this.watch(id);
    if (!reply) return;
    // The host is not listening, so nothing may be handed over. If this cannot be saved, the next look tries again.
    this.#report({ host, session, turn: turn.id, signal: { type: "stop", failed: true, reply } }).catch(() => {});
  }
}
