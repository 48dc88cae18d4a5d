import type { AgentReport } from "../../core/agent.ts";

/** Between two dialogs the session may stop waiting for a moment. */
export const NEXT_DIALOG_MS = 250;

/** No hook tells of an answer, so the mod reads it from the session's status: once that stops waiting, all are settled. */
export class OpenDialogs {
  /** For each request, the report that would settle it. */
  #open: AgentReport[] = [];
  #isWaiting = false;

  /** Gives a request an id, if the host has given it none. */
  track(report: AgentReport): AgentReport {
    const { host, session, subagent, signal } = report;
    if (signal.type === "prompt" && !subagent && !this.#isWaiting) this.#open = [];
    if (signal.type !== "permission" && signal.type !== "dialog") return report;
    const request = signal.request ?? Math.random().toString(36).slice(2);
    this.#open.push({ host, session, subagent, signal: { type: "settled", request } });
    return { ...report, signal: { ...signal, request } };
  }

  get isShowing(): boolean {
    return this.#isWaiting;
  }

  isOpen(request: string): boolean {
    return this.#find(request) !== undefined;
  }

  /** Returns the report that settles it, unless that has been sent. */
  close(request: string): AgentReport | undefined {
    const settled = this.#find(request);
    this.#open = this.#open.filter((each) => each !== settled);
    return settled;
  }

  /** Returns those that seem to be answered. */
  noteStatus(status: unknown): AgentReport[] {
    const wasWaiting = this.#isWaiting;
    this.#isWaiting = status === "waiting";
    return wasWaiting && !this.#isWaiting ? [...this.#open] : [];
  }

  /** Returns them again, unless a dialog is showing, which may be one of theirs. */
  confirm(answered: AgentReport[]): AgentReport[] {
    if (this.#isWaiting) return [];
    this.#open = this.#open.filter((each) => !answered.includes(each));
    return answered;
  }

  #find(request: string): AgentReport | undefined {
    return this.#open.find(({ signal }) => signal.type === "settled" && signal.request === request);
  }
}
