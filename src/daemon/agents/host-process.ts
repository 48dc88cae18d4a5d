import type { AgentReport } from "../../core/agent.ts";
import type { Conversation } from "../../core/conversation.ts";
import { SECOND } from "../../core/duration.ts";
import { processTable } from "../../system/process-table.ts";
import { identify } from "../../system/processes.ts";

/** The start of a process that had ended before anyone looked. It equals no other. */
const GONE = "gone";
/** The system gives a start to within a second or so. */
const SLACK = 2 * SECOND;

/** The start of the process that has this pid, or had it at an earlier time. */
export function startOf(pid: number, at = Infinity): string {
  const started = identify(pid)?.started;
  return started !== undefined && processTable.instantOf(started) <= at + SLACK ? started : GONE;
}

/** Adds the start of the host's process. On macOS that costs a program, so a known one is not looked up again. */
export function withProcess(report: AgentReport, known: Conversation | undefined): AgentReport {
  const { details, signal, at } = report;
  if (details?.pid === undefined) return report;
  const isKnown = known?.pid === details.pid && known.endedAt === undefined && signal.type !== "started";
  return { ...report, details: { ...details, pidStarted: (isKnown && known.pidStarted) || startOf(details.pid, at) } };
}
