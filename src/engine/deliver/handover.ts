import { randomUUID } from "node:crypto";
import type { AgentReply } from "../../core/agent.ts";
import type { Conversation } from "../../core/conversation.ts";
import { type Moment, type Outlet, rank } from "../../core/finding.ts";
import { judge, type Ruling } from "../../core/gates/index.ts";
import { type Grant, grantFor } from "../../core/grant.ts";
import type { Boundary } from "../../core/ledger/index.ts";
import { bodyOf, composeMessage, LONGEST_MESSAGE, paragraphOf } from "../../core/message.ts";
import type { Message, Nudge, Order } from "../../core/nudge.ts";
import { clip, clipToTokens, estimateTokens } from "../../core/text.ts";
import type { Base, Unit } from "../base.ts";
import { EngineContext } from "../checks/context.ts";
import { situationOf } from "../decide/situation.ts";
import { drop, transition } from "../decide/transition.ts";
import { contained } from "../faults.ts";
import { book } from "../intake/reports.ts";
import { limitTripped, wakeWithheld } from "../own-rules.ts";
import type { Continuations } from "./continuations.ts";
import { momentAt } from "./moments.ts";
import { confirm } from "./receipts.ts";

type Queued = Nudge<Message | Order>;
type Purse = "tokens" | "feedback_tokens";

interface Chosen<Kind = Queued> {
  nudge: Kind;
  moment: Moment;
  text: string;
  /** What it takes from the token budget. */
  charge: number;
  grant?: Grant;
  wasCut?: boolean;
}

const HOW: Record<Moment, string> = {
  "next-prompt": "it went with your prompt",
  continue: "it continued the turn",
  wake: "it woke the agent",
};

const NO_ANSWER = "This is no answer to your offer, which the user has not accepted.";

/** Chooses what a conversation gets at one boundary, and books it. Use it once, within a `write`. */
export class Handover {
  readonly #base: Base;
  readonly #unit: Unit;
  readonly #conversation: Conversation;
  readonly #boundary: Boundary;
  readonly #continuations: Continuations;
  readonly #orders: Chosen<Nudge<Order>>[] = [];
  readonly #messages: Chosen<Nudge<Message>>[] = [];

  constructor(base: Base, unit: Unit, conversation: Conversation, boundary: Boundary, continuations: Continuations) {
    this.#base = base;
    this.#unit = unit;
    this.#conversation = conversation;
    this.#boundary = boundary;
    this.#continuations = continuations;
  }

