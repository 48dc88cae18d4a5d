import { once } from "node:events";
import type { Server } from "node:http";
import type { Context } from "../../core/context.ts";
import { SECOND } from "../../core/duration.ts";
import { messageOf } from "../../core/errors.ts";
import type { FeatureRuntime } from "../../core/feature.ts";
import { Queue } from "./queue.ts";
import { cannotListen } from "./receive/address.ts";
import { poll } from "./receive/poll.ts";
import { createReceiver } from "./receive/receiver.ts";
import { keyOf, loadRepositories, type Repository } from "./repositories.ts";
import { type ForgeSettings, forgeSettings } from "./settings.ts";
import { faults, status } from "./tables.ts";

const FILE_FAULT = "repositories";
const LOOK_AGAIN_AFTER = 5 * SECOND;

/** Keeps the receiver, the polls and the queue in step with the repositories. With none, nothing runs. */
export class ForgeService {
  readonly #runtime: FeatureRuntime;
  readonly #queue: Queue;
  readonly #polledAt = new Map<string, number>();
  readonly #polling = new Map<string, Promise<void>>();
  #repositories: Repository[] = [];
  #receiver: { server: Server; address: string } | undefined;
  #rounds: Promise<void> = Promise.resolve();
  #cancelTimer: (() => void) | undefined;
  #stopped = false;

  constructor(runtime: FeatureRuntime) {
    this.#runtime = runtime;
    this.#queue = new Queue(runtime, () => this.#repositories);
  }

  async start(): Promise<void> {
    this.#runtime.onEvent(["forge.changed"], ({ data: { job } }) => {
      if (typeof job === "string") return void this.#queue.load(job).catch(this.#log);
      this.#polledAt.clear();
      this.#requestRound();
    });
    this.#requestRound();
    await this.#rounds;
  }

  async stop(): Promise<void> {
    this.#stopped = true;
    await this.#rounds;
    this.#cancelTimer?.();
    this.#closeReceiver();
    await Promise.all([this.#queue.stop(), ...this.#polling.values()]);
  }

  readonly #log = (error: unknown): void => this.#runtime.log(`forge: ${messageOf(error)}`);

  #requestRound(): void {
    this.#rounds = this.#rounds.then(() => this.#round()).catch(this.#log);
  }

  async #round(): Promise<void> {
    if (this.#stopped) return;
    const { clock } = this.#runtime;
    const settings = await this.#queue.transact(({ context }) => context.settings(forgeSettings));
    // The next round is set first, so that no fault in this one ends the polling.
    this.#nextRoundIn(Math.min(settings.poll_interval, settings.catch_up_interval));
    if (!(await this.#reload())) return this.#nextRoundIn(LOOK_AGAIN_AFTER);
    this.#queue.abortRemoved();
    if (this.#repositories.length === 0) this.#cancelTimer?.();
    await this.#tendReceiver(settings);
    // Besides the start, this picks up a job whose result could not be saved, or whose timer a sleep has put back.
    await this.#queue.load();

    for (const repository of this.#repositories) {
      const key = keyOf(repository);
      const since = Math.abs(clock.now() - (this.#polledAt.get(key) ?? -Infinity));
      if (this.#polling.has(key) || (repository.webhook && since < settings.catch_up_interval)) continue;
      this.#polledAt.set(key, clock.now());
      const polling = poll(this.#queue.deskFor(repository, settings)).catch(this.#log);
      this.#polling.set(
        key,
        polling.finally(() => this.#polling.delete(key)),
      );
    }
  }

  #nextRoundIn(milliseconds: number): void {
    this.#cancelTimer?.();
    this.#cancelTimer = this.#runtime.clock.after(milliseconds, () => this.#requestRound());
  }

  /** While the file cannot be read, the repositories stay as they were, and no waiting job is dropped. */
  async #reload(): Promise<boolean> {
    let error: string | undefined;
    try {
      this.#repositories = loadRepositories(this.#runtime.stateFolder);
    } catch (fault) {
      error = messageOf(fault);
    }
    await this.#queue.transact((books) => {
      const rows = books.context.table(faults);
      if (rows.get(FILE_FAULT) === error) return;
      if (error) rows.put(FILE_FAULT, error);
      else rows.delete(FILE_FAULT);
      if (error) books.notify({ key: FILE_FAULT, text: `${error} Until then no forge is served.` });
      else books.context.withdraw("forge_notice", { key: FILE_FAULT });
    });
    return error === undefined;
  }

  /** It listens only while some repository has a secret to check deliveries with. */
  async #tendReceiver({ host, port }: ForgeSettings): Promise<void> {
    const address = this.#repositories.some(({ webhook }) => webhook?.secret) ? `${host}:${port}` : undefined;
    if (this.#receiver && address === this.#receiver.address) return;
    this.#closeReceiver();
    if (!address) return this.#queue.transact(({ context }) => forgetReceiver(context));

    const server = createReceiver({
      repositories: () => this.#repositories,
      store: (repository, event, act) => this.#queue.receive(repository, event, act),
    });
    const error = await once(server.listen(port, host), "listening").then(() => undefined, messageOf);
    if (!error) this.#receiver = { server: server.on("error", this.#log), address };
    await this.#queue.transact((books) => {
      const rows = books.context.table(status);
      if (error && rows.get("receiver")?.error !== error) books.notify({ key: "receiver", text: cannotListen(error) });
      if (!error) books.context.withdraw("forge_notice", { key: "receiver" });
      rows.put("receiver", { address, error });
    });
  }

  #closeReceiver(): void {
    this.#receiver?.server.close().closeAllConnections();
    this.#receiver = undefined;
  }
}

function forgetReceiver({ table, withdraw }: Context): void {
  if (!table(status).get("receiver")) return;
  table(status).delete("receiver");
  withdraw("forge_notice", { key: "receiver" });
}
