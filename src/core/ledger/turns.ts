import type { TurnOutcome } from "../agent.ts";
import { type EndingKind, isRunning, NOTHING_SPENT, type Turn, threadTag } from "../conversation.ts";
import { digest } from "../digest.ts";
import type { Origin } from "../event.ts";
import { isOwnMessage } from "../message.ts";
import { emit, type Page, type SignalOf } from "./page.ts";
import { endOwnWaits, endWaits } from "./waits.ts";

const TURNS_REMEMBERED = 20;

/** The one place that decides how a turn ended. */
export function outcomeOfStop({ reason = "", failed }: SignalOf<"stop">): TurnOutcome {
  if (/interrupt|cancel|abort/i.test(reason)) return "interrupted";
  return failed ? "failed" : "completed";
}

export function prompt(page: Page, { text, from, steers }: SignalOf<"prompt">): void {
  const { conversation, report, now } = page;
  const { turn: before, wokenAt, lastSeenAt } = conversation;
  const expected = wokenAt !== undefined || (isRunning(conversation) && Boolean(before?.continued));
  const own = from === "tactful" || isOwnMessage(text, expected);
  // What a host sends in the wake of our turn, such as its subagent's result, is still our doing.
  const byHost: Origin = before?.origin === "nudge" ? "nudge" : "agent";
  const origin = own ? "nudge" : from === "host" ? byHost : "person";

  const joins = isRunning(conversation) && (steers || before?.id === report.turn || (own && before?.continued));
  if (!joins) abandonTurn(page);
  const turn = joins && before ? before : openTurn(page, origin);
  if (own) {
    page.received = true;
    conversation.wokenAt = undefined;
    if (!joins || turn.continued) turn.origin = "nudge";
    // This wake was already on its way when the agent was told to stop, so its turn is cancelled too.
    if (conversation.halted && before?.cancelled) turn.cancelled = true;
  } else if (origin === "person") {
    Object.assign(conversation, { halted: false, spent: NOTHING_SPENT, prompts: conversation.prompts + 1 });
    conversation.thread = threadTag(text.slice(0, 500));
    if (report.at === undefined) conversation.doubt = undefined;
    // Nobody can type a prompt while a dialog is open, be it a subagent's.
    if (!joins) endWaits(page);
    // A subagent that fails may never report its end.
    if (!joins) conversation.subagents = undefined;
    Object.assign(turn, { origin, cancelled: undefined });
    page.boundary = "prompt";
  }
  conversation.justCompacted = undefined;
  page.events.push({
    id: report.turn && `${conversation.id}/${report.turn}/${digest(text)}`,
    kind: "prompt.submitted",
    origin,
    turn: turn.id,
    data: { length: text.length, idleMs: before && Math.max(0, now - lastSeenAt) },
    content: { prompt: text },
  });
}

export function stop(page: Page, signal: SignalOf<"stop">, ending: EndingKind): void {
  const outcome = outcomeOfStop(signal);
  const { id, cancelled } = page.conversation.turn ?? {};
  if (outcome === "interrupted" || (cancelled && (page.report.turn ?? id) === id)) {
    interrupt(page);
    return;
  }
  const reply = signal.reply && digest(signal.reply);
  const hasSaidMore = signal.continued !== false && reply && reply !== page.conversation.turn?.reply;
  const turn = hasSaidMore ? workingTurn(page) : reportedTurn(page);
  // Any other second stop is a repeat, or a result that raced in after an interrupt. Only news of a failure counts.
  if (!turn || (turn.outcome && !(turn.outcome === "completed" && outcome === "failed"))) return;
  if (turn.continued && signal.continued === false) return;
  if (signal.continued) turn.origin = "nudge";
  turn.ending = turn.askedByTool ? "blocked" : ending;
  turn.asked ||= turn.ending !== "done";
  const { backgroundWork = page.conversation.subagents?.length ? true : undefined } = signal;
  Object.assign(turn, { reply, backgroundWork, failure: signal.failure });
  closeTurn(page, turn, outcome, { reply: signal.reply });
  page.received = true;
  page.boundary = "stop";
}

export function interrupt(page: Page): void {
  const turn = reportedTurn(page);
  // Both the host and its adapter may confirm an order, and the person may have spoken since the first.
  if (!turn || (turn.cancelled && turn.outcome === "interrupted")) return;
  endWaits(page);
  if (turn.outcome !== "interrupted") closeTurn(page, turn, "interrupted");
  page.conversation.halted = true;
  page.conversation.wokenAt = undefined;
  page.interrupted = true;
}

/** The turn of a report that shows work. Someone else's hook can continue one that we saw end, which reopens it. */
export function workingTurn(page: Page): Turn | undefined {
  const turn = reportedTurn(page);
  const isOver = page.conversation.endedAt !== undefined;
  if (turn?.outcome !== "completed" || isOver || (page.report.at ?? Infinity) < (turn.endedAt ?? 0)) return turn;
  Object.assign(turn, { outcome: undefined, backgroundWork: undefined });
  if (!turn.askedByTool) Object.assign(turn, { asked: undefined, ending: undefined });
  emit(page, { kind: "turn.resumed" });
  return turn;
}

/** The turn that the report is about; undefined if a later one has begun. A turn whose prompt we missed is opened. */
export function reportedTurn(page: Page): Turn | undefined {
  const { turn, earlierTurns, halted, wokenAt, endedAt } = page.conversation;
  const id = page.report.turn;
  if (turn && (id === undefined || id === turn.id)) return turn;
  if (endedAt !== undefined || earlierTurns.some((earlier) => earlier.id === id)) return undefined;
  abandonTurn(page);
  page.conversation.halted = halted;
  return openTurn(page, wokenAt === undefined ? "agent" : "nudge");
}

/** A turn with no end event counts as interrupted. */
export function abandonTurn(page: Page): void {
  const { turn } = page.conversation;
  if (!turn || turn.outcome) return;
  closeTurn(page, turn, "interrupted", { inferred: true });
  page.conversation.halted = true;
  page.interrupted = true;
}

function openTurn({ conversation, report, now }: Page, origin: Origin): Turn {
  const { turn: last, earlierTurns } = conversation;
  if (last)
    conversation.earlierTurns = [{ id: last.id, outcome: last.outcome }, ...earlierTurns].slice(0, TURNS_REMEMBERED);
  const id = report.turn ?? digest([last?.id, now]);
  const jobStartedAt = origin !== "person" && last?.backgroundWork ? (last.jobStartedAt ?? last.startedAt) : undefined;
  conversation.turn = { id, origin, startedAt: now, jobStartedAt, toolCalls: 0, toolsRunning: 0 };
  if (origin === "nudge") conversation.wokenAt = undefined;
  return conversation.turn;
}

export function closeTurn(
  page: Page,
  turn: Turn,
  outcome: TurnOutcome,
  { reply, inferred = false }: { reply?: string; inferred?: boolean } = {},
): void {
  endOwnWaits(page);
  Object.assign(turn, { outcome, endedAt: page.now, toolsRunning: 0 });
  const durationMs = Math.max(0, (inferred ? page.conversation.lastSeenAt : page.now) - turn.startedAt);
  const { toolCalls, asked = false, ending, failure } = turn;
  const data = { outcome, durationMs, toolCalls, asked, inferred, ending, failure };
  emit(page, { kind: "turn.ended", turn: turn.id, subagent: undefined, data, content: { reply } });
}
