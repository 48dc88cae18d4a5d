import { setTimeout as delay } from "node:timers/promises";
import { type AgentReport, conversationId, type Signal } from "../../core/agent.ts";
import { type Conversation, isRunning } from "../../core/conversation.ts";
import { messageOf } from "../../core/errors.ts";
import type { Answer } from "../../core/wait.ts";
import type { Engine } from "../../engine/engine.ts";
import type { RequestWatch } from "../../hosts/host.ts";
import { findHost } from "../../hosts/index.ts";

/** The host shows its dialog only once the hook has ended. */
const LONGEST_HOLD_MS = 100;
const TIME_TO_REACH_MS = 3000;

const keyOf = (id: string, subagent: string | undefined): string => JSON.stringify([id, subagent]);

/**
 * Where a host's own server has the requests, a hook only says that one is coming. The server then tells of each with
 * its id, says when it is settled, and takes the answer.
 */
export class RemoteRequests {
  readonly #engine: Engine;
  readonly #report: (report: AgentReport) => Promise<unknown>;
  readonly #log: (message: string) => void;
  /** By who asks. */
  readonly #watches = new Map<string, RequestWatch>();
  readonly #unsubscribe: () => void;

  constructor(engine: Engine, report: (report: AgentReport) => Promise<unknown>, log: (message: string) => void) {
    this.#engine = engine;
    this.#report = report;
    this.#log = log;
    this.#unsubscribe = engine.subscribe((bulletin) => {
      if (bulletin.type !== "event" || bulletin.event.kind !== "conversation.ended") return;
      const id = bulletin.event.conversation;
      for (const [key, watch] of this.#watches) if (JSON.parse(key)[0] === id) watch.close();
    });
  }

  /** Picks up what was asked and settled while no daemon ran. */
  start(): void {
    for (const conversation of this.#engine.agents.list().filter((each) => this.serves(each))) {
      const askers = (conversation.waits ?? []).filter(({ request }) => request).map(({ subagent }) => subagent);
      if (isRunning(conversation) && conversation.abilities.wake) askers.push(undefined);
      for (const subagent of askers) this.#watch(conversation, subagent);
    }
  }

  serves({ host }: Conversation): boolean {
    return findHost(host)?.remote !== undefined;
  }

  /** Whether the server will tell of this request, so that the hook's report must be left out. */
  async takeOver(report: AgentReport): Promise<boolean> {
    const conversation = this.#engine.agents.get(conversationId(report));
    if (!conversation || !findHost(report.host)?.remote?.carries(report.signal)) return false;
    const watch = this.#watch(conversation, report.subagent);
    if (!watch) return false;
    watch.expect(report.signal);
    const isReached = await Promise.race([watch.ready, delay(LONGEST_HOLD_MS, undefined)]);
    if (isReached === undefined) void watch.ready.then((isReady) => isReady || this.#tell(report));
    return isReached !== false;
  }

  async answer(conversation: Conversation, request: string, answer: Answer): Promise<void> {
    const subagent = conversation.waits?.find((wait) => wait.request === request)?.subagent;
    const watch = this.#watch(conversation, subagent);
    if (!(await Promise.race([watch?.ready, delay(TIME_TO_REACH_MS, false)])))
      throw new Error("the agent cannot be reached");
    await watch?.answer(request, answer);
  }

  close(): void {
    this.#unsubscribe();
    for (const watch of this.#watches.values()) watch.close();
  }

  #watch(conversation: Conversation, subagent: string | undefined): RequestWatch | undefined {
    const { id, host, session, cwd, waits = [] } = conversation;
    const key = keyOf(id, subagent);
    const watch =
      this.#watches.get(key) ??
      findHost(host)?.remote?.watch(conversation, {
        subagent,
        known: waits.flatMap((wait) => (wait.subagent === subagent && wait.request) || []),
        tell: (signal: Signal, turn?: string) => this.#tell({ host, session, subagent, cwd, turn, signal }),
        closed: () => this.#watches.delete(key),
      });
    if (watch) this.#watches.set(key, watch);
    return watch;
  }

  #tell(report: AgentReport): void {
    this.#report(report).catch((error) => this.#log(`A request was not recorded: ${messageOf(error)}`));
  }
}