  from(queued: Queued[]): AgentReply {
    const messages: Nudge<Message>[] = [];
    for (const nudge of queued) {
      const isStale =
        (nudge.expires ?? Infinity) <= this.#unit.now ||
        (nudge.outlet === "guidance" && this.#boundary !== "compacting");
      if (isStale) drop(this.#base, nudge, "it went stale before it could be delivered");
      else if (nudge.outlet === "message") messages.push(nudge);
      else this.#considerOrder(nudge);
    }
    // A wake waits for a compaction, which would otherwise summarise it away.
    if (!this.#orders.some(({ moment }) => moment === "wake")) {
      for (const message of messages.sort((a, b) => rank(b.priority) - rank(a.priority)))
        this.#considerMessage(message);
    }
    return this.#orders.length + this.#messages.length > 0 ? this.#handOver() : {};
  }

  #considerOrder(nudge: Nudge<Order>): void {
    const moment = momentAt(this.#boundary, nudge, this.#conversation);
    const chosen = moment && { nudge, moment, text: bodyOf(nudge), charge: 0 };
    if (chosen && this.#passes(chosen)) this.#orders.push(chosen);
  }

  #considerMessage(nudge: Nudge<Message>): void {
    const { project, turn } = this.#conversation;
    const moment = momentAt(this.#boundary, nudge, this.#conversation);
    if (!moment) return;
    const grant = grantFor(this.#conversation, nudge, this.#unit.now);
    const isCharged = !grant && !nudge.relayed;
    const tokens = this.#base.settings(project).budget[purseOf(nudge)];
    const followsOffer = grant && moment !== "next-prompt" && turn?.ending === "offer";
    const whole = paragraphOf(followsOffer ? { ...nudge, text: `${NO_ANSWER} ${nudge.text}` } : nudge, this.#unit.now);
    // One that could never fit is cut; waiting would not help it.
    const text = clip(isCharged && tokens > 0 ? clipToTokens(whole, tokens) : whole, LONGEST_MESSAGE);
    if (sum(this.#messages, (ahead) => ahead.text.length) + text.length > LONGEST_MESSAGE) return;
    const chosen = { nudge, moment, text, grant, charge: isCharged ? estimateTokens(text) : 0, wasCut: text !== whole };
    if (this.#passes(chosen) && this.#continuations.isFresh(nudge, this.#conversation)) this.#messages.push(chosen);
  }

  #passes({ nudge, moment, charge, grant }: Chosen): boolean {
    const [base, conversation, { now }] = [this.#base, this.#conversation, this.#unit];
    const { project } = conversation;
    const context = new EngineContext(base, nudge.route, { now });
    const offer = {
      moment,
      limits: base.settings(project).budget,
      tokens: this.#charged(purseOf(nudge)) + charge,
      granted: grant !== undefined,
      heldFor: base.features
        .map(({ name, holds }) => contained(base, name, "its hold", () => holds?.(context, nudge.rule)))
        .find(Boolean),
    };
    const ruling = judge(nudge, { ...situationOf(base, nudge.rule, { project, conversation }, now), offer }, now);
    if (ruling.type !== "pass") this.#turnAway(nudge, moment, ruling);
    return ruling.type === "pass";
  }

  #turnAway(nudge: Queued, moment: Moment, { type, reason, gate, until }: Exclude<Ruling, { type: "pass" }>): void {
    const { id } = this.#conversation;
    if (type === "drop") drop(this.#base, nudge, reason, gate);
    if (type === "drop" || nudge.heldBecause === reason) return;
    transition(this.#base, { ...nudge, heldBecause: reason }, "queued", { outcome: "held", reason, gate, until });
    if (gate === "doubt" && nudge.outlet === "message" && this.#boundary === "idle")
      this.#unit.emit(wakeWithheld(nudge, reason), { origin: "nudge" });
    const idle = nudge.outlet === "message" && moment !== "next-prompt";
    const { tripped } = this.#base.store.conversations.get(id)?.spent ?? {};
    if (gate !== "budget" || (idle ? tripped === "idle" : tripped)) return;
    book(this.#base, id, { type: "tripped", idle });
    this.#unit.emit(limitTripped(nudge.route, `"${nudge.label}" waits, because ${reason}`, idle), { origin: "nudge" });
  }

  #handOver(): AgentReply {
    const [base, { history }, messages] = [this.#base, this.#base.store, this.#messages];
    const handover = messages.length > 0 ? randomUUID() : undefined;
    this.#pay();
    for (const { nudge, text } of this.#orders) {
      const tokens = nudge.outlet === "display" ? 0 : estimateTokens(text);
      history.count(nudge.rule, { shown: 1, tokens, requests: Number(nudge.outlet === "compact") });
      confirm(base, this.#unit, nudge, `${this.#conversation.host} took it, as a ${nudge.outlet} nudge`);
    }
    for (const { nudge, moment, text, wasCut } of messages) {
      const requests = moment === "next-prompt" ? 0 : 1 / messages.length;
      history.count(nudge.rule, { shown: 1, tokens: estimateTokens(text), requests });
      const how = this.#boundary === "mid-turn" ? "it went into the running turn" : HOW[moment];
      const handed = { ...nudge, handover, attempts: (nudge.attempts ?? 0) + 1, updatedAt: this.#unit.now };
      transition(base, handed, "handed", { outcome: "handed", reason: how + (wasCut ? ", cut to fit" : "") });
    }

    const joined = (outlet: Outlet): string | undefined =>
      this.#orders.flatMap(({ nudge, text }) => (nudge.outlet === outlet ? [text] : [])).join("\n\n") || undefined;
    const reply: AgentReply = {
      handover,
      message: handover && composeMessage(messages.map(({ text }) => text)),
      display: joined("display"),
      guidance: joined("guidance"),
      compact: joined("compact"),
      newSession: joined("new_session"),
    };
    return Object.fromEntries(Object.entries(reply).filter(([, value]) => value !== undefined));
  }

  #charged(purse: Purse): number {
    return sum(this.#messages, ({ nudge, charge }) => (purseOf(nudge) === purse ? charge : 0));
  }

  /** Every automatic turn is paid for here: from the budget, or from a grant. */
  #pay(): void {
    const [{ id }, messages] = [this.#conversation, this.#messages];
    const uses = (wanted: Moment): number => Number(messages.some(({ moment, grant }) => moment === wanted && !grant));
    book(this.#base, id, {
      type: "spent",
      cost: {
        continuations: uses("continue"),
        wakes: uses("wake"),
        tokens: this.#charged("tokens"),
        feedback_tokens: this.#charged("feedback_tokens"),
      },
      grants: messages.flatMap(({ moment, grant }) => (moment !== "next-prompt" && grant) || []),
      reorganised: this.#orders.some(({ moment }) => moment === "wake"),
    });
    if (messages.length > 0 && this.#boundary === "idle") book(this.#base, id, { type: "woken" });
    if (messages.length > 0 && this.#boundary === "stop") book(this.#base, id, { type: "continued" });
  }
}

function purseOf(nudge: Queued): Purse {
  return nudge.outlet === "message" && nudge.feedbackOn !== undefined ? "feedback_tokens" : "tokens";
}

function sum<Item>(items: readonly Item[], sizeOf: (item: Item) => number): number {
  return items.reduce((total, item) => total + sizeOf(item), 0);
}
