import { type AgentReport, conversationId, NO_ABILITIES, type Signal, type TurnOutcome } from "./agent.ts";
import { type Conversation, type EndingKind, NOTHING_SPENT, type Turn, threadTag } from "./conversation.ts";
import { digest } from "./digest.ts";
import { doubtAfter } from "./doubt.ts";
import type { EventDraft, Origin } from "./event.ts";
import { isOwnMessage } from "./message.ts";
import { toolCallOf } from "./tool-call.ts";

/** A point at which a host takes something from Tactful. */
export type Boundary = "prompt" | "stop" | "idle" | "compacting" | "mid-turn";

/** What one report changed. */
export interface LedgerStep {
  conversation: Conversation;
  events: EventDraft[];
  boundary?: Boundary;
  /** A turn was interrupted: what waits for this conversation is cancelled, before the events are looked at. */
  interrupted?: boolean;
  /** The model is at work on whatever was handed over last. */
  received?: boolean;
}

type SignalOf<Type extends Signal["type"]> = Extract<Signal, { type: Type }>;

const TURNS_REMEMBERED = 20;
const REPORTS_REMEMBERED = 40;
const NO_SIGN_OF_LIFE: readonly Signal["type"][] = ["update", "gap", "vouched"];

/** The one place that decides how a turn ended. */
function outcomeOfStop({ reason = "", failed }: SignalOf<"stop">): TurnOutcome {
  if (/interrupt|cancel|abort/i.test(reason)) return "interrupted";
  return failed ? "failed" : "completed";
}

/** Applies a host's report to what is known of its conversation. It changes no argument. */
export function advance(
  previous: Conversation | undefined,
  report: AgentReport,
  now: number,
  ending: EndingKind = "done",
): LedgerStep {
  const { id, at } = report;
  if (id && previous?.reports?.includes(id)) return { conversation: { ...previous }, events: [] };
  const { step } = new Ledger(previous, report, Math.min(at ?? now, now), ending);
  if (id) step.conversation.reports = [id, ...(previous?.reports ?? [])].slice(0, REPORTS_REMEMBERED);
  return at === undefined ? step : { ...step, boundary: undefined };
}

class Ledger {
  readonly step: LedgerStep;
  readonly #conversation: Conversation;
  readonly #report: AgentReport;
  readonly #now: number;
  readonly #ending: EndingKind;

  constructor(previous: Conversation | undefined, report: AgentReport, now: number, ending: EndingKind) {
    const { host, session, signal } = report;
    const known = previous && { ...previous, turn: previous.turn && { ...previous.turn } };
    this.#conversation = known ?? {
      id: conversationId(report),
      host,
      session,
      abilities: NO_ABILITIES,
      startedAt: now,
      lastSeenAt: now,
      prompts: 0,
      earlierTurns: [],
      halted: false,
      spent: NOTHING_SPENT,
    };
    this.#report = report;
    this.#now = now;
    this.#ending = ending;
    this.step = { conversation: this.#conversation, events: [] };

    if (report.replayed) this.#replay(signal);
    else if (report.subagent) this.#subagent(signal);
    else {
      this.#start(previous);
      this.#absorbDetails();
      this.#conversation.doubt = doubtAfter(this.#conversation, report);
      this.#apply(signal);
    }
    if (!NO_SIGN_OF_LIFE.includes(signal.type)) this.#conversation.lastSeenAt = now;
  }

  #absorbDetails(): void {
    const { abilities, details = {} } = this.#report;
    const given = Object.entries(details).filter(([, value]) => value !== undefined);
    Object.assign(this.#conversation, Object.fromEntries(given));
    this.#conversation.abilities = { ...this.#conversation.abilities, ...abilities };
  }

