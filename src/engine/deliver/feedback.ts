import type { Rule } from "../../compile/rule.ts";
import { type AgentReport, conversationId } from "../../core/agent.ts";
import { type Conversation, outcomeOf } from "../../core/conversation.ts";
import { SECOND } from "../../core/duration.ts";
import { messageOf } from "../../core/errors.ts";
import type { Message, Nudge, Order } from "../../core/nudge.ts";
import type { Awaitable } from "../../core/rule.ts";
import type { Base } from "../base.ts";
import type { Check, CheckOutcome, Checks } from "../checks/checks.ts";
import type { HookWait } from "../checks/dispatcher.ts";
import { drop } from "../decide/transition.ts";
import { atMost, LONGEST_WAIT_FOR_RULES, Pending } from "../waiting.ts";
import { recheck } from "./recheck.ts";

/** How long a `mid_turn` rule may hold a tool's result, or the end of a turn. */
export const LONGEST_HOLD = 5 * SECOND;

type Queued = Nudge<Message | Order>;

/** A check of a tool call that has found something, or still may. */
interface Source {
  check: Check;
  /** Settles when its latest run has. */
  running?: Promise<unknown>;
  /** The turn's count of tool calls when its latest finished recheck began. */
  confirmedAt?: number;
  /** It has outlasted a hold, so later calls wait only briefly for its recheck. */
  isSlow?: boolean;
}

/** Sees to it that a note on a tool call comes with that call's result or, once a recheck has confirmed it, later. */
export class Feedback {
  readonly #base: Base;
  readonly #checks: Checks;
  readonly #sources = new Map<string, Set<Source>>();
  /** By conversation and call: the holds that outlast their host's deadline, until the host has asked again. */
  readonly #held = new Map<string, Map<string | undefined, { hold: Pending; waiting?: Promise<void> }>>();
  /** Rules that do not say `mid_turn`, and whose latest check was too slow to wait for. */
  readonly #laggards = new WeakSet<Rule["check"]>();

  constructor(base: Base, checks: Checks) {
    this.#base = base;
    this.#checks = checks;
  }

  /** What the result of the call in this report is to wait for. */
  waitFor(report: AgentReport): HookWait {
    const hold: HookWait = new Pending();
    hold.follow = (check, outcome) => this.#follow(conversationId(report), check, outcome, hold);
    return hold;
  }

