import { existsSync, rmSync } from "node:fs";
import type { IncomingMessage } from "node:http";
import { setTimeout as delay } from "node:timers/promises";
import { ownTrace, writeTrace } from "../callers/trace.ts";
import { onlyThePerson } from "../core/caller.ts";
import { messageOf, Refusal } from "../core/errors.ts";
import type { Api } from "../daemon/api.ts";
import { type CallRequest, LARGEST_REQUEST, TRY_AGAIN } from "../daemon/protocol.ts";
import { installedBuild } from "../system/build.ts";
import { launchDaemon } from "../system/launch.ts";
import { type Paths, requireOwnSocket, resolvePaths } from "../system/paths.ts";
import { exchange } from "./exchange.ts";
import { isUnreachable, type PostOptions, post } from "./http.ts";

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

/** In milliseconds. `performance` would have to be loaded first. */
const uptime = (): number => process.uptime() * 1000;

/** The typed way to the daemon. A refusal from there is thrown as a `Refusal` here. */
export class Client {
  readonly paths: Paths;
  readonly cwd: string | undefined;
  readonly #env: NodeJS.ProcessEnv;
  readonly #start: NonNullable<ClientOptions["start"]>;
  readonly #build: number | undefined;

  constructor({ cwd, env = process.env, start = "always" }: ClientOptions = {}) {
    this.paths = resolvePaths(env);
    this.cwd = cwd;
    this.#env = env;
    this.#start = start;
    // A client that cannot start a daemon must not ask one to make way.
    this.#build = start === "never" ? 0 : installedBuild();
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
    const stopWatching = signal ? undefined : this.#watchForHang(waiting);
    try {
      const { text } = await this.#reach(
        (options) => exchange(this.paths.socket, `/v1/call/${name}`, body, options),
        signal ?? waiting.signal,
      );
      const { result, error } = JSON.parse(text) as { result: OutputOf<Name>; error?: string };
      if (error !== undefined) throw new Refusal(error);
      return result;
    } catch (error) {
      throw waiting.signal.aborted ? waiting.signal.reason : error;
    } finally {
      stopWatching?.();
    }
  }

  /** Any route of the daemon's, which it starts if it may. */
  post(path: string, body: string | Buffer, signal?: AbortSignal): Promise<IncomingMessage> {
    return this.#reach((options) => post(this.paths.socket, path, body, options), signal);
  }

  async #reach<Response extends { statusCode?: number; resume?(): unknown }>(
    send: (options: PostOptions) => Promise<Response>,
    signal: AbortSignal | undefined,
  ): Promise<Response> {
    requireOwnSocket(this.paths.socket);
    const options = { signal, build: this.#build, caller: writeTrace(ownTrace(this.#env)) };
    const giveUpAt = uptime() + LONGEST_START;
    let launchedAt = -Infinity;
    for (;;) {
      const response = await send(options).catch((error) => {
        if (isUnreachable(error)) return undefined;
        throw new Refusal(`The daemon did not answer (${messageOf(error)}). See ${this.paths.log}.`, { cause: error });
      });
      if (response && response.statusCode !== TRY_AGAIN) return response;
      response?.resume?.();
      const env = response ? undefined : await this.#environmentToStartWith();
      const now = uptime();
      if (now > giveUpAt) throw new Refusal(`The daemon does not answer. See ${this.paths.log}.`);
      if (env && now - launchedAt > RELAUNCH_AFTER) {
        await launchDaemon(this.paths, env);
        launchedAt = uptime();
      } else await delay(RETRY_AFTER, undefined, { signal });
    }
  }

  /** A slow check is no hang, so a long call is only given up when a ping goes unanswered too. Returns the way to stop. */
  #watchForHang(waiting: AbortController): () => void {
    let ping: AbortController | undefined;
    const timer = setInterval(async () => {
      if (ping) return;
      ping = new AbortController();
      const patience = AbortSignal.timeout(LONGEST_PING);
      const signal = AbortSignal.any([ping.signal, patience]);
      await exchange(this.paths.socket, "/v1/call/ping", "{}", { signal }).catch(() => {});
      ping = undefined;
      if (patience.aborted) waiting.abort(new Refusal("The daemon does not answer. `tactful daemon stop` ends it."));
    }, PING_AFTER);
    return () => {
      clearInterval(timer);
      ping?.abort();
    };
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
