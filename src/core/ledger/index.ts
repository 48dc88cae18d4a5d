import { type AgentReport, conversationId, NO_ABILITIES, type Signal } from "../agent.ts";
import { type Conversation, type EndingKind, isRunning, NOTHING_SPENT } from "../conversation.ts";
import { doubtAfter } from "../doubt.ts";
import { emit, type LedgerStep, type Page, type SignalOf } from "./page.ts";
import { applySubagents } from "./subagents.ts";
import { tool, toolFinished } from "./tools.ts";
import { abandonTurn, interrupt, outcomeOfStop, prompt, stop, workingTurn } from "./turns.ts";
import { beginWait, endOwnWaits, endWaits } from "./waits.ts";

export type { Boundary, LedgerStep } from "./page.ts";

const REPORTS_REMEMBERED = 40;
/** Late reports come as a backlog, and all of it comes again if Tactful stops before it has cleared that. */
const LATE_REPORTS_REMEMBERED = 500;
const NO_SIGN_OF_LIFE: readonly Signal["type"][] = ["update", "gap", "vouched"];

/** Applies a host's report to what is known of its conversation. It changes no argument. */
export function advance(
  previous: Conversation | undefined,
  report: AgentReport,
  time: number,
  ending: EndingKind = "done",
): LedgerStep {
  const { id, at, signal } = report;
  if (id && previous?.reports?.includes(id)) return { conversation: { ...previous }, events: [] };
  const now = Math.min(at ?? time, time);
  const conversation = previous ? { ...previous, turn: previous.turn && { ...previous.turn } } : blank(report, now);
  const page: Page = { conversation, events: [], report, now };

  if (report.replayed) replay(page, signal);
  else if (report.subagent) applySubagents(page, report.subagent, signal);
  else {
    start(page, previous);
    absorbDetails(page);
    conversation.doubt = doubtAfter(conversation, report);
    apply(page, signal, ending);
  }
  if (!NO_SIGN_OF_LIFE.includes(signal.type)) conversation.lastSeenAt = now;
  const remembered = at === undefined ? REPORTS_REMEMBERED : LATE_REPORTS_REMEMBERED;
  if (id) conversation.reports = [id, ...(previous?.reports ?? [])].slice(0, remembered);
  const { events, boundary, interrupted, received } = page;
  return { conversation, events, boundary: at === undefined ? boundary : undefined, interrupted, received };
}

function blank(report: AgentReport, now: number): Conversation {
  return {
    ...{ id: conversationId(report), host: report.host, session: report.session, abilities: NO_ABILITIES },
    ...{ startedAt: now, lastSeenAt: now, prompts: 0, earlierTurns: [], halted: false, spent: NOTHING_SPENT },
  };
}

function absorbDetails({ conversation, report: { abilities, details = {} } }: Page): void {
  const given = Object.entries(details).filter(([, value]) => value !== undefined);
  Object.assign(conversation, Object.fromEntries(given));
  conversation.abilities = { ...conversation.abilities, ...abilities };
}

/** Not every host announces a start or a resume, so a first sign of life stands in for one. */
function start(page: Page, previous: Conversation | undefined): void {
  const { conversation } = page;
  const { signal, details } = page.report;
  const announced = signal.type === "started" && signal.source !== "compact" ? signal.source : undefined;
  if (previous?.endedAt !== undefined) {
    if (!announced && signal.type !== "prompt") return;
  } else if (previous) {
    const isSameProcess = details?.pid === previous.pid && details?.pidStarted === previous.pidStarted;
    if (!announced || !previous.turn || (details?.pid !== undefined && isSameProcess)) return;
  }
  const afterCrash = Boolean(conversation.crashed) || isRunning(conversation);
  abandonTurn(page);
  endWaits(page);
  // Whatever process held it before is gone or irrelevant.
  for (const key of ["endedAt", "crashed", "pid", "pidStarted", "resends", "tmux", "subagents"] as const)
    delete conversation[key];
  const source = announced ?? (previous ? "resume" : "startup");
  page.events.push({ kind: "conversation.started", origin: "agent", data: { source, afterCrash } });
}

function apply(page: Page, signal: Signal, ending: EndingKind): void {
  if (signal.type === "prompt") prompt(page, signal);
  else if (signal.type === "stop") stop(page, signal, ending);
  else if (signal.type === "interrupt") interrupt(page);
  else if (signal.type === "permission" || signal.type === "dialog") {
    if (workingTurn(page) && isRunning(page.conversation)) beginWait(page, signal);
  } else if (signal.type === "settled") endOwnWaits(page, signal.request);
  else if (signal.type === "tool.started" || signal.type === "tool.finished") tool(page, signal);
  else if (signal.type === "ended") end(page, signal);
  else if (signal.type === "compacting") compacting(page, signal);
  else if (signal.type === "compacted" || (signal.type === "started" && signal.source === "compact")) compacted(page);
  if ("takesContext" in signal && signal.takesContext && isRunning(page.conversation)) page.boundary = "mid-turn";
}

/** History is told to the rules, and leaves the ledger as it is. */
function replay(page: Page, signal: Signal): void {
  if (signal.type === "prompt") {
    emit(page, { kind: "prompt.submitted", data: { length: signal.text.length }, content: { prompt: signal.text } });
  } else if (signal.type === "tool.finished") {
    toolFinished(page, { ...signal, call: undefined });
  } else if (signal.type === "stop") {
    const data = { outcome: outcomeOfStop(signal), durationMs: 0, toolCalls: 0, asked: false, inferred: false };
    emit(page, { kind: "turn.ended", data, content: { reply: signal.reply } });
  }
}

function compacting(page: Page, { trigger }: SignalOf<"compacting">): void {
  page.conversation.justCompacted = undefined;
  page.boundary = "compacting";
  page.events.push({ kind: "context.compacting", origin: "agent", data: { trigger } });
}

function compacted({ conversation, report, events }: Page): void {
  if (conversation.justCompacted) return;
  conversation.justCompacted = true;
  conversation.contextTokens = report.details?.contextTokens;
  events.push({ kind: "context.compacted", origin: "agent" });
}

function end(page: Page, { crashed = false }: SignalOf<"ended">): void {
  if (page.conversation.endedAt !== undefined) return;
  abandonTurn(page);
  endWaits(page);
  Object.assign(page.conversation, { endedAt: page.now, crashed, wokenAt: undefined });
  page.events.push({ kind: "conversation.ended", origin: "agent", data: { crashed } });
}
