import type { AgentReport } from "../../core/agent.ts";

/** Between two dialogs the session may stop waiting for a moment. */
export const NEXT_DIALOG_MS = 250;
/** A dialog that has not opened after this long is waiting for its hooks to end. */
export const LONGEST_OPENING_MS = 2000;

interface Dialog {
  /** The report that would settle it. */
  settled: AgentReport;
  /** The session has waited since it was asked. */
  wasShown: boolean;
  /** Another was open beside it, so the status does not tell when it is answered. */
  isCrowded?: boolean;
  closed?: () => void;
}

/** No hook tells of an answer, so the mod reads it from the session's status: once that stops waiting, all are settled. */
export class OpenDialogs {
  /** By request. */
  readonly #open = new Map<string, Dialog>();
  #isWaiting = false;

  get isShowing(): boolean {
    return this.#isWaiting;
  }

  /** Gives a request an id, if the host has given it none. */
  track(report: AgentReport): AgentReport {
    const { host, session, subagent, signal } = report;
    if (signal.type === "prompt" && !subagent) this.confirm([...this.#open.keys()]);
    if (signal.type !== "permission" && signal.type !== "dialog") return report;
    const request = signal.request ?? Math.random().toString(36).slice(2);
    const settled: AgentReport = { host, session, subagent, signal: { type: "settled", request } };
    this.#open.set(request, { settled, wasShown: this.#isWaiting });
    if (this.#open.size > 1) for (const dialog of this.#open.values()) dialog.isCrowded = true;
    return { ...report, signal: { ...signal, request } };
  }

  isOpen(request: string): boolean {
    return this.#open.has(request);
  }

  isHidden(request: string): boolean {
    return this.#open.get(request)?.wasShown === false;
  }

  isCrowded(request: string): boolean {
    return this.#open.get(request)?.isCrowded === true;
  }

  whenClosed(request: string, closed: () => void): void {
    const dialog = this.#open.get(request);
    if (dialog) dialog.closed = closed;
    else closed();
  }

  /** Returns the report that settles it, unless it was closed before. */
  close(request: string): AgentReport[] {
    const dialog = this.#open.get(request);
    this.#open.delete(request);
    dialog?.closed?.();
    return dialog ? [dialog.settled] : [];
  }

  /** Returns the requests that seem to be answered. */
  noteStatus(status: unknown): string[] {
    const wasWaiting = this.#isWaiting;
    this.#isWaiting = status === "waiting";
    for (const dialog of this.#open.values()) dialog.wasShown ||= this.#isWaiting;
    return wasWaiting && !this.#isWaiting ? [...this.#open.keys()] : [];
  }

  /** Closes them, unless a dialog is showing, which may be one of theirs. */
  confirm(answered: string[]): AgentReport[] {
    return this.#isWaiting ? [] : answered.flatMap((request) => this.close(request));
  }
}
