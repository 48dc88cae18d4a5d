import { existsSync, rmSync } from "node:fs";
import type { IncomingMessage } from "node:http";
import { json } from "node:stream/consumers";
import { setTimeout as delay } from "node:timers/promises";
import { ownTrace, writeTrace } from "../callers/trace.ts";
import { onlyThePerson } from "../core/caller.ts";
import { messageOf, Refusal } from "../core/errors.ts";
import type { Api } from "../daemon/api.ts";
import { type CallRequest, LARGEST_REQUEST, TRY_AGAIN } from "../daemon/protocol.ts";
import { installedBuild } from "../system/build.ts";
import { launchDaemon } from "../system/launch.ts";
import { type Paths, requireOwnSocket, resolvePaths } from "../system/paths.ts";
import { isUnreachable, post } from "./http.ts";

export type CommandName = keyof Api;
export type InputOf<Name extends CommandName> = Api[Name]["input"];
export type OutputOf<Name extends CommandName> = Api[Name]["output"];

export interface ClientOptions {
  cwd?: string;
  env?: NodeJS.ProcessEnv;
  /**
   * `always` is for commands. The person's also undo `daemon stop` and lend the daemon their environment.
   * `unless-stopped` is for hooks and editors, and `never` for what only connects.
   */
  start?: "always" | "unless-stopped" | "never";
}

export class DaemonNotRunning extends Refusal {}

const LONGEST_START = 20_000;
const PING_AFTER = 2000;
const LONGEST_PING = 8000;
const RETRY_AFTER = 50;
const RELAUNCH_AFTER = 500;

/** The typed way to the daemon. A refusal from there is thrown as a `Refusal` here. */
export class Client {
  readonly paths: Paths;
  readonly cwd: string | undefined;
  readonly #env: NodeJS.ProcessEnv;
  readonly #start: NonNullable<ClientOptions["start"]>;
  readonly #build = installedBuild();

  constructor({ cwd, env = process.env, start = "always" }: ClientOptions = {}) {
    this.paths = resolvePaths(env);
    this.cwd = cwd;
    this.#env = env;
    this.#start = start;
  }

  /** What tells the daemon where this client is. */
  get whereabouts(): CallRequest {
    const lent = Object.entries(this.#env).flatMap(([name, value]) => (value === undefined ? [] : [[name, value]]));
    return { cwd: this.cwd, env: this.#start === "always" ? Object.fromEntries(lent) : undefined };
  }

  /** Without a signal, it waits for as long as the daemon shows signs of life. */
  async call<Name extends CommandName>(
    name: Name,
    input: InputOf<Name>,
    signal?: AbortSignal,
  ): Promise<OutputOf<Name>> {
    const body = JSON.stringify({ ...this.whereabouts, input });
    if (Buffer.byteLength(body) > LARGEST_REQUEST) throw new Refusal("That is over the limit of 8 MB for one request.");
    const waiting = new AbortController();
    if (!signal) void this.#watchForHang(waiting);
    try {
      const response = await this.post(`/v1/call/${name}`, body, signal ?? waiting.signal);
      const { result, error } = (await json(response)) as { result: OutputOf<Name>; error?: string };
      if (error !== undefined) throw new Refusal(error);
      return result;
    } catch (error) {
      throw waiting.signal.aborted ? waiting.signal.reason : error;
    } finally {
      waiting.abort();
    }
  }

  /** Any route of the daemon's, which it starts if it may. */
  async post(path: string, body: string | Buffer, signal?: AbortSignal): Promise<IncomingMessage> {
    requireOwnSocket(this.paths.socket);
    const giveUpAt = performance.now() + LONGEST_START;
    let launchedAt = -Infinity;
    for (;;) {
      const response = await this.#tryPost(path, body, signal);
      if (response && response.statusCode !== TRY_AGAIN) return response;
      response?.resume();
      const env = response ? undefined : await this.#environmentToStartWith();
      if (performance.now() > giveUpAt) throw new Refusal(`The daemon does not answer. See ${this.paths.log}.`);
      if (env && performance.now() - launchedAt > RELAUNCH_AFTER) {
        await launchDaemon(this.paths, env);
        launchedAt = performance.now();
      } else await delay(RETRY_AFTER, undefined, { signal });
    }
  }

  async #tryPost(
    path: string,
    body: string | Buffer,
    signal: AbortSignal | undefined,
  ): Promise<IncomingMessage | undefined> {
    try {
      // A client that cannot start a daemon must not ask one to make way.
      const build = this.#start === "never" ? 0 : this.#build;
      return await post(this.paths.socket, path, body, { signal, build, caller: writeTrace(ownTrace(this.#env)) });
    } catch (error) {
      if (isUnreachable(error)) return undefined;
      throw new Refusal(`The daemon did not answer (${messageOf(error)}). See ${this.paths.log}.`, { cause: error });
    }
  }

  /** A slow check is no hang, so a long call is only given up when a ping goes unanswered too. */
  async #watchForHang(waiting: AbortController): Promise<void> {
    const { signal } = waiting;
    while (await delay(PING_AFTER, true, { signal }).catch(() => false)) {
      const patience = AbortSignal.timeout(LONGEST_PING);
      const ping = post(this.paths.socket, "/v1/call/ping", "{}", { signal: AbortSignal.any([signal, patience]) });
      await ping.then((response) => response.resume()).catch(() => {});
      if (patience.aborted) waiting.abort(new Refusal("The daemon does not answer. `tactful daemon stop` ends it."));
    }
  }

  /** Refuses if this client may not start a daemon. */
  async #environmentToStartWith(): Promise<NodeJS.ProcessEnv> {
    const { paths } = this;
    if (this.#start === "always") {
      const { mayBeAgent, neutralPath } = await import("./person.ts");
      if (await mayBeAgent(paths, this.#env)) {
        if (existsSync(paths.stopped))
          throw new DaemonNotRunning(`Tactful was stopped. ${onlyThePerson("start it").message}`);
        return { ...this.#env, PATH: neutralPath(paths) };
      }
      rmSync(paths.stopped, { force: true });
    }
    if (this.#start === "never" || existsSync(paths.stopped))
      throw new DaemonNotRunning("Tactful is not running. Any `tactful` command starts it.");
    return this.#env;
  }
}
