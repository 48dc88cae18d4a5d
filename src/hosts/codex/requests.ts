import { EventEmitter, once } from "node:events";
import type { Signal } from "../../core/agent.ts";
import type { Answer } from "../../core/wait.ts";
import { readCommandLine } from "../../shell/index.ts";
import { ANSWERED_ALREADY, Unconfirmed } from "../answering.ts";
import { choicesIn, isAllowed, questionsIn } from "../dialogs.ts";
import { type Fields, fields, list, strings, text } from "../fields.ts";
import type { Reachable, RequestListener, RequestWatch } from "../host.ts";
import { type Connection, connectTo, statusOf } from "./connection.ts";

const COMMAND = "item/commandExecution/requestApproval";
const EDIT = "item/fileChange/requestApproval";
const QUESTION = "item/tool/requestUserInput";
/** The tool that a hook names for each. */
const TOOLS: Record<string, string> = { [COMMAND]: "Bash", [EDIT]: "apply_patch", [QUESTION]: "request_user_input" };
const SYSTEM_SHELL = /^(\/usr(\/local)?|\/opt\/homebrew)?\/bin\/(ba|z)?sh -l?c /;
const CONFIRM_MS = 5000;

export function isCarried(signal: Signal): boolean {
  return (signal.type === "permission" || signal.type === "dialog") && Object.values(TOOLS).includes(signal.tool ?? "");
}

/** A second client of one thread, for as long as that asks the person something. The terminal keeps its dialog. */
export class ThreadRequests implements RequestWatch {
  readonly ready: Promise<boolean>;
  readonly #conversation: Reachable;
  readonly #listener: RequestListener;
  readonly #threadId: string;
  /** The server's messages, by our name for each request. */
  readonly #pending = new Map<string, Fields>();
  /** What hooks have announced, and the server has yet to ask. */
  readonly #expected: Signal[] = [];
  readonly #resolved = new EventEmitter();
  #connection: Connection | undefined;
  #isJoined = false;
  #isClosed = false;

  constructor(conversation: Reachable, listener: RequestListener) {
    this.#conversation = conversation;
    this.#listener = listener;
    this.#threadId = listener.subagent ?? conversation.session;
    this.ready = this.#join().catch(() => {
      this.close();
      return false;
    });
  }

  expect(signal: Signal): void {
    this.#expected.push(signal);
  }

  async answer(request: string, answer: Answer): Promise<void> {
    const message = this.#pending.get(request);
    if (!message || this.#isClosed) throw new Error(ANSWERED_ALREADY);
    const result = resultOf(message, answer);
    const resolved = once(this.#resolved, request, { signal: AbortSignal.timeout(CONFIRM_MS) });
    this.#connection?.respond(message.id, result);
    await resolved.catch(() => Promise.reject(new Unconfirmed("Codex did not confirm it")));
  }

  close(): void {
    this.#connection?.close();
    if (!this.#isClosed) this.#listener.closed();
    this.#isClosed = true;
  }

  async #join(): Promise<boolean> {
    const listener = { hear: (message: Fields) => this.#hear(message), closed: () => this.close() };
    this.#connection = await connectTo(this.#conversation, listener);
    const { call } = this.#connection;
    const thread = { session: this.#threadId };
    // Resuming would load a thread that runs elsewhere, as under `codex exec`.
    const isActive = (await statusOf(call, thread)) === "active" && !this.#isClosed;
    if (isActive) {
      await call("thread/resume", { threadId: this.#threadId, excludeTurns: true });
      // The requests that are open follow the reply to the first resume, and so come before that to a second.
      if (this.#expected.length === 0) await call("thread/resume", { threadId: this.#threadId, excludeTurns: true });
    }
    for (const request of this.#listener.known) {
      if (!this.#pending.has(request)) this.#listener.tell({ type: "settled", request });
    }
    this.#isJoined = true;
    if (isActive) this.#closeIfDone();
    else this.close();
    return isActive;
  }

  #hear(message: Fields): void {
    const params = fields(message.params);
    if (params.threadId !== this.#threadId || this.#isClosed) return;
    const tool = TOOLS[String(message.method)];
    if (tool) this.#asked(tool, message);
    else if (message.method === "serverRequest/resolved") this.#settle(({ id }) => id === params.requestId);
    else if (message.method === "turn/completed") {
      // Someone else's hook has answered what never came.
      this.#expected.length = 0;
      this.#settle(() => true);
    }
  }

  #asked(tool: string, message: Fields): void {
    const params = fields(message.params);
    // The server's own count starts again with the server.
    const request = `${params.approvalId ?? params.itemId}#${message.id}`;
    if (this.#pending.has(request)) return;
    this.#pending.set(request, message);
    if (this.#listener.known.includes(request)) return;
    // A thread applies one patch at a time, so its latest hook is the one for this.
    const place = this.#expected.findLastIndex((signal) => "tool" in signal && signal.tool === tool);
    const [announced] = place < 0 ? [] : this.#expected.splice(place, 1);
    const common = { tool, request, call: text(params.itemId), answerable: true };
    this.#listener.tell(signalOf(message, common, announced, this.#conversation.cwd), text(params.turnId));
  }

  #settle(isSettled: (message: Fields) => boolean): void {
    for (const [request, message] of this.#pending) {
      if (!isSettled(message)) continue;
      this.#pending.delete(request);
      this.#resolved.emit(request);
      this.#listener.tell({ type: "settled", request });
    }
    this.#closeIfDone();
  }

  #closeIfDone(): void {
    if (this.#isJoined && this.#pending.size === 0 && this.#expected.length === 0) this.close();
  }
}

function signalOf({ method, params }: Fields, common: object, announced: Signal | undefined, here?: string): Signal {
  const { questions, grantRoot, command, cwd, kind, additionalPermissions, networkApprovalContext } = fields(params);
  if (method === QUESTION) {
    // A secret must not travel through the inbox.
    const answerable = !list(questions).some(({ isSecret }) => isSecret);
    return { type: "dialog", ...common, answerable, questions: questionsIn(questions) };
  }
  if (method === EDIT) {
    const patch = announced?.type === "permission" ? announced : undefined;
    return { ...patch, type: "permission", ...common, kind: "edit", answerable: patch !== undefined && !grantRoot };
  }
  const terms = strings([
    kind && kind !== "command" && `as ${kind}`,
    cwd && cwd !== here && `in ${cwd}`,
    additionalPermissions && `with ${JSON.stringify(additionalPermissions)}`,
    networkApprovalContext && `to reach ${JSON.stringify(networkApprovalContext)}`,
  ]);
  const line = text(command);
  return { type: "permission", ...common, command: line && scriptIn(line), folder: text(cwd), terms: terms.join(", ") };
}

/** Codex wraps each command in a shell. */
function scriptIn(line: string): string {
  const words = SYSTEM_SHELL.test(line) ? readCommandLine(line, {}).commands[0]?.words : undefined;
  return (words?.length === 2 && words[1]) || line;
}

function resultOf({ method, params }: Fields, answer: Answer): object {
  if (method !== QUESTION) return { decision: isAllowed(answer) ? "accept" : "decline" };
  const { questions } = fields(params);
  const choices = choicesIn(answer, questionsIn(questions));
  return { answers: Object.fromEntries(list(questions).map(({ id }, index) => [id, { answers: choices[index] }])) };
}
