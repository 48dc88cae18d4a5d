import type { Event } from "../core/event.ts";
import { isForAgent, type Outlet } from "../core/finding.ts";
import { bodyOf } from "../core/message.ts";
import type { Decision, Message, Nudge, Order, Outcome, RuleStats } from "../core/nudge.ts";
import { clip } from "../core/text.ts";
import type { Engine } from "../engine/engine.ts";

/** Something that happened in the conversation itself. */
export interface Landmark {
  at: number;
  type: "prompt" | "interrupted" | "failed" | "compacted";
  /** The beginning of a prompt. */
  text?: string;
}

/** What became of a finding. */
export interface Fate {
  at: number;
  type: "said" | "denied" | "asked" | "warned" | "held" | "dropped" | "cleared" | "broken";
  rule: string;
  to?: "person" | "agent";
  text?: string;
  reason: string;
  gate?: string;
  tokens?: number;
}

export type Entry = Landmark | Fate;

const TYPES: Partial<Record<Outcome, Fate["type"]>> = {
  raised: "said",
  notified: "said",
  handed: "said",
  delivered: "said",
  denied: "denied",
  asked: "asked",
  warned: "warned",
  held: "held",
  dropped: "dropped",
  cleared: "cleared",
  broken: "broken",
};
const LONGEST_PROMPT = 100;

/** Turns the engine's notices into the entries of a timeline, and counts them. */
export class Chronicle {
  prompts = 0;
  readonly #engine: Engine;
  readonly #entries: Entry[] = [];
  readonly #counts = new Map<string, { said: number; heldBack: number; tokens: number }>();
  /** Each rule's latest verdict. A timer rule meets the same gate at every check, which is worth one line. */
  readonly #latest = new Map<string, string>();

  constructor(engine: Engine) {
    this.#engine = engine;
    engine.subscribe((notice) => {
      if (notice.type === "event") this.#noteEvent(notice.event);
      if (notice.type === "decision") this.#noteDecision(notice.decision, notice.text, notice.outlet);
    });
  }

  /** The entries since the last call. */
  take(): Entry[] {
    return this.#entries.splice(0);
  }

  noteUndelivered(nudge: Nudge<Message | Order>, at: number): void {
    // A gate that holds it has had its line.
    if (nudge.heldBecause) return;
    const reason = "it waits for a prompt, and the transcript has no more";
    this.#noteDecision({ at, rule: nudge.rule, outcome: "held", reason }, bodyOf(nudge), nudge.outlet);
  }

  totalsOf(rule: string): { said: number; heldBack: number } & Pick<RuleStats, "tokens" | "requests"> {
    const { said = 0, heldBack = 0 } = this.#counts.get(rule) ?? {};
    const { tokens = 0, requests = 0 } = this.#engine.stats().find((stats) => stats.rule === rule) ?? {};
    return { said, heldBack, tokens, requests };
  }

  #noteEvent(event: Event): void {
    const { at, kind, origin, data, content } = event;
    if (kind === "prompt.submitted" && origin === "person") {
      this.prompts++;
      this.#latest.clear();
      this.#entries.push({ at, type: "prompt", text: clip((content.prompt ?? "").trim(), LONGEST_PROMPT) });
    } else if (kind === "context.compacted") this.#entries.push({ at, type: "compacted" });
    else if (kind === "turn.ended" && (data.outcome === "interrupted" || data.outcome === "failed")) {
      this.#entries.push({ at, type: data.outcome });
    }
  }

  #noteDecision({ at, rule, outcome, reason, gate }: Decision, text?: string, outlet?: Outlet): void {
    const type = TYPES[outcome];
    // A message counts when it is handed over, and not again when it is confirmed.
    if (!type || (outcome === "delivered" && outlet === "message") || (type === "cleared" && !text)) return;
    const verdict = JSON.stringify([type, reason, text]);
    const isSaid = ["said", "denied", "asked", "warned"].includes(type);
    if (!isSaid && this.#latest.get(rule) === verdict) return;
    this.#latest.set(rule, verdict);

    const counts = this.#counts.get(rule) ?? { said: 0, heldBack: 0, tokens: 0 };
    this.#counts.set(rule, counts);
    const to = outlet && (isForAgent(outlet) ? "agent" : "person");
    const tokens = isSaid && to === "agent" ? this.totalsOf(rule).tokens - counts.tokens : undefined;
    counts.tokens += tokens ?? 0;
    if (isSaid) counts.said++;
    if (type === "held" || type === "dropped") counts.heldBack++;
    this.#entries.push({ at, type, rule, to, text, reason, gate, tokens });
  }
}
