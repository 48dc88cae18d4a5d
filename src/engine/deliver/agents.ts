import { type AgentReply, type AgentReport, heldCallOf } from "../../core/agent.ts";
import { type Conversation, stateOf } from "../../core/conversation.ts";
import { HOUR, isWithin } from "../../core/duration.ts";
import type { Boundary, LedgerStep } from "../../core/ledger/index.ts";
import type { Message, Nudge, Order } from "../../core/nudge.ts";
import type { Base, Unit } from "../base.ts";
import type { Checks } from "../checks/checks.ts";
import { Doubts } from "../intake/doubts.ts";
import { book, bookReport } from "../intake/reports.ts";
import { atMost, LONGEST_WAIT_FOR_RULES, Pending } from "../waiting.ts";
import { Continuations } from "./continuations.ts";
import { Feedback, LONGEST_HOLD } from "./feedback.ts";
import { Handover } from "./handover.ts";
import { releaseHeld } from "./inbox.ts";
import { CONFIRM_WITHIN, INTERRUPT_GRACE, isIdle } from "./moments.ts";
import { confirm, release, settle } from "./receipts.ts";

export interface ReportOptions {
  /** When the host stops listening. A report that is served later is recorded, and hands nothing over. */
  deadline?: number;
  hasHungUp?(): boolean;
}

/** A conversation whose process is unknown counts as ended after this much silence. */
const LONGEST_ABSENCE = 12 * HOUR;
/** This long before its deadline, a host is told that its reply is held. */
const TIME_TO_ANSWER = 250;

/** The engine's side of every conversation: reports come in, and nudges go out at safe boundaries. */
export class Agents {
  readonly doubts: Doubts;
  readonly #continuations: Continuations;
  readonly #base: Base;
  readonly #checks: Checks;
  readonly #feedback: Feedback;
  readonly #graceTimers = new Map<string, () => void>();

