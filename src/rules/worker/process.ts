import { type ChildProcess, fork } from "node:child_process";
import type { Socket } from "node:net";
import { createInterface } from "node:readline";
import { messageOf } from "../../core/errors.ts";
import type { Exec } from "../../core/helpers.ts";
import { ruleEnvironment } from "../../system/child-agents.ts";
import { endWithThisProcess, killGroup } from "../../system/processes.ts";
import { packagePath } from "../../system/self.ts";
import {
  type FromWorker,
  type Module,
  QUESTION_FD,
  type Question,
  type Task,
  type TaskResult,
  type ToWorker,
} from "./protocol.ts";

export interface Call {
  module: Module;
  task: Task;
  exec?: Exec;
  answer?(question: Question): unknown;
  signal: AbortSignal;
  resolve(result: TaskResult): void;
  reject(error: Error): void;
}

export interface WorkerWatcher {
  /** It has answered no ping for a while: some rule in it is spinning or blocking. */
  stalled(worker: WorkerProcess): void;
  /** These calls were in flight when it died. */
  died(worker: WorkerProcess, calls: Call[], cause: string): void;
}

const PING_INTERVAL = 250;
/** Starting and compiling block the worker too, for longer than a check should. */
const PINGS_MISSED = { warm: 4, cold: 12 };
const LARGEST_HEAP_MB = 512;

/** One child process that runs users' code. */
export class WorkerProcess {
  readonly #child: ChildProcess;
  readonly #calls = new Map<number, Call>();
  /** Calls that were given up, and that the worker has not finished. */
  readonly #abandoned = new Set<number>();
  readonly #loaded = new Set<string>();
  readonly #watcher: WorkerWatcher;
  #lastId = 0;
  #heartbeat: NodeJS.Timeout | undefined;
  #missedPings = 0;
  #retiring = false;

  constructor(cacheFolder: string, watcher: WorkerWatcher) {
    this.#watcher = watcher;
    this.#child = fork(packagePath("dist", "worker.js"), [cacheFolder], {
      detached: true,
      env: { ...process.env, ...ruleEnvironment() },
      execArgv: [`--max-old-space-size=${LARGEST_HEAP_MB}`, "--max-semi-space-size=2"],
      stdio: ["ignore", "ignore", "inherit", "ipc", "pipe"],
    });
    endWithThisProcess(this.#child);
    const questions = this.#child.stdio[QUESTION_FD] as Socket;
    // A failure of the socket shows up as the child's exit.
    createInterface({ input: questions })
      .on("error", () => {})
      .on("line", (line) => questions.write(`${this.#answer(line)}\n`));
    this.#child.on("message", (message: FromWorker) => this.#hear(message));
    this.#child.on("error", (error) => watcher.died(this, this.kill(), messageOf(error)));
    this.#child.on("exit", (code, signal) => watcher.died(this, this.kill(), signal ?? `exit code ${code}`));
  }

  get calls(): Call[] {
    return [...this.#calls.values()];
  }

  /** The one rule that can be keeping it busy; undefined if several could. */
  get loneRule(): string | undefined {
    const [only, other] = new Set(this.calls.map(({ module }) => module.path));
    return other === undefined && this.#abandoned.size === 0 ? only : undefined;
  }

  start(call: Call): void {
    const id = ++this.#lastId;
    this.#calls.set(id, call);
    this.#send({ type: "task", id, module: call.module, task: call.task });
    this.#heartbeat ??= setInterval(() => this.#beat(), PING_INTERVAL);
    call.signal.addEventListener("abort", () => {
      if (!this.#calls.has(id)) return;
      this.#abandoned.add(id);
      this.#send({ type: "abort", id });
      this.#finish(id)?.reject(call.signal.reason);
    });
  }

  /** Lets the calls in flight finish, and then ends. */
  retire(): void {
    this.#retiring = true;
    if (this.#calls.size === 0) this.kill();
  }

  /** Returns the calls that were in flight, unsettled. */
  kill(): Call[] {
    const { calls } = this;
    this.#calls.clear();
    clearInterval(this.#heartbeat);
    if (this.#child.exitCode === null && this.#child.signalCode === null) killGroup(this.#child.pid);
    return calls;
  }

  #beat(): void {
    if (this.#calls.size === 0 && this.#missedPings === 0) {
      clearInterval(this.#heartbeat);
      this.#heartbeat = undefined;
      return;
    }
    const isWarm = this.calls.every(({ module }) => this.#loaded.has(module.path));
    if (this.#missedPings++ === 0) this.#send({ type: "ping" });
    if (this.#missedPings > (isWarm ? PINGS_MISSED.warm : PINGS_MISSED.cold)) this.#watcher.stalled(this);
  }

  #hear(message: FromWorker): void {
    if (message.type === "pong") this.#missedPings = 0;
    else if (message.type === "exec") void this.#execute(message);
    else if (message.type === "done") {
      this.#abandoned.delete(message.id);
      const call = this.#finish(message.id);
      if (call) this.#loaded.add(call.module.path);
      if (message.result) call?.resolve(message.result);
      else call?.reject(new Error(message.error));
    }
  }

  #answer(line: string): string {
    try {
      const question: Question = JSON.parse(line);
      const answer = this.#calls.get(question.id)?.answer;
      if (!answer) throw new Error("The check is over.");
      return JSON.stringify({ value: answer(question) });
    } catch (error) {
      return JSON.stringify({ error: messageOf(error) });
    }
  }

  async #execute({ id, request, argv, options }: Extract<FromWorker, { type: "exec" }>): Promise<void> {
    try {
      const exec = this.#calls.get(id)?.exec;
      if (!exec) throw new Error("The check is over.");
      if (!Array.isArray(argv)) throw new Error('exec takes an array, such as ["git", "status"].');
      this.#send({ type: "executed", request, result: await exec(argv, options) });
    } catch (error) {
      this.#send({ type: "executed", request, error: messageOf(error) });
    }
  }

  #finish(id: number): Call | undefined {
    const call = this.#calls.get(id);
    this.#calls.delete(id);
    if (this.#retiring) this.retire();
    return call;
  }

  #send(message: ToWorker): void {
    // A failure to send shows up as the child's exit.
    this.#child.send(message, () => {});
  }
}
