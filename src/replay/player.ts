import { type AgentReply, type AgentReport, conversationId, type Signal } from "../core/agent.ts";
import { HOUR, MINUTE } from "../core/duration.ts";
import { estimateTokens } from "../core/text.ts";
import { INTERRUPT_GRACE } from "../engine/deliver/moments.ts";
import type { Engine } from "../engine/engine.ts";
import { interpret } from "../hosts/interpret.ts";
import { ownTool } from "../hosts/signals.ts";
import type { TimedReport } from "../hosts/transcriber.ts";
import type { VirtualClock } from "../system/virtual-clock.ts";

/** By now the engine has given a silent conversation up, so the rest of a longer gap can pass like a sleep. */
const LONGEST_GAP = 12 * HOUR + 5 * MINUTE;

/**
 * Stands in for the host and its adapter. The transcript cannot say what a model would have done with a continuation
 * or a wake, so each is played as a turn that ends at once.
 */
export class Player {
  /** The tokens of the envelopes around the rules' texts are in here too. */
  tokens = 0;
  readonly #engine: Engine;
  readonly #clock: VirtualClock;
  #latest: AgentReport;
  #mayBeDue = false;

  constructor(engine: Engine, clock: VirtualClock, first: AgentReport) {
    this.#engine = engine;
    this.#clock = clock;
    this.#latest = first;
    engine.subscribe((notice) => {
      if (notice.type === "agent") this.#mayBeDue = true;
    });
  }

  async play({ at, report }: TimedReport): Promise<void> {
    const gap = at - this.#clock.now();
    await this.#advance(Math.min(Math.max(gap, 0), LONGEST_GAP));
    // Rows are written a little out of order. Far out of order, the clock was set back.
    if (gap > LONGEST_GAP || gap < -HOUR) this.#clock.jump(at - this.#clock.now());
    this.#latest = report;
    const { signal } = report;
    // The transcript goes on as it did, whatever the verdict.
    if (signal.type === "tool.finished") {
      const { verdict, reason, warning } = await this.#engine.guards.judge({ ...report, call: signal }, () => true);
      for (const text of [verdict === "deny" && reason, warning]) this.tokens += estimateTokens(text || "");
    }
    await this.#keepTodos(report.signal);
    await this.#send(report.signal);
  }

  /** Lets what the last turn set off arrive, and ends the conversation, unless it is still being written. */
  async end(): Promise<void> {
    await this.#advance(2 * INTERRUPT_GRACE);
    const { turn } = this.#engine.agents.get(conversationId(this.#latest)) ?? {};
    if (!turn || turn.outcome) await this.#send({ type: "ended" });
    await this.#advance(0);
  }

  #advance(milliseconds: number): Promise<void> {
    return this.#clock.advance(milliseconds, async () => {
      await this.#engine.idle();
      while (this.#mayBeDue) {
        this.#mayBeDue = false;
        await this.#wake();
        await this.#engine.idle();
      }
    });
  }

  async #wake(): Promise<void> {
    const { message } = this.#charge(await this.#engine.agents.take(conversationId(this.#latest)));
    if (!message) return;
    await this.#send({ type: "prompt", text: message, from: "tactful" });
    await this.#send({ type: "stop" });
  }

  async #send(signal: Signal): Promise<void> {
    const { agents } = this.#engine;
    const { handover } = this.#charge(await agents.report(interpret({ ...this.#latest, signal })));
    if (!handover) return;
    if (signal.type === "stop") await this.#send({ type: "stop", continued: true });
    else await agents.confirm(handover);
  }

  /** The todo rules need the list that the agent kept with Tactful's tool. What its other calls caused is in the rows. */
  async #keepTodos(signal: Signal): Promise<void> {
    if (signal.type !== "tool.finished" || !signal.ok) return;
    const name = ownTool(signal.tool) ?? /^tactful_(\w+)$/.exec(signal.tool)?.[1];
    if (name === "todo") await this.#engine.tools.call(conversationId(this.#latest), name, signal.input);
  }

  #charge(reply: AgentReply): AgentReply {
    const { message, guidance, compact, newSession } = reply;
    for (const text of [message, guidance, compact, newSession]) this.tokens += estimateTokens(text ?? "");
    return reply;
  }
}
