import { EventEmitter, once } from "node:events";
import { turnToInterrupt } from "../../core/conversation.ts";
import { messageOf } from "../../core/errors.ts";
import type { Engine } from "../../engine/engine.ts";
import { findHost } from "../../hosts/index.ts";
import { type InterruptOrder, LONG_POLL_MS } from "../../hosts/link.ts";

/** Gets an order to stop a turn to its host. Like Esc, it meets no gate. */
export class Interrupts {
  readonly #engine: Engine;
  readonly #orders = new EventEmitter().setMaxListeners(0);
  readonly #waits = new Set<AbortController>();
  readonly #unsubscribe: () => void;

  constructor(engine: Engine, log: (message: string) => void) {
    this.#engine = engine;
    this.#unsubscribe = engine.subscribe((bulletin) => {
      const id = bulletin.type === "event" && bulletin.event.conversation;
      if (!id || this.#turnOf(id) === undefined) return;
      this.#orders.emit(`stop ${id}`);
      if (["interrupt.ordered", "prompt.submitted"].includes(bulletin.event.kind))
        this.#push(id).catch((error) => log(`Could not interrupt ${id}: ${messageOf(error)}`));
    });
  }

  /** For an adapter. It names no turn if the wait ends first. */
  async next(id: string, wait: AbortController): Promise<InterruptOrder> {
    if (this.#turnOf(id) === undefined) {
      const timer = setTimeout(() => wait.abort(), LONG_POLL_MS);
      this.#waits.add(wait);
      await once(this.#orders, `stop ${id}`, { signal: wait.signal }).catch(() => {});
      this.#waits.delete(wait);
      clearTimeout(timer);
    }
    return { turn: this.#turnOf(id) };
  }

  close(): void {
    this.#unsubscribe();
    for (const wait of this.#waits) wait.abort();
  }

  #turnOf(id: string): string | undefined {
    return turnToInterrupt(this.#engine.agents.get(id));
  }

  /** For a host that is reached through its own server. */
  async #push(id: string): Promise<void> {
    const [conversation, turn] = [this.#engine.agents.get(id), this.#turnOf(id)];
    const remote = conversation?.abilities.interrupt && findHost(conversation.host)?.remote;
    if (!remote || turn === undefined) return;
    await remote.interrupt(conversation, turn);
    const { host, session } = conversation;
    await this.#engine.agents.report({ host, session, turn, signal: { type: "interrupt" } });
  }
}