  constructor(base: Base, checks: Checks) {
    this.#base = base;
    this.#checks = checks;
    this.#feedback = new Feedback(base, checks);
    this.#continuations = new Continuations(base, checks);
    this.doubts = new Doubts(base, (report) => this.#record(report));
  }

  /** Resolves once the report, and whatever the reply hands over, is on disk. */
  report(report: AgentReport, { deadline = Infinity, hasHungUp }: ReportOptions = {}): Promise<AgentReply> {
    const { store, clock } = this.#base;
    const reply = store.db.durably(async () => {
      const waitUntil = Math.min(clock.now() + LONGEST_WAIT_FOR_RULES, deadline);
      const answerBy = deadline - TIME_TO_ANSWER;
      const holdUntil = clock.now() + LONGEST_HOLD;
      const call = report.signal.type === "tool.finished" ? this.#feedback.waitFor(report) : undefined;
      const awaited = call ?? new Pending();
      this.doubts.beforePrompt(report);
      const step = this.#record(report, awaited);
      if (!step?.boundary) return {};
      const { id, turn } = step.conversation;
      const hold = call ?? new Pending();
      if (call || step.boundary === "stop") this.#feedback.recheck(step.conversation, hold, call);
      if (!call) {
        this.#recheckStanding(id, awaited);
        if (step.boundary === "prompt" || step.boundary === "stop") {
          for (const nudge of store.nudges.withStatus("queued", id))
            this.#continuations.isFresh(nudge, step.conversation, awaited);
        }
        if (!awaited.isEmpty) await atMost(waitUntil - clock.now(), awaited.settled(), clock);
      }
      if (!hold.isEmpty) await atMost(Math.min(holdUntil, answerBy) - clock.now(), hold.settled(), clock);
      const isTooLate = clock.now() > deadline || hasHungUp?.();
      if (!isTooLate && !hold.isEmpty && answerBy < holdUntil) {
        this.#feedback.keepHolding(id, heldCallOf(report), hold, holdUntil - clock.now());
        return { held: true } as const;
      }
      if (step.boundary === "stop" && this.#continuations.holding(id)) return { held: true } as const;
      if (isTooLate) return {};
      if (step.boundary === "stop") this.doubts.resolve(id);
      // The person may have pressed Esc, or prompted again, while the rules ran.
      const isStillThere = ({ turn: latest }: Conversation): boolean =>
        latest?.id === turn?.id && latest?.outcome === turn?.outcome;
      return this.#handOver(id, step.boundary, isStillThere, call);
    });
    reply.catch(() => this.doubts.writeFailed());
    return reply;
  }

  /** Waits, no longer than this, while the reply to a call's result or, without a call, to a stop is held. */
  async whileHeld(id: string, call: string | undefined, longest: number): Promise<void> {
    const holding = this.#feedback.holding(id, call) ?? (call === undefined && this.#continuations.holding(id));
    if (holding) await atMost(longest, holding, this.#base.clock);
  }

  /** The reply that was held. */
  takeHeld(id: string, call?: string): Promise<AgentReply> {
    return this.#base.store.db.durably((): AgentReply => {
      if (this.#feedback.holding(id, call)) return { held: true };
      const hold = this.#feedback.endHold(id, call);
      if (call !== undefined) return hold ? this.#handOver(id, "mid-turn", ({ turn }) => !turn?.outcome, hold) : {};
      if (this.#continuations.holding(id)) return { held: true };
      this.doubts.resolve(id);
      return this.#handOver(id, "stop", ({ turn, endedAt }) => turn?.outcome === "completed" && endedAt === undefined);
    });
  }

  /** What an idle conversation is due now. */
  take(id: string): Promise<AgentReply> {
    const { store, clock } = this.#base;
    const isReady = (conversation: Conversation | undefined): boolean =>
      !!conversation && isIdle(conversation, clock.now()) && !this.doubts.isCatchingUp;
    return store.db.durably(async () => {
      if (!this.doubts.isCatchingUp) this.doubts.resolve(id);
      if (!isReady(store.conversations.get(id))) return {};
      const awaited = new Pending();
      this.#recheckStanding(id, awaited, ({ moment }) => moment !== "next-prompt");
      if (!awaited.isEmpty) await awaited.settled();
      return this.#handOver(id, "idle", isReady);
    });
  }

  confirm(handover: string): Promise<void> {
    return this.#settle(handover, (message, unit) => confirm(this.#base, unit, message));
  }

  /** The hand-over did not reach the host. */
  release(handover: string): Promise<void> {
    return this.#settle(handover, (message) => this.#release(message));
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
    const { store, machine, write } = this.#base;
    for (const { host, session, pid, pidStarted, lastSeenAt } of this.list()) {
      const isGone = pid === undefined ? now - lastSeenAt > LONGEST_ABSENCE : !machine.isAlive(pid, pidStarted);
      if (isGone) this.#record({ host, session, signal: { type: "ended", crashed: pid !== undefined } });
    }
    for (const message of store.nudges.withStatus("handed")) {
      const conversation = store.conversations.get(message.route.conversation);
      // A running turn confirms with its next sign of life, however long the model takes.
      if (
        isWithin(message.updatedAt, CONFIRM_WITHIN, now) ||
        (conversation && stateOf(conversation, now) === "working")
      )
        continue;
      write(() => this.#release(message));
    }
  }

  /** A grace that was running when Tactful stopped still needs its end announced. */
  resume(): void {
    this.doubts.started();
    const now = this.#base.clock.now();
    for (const { id, turn } of this.list())
      if (isWithin(turn?.endedAt, INTERRUPT_GRACE, now)) this.#offerAfterGrace(id);
  }

  close(): void {
    this.doubts.close();
    for (const cancel of this.#graceTimers.values()) cancel();
  }

  #record(report: AgentReport, awaited?: Pending): LedgerStep | undefined {
    this.doubts.bookGap();
    return this.#base.write((unit) => {
      const step = bookReport(this.#base, report, unit.now);
      if (!step) return undefined;
      const { id, project, thread } = step.conversation;
      const has = (...kinds: string[]): boolean => step.events.some(({ kind }) => kinds.includes(kind));
      settle(this.#base, unit, step);
      if (has("prompt.submitted", "conversation.ended")) this.#feedback.forgetEarlierTurns(step.conversation);
      for (const event of step.events) unit.emit(event, { origin: "agent", project, conversation: id, thread });
      if (has("turn.ended", "conversation.ended")) releaseHeld(this.#base, unit.now);
      if (has("turn.ended", "context.compacted", "conversation.started")) this.#offerAfterGrace(id);
      return step;
    }, awaited);
  }

  #recheckStanding(id: string, awaited: Pending, isDue: (nudge: Message | Order) => boolean = () => true): void {
    const round = new Map();
    for (const nudge of this.#base.store.nudges.withStatus("queued", id)) {
      const isTimer = this.#base.registry.find(nudge.route.project, nudge.rule)?.trigger === "timer";
      if (isTimer && isDue(nudge)) awaited.add(this.#checks.recheck(nudge, round));
    }
  }

  #handOver(
    id: string,
    boundary: Boundary,
    isStillThere: (conversation: Conversation) => boolean,
    call?: Pending,
  ): AgentReply {
    const { store, write } = this.#base;
    const queued = store.nudges.withStatus("queued", id);
    const conversation = queued.length > 0 ? store.conversations.get(id) : undefined;
    if (!conversation || !isStillThere(conversation)) return {};
    return write((unit) =>
      new Handover(this.#base, unit, conversation, boundary, this.#continuations).from(
        this.#feedback.sift(queued, conversation, call),
      ),
    );
  }

  #settle(handover: string, settleOne: (message: Nudge<Message>, unit: Unit) => void): Promise<void> {
    return this.#base.writeDurably((unit) => {
      for (const message of this.#base.store.nudges.withStatus("handed"))
        if (message.handover === handover) settleOne(message, unit);
    });
  }

  #release(message: Nudge<Message>): void {
    release(this.#base, message);
    book(this.#base, message.route.conversation, { type: "not woken" });
  }

  #offerAfterGrace(conversation: string): void {
    this.#graceTimers.get(conversation)?.();
    // A timer can fire a moment before the clock agrees that the grace is over.
    const cancel = this.#base.clock.after(INTERRUPT_GRACE + 10, () => {
      this.#graceTimers.delete(conversation);
      this.#base.bulletins.send({ type: "agent", conversation });
    });
    this.#graceTimers.set(conversation, cancel);
  }
}
