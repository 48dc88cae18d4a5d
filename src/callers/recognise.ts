import { CHILD_AGENT_MARK } from "../system/child-agents.ts";
import { findSandboxed, type ProcessEntry, type ProcessTable, processTable } from "../system/process-table.ts";
import { SHELL_MARKS } from "./marks.ts";
import type { Trace } from "./trace.ts";

/** A live conversation or, without a host, an agent that Tactful started. */
export interface LiveAgent {
  host?: string;
  session?: string;
  pid?: number;
  pidStarted?: string;
}

/**
 * The agents that a process may belong to: several if they share a process, and none if it cannot be traced while
 * some are live. Undefined means that it is the person's.
 */
export async function agentsBehind<Agent extends LiveAgent>(
  trace: Trace,
  live: readonly Agent[],
  table: ProcessTable = processTable,
): Promise<Agent[] | undefined> {
  if (live.length === 0) return undefined;
  const ancestry = await ancestryOf(trace, table);
  const above = ancestry.map((entry) => live.filter((agent) => belongsTo(entry, agent, table))).find(isFilled);
  const found = above ?? live.filter((agent) => isMarked(trace, agent) && mayBeRunning(agent, table));
  if (!isFilled(found)) {
    const isUntraceable = ancestry.length === 0 && trace.started !== undefined;
    return isUntraceable && live.some((agent) => mayBeRunning(agent, table)) ? [] : undefined;
  }
  const named = found.filter((agent) => isMarked(trace, agent, "session"));
  return isFilled(named) ? named : found;
}

const isFilled = (list: unknown[]): boolean => list.length > 0;

async function ancestryOf({ pid, started }: Trace, table: ProcessTable): Promise<ProcessEntry[]> {
  const seenAs = started === undefined || table.read(pid)?.started === started ? pid : findSandboxed(pid, started);
  const ancestry = seenAs === undefined ? [] : await table.ancestry(seenAs);
  // What this process starts is its own affair, whoever started it.
  const own = ancestry.findIndex((entry, index) => index > 0 && entry.pid === process.pid);
  return own < 0 ? ancestry : ancestry.slice(0, own);
}

function isProcessOf({ pid, pidStarted }: LiveAgent, entry: ProcessEntry | undefined): boolean {
  return entry !== undefined && entry.pid === pid && (pidStarted === undefined || entry.started === pidStarted);
}

/** A job whose parent has gone is still in the agent's process group. So is the rest of the person's pipeline. */
function belongsTo(entry: ProcessEntry, agent: LiveAgent, table: ProcessTable): boolean {
  if (entry.pid === agent.pid || entry.group !== agent.pid) return isProcessOf(agent, entry);
  const leader = table.read(entry.group);
  const isOrphan =
    table.read(entry.parent)?.group !== entry.group && (entry.parent !== leader?.parent || entry.parent === 1);
  return isOrphan && isProcessOf(agent, leader);
}

function mayBeRunning(agent: LiveAgent, table: ProcessTable): boolean {
  return agent.pid === undefined || isProcessOf(agent, table.read(agent.pid));
}

function isMarked({ marks }: Trace, { host, session, pid }: LiveAgent, only?: "session"): boolean {
  if (host === undefined) return CHILD_AGENT_MARK in marks;
  return Object.entries(SHELL_MARKS[host] ?? {}).some(([name, kind]) => {
    if (!(name in marks) || (only && kind !== only)) return false;
    return kind === "flag" || marks[name] === (kind === "session" ? session : String(pid));
  });
}
