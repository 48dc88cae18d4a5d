import { resolve } from "node:path";
import { type AgentReply, type AgentReport, conversationId } from "../../core/agent.ts";
import { type Conversation, stateOf } from "../../core/conversation.ts";
import { HOUR, isWithin } from "../../core/duration.ts";
import type { EventDraft } from "../../core/event.ts";
import { advance, type Boundary, type LedgerStep } from "../../core/ledger.ts";
import type { Nudge } from "../../core/nudge.ts";
import type { Base } from "../base.ts";
import { atMost } from "../checks/deadline.ts";
import { type Dispatcher, Pending } from "../checks/dispatcher.ts";
import type { Intake } from "../intake/intake.ts";
import { Handover } from "./handover.ts";
import type { Inbox } from "./inbox.ts";
import { CONFIRM_WITHIN, INTERRUPT_GRACE, isIdle } from "./moments.ts";
import { Receipts } from "./receipts.ts";

export interface ReportOptions {
  /** When the host stops listening. A report that is served later is recorded, and hands nothing over. */
  deadline?: number;
  /** Aborted when the host has hung up. */
  signal?: AbortSignal;
}

const LONGEST_WAIT_FOR_RULES = 300;
/** A conversation whose process is unknown counts as ended after this much silence. */
const LONGEST_ABSENCE = 12 * HOUR;
const MOST_FILES = 200;

/** The engine's side of every conversation: it keeps the ledger, and hands nudges over at safe boundaries. */
export class Agents {
  readonly #base: Base;
  readonly #intake: Intake;
  readonly #dispatcher: Dispatcher;
  readonly #inbox: Inbox;
  readonly #receipts: Receipts;
  readonly #graceTimers = new Map<string, () => void>();

  constructor(base: Base, intake: Intake, dispatcher: Dispatcher, inbox: Inbox) {
    this.#base = base;
    this.#intake = intake;
    this.#dispatcher = dispatcher;
    this.#inbox = inbox;
    this.#receipts = new Receipts(base);
  }