  /** Not every host announces a start or a resume, so a first sign of life stands in for one. */
  #start(previous: Conversation | undefined): void {
    const { signal, details } = this.#report;
    const conversation = this.#conversation;
    const announced = signal.type === "started" && signal.source !== "compact" ? signal.source : undefined;
    if (previous?.endedAt !== undefined) {
      if (!announced && signal.type !== "prompt") return;
    } else if (previous) {
      const isSameProcess = details?.pid === previous.pid && details?.pidStarted === previous.pidStarted;
      if (!announced || !previous.turn || (details?.pid !== undefined && isSameProcess)) return;
    }
    const afterCrash = Boolean(conversation.crashed) || this.#isRunning();
    this.#abandonTurn();
    // Whatever process held it before is gone or irrelevant.
    for (const key of ["endedAt", "crashed", "pid", "pidStarted", "resends", "tmux"] as const) delete conversation[key];
    const source = announced ?? (previous ? "resume" : "startup");
    this.step.events.push({ kind: "conversation.started", origin: "agent", data: { source, afterCrash } });
  }

  #apply(signal: Signal): void {
    if (signal.type === "prompt") this.#prompt(signal);
    else if (signal.type === "stop") this.#stop(signal);
    else if (signal.type === "interrupt") this.#interrupt();
    else if (signal.type === "permission") this.#permission(signal);
    else if (signal.type === "tool.started" || signal.type === "tool.finished") this.#tool(signal);
    else if (signal.type === "ended") this.#end(signal);
    else if (signal.type === "compacting") this.#compacting(signal);
    else if (signal.type === "compacted" || (signal.type === "started" && signal.source === "compact")) {
      this.#compacted();
    }
    if ("takesContext" in signal && signal.takesContext && this.#isRunning()) this.step.boundary = "mid-turn";
  }

  #prompt({ text, from, steers }: SignalOf<"prompt">): void {
    const conversation = this.#conversation;
    const { turn: before, wokenAt, lastSeenAt } = conversation;
    const expected = wokenAt !== undefined || (this.#isRunning() && Boolean(before?.continued));
    const own = from === "tactful" || isOwnMessage(text, expected);
    // What a host sends in the wake of our turn, such as its subagent's result, is still our doing.
    const byHost: Origin = before?.origin === "nudge" ? "nudge" : "agent";
    const origin = own ? "nudge" : from === "host" ? byHost : "person";

    const joins = this.#isRunning() && (steers || before?.id === this.#report.turn || (own && before?.continued));
    if (!joins) this.#abandonTurn();
    const turn = joins && before ? before : this.#openTurn(origin);
    if (own) {
      this.step.received = true;
      conversation.wokenAt = undefined;
      if (!joins || turn.continued) turn.origin = "nudge";
    } else if (origin === "person") {
      Object.assign(conversation, { halted: false, spent: NOTHING_SPENT, prompts: conversation.prompts + 1 });
      conversation.thread = threadTag(text.slice(0, 500));
      if (this.#report.at === undefined) conversation.doubt = undefined;
      turn.origin = "person";
      this.step.boundary = "prompt";
    }
    conversation.justCompacted = undefined;
    this.step.events.push({
      id: this.#report.turn && `${conversation.id}/${this.#report.turn}/${digest(text)}`,
      kind: "prompt.submitted",
      origin,
      turn: turn.id,
      data: { length: text.length, idleMs: before && Math.max(0, this.#now - lastSeenAt) },
      content: { prompt: text },
    });
  }

  #stop(signal: SignalOf<"stop">): void {
    const outcome = outcomeOfStop(signal);
    if (outcome === "interrupted") {
      this.#interrupt();
      return;
    }
    const turn = this.#reportedTurn();
    // A second stop is a repeat, or a result that raced in after an interrupt. Only news of a failure counts.
    if (!turn || (turn.outcome && !(turn.outcome === "completed" && outcome === "failed"))) return;
    if (turn.continued && signal.continued === false) return;
    if (signal.continued) turn.origin = "nudge";
    if (turn.ending !== "blocked") turn.ending = this.#ending;
    turn.asked ||= turn.ending !== "done";
    turn.backgroundWork = signal.backgroundWork;
    this.#closeTurn(turn, outcome, { reply: signal.reply });
    this.step.received = true;
    this.step.boundary = "stop";
  }

  #interrupt(): void {
    const turn = this.#reportedTurn();
    if (!turn) return;
    if (turn.outcome !== "interrupted") this.#closeTurn(turn, "interrupted");
    this.#conversation.halted = true;
    this.#conversation.wokenAt = undefined;
    this.step.interrupted = true;
  }

  #permission({ tool, ...signal }: SignalOf<"permission">): void {
    const turn = this.#report.subagent ? this.#conversation.turn : this.#reportedTurn();
    if (turn && !turn.outcome) turn.awaitsPermission = true;
    else if (!this.#report.subagent) return;
    const call = tool === undefined ? undefined : toolCallOf({ tool, ...signal }, this.#report.cwd);
    const content = { call, command: signal.command, input: signal.input };
    this.#emit({ kind: "permission.requested", data: { tool, kind: call?.kind }, content });
  }

  #tool(signal: SignalOf<"tool.started" | "tool.finished">): void {
    const turn = this.#reportedTurn();
    // Someone else's hook can continue a turn that we saw end.
    if (turn?.outcome === "completed" && signal.type === "tool.started") turn.outcome = undefined;
    if (turn && !turn.outcome) {
      turn.awaitsPermission = undefined;
      turn.toolsRunning = Math.max(0, turn.toolsRunning + (signal.type === "tool.started" ? 1 : -1));
      if (signal.type === "tool.finished") turn.toolCalls++;
      this.#conversation.justCompacted = undefined;
      this.step.received = signal.type === "tool.started" || !turn.continued;
    }
    if (signal.type === "tool.finished") this.#toolFinished(signal);
  }

  #toolFinished(signal: SignalOf<"tool.finished">): void {
    const { tool, ok, exit, input, output, todos } = signal;
    const turn = this.#report.turn ?? this.#conversation.turn?.id;
    const id = signal.call && `${this.#conversation.id}/${turn}/${this.#report.subagent ?? ""}/${signal.call}`;
    // A shell that keeps its folder reports where the command left it. It began where the conversation last was.
    const began = this.#report.subagent ? undefined : this.#conversation.cwd;
    const call = toolCallOf(signal, began ?? this.#report.cwd);
    const content = { call, command: exit === "pending" ? undefined : signal.command, input, output, todos };
    this.#emit({ id, kind: "tool.finished", data: { tool, kind: call.kind, ok, exit }, content });
  }

  #compacting({ trigger }: SignalOf<"compacting">): void {
    this.#conversation.justCompacted = undefined;
    this.step.boundary = "compacting";
    this.step.events.push({ kind: "context.compacting", origin: "agent", data: { trigger } });
  }

  #compacted(): void {
    if (this.#conversation.justCompacted) return;
    this.#conversation.justCompacted = true;
    this.#conversation.contextTokens = this.#report.details?.contextTokens;
    this.step.events.push({ kind: "context.compacted", origin: "agent" });
  }

  #end({ crashed = false }: SignalOf<"ended">): void {
    if (this.#conversation.endedAt !== undefined) return;
    this.#abandonTurn();
    Object.assign(this.#conversation, { endedAt: this.#now, crashed, wokenAt: undefined });
    this.step.events.push({ kind: "conversation.ended", origin: "agent", data: { crashed } });
  }

  /** A subagent's work is real, but its prompts and stops are not the conversation's. */
  #subagent(signal: Signal): void {
    if (signal.type === "permission") this.#permission(signal);
    if (signal.type !== "tool.finished") return;
    if (this.#conversation.turn) this.#conversation.turn.awaitsPermission = undefined;
    this.#toolFinished(signal);
  }

  /** History is told to the rules, and leaves the ledger as it is. */
  #replay(signal: Signal): void {
    if (signal.type === "prompt") {
      this.#emit({ kind: "prompt.submitted", data: { length: signal.text.length }, content: { prompt: signal.text } });
    } else if (signal.type === "tool.finished") {
      this.#toolFinished({ ...signal, call: undefined });
    } else if (signal.type === "stop") {
      const data = { outcome: outcomeOfStop(signal), durationMs: 0, toolCalls: 0, asked: false, inferred: false };
      this.#emit({ kind: "turn.ended", data, content: { reply: signal.reply } });
    }
  }

  /** The turn that the report is about; undefined if a later one has begun. A turn whose prompt we missed is opened. */
  #reportedTurn(): Turn | undefined {
    const { turn, earlierTurns, halted, wokenAt, endedAt } = this.#conversation;
    const id = this.#report.turn;
    if (turn && (id === undefined || id === turn.id)) return turn;
    if (endedAt !== undefined || earlierTurns.some((earlier) => earlier.id === id)) return undefined;
    this.#abandonTurn();
    this.#conversation.halted = halted;
    return this.#openTurn(wokenAt === undefined ? "agent" : "nudge");
  }

  #isRunning(): boolean {
    return this.#conversation.turn !== undefined && !this.#conversation.turn.outcome;
  }

  #openTurn(origin: Origin): Turn {
    const conversation = this.#conversation;
    const { turn: last, earlierTurns } = conversation;
    if (last)
      conversation.earlierTurns = [{ id: last.id, outcome: last.outcome }, ...earlierTurns].slice(0, TURNS_REMEMBERED);
    const id = this.#report.turn ?? digest([last?.id, this.#now]);
    conversation.turn = { id, origin, startedAt: this.#now, toolCalls: 0, toolsRunning: 0 };
    if (origin === "nudge") conversation.wokenAt = undefined;
    return conversation.turn;
  }

  /** A turn with no end event counts as interrupted. */
  #abandonTurn(): void {
    const { turn } = this.#conversation;
    if (!turn || turn.outcome) return;
    this.#closeTurn(turn, "interrupted", { inferred: true });
    this.#conversation.halted = true;
    this.step.interrupted = true;
  }

  #closeTurn(
    turn: Turn,
    outcome: TurnOutcome,
    { reply, inferred = false }: { reply?: string; inferred?: boolean } = {},
  ): void {
    Object.assign(turn, { outcome, endedAt: this.#now, toolsRunning: 0, awaitsPermission: undefined });
    const durationMs = Math.max(0, (inferred ? this.#conversation.lastSeenAt : this.#now) - turn.startedAt);
    const data = { outcome, durationMs, toolCalls: turn.toolCalls, asked: Boolean(turn.asked), inferred };
    this.#emit({ kind: "turn.ended", turn: turn.id, data, content: { reply } });
  }

  /** Adds an event of the agent's, in the name of whoever caused its turn. */
  #emit(event: EventDraft): void {
    const { turn, thread } = this.#conversation;
    const { replayed, subagent } = this.#report;
    const origin = replayed ? "replay" : turn?.origin === "nudge" ? "nudge" : "agent";
    const turnId = subagent ? turn?.id : (this.#report.turn ?? turn?.id);
    this.step.events.push({ origin, turn: replayed ? undefined : turnId, thread, subagent, ...event });
  }
}
