import { backoff } from "../../core/backoff.ts";
import type { Alert, AlertHead, Channel } from "../../core/channel.ts";
import { isWithin, MINUTE, SECOND } from "../../core/duration.ts";
import { messageOf } from "../../core/errors.ts";
import { defineTable } from "../../core/table.ts";
import { maskSecrets } from "../../secrets/index.ts";
import type { Surroundings } from "../surroundings.ts";
import { pushOf, titleOf } from "../wording.ts";
import { PushError, type PushKind, type Sender } from "./kind.ts";
import { Replies } from "./replies.ts";
import { KINDS, type SavedChannel } from "./saved.ts";

export interface Health {
  lastSent?: number;
  /** Why the last push failed. One that succeeds clears it. */
  lastError?: string;
  failures?: number;
}

/** After this many failures in a row it counts as dead: some 15 seconds of pushing, or a minute of listening. */
const DEAD_AFTER = 3;
const DEAF_AFTER = 7;
/** Trying again will not mend these. */
const FINAL = [401, 403, 404, 410];
/** A shorter one would mask common words. */
const SHORTEST_SECRET = 8;

const healths = defineTable<Health>("channels.health");

const TEST = { id: "test", rule: "test", label: "Tactful", priority: "normal", project: null } as const;
const TEST_TEXT = "This is a test. Nudges come here while you are away.";

/** A channel that the person added: its kind's sender, with the masking and the bookkeeping that all of them share. */
export class PushChannel implements Channel {
  readonly rung = "afar";
  readonly name: string;
  readonly answers: boolean;
  readonly saved: SavedChannel;
  readonly description: ReturnType<PushKind["describe"]>;
  /** Why answers cannot come in just now. */
  deafness: string | undefined;
  readonly #around: Surroundings;
  readonly #sender: Sender;
  readonly #secrets: () => string[];
  readonly #closing = new AbortController();

  /** `others` gives the secrets of the other channels, which must not travel on this one either. */
  constructor(saved: SavedChannel, around: Surroundings, others: () => string[]) {
    const kind = KINDS[saved.kind];
    this.name = saved.name;
    this.saved = saved;
    this.description = kind.describe(saved.config);
    this.#around = around;
    this.#secrets = () => [...this.description.secrets, ...others()].filter(({ length }) => length >= SHORTEST_SECRET);
    this.#sender = kind.open(saved.config, { around, replies: new Replies(saved.name, around) });
    this.answers = this.#sender.listen !== undefined;
  }

  get health(): Health {
    return this.#around.store.rows.get(healths, "", this.name) ?? {};
  }

  async send(alert: Alert, signal: AbortSignal): Promise<"sent"> {
    const push = { ...pushOf(alert, this.#secrets()), url: this.#around.page?.linkTo(alert) };
    await this.#watched(this.#sender.send(push, signal), signal, true);
    return "sent";
  }

  withdraw(alert: AlertHead, signal: AbortSignal): Promise<void> {
    const title = maskSecrets(titleOf(alert), this.#secrets());
    return this.#watched(this.#sender.withdraw({ ...alert, title }, signal), signal, false);
  }

  /** Sends a test, and resolves with what the person should know. It leaves no record unless the channel `isAdded`. */
  async test({ isAdded }: { isAdded: boolean }): Promise<string[]> {
    const { signal } = this.#closing;
    const push = { ...TEST, count: 1, entries: [], title: TEST.label, text: TEST_TEXT, isWhole: true };
    const tested = this.#sender.send(push, signal).then(() => this.#sender.examine?.(signal));
    return (await (isAdded ? this.#watched(tested, signal, true) : tested)) ?? [];
  }

  /** Keeps a connection open for answers, until `close`. */
  async listen(): Promise<void> {
    const { clock } = this.#around;
    const { signal } = this.#closing;
    for (let failures = 0; this.#sender.listen && !signal.aborted; ) {
      const since = clock.now();
      const error = await this.#sender.listen(signal, () => this.#hear(undefined)).catch((cause) => cause);
      if (signal.aborted) return;
      failures = isWithin(since, MINUTE, clock.now()) ? failures + 1 : 1;
      this.deafness = error ? this.#masked(error) : "the server hung up";
      if (failures >= DEAF_AFTER) this.#hear(this.deafness);
      const wait = Math.max(backoff(failures, SECOND, MINUTE), error?.retryAfter ?? 0);
      await new Promise<void>((resolve) => clock.after(wait, resolve));
    }
  }

  close(): void {
    this.#closing.abort();
  }

  /** Starts its record afresh, or with nothing, ends it. */
  reset(health: Health | undefined): void {
    this.#record(health);
    this.#hear(undefined);
  }

  async #watched<Result>(work: Promise<Result>, signal: AbortSignal, isPush: boolean): Promise<Result> {
    try {
      const result = await work;
      this.#record({ lastSent: isPush ? this.#around.clock.now() : this.health.lastSent });
      return result;
    } catch (error) {
      const { status = 0, retryAfter } = error as PushError;
      const [lastError, failures] = [this.#masked(error), (this.health.failures ?? 0) + 1];
      if (!signal.aborted)
        this.#record(
          { ...this.health, lastError, failures },
          FINAL.includes(status) || (retryAfter !== undefined && retryAfter > MINUTE),
        );
      throw new PushError(lastError, status, retryAfter);
    }
  }

  #record(health: Health | undefined, isFinal = false): void {
    const { store, engine } = this.#around;
    // It was removed or replaced while the push was under way.
    if (this.#closing.signal.aborted) return;
    store.rows.put(healths, "", this.name, health, 0);
    const { lastError, failures = 0 } = health ?? {};
    const text = `The channel ${this.name} does not work: ${lastError}. Try \`tactful channel test ${this.name}\`.`;
    if (!lastError) engine().reportProblem(`channel:${this.name}`, undefined);
    else if (isFinal || failures >= DEAD_AFTER) engine().reportProblem(`channel:${this.name}`, text);
  }

  #hear(fault: string | undefined): void {
    this.deafness = fault;
    this.#around
      .engine()
      .reportProblem(`answers:${this.name}`, fault && `No answers come in from ${this.name}: ${fault}.`);
  }

  #masked(error: unknown): string {
    return maskSecrets(messageOf(error), this.#secrets());
  }
}
