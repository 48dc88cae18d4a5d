import { randomUUID } from "node:crypto";
import type { AgentReply } from "../../core/agent.ts";
import type { Conversation } from "../../core/conversation.ts";
import type { EventDraft } from "../../core/event.ts";
import { type Moment, type Outlet, rank } from "../../core/finding.ts";
import { judge, type Ruling } from "../../core/gates/index.ts";
import type { Boundary } from "../../core/ledger.ts";
import { bodyOf, composeMessage, LONGEST_MESSAGE, paragraphOf } from "../../core/message.ts";
import type { Nudge } from "../../core/nudge.ts";
import { clip, clipToTokens, estimateTokens } from "../../core/text.ts";
import type { Base } from "../base.ts";
import { situationOf } from "../decide/situation.ts";
import { limitTripped } from "../own-rules.ts";
import { withoutText } from "./inbox.ts";
import { momentAt } from "./moments.ts";

interface Chosen {
  nudge: Nudge;
  moment: Moment;
  text: string;
  /** What it takes from the token budget. */
  charge: number;
  wasCut: boolean;
}

const HOW: Record<Moment, string> = {
  "next-prompt": "it went with your prompt",
  continue: "it continued the turn",
  wake: "it woke the agent",
};

/** Chooses what a conversation gets at one boundary, and books it. Use it once, within a transaction. */
export class Handover {
  readonly #base: Base;
  readonly #conversation: Conversation;
  readonly #now: number;
  readonly #emit: (event: EventDraft) => void;
  readonly #chosen: Chosen[] = [];

  constructor(base: Base, conversation: Conversation, now: number, emit: (event: EventDraft) => void) {
    this.#base = base;
    this.#conversation = { ...conversation };
    this.#now = now;
    this.#emit = emit;
  }