  #follow(conversation: string, check: Check, outcome: Awaitable<CheckOutcome>, hold: Pending): void {
    const { rule } = check;
    if (rule.to !== "agent" || rule.isPlain || (rule.text !== undefined && !rule.midTurn)) return;
    const sources = this.#sources.get(conversation) ?? new Set();
    const source: Source = { check };
    const finish = ({ findings }: CheckOutcome): void => {
      if (!findings.some(({ midTurn = rule.midTurn }) => midTurn)) sources.delete(source);
    };
    this.#sources.set(conversation, sources.add(source));
    if (!(outcome instanceof Promise)) {
      finish(outcome);
      return;
    }
    const { clock } = this.#base;
    const began = clock.now();
    this.#track(source, async () => {
      finish(await outcome);
      this.#laggards[clock.now() - began > LONGEST_WAIT_FOR_RULES ? "add" : "delete"](rule.check);
    });
    // Code may mark a single finding as mid-turn. Tool calls come by the hundred, so that gets a short wait only.
    if (rule.midTurn || !(rule.feature || this.#laggards.has(rule.check)))
      hold.add(this.#patiently(source, rule.midTurn));
  }

  /** Checks again what earlier calls have left undelivered. `call` is the wait of the call that is being answered. */
  recheck(conversation: Conversation, hold: Pending, call?: Pending): void {
    const { id, turn } = conversation;
    const sources = this.#sources.get(id);
    for (const source of sources ?? []) {
      if (call && source.check.awaited === call) continue;
      if (!source.running && this.#waiting(id, source).length === 0) sources?.delete(source);
      else if (turn && !(call && source.running)) {
        this.#track(source, () => this.#confirm(id, source, turn.toolCalls));
        hold.add(this.#patiently(source, source.check.rule.midTurn && !(call && source.isSlow)));
      }
    }
  }

  /** Leaves out the feedback that may no longer be true, and drops that of earlier turns. Call it within a `write`. */
  sift(queued: Queued[], conversation: Conversation, call?: Pending): Queued[] {
    const { id, turn } = conversation;
    const isCurrent = (source: Source): boolean =>
      source.check.awaited === call || source.confirmedAt === turn?.toolCalls;
    return queued.filter((nudge) => {
      if (nudge.outlet !== "message" || nudge.feedbackOn === undefined) return true;
      if (nudge.turn === turn?.id) {
        const sources = [...(this.#sources.get(id) ?? [])].filter((source) => isFrom(source, nudge));
        return this.#base.registry.find(nudge.route.project, nudge.rule)?.isPlain || sources.some(isCurrent);
      }
      if (nudge.survivesInterrupt && outcomeOf(conversation, nudge.turn ?? "") === "interrupted") return true;
      drop(this.#base, nudge, "the turn that it was about is over");
      return false;
    });
  }

  /** Goes on holding a call's result or, without a call, the turn's end. Its host asks again until that is over. */
  keepHolding(id: string, call: string | undefined, hold: Pending, longest: number): void {
    const held: { hold: Pending; waiting?: Promise<void> } = { hold };
    held.waiting = atMost(longest, hold.settled(), this.#base.clock).then(() => {
      held.waiting = undefined;
    });
    this.#held.set(id, (this.#held.get(id) ?? new Map()).set(call, held));
  }

  holding(id: string, call: string | undefined): Promise<void> | undefined {
    return this.#held.get(id)?.get(call)?.waiting;
  }

  /** Forgets a hold that is over, and returns it. */
  endHold(id: string, call: string | undefined): Pending | undefined {
    const { hold } = this.#held.get(id)?.get(call) ?? {};
    this.#held.get(id)?.delete(call);
    return hold;
  }

  forgetEarlierTurns({ id, turn, endedAt }: Conversation): void {
    this.#held.delete(id);
    const sources = this.#sources.get(id);
    for (const source of sources ?? []) if (source.check.event?.turn !== turn?.id) sources?.delete(source);
    if (endedAt !== undefined) this.#sources.delete(id);
  }

  /** Starts the work once the source's run before it is over. */
  #track(source: Source, work: () => Promise<void>): void {
    const running = Promise.resolve(source.running)
      .then(work)
      .catch((error) => this.#base.log(`A late note could not be checked again: ${messageOf(error)}`))
      .then(() => {
        if (source.running === running) source.running = undefined;
      });
    source.running = running;
    this.#base.work.add(running);
  }

  async #patiently(source: Source, mayHold: boolean): Promise<void> {
    await atMost(mayHold ? LONGEST_HOLD : LONGEST_WAIT_FOR_RULES, Promise.resolve(source.running), this.#base.clock);
    source.isSlow = source.running !== undefined;
  }

  async #confirm(conversation: string, source: Source, toolCalls: number): Promise<void> {
    if (source.confirmedAt === toolCalls || this.#waiting(conversation, source).length === 0) return;
    await recheck(this.#base, this.#checks, {
      check: source.check,
      waiting: () => this.#waiting(conversation, source),
    });
    source.confirmedAt = toolCalls;
  }

  #waiting(conversation: string, source: Source): Queued[] {
    return this.#base.store.nudges.withStatus("queued", conversation).filter((nudge) => isFrom(source, nudge));
  }
}

function isFrom({ check }: Source, nudge: Message | Order): boolean {
  return nudge.outlet === "message" && nudge.rule === check.rule.name && nudge.feedbackOn === check.event?.id;
}
