import { once } from "node:events";
import type { Server } from "node:http";
import { MINUTE, SECOND } from "../../../core/duration.ts";
import { messageOf } from "../../../core/errors.ts";
import type { FeatureRuntime } from "../../../core/feature.ts";
import { adoptFollowers } from "../follow/follows.ts";
import { apiFor, FILE_FAULT, followRenaming, READ_FILE_AGAIN_AFTER, transact } from "../jobs/run.ts";
import { keyOf, loadRepositories, type Repository } from "../repositories.ts";
import { forgeSettings } from "../settings.ts";
import type { ForgeStore } from "../store.ts";
import { faults, status } from "../tables.ts";
import { cannotListen } from "./address.ts";
import { Bursts } from "./bursts.ts";
import { noteArrival, queueAct } from "./intake.ts";
import { createReceiver } from "./receiver.ts";

/** A forge hangs up after five seconds. */
const LONGEST_LOOKUP = 3 * SECOND;

/** Keeps the receiver in step with the repositories. It listens only while one has a secret to check deliveries with. */
export class ReceiverService {
  readonly #runtime: FeatureRuntime;
  #repositories: Repository[] = [];
  #receiver: { server: Server; address: string } | undefined;
  #rounds: Promise<void> = Promise.resolve();
  #hasCaughtUp = false;
  #stopped = false;

  constructor(runtime: FeatureRuntime) {
    this.#runtime = runtime;
  }

  start(): Promise<void> {
    this.#runtime.onEvent(["forge.changed"], () => this.#requestRound());
    return this.#requestRound();
  }

  async stop(): Promise<void> {
    this.#stopped = true;
    await this.#rounds;
    this.#close();
  }

  readonly #log = (error: unknown): void => this.#runtime.log(`forge: ${messageOf(error)}`);

  #requestRound(): Promise<void> {
    this.#rounds = this.#rounds.then(() => this.#round()).catch(this.#log);
    return this.#rounds;
  }

  async #round(): Promise<void> {
    if (this.#stopped || !(await transact(this.#runtime, (store) => this.#reload(store)))) return;
    const { host, port } = await this.#runtime.run({}, ({ settings }) => settings(forgeSettings));
    const address = this.#repositories.some(({ webhook }) => webhook?.secret) ? `${host}:${port}` : undefined;
    if (this.#receiver && address === this.#receiver.address) return;
    this.#close();
    const error = address && (await this.#listen(host, port, address));
    await transact(this.#runtime, (store) => {
      const { context } = store;
      const earlier = context.table(status).get("receiver");
      if (error && earlier?.error !== error) store.notify({ key: "receiver", text: cannotListen(error) });
      if (error) tryAgain(store, MINUTE);
      else if (earlier?.error) context.withdraw("forge_notice", { key: "receiver" });
      if (address) context.table(status).put("receiver", { address, error });
      else if (earlier) context.table(status).delete("receiver");
    });
  }

  /** While the file cannot be read, the repositories stay as they were. */
  #reload(store: ForgeStore): boolean {
    const rows = store.context.table(faults);
    const told = rows.get(FILE_FAULT);
    try {
      this.#repositories = loadRepositories(this.#runtime.stateFolder);
    } catch (error) {
      const text = messageOf(error);
      if (told !== text) store.notify({ key: FILE_FAULT, text: `${text} Until then no forge is served.` });
      rows.put(FILE_FAULT, text);
      tryAgain(store, READ_FILE_AGAIN_AFTER);
      return false;
    }
    if (told) {
      rows.delete(FILE_FAULT);
      store.context.withdraw("forge_notice", { key: FILE_FAULT });
    }
    // Forges do not send again what arrived while Tactful was away.
    if (!this.#hasCaughtUp || told) {
      for (const repository of this.#repositories) store.queuePoll(keyOf(repository));
      if (this.#repositories.length > 0) adoptFollowers(store);
    }
    this.#hasCaughtUp = true;
    return true;
  }

  /** Returns why it cannot. */
  async #listen(host: string, port: number, address: string): Promise<string | undefined> {
    const [runtime, bursts] = [this.#runtime, new Bursts()];
    const server = createReceiver({
      repositories: () => this.#repositories,
      async locate(repository) {
        const api = await runtime.run({}, (context) =>
          apiFor(context, repository, AbortSignal.timeout(LONGEST_LOOKUP)),
        );
        return followRenaming(runtime, repository, api);
      },
      store: (repository, event, act) =>
        transact(runtime, (store) => {
          noteArrival(store, keyOf(repository));
          return queueAct(store, keyOf(repository), event, act, { bursts });
        }).catch((error) => {
          bursts.forgetBacklog();
          throw error;
        }),
    });
    const error = await once(server.listen(port, host), "listening").then(() => undefined, messageOf);
    if (!error) this.#receiver = { server: server.on("error", this.#log), address };
    return error;
  }

  #close(): void {
    this.#receiver?.server.close().closeAllConnections();
    this.#receiver = undefined;
  }
}

function tryAgain({ context }: ForgeStore, wait: number): void {
  context.schedule("forge receiver", context.now + wait, { kind: "forge.changed", data: {} });
}