  at(boundary: Boundary, queued: Nudge[]): AgentReply {
    const { notices } = this.#base;
    const fresh = queued.filter((nudge) => {
      const isStale =
        (nudge.expires ?? Infinity) <= this.#now || (nudge.outlet === "guidance" && boundary !== "compacting");
      if (isStale) notices.removed(nudge, "dropped", "it went stale before it could be delivered", this.#now);
      return !isStale;
    });
    const [messages, others] = [fresh.filter(isMessage), fresh.filter((nudge) => !isMessage(nudge))];
    for (const nudge of others) this.#consider(nudge, boundary);
    // A wake waits for a compaction, which would otherwise summarise it away.
    if (boundary !== "idle" || this.#chosen.every(({ nudge }) => nudge.outlet === "display")) {
      for (const nudge of messages.sort((a, b) => rank(b.priority) - rank(a.priority))) this.#consider(nudge, boundary);
    }
    const reply = this.#book(boundary);
    this.#base.store.conversations.put(this.#conversation);
    return reply;
  }

  #consider(nudge: Nudge, boundary: Boundary): void {
    const conversation = this.#conversation;
    const moment = momentAt(boundary, nudge, conversation);
    if (!moment) return;
    const { project } = conversation;
    const limits = this.#base.settings(project).budget;
    const ahead = this.#chosen.filter((chosen) => isMessage(chosen.nudge));

    const whole = isMessage(nudge) ? paragraphOf(nudge, this.#now) : bodyOf(nudge);
    const isCharged = isMessage(nudge) && !nudge.budget;
    // One that could never fit is cut; waiting would not help it.
    const fitted = isCharged && limits.tokens > 0 ? clipToTokens(whole, limits.tokens) : whole;
    const text = isMessage(nudge) ? clip(fitted, LONGEST_MESSAGE) : fitted;
    if (isMessage(nudge) && sum(ahead, (chosen) => chosen.text.length) + text.length > LONGEST_MESSAGE) return;

    const charge = isCharged ? estimateTokens(text) : 0;
    const { agentHold } = this.#base.controls.switches;
    const heldFor = agentHold?.except === nudge.rule ? undefined : agentHold?.reason;
    const offer = { moment, limits, tokens: sum(ahead, (chosen) => chosen.charge) + charge, heldFor };
    const ruling = judge(
      nudge,
      { ...situationOf(this.#base, nudge.rule, { project, conversation }, this.#now), offer },
      this.#now,
    );
    if (ruling.type === "pass") this.#chosen.push({ nudge, moment, text, charge, wasCut: text !== whole });
    else this.#turnAway(nudge, ruling);
  }

  #turnAway(nudge: Nudge, ruling: Exclude<Ruling, { type: "pass" }>): void {
    const { store, notices } = this.#base;
    const { reason, gate } = ruling;
    if (ruling.type === "drop") {
      notices.removed(nudge, "dropped", reason, this.#now, gate);
      return;
    }
    if (nudge.waitsFor === reason) return;
    store.nudges.put({ ...nudge, waitsFor: reason });
    notices.about(nudge, this.#now, { outcome: "held", reason, gate, until: ruling.until });
    if (gate !== "budget" || this.#conversation.spent.tripped) return;
    this.#conversation.spent = { ...this.#conversation.spent, tripped: true };
    this.#emit(limitTripped(nudge.route, `"${nudge.label}" waits, because ${reason}`));
  }

  #book(boundary: Boundary): AgentReply {
    const { store, notices } = this.#base;
    const messages = this.#chosen.filter(({ nudge }) => isMessage(nudge));
    const handover = messages.length > 0 ? randomUUID() : undefined;
    for (const { nudge, moment, text, wasCut } of this.#chosen) {
      if (isMessage(nudge)) {
        store.nudges.put({
          ...nudge,
          status: "handed",
          handover,
          attempts: (nudge.attempts ?? 0) + 1,
          updatedAt: this.#now,
        });
        const requests = moment === "next-prompt" ? 0 : 1 / messages.length;
        store.history.count(nudge.rule, { shown: 1, tokens: estimateTokens(text), requests });
        notices.about(nudge, this.#now, { outcome: "handed", reason: HOW[moment] + (wasCut ? ", cut to fit" : "") });
      } else {
        store.nudges.put(withoutText(nudge, "delivered", this.#now));
        const requests = nudge.outlet === "compact" ? 1 : 0;
        store.history.count(nudge.rule, {
          shown: 1,
          tokens: nudge.outlet === "display" ? 0 : estimateTokens(text),
          requests,
        });
        notices.about(nudge, this.#now, {
          outcome: "delivered",
          reason: `${this.#conversation.host} took it, as a ${nudge.outlet} nudge`,
        });
        this.#emit({ kind: "nudge.delivered", data: { rule: nudge.rule, key: nudge.key } });
      }
    }
    if (messages.length > 0) this.#spend(messages, boundary);

    const joined = (outlet: Outlet): string | undefined =>
      this.#chosen.flatMap(({ nudge, text }) => (nudge.outlet === outlet ? [text] : [])).join("\n\n") || undefined;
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

  #spend(messages: Chosen[], boundary: Boundary): void {
    const conversation = this.#conversation;
    const { spent, turn } = conversation;
    const uses = (wanted: Moment): number =>
      Number(messages.some(({ nudge, moment }) => moment === wanted && nudge.budget !== "exempt"));
    conversation.spent = {
      ...spent,
      continuations: spent.continuations + uses("continue"),
      wakes: spent.wakes + uses("wake"),
      tokens: spent.tokens + sum(messages, ({ charge }) => charge),
    };
    if (boundary === "idle") conversation.wokenAt = this.#now;
    if (boundary === "stop" && turn)
      conversation.turn = { ...turn, outcome: undefined, origin: "nudge", continued: true };
  }
}

function isMessage({ outlet }: Nudge): boolean {
  return outlet === "message";
}

function sum<Item>(items: readonly Item[], sizeOf: (item: Item) => number): number {
  return items.reduce((total, item) => total + sizeOf(item), 0);
}
