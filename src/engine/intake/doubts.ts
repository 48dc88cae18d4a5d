import { type AgentReport, conversationId } from "../../core/agent.ts";
import type { Clock } from "../../core/clock.ts";
import { isWithin, SECOND } from "../../core/duration.ts";
import { messageOf } from "../../core/errors.ts";
import type { Base } from "../base.ts";
import { drop } from "../decide/transition.ts";
import { bookReport } from "./reports.ts";

/** A timer that fires this late shows that the process, or the machine, stood still. */
const STALL = 400;
/** After a stall, the time for what hosts sent meanwhile to come in. */
const CATCHING_UP = SECOND;

export function noticingStalls(clock: Clock, onStall: () => void): Clock {
  const after: Clock["after"] = (milliseconds, callback) => {
    const due = clock.now() + Math.max(0, milliseconds);
    return clock.after(milliseconds, () => {
      if (clock.now() - due > STALL) onStall();
      callback();
    });
  };
  return { now: () => clock.now(), after };
}

/** Puts conversations in doubt after a gap, and has their hosts end it. */
export class Doubts {
  readonly #base: Base;
  readonly #record: (report: AgentReport) => unknown;
  /** A gap that the ledger does not know of yet. It waits here because a full disk would refuse it. */
  #gap: string | undefined;
  #review: { since: number; wait: number; cancel(): void } | undefined;

  constructor(base: Base, record: (report: AgentReport) => unknown) {
    this.#base = base;
    this.#record = record;
    base.store.db.onLoss(() => this.writeFailed());
  }

  started(): void {
    this.#reviewIn(0, "Tactful was not running for a while");
  }

  stalled(): void {
    this.#reviewIn(CATCHING_UP, "Tactful stood still for a while");
  }

  writeFailed(): void {
    this.#gap = "Tactful could not save for a while";
  }

  get isCatchingUp(): boolean {
    return isWithin(this.#review?.since, this.#review?.wait ?? 0, this.#base.clock.now());
  }

  /** Call it before a conversation is changed, and before anything is handed to one. */
  bookGap(): void {
    const [base, reason] = [this.#base, this.#gap];
    if (reason === undefined) return;
    for (const { host, session } of base.store.conversations.live()) {
      base.write(({ now }) => bookReport(base, { host, session, signal: { type: "gap", reason } }, now));
    }
    this.#gap = undefined;
  }

  /** Asks the host about a conversation that is in doubt. If it cannot tell, the doubt stays. */
  resolve(id: string, isPrompted = false): void {
    this.bookGap();
    const conversation = this.#base.store.conversations.get(id);
    const missed = conversation?.doubt && this.#base.machine.missedIn(conversation, isPrompted);
    if (!conversation || !missed) return;
    for (const report of missed) this.#record(report);
    this.#record({ host: conversation.host, session: conversation.session, signal: { type: "vouched" } });
  }

  /**
   * Call it before a report is booked. The person's prompt ends a doubt, so it is the last chance to learn of an Esc
   * that followed the turn's stop. A turn that has no stop counts as interrupted anyway.
   */
  beforePrompt(report: AgentReport): void {
    const { signal, at, subagent, replayed } = report;
    if (signal.type !== "prompt" || signal.from || at !== undefined || subagent || replayed) return;
    const [base, id] = [this.#base, conversationId(report)];
    const { conversations, nudges } = base.store;
    if (!conversations.get(id)?.turn?.outcome) return;
    this.resolve(id, true);
    const { doubt } = conversations.get(id) ?? {};
    if (!doubt) return;
    base.write(() => {
      for (const nudge of nudges.withStatus("queued", id)) {
        if (nudge.turn !== undefined && !nudge.survivesInterrupt)
          drop(base, nudge, `${doubt.reason}, and cannot tell whether you interrupted the turn`, "doubt");
      }
    });
  }

  close(): void {
    this.#review?.cancel();
  }

  #reviewIn(wait: number, reason: string): void {
    const { clock, store, bulletins, log } = this.#base;
    this.close();
    this.#gap = reason;
    const cancel = clock.after(wait, () => {
      // This timer may itself be late, and so have begun another wait.
      if (this.#review?.cancel !== cancel) return;
      this.#review = undefined;
      try {
        for (const { id } of store.conversations.live()) this.resolve(id);
        bulletins.offerQueued();
      } catch (error) {
        log(`Could not catch up with the agents: ${messageOf(error)}`);
      }
    });
    this.#review = { since: clock.now(), wait, cancel };
  }
}
