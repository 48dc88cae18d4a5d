// Bundled into the adapters that run inside a host, like link.ts.

import type { AgentReport } from "../core/agent.ts";
import { isOwnMessage } from "../core/message.ts";

const BOUNDARIES = ["started", "prompt", "stop", "interrupt", "ended"];
const MOST_MISSED = 100;
/** In characters, so that a request stays below the daemon's limit. */
const LONGEST_TEXT = 1_000_000;
const LONGEST_MISSED_TEXT = 8000;

/** The boundaries that an adapter has seen and the daemon has not acknowledged. */
export class Backlog {
  /** By id, in order. One that is no longer on its way has its time. */
  readonly #reports = new Map<string | undefined, AgentReport>();

  get isEmpty(): boolean {
    return this.#reports.size === 0;
  }

  get missed(): AgentReport[] {
    return [...this.#reports.values()].filter(({ at }) => at !== undefined);
  }

  /** Returns the report as it is to be sent. */
  add(given: AgentReport): AgentReport {
    if (!BOUNDARIES.includes(given.signal.type) || given.subagent) return given;
    const id = Math.random().toString(36).slice(2);
    const report = { ...shortened(given, LONGEST_TEXT), id, details: { ...given.details, resends: true } };
    this.#reports.set(id, report);
    return report;
  }

  /** Returns the report as a late one, if it is a boundary. */
  miss(report: AgentReport, at: number): AgentReport | undefined {
    if (!this.#reports.has(report.id)) return undefined;
    const late = { ...shortened(report, LONGEST_MISSED_TEXT), at };
    this.#reports.set(report.id, late);
    this.remove(this.missed.slice(0, -MOST_MISSED));
    return late;
  }

  remove(reports: readonly AgentReport[]): void {
    for (const { id } of reports) this.#reports.delete(id);
  }
}

/** A reply keeps its end, where a question would be. */
function shortened(report: AgentReport, length: number): AgentReport {
  const { signal } = report;
  if (signal.type === "prompt") return { ...report, signal: { ...signal, text: signal.text.slice(0, length) } };
  return signal.type === "stop" ? { ...report, signal: { ...signal, reply: signal.reply?.slice(-length) } } : report;
}

/** What may reach the disk. */
export function withoutWords(report: AgentReport): AgentReport {
  const { signal } = report;
  if (signal.type === "stop")
    return { ...report, signal: { ...signal, reply: undefined, backgroundCommands: undefined } };
  if (signal.type !== "prompt") return report;
  return {
    ...report,
    signal: { ...signal, text: "", from: isOwnMessage(signal.text, true) ? "tactful" : signal.from },
  };
}