  /** Resolves once the report, and whatever the reply hands over, is on disk. */
  report(report: AgentReport, { deadline = Infinity, signal }: ReportOptions = {}): Promise<AgentReply> {
    const { store, clock } = this.#base;
    return store.db.durably(async () => {
      const waitUntil = Math.min(clock.now() + LONGEST_WAIT_FOR_RULES, deadline);
      const awaited = new Pending();
      const step = this.#record(report, awaited);
      if (!step?.boundary) return {};
      const { id, turn } = step.conversation;
      // Tool calls come by the hundred, so they take only what is ready.
      if (report.signal.type !== "tool.finished") {
        this.#recheckStanding(id, awaited);
        if (!awaited.isEmpty) await atMost(waitUntil - clock.now(), awaited.settled(), clock);
      }
      if (clock.now() > deadline || signal?.aborted) return {};
      // The person may have pressed Esc, or prompted again, while the rules ran.
      return this.#handOver(
        id,
        step.boundary,
        (now) => now.turn?.id === turn?.id && now.turn?.outcome === turn?.outcome,
      );
    });
  }

  /** What an idle conversation is due now. */
  take(id: string): Promise<AgentReply> {
    const { store, clock } = this.#base;
    const isReady = (conversation: Conversation | undefined): boolean =>
      !!conversation && isIdle(conversation, clock.now());
    return store.db.durably(async () => {
      if (!isReady(store.conversations.get(id))) return {};
      const awaited = new Pending();
      this.#recheckStanding(id, awaited, ({ moment }) => moment !== "next-prompt");
      if (!awaited.isEmpty) await awaited.settled();
      return this.#handOver(id, "idle", isReady);
    });
  }

  confirm(handover: string): Promise<void> {
    return this.#base.store.db.durably(() =>
      this.#intake.transact((emit, now) => this.#receipts.confirm(this.#handedIn(handover), now, emit)),
    );
  }

  /** The hand-over did not reach the host. */
  release(handover: string): Promise<void> {
    return this.#base.store.db.durably(() =>
      this.#intake.transact((_, now) => this.#release(this.#handedIn(handover), now)),
    );
  }

  /** Those that have not ended, the most recently active first. */
  list(): Conversation[] {
    return this.#base.store.conversations.live();
  }

  get(id: string): Conversation | undefined {
    return this.#base.store.conversations.get(id);
  }

  /** Ends conversations whose host is gone, and gives up on hand-overs that nobody confirmed. */
  sweep(now: number): void {
    const { store, machine } = this.#base;
    for (const { host, session, pid, lastSeenAt } of this.list()) {
      const isGone = pid === undefined ? now - lastSeenAt > LONGEST_ABSENCE : !machine.isAlive(pid);
      if (isGone) this.#record({ host, session, signal: { type: "ended", crashed: pid !== undefined } });
    }
    // A running turn confirms with its next sign of life, however long the model takes.
    const lost = store.nudges.withStatus("handed").filter(({ updatedAt, route }) => {
      const conversation = store.conversations.get(route.conversation);
      return !isWithin(updatedAt, CONFIRM_WITHIN, now) && (!conversation || stateOf(conversation, now) !== "working");
    });
    this.#release(lost, now);
  }

  /** Tells adapters to ask again, since something that held a nudge may have changed. */
  offerQueued(): void {
    const { store, notices } = this.#base;
    for (const conversation of store.nudges.conversationsWithQueued()) notices.send({ type: "agent", conversation });
  }

  /** A grace that was running when Tactful stopped still needs its end announced. */
  resume(): void {
    const now = this.#base.clock.now();
    for (const { id, turn } of this.list())
      if (isWithin(turn?.endedAt, INTERRUPT_GRACE, now)) this.#offerAfterGrace(id);
  }

  close(): void {
    for (const cancel of this.#graceTimers.values()) cancel();
  }

  #record(report: AgentReport, awaited?: Pending): LedgerStep | undefined {
    const { store, machine, notices } = this.#base;
    return this.#intake.transact((emit, now) => {
      const previous = store.conversations.get(conversationId(report));
      const step = advance(previous, report, now);
      if (step.events.some(({ id }) => id && store.events.has(id))) return undefined;

      const { conversation, events } = step;
      if (report.cwd !== undefined && report.cwd !== conversation.cwd && (!report.subagent || !previous)) {
        // An agent that steps out of every project is still at work on the one that it came from.
        Object.assign(conversation, {
          cwd: report.cwd,
          project: machine.projectOf(report.cwd) ?? conversation.project,
        });
      }
      store.conversations.put(conversation);
      const { id, project, thread } = conversation;
      const has = (kind: string): boolean => events.some((event) => event.kind === kind);

      if (step.interrupted) this.#receipts.cancelForInterrupt(conversation, now);
      if (step.received) this.#receipts.confirm(store.nudges.withStatus("handed", id), now, emit);
      if (has("context.compacted")) this.#receipts.cancelCompactions(conversation, now);
      if (has("conversation.ended")) this.#receipts.conversationEnded(conversation, now);
      for (const event of [...this.#filesWritten(report, step), ...events]) {
        emit(event, { origin: "agent", project, conversation: id, thread });
      }
      if (has("turn.ended") || has("conversation.ended")) this.#inbox.releaseHeld(now);
      if (has("turn.ended") || has("context.compacted") || has("conversation.started")) this.#offerAfterGrace(id);
      if (!previous || stateOf(previous, now) !== stateOf(conversation, now)) notices.changed();
      return step;
    }, awaited);
  }

  #filesWritten({ signal, cwd }: AgentReport, { conversation, events }: LedgerStep): EventDraft[] {
    const call = events.find(({ kind }) => kind === "tool.finished");
    if (signal.type !== "tool.finished" || !signal.ok || !call || call.origin === "replay") return [];
    const { origin, turn, subagent } = call;
    return (signal.files ?? []).slice(0, MOST_FILES).map((file) => {
      const path = resolve(cwd ?? conversation.cwd ?? "/", file);
      return {
        kind: "file.written",
        origin,
        turn,
        subagent,
        project: this.#base.machine.projectOf(path),
        data: { path },
      };
    });
  }

  #recheckStanding(id: string, awaited: Pending, isDue: (nudge: Nudge) => boolean = () => true): void {
    const round = new Map();
    for (const nudge of this.#base.store.nudges.withStatus("queued", id)) {
      const isTimer = this.#base.registry.find(nudge.route.project, nudge.rule)?.trigger === "timer";
      if (isTimer && isDue(nudge)) awaited.add(this.#dispatcher.recheck(nudge, round));
    }
  }

  #handOver(id: string, boundary: Boundary, isStillThere: (conversation: Conversation) => boolean): AgentReply {
    const { store } = this.#base;
    const queued = store.nudges.withStatus("queued", id);
    const conversation = queued.length > 0 ? store.conversations.get(id) : undefined;
    if (!conversation || !isStillThere(conversation)) return {};
    return this.#intake.transact((emit, now) => {
      const parent = { origin: "nudge", project: conversation.project, conversation: id } as const;
      return new Handover(this.#base, conversation, now, (event) => emit(event, parent)).at(boundary, queued);
    });
  }

  #handedIn(handover: string): Nudge[] {
    return this.#base.store.nudges.withStatus("handed").filter((nudge) => nudge.handover === handover);
  }

  #release(handed: Nudge[], now: number): void {
    const { conversations } = this.#base.store;
    this.#receipts.release(handed, now);
    for (const { route } of handed) {
      const conversation = conversations.get(route.conversation);
      if (conversation) conversations.put({ ...conversation, wokenAt: undefined });
    }
  }

  #offerAfterGrace(conversation: string): void {
    this.#graceTimers.get(conversation)?.();
    // A timer can fire a moment before the clock agrees that the grace is over.
    const cancel = this.#base.clock.after(INTERRUPT_GRACE + 10, () => {
      this.#graceTimers.delete(conversation);
      this.#base.notices.send({ type: "agent", conversation });
    });
    this.#graceTimers.set(conversation, cancel);
  }
}
