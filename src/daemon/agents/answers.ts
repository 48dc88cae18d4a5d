import { EventEmitter, once } from "node:events";
import type { AgentReport } from "../../core/agent.ts";
import { type Conversation, nameOf } from "../../core/conversation.ts";
import { SECOND } from "../../core/duration.ts";
import { messageOf, Refusal } from "../../core/errors.ts";
import type { Answer } from "../../core/wait.ts";
import type { Engine } from "../../engine/engine.ts";
import { type AnswerOrder, type Receipt, Unconfirmed } from "../../hosts/answering.ts";
import { LONG_POLL_MS, RESEND_MS } from "../../hosts/link.ts";
import { RemoteRequests } from "./remote-requests.ts";

/** An adapter that lost the daemon asks again within this time. */
const LONGEST_ABSENCE = RESEND_MS + SECOND;
/** An adapter may give its host the answer for this long. */
const TIME_TO_GIVE = 3 * SECOND;
const TIME_TO_CONFIRM = TIME_TO_GIVE + 2 * SECOND;
const NO_RECEIPT: Receipt = { refusal: "the agent did not confirm it", isUnconfirmed: true };

interface RequestName {
  conversation: string;
  request: string;
}

const keyOf = ({ conversation, request }: RequestName): string => JSON.stringify([conversation, request]);

/** Gets the person's answer to the one request that it is for. None is stored: an answer is given now, or fails. */
export class Answers {
  readonly remote: RemoteRequests;
  readonly #engine: Engine;
  /** By request: the way to reply to the adapter that waits on it. */
  readonly #polls = new Map<string, { name: RequestName; reply(order: AnswerOrder): void }>();
  readonly #news = new EventEmitter().setMaxListeners(0);
  readonly #unsubscribe: () => void;

  constructor(engine: Engine, report: (report: AgentReport) => Promise<unknown>, log: (message: string) => void) {
    this.#engine = engine;
    this.remote = new RemoteRequests(engine, report, log);
    this.#unsubscribe = engine.subscribe((bulletin) => {
      if (bulletin.type !== "event" || bulletin.event.kind !== "wait.ended") return;
      for (const { name, reply } of this.#polls.values()) {
        if (name.conversation === bulletin.event.conversation && !this.#isOpen(name)) reply({ over: true });
      }
    });
  }

  /** Rejects, with the reason, unless the host took it. */
  async give(conversation: Conversation, request: string, answer: Answer): Promise<void> {
    try {
      if (this.remote.serves(conversation)) await this.remote.answer(conversation, request, answer);
      else await this.#giveToAdapter(conversation, request, answer);
    } catch (error) {
      const outcome = error instanceof Unconfirmed ? "was sent, but may have failed" : "failed";
      throw new Refusal(`Your answer to ${nameOf(conversation)} ${outcome}: ${messageOf(error)}.`);
    }
  }

  async #giveToAdapter(conversation: Conversation, request: string, answer: Answer): Promise<void> {
    const key = keyOf({ conversation: conversation.id, request });
    if (!this.#polls.has(key)) await this.#hear(`poll ${key}`, LONGEST_ABSENCE);
    const poll = this.#polls.get(key);
    if (!poll) throw new Error("the agent is not listening for it");
    const receipt = this.#hear(`receipt ${key}`, TIME_TO_CONFIRM);
    poll.reply({ answer, deadline: Date.now() + TIME_TO_GIVE });
    const [{ refusal, isUnconfirmed } = NO_RECEIPT] = await receipt;
    if (refusal !== undefined) throw isUnconfirmed ? new Unconfirmed(refusal) : new Error(refusal);
  }

  /** For an adapter. The order is empty if the wait ends first. */
  next(name: RequestName, hangUp: AbortSignal): Promise<AnswerOrder> {
    const key = keyOf(name);
    return new Promise((resolve) => {
      const reply = (order: AnswerOrder): void => {
        clearTimeout(timer);
        if (this.#polls.get(key)?.reply === reply) this.#polls.delete(key);
        resolve(order);
      };
      // An unknown request is over, or its report is still on the way.
      const timer = setTimeout(reply, this.#isOpen(name) ? LONG_POLL_MS : RESEND_MS, {});
      if (hangUp.aborted) return reply({});
      hangUp.addEventListener("abort", () => reply({}));
      this.#polls.set(key, { name, reply });
      this.#news.emit(`poll ${key}`);
    });
  }

  confirm(receipt: RequestName & Receipt): void {
    this.#news.emit(`receipt ${keyOf(receipt)}`, receipt);
  }

  close(): void {
    this.#unsubscribe();
    this.remote.close();
    for (const { reply } of this.#polls.values()) reply({});
  }

  #isOpen({ conversation, request }: RequestName): boolean {
    return this.#engine.agents.get(conversation)?.waits?.some((wait) => wait.request === request) ?? false;
  }

  #hear(news: string, patience: number): Promise<Receipt[]> {
    return once(this.#news, news, { signal: AbortSignal.timeout(patience) }).catch(() => []);
  }
}
