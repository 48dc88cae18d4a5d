import { EventEmitter, once } from "node:events";
import { setImmediate } from "node:timers/promises";
import type { AgentReply, AgentReport } from "../../core/agent.ts";
import { backoff } from "../../core/backoff.ts";
import { type Conversation, isRunning } from "../../core/conversation.ts";
import { SECOND } from "../../core/duration.ts";
import { messageOf } from "../../core/errors.ts";
import type { Engine } from "../../engine/engine.ts";
import type { Remote, RemoteState } from "../../hosts/host.ts";
import { findHost } from "../../hosts/index.ts";
import { LONG_POLL_MS } from "../../hosts/link.ts";
import type { Arrivals } from "./arrivals.ts";

/** How many turns of the event loop it takes a request to get from the socket into the ledger. */
const TURNS_TO_ARRIVE = 8;
/** A busy host is looked at for some ten minutes, which is how long it gives a hook. */
const [FIRST_GAP, LONGEST_GAP, MOST_LOOKS] = [250, 5 * SECOND, 125];

/** Gets what an idle conversation is due to its host: to an adapter that asks, or through the host's own server. */
export class IdleDelivery {
  readonly #engine: Engine;
  readonly #arrivals: Arrivals;
  readonly #log: (message: string) => void;
  readonly #unsubscribe: () => void;
  readonly #waits = new Set<AbortController>();
  readonly #offers = new EventEmitter().setMaxListeners(0);
  readonly #nextLooks = new Map<string, NodeJS.Timeout>();
  /** Text for the person that came with a push. A host's server cannot show it, so the next hook does. */
  readonly #unshown = new Map<string, string>();

  constructor(engine: Engine, arrivals: Arrivals, log: (message: string) => void) {
    this.#arrivals = arrivals;
    this.#engine = engine;
    this.#log = log;
    this.#unsubscribe = engine.subscribe((notice) => {
      if (notice.type !== "agent") return;
      this.#offers.emit(`due ${notice.conversation}`);
      this.#withRemote(notice.conversation, (remote, conversation) => this.#push(remote, conversation));
    });
  }

  /** Waits until the conversation is due something. The reply is empty if the wait ends first. */
  async next(id: string, wait: AbortController): Promise<AgentReply> {
    const { signal } = wait;
    const timer = setTimeout(() => wait.abort(), LONG_POLL_MS);
    this.#waits.add(wait);
    try {
      while (!signal.aborted) {
        const offered = once(this.#offers, `due ${id}`, { signal }).catch(() => {});
        const reply = await this.#take(id);
        if (Object.keys(reply).length > 0) return reply;
        await offered;
      }
      return {};
    } finally {
      clearTimeout(timer);
      this.#waits.delete(wait);
      wait.abort();
    }
  }

  close(): void {
    this.#unsubscribe();
    for (const wait of this.#waits) wait.abort();
    for (const timer of this.#nextLooks.values()) clearTimeout(timer);
  }

  /** Finds out, in the background, whether the host's server holds this conversation, and so which pane shows it. */
  probe(id: string, inherited: Conversation["tmux"]): void {
    this.#withRemote(id, async (remote, conversation) => {
      const shared = await this.#reach(remote, conversation);
      if (!inherited || conversation.tmux) return;
      const pane = shared ? await remote.findPane(conversation, inherited.socket) : inherited.pane;
      if (pane) await this.#update(conversation, { details: { tmux: { socket: inherited.socket, pane } } });
    });
  }

  withUnshown(id: string, reply: AgentReply): AgentReply {
    const display = [this.#unshown.get(id), reply.display].filter(Boolean).join("\n\n");
    this.#unshown.delete(id);
    return display ? { ...reply, display } : reply;
  }

  /** An Esc that waits in the socket or in the spool goes first. */
  async #take(id: string): Promise<AgentReply> {
    for (let turn = 0; turn < TURNS_TO_ARRIVE; turn++) await setImmediate();
    await this.#arrivals.catchUp(id);
    return this.#engine.agents.take(id);
  }

  async #reach(remote: Remote, conversation: Conversation): Promise<RemoteState | undefined> {
    const state = await remote.stateOf(conversation);
    const wake = state !== undefined;
    if (wake !== conversation.abilities.wake || wake !== Boolean(conversation.abilities.interrupt)) {
      await this.#update(conversation, { abilities: { wake, interrupt: wake, compact: wake && "idle" } });
    }
    return state;
  }

  #update({ host, session }: Conversation, news: Pick<AgentReport, "abilities" | "details">): Promise<unknown> {
    return this.#engine.agents.report({ host, session, signal: { type: "update" }, ...news });
  }

  async #push(remote: Remote, conversation: Conversation, looks = 0): Promise<void> {
    const state = conversation.abilities.wake && (await this.#reach(remote, conversation));
    if (!state) return;
    // A host stays busy after the turn's end while other hooks run. It would refuse a message, which is then lost.
    if (state === "busy" && !isRunning(conversation) && looks < MOST_LOOKS) {
      const { id } = conversation;
      const again = (): void => {
        this.#nextLooks.delete(id);
        this.#withRemote(id, (_, now) => this.#push(remote, now, looks + 1));
      };
      if (!this.#nextLooks.has(id))
        this.#nextLooks.set(id, setTimeout(again, backoff(looks + 1, FIRST_GAP, LONGEST_GAP)));
      return;
    }
    const reply = this.withUnshown(conversation.id, await this.#take(conversation.id));
    if (reply.display) this.#unshown.set(conversation.id, reply.display);
    if (!reply.message && !reply.compact) return;
    try {
      await remote.send(conversation, reply);
    } catch (error) {
      if (reply.handover) await this.#engine.agents.release(reply.handover);
      throw error;
    }
  }

  #withRemote(id: string, work: (remote: Remote, conversation: Conversation) => Promise<unknown>): void {
    const conversation = this.#engine.agents.get(id);
    const remote = conversation && findHost(conversation.host)?.remote;
    if (!remote || conversation.endedAt !== undefined) return;
    work(remote, conversation).catch((error) => this.#log(`Could not reach ${id}: ${messageOf(error)}`));
  }
}
