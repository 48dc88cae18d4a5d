// Bundled into the adapters that run inside a host. It uses no Node API, since a Claude Code mod has none.

import {
  type AgentReply,
  type AgentReport,
  conversationId,
  heldCallOf,
  type ToolResult,
  type ToolSpec,
} from "../core/agent.ts";
import type { Locality } from "../core/clock.ts";
import { Backlog, withoutWords } from "./backlog.ts";
import type { GuardFiles } from "./guards/files.ts";

/** How an installed adapter finds Tactful, whatever its host's environment is. */
export interface AdapterAddress {
  socket: string;
  /** The socket is outside the state folder, in a place where another user could have put one. */
  isExposed: boolean;
  /** A shell script that runs the command line. */
  script: string;
  /** The list of tools as the daemon last wrote it, for hosts that ask before it runs. */
  toolList: string;
  guards: GuardFiles;
}

/** `tactful install` puts this ahead of an adapter's bundle. */
declare global {
  const TACTFUL_ADDRESS: AdapterAddress;
}

export interface ToolCall {
  name: string;
  input?: unknown;
  /** Without it, the daemon finds the conversation from the hook that announced the call. */
  conversation?: string;
  /** The host's id for the call. */
  id?: string;
  /** The host's process. */
  pid?: number;
  locality?: Locality;
}

export interface Transport {
  /** Rejects if no answer comes in time. */
  post(path: string, body: string, timeoutMs: number): Promise<{ status: number; text: string }>;
  /** Leaves a report on disk for the daemon, which may outlive the host. */
  spool(report: string): Promise<unknown>;
  /** Starts the daemon unless the person has stopped it, and resolves within the time. */
  start(timeoutMs: number): Promise<unknown>;
  sleep(milliseconds: number): Promise<unknown>;
}

/** An idle conversation, and the ways to act on it. */
export interface IdleConversation extends Pick<AgentReport, "host" | "session"> {
  isOpen(): boolean;
  isIdle(): boolean;
  display(text: string): unknown;
  compact(instructions: string): Promise<unknown>;
  newSession(context: string): Promise<unknown>;
  wake(message: string): unknown;
  /** Stops the running turn, as Esc does. */
  interrupt?(): unknown;
}

export interface InterruptOrder {
  turn?: string;
}

/** The longest that an agent waits for Tactful. */
export const PATIENCE_MS = 800;
/** While a reply is held, the daemon answers this often. One that misses a beat by this much is given up on. */
export const HELD_BEAT_MS = 3000;
/** The daemon's answer to a command hook whose reply is held. To a script that does not know it, it is a failure. */
export const HELD_STATUS = 409;
/** What it then answers at each beat, until it has the reply. */
export const STILL_HELD = "held";
/** A host's own limit on a stop hook must outlast the longest check. */
export const LONGEST_STOP_S = 3660;
/** How long the daemon holds a request for what is next. */
export const LONG_POLL_MS = 25_000;

const TOOL_TIMEOUT_MS = 20_000;
const IDLE_CHECK_MS = 200;
/** A host that has not stopped after so many checks is told again. */
const CHECKS_FOR_STOP = 10;
const LONGEST_RETRY_MS = 30_000;
/** How often an adapter tries again with what the daemon has missed. */
export const RESEND_MS = 2000;
/** With the time to spool a report that got no answer. */
const LONGEST_WAIT_MS = PATIENCE_MS + 100;

/** The daemon will never take this request, so sending it again is no use. */
class Rejected extends Error {}

/** An adapter's line to the daemon. When the daemon is dead or hung, the host carries on as if it had said nothing. */
export class Link {
  readonly #transport: Transport;
  readonly #backlog: Backlog;

  /** The links of one adapter share a backlog. */
  constructor(transport: Transport, backlog = new Backlog()) {
    this.#transport = transport;
    this.#backlog = backlog;
  }

  /** `since` is when the host began to wait, if that was earlier. */
  async report(given: AgentReport, since = Date.now()): Promise<AgentReply> {
    const { missed } = this.#backlog;
    const report = this.#backlog.add(given);
    try {
      const reply = await this.#acknowledged([...missed, report], this.#ask("report", { report, missed }, since));
      return reply.held ? await this.#waitOut(conversationId(report), heldCallOf(report)) : reply;
    } catch {
      const late = this.#backlog.miss(report, since);
      if (late) {
        const spooled = this.#transport.spool(JSON.stringify(withoutWords(late))).catch(() => {});
        await Promise.race([spooled, this.#transport.sleep(Math.max(0, since + LONGEST_WAIT_MS - Date.now()))]);
      }
      return {};
    }
  }

  /** Rejects if the daemon does not answer in time. */
  tools(): Promise<ToolSpec[]> {
    return this.#ask("tools", {});
  }

  callTool(call: ToolCall): Promise<ToolResult> {
    const failure = { text: "Tactful did not answer. Carry on without this tool.", isError: true };
    return this.#post<ToolResult>("call", call, TOOL_TIMEOUT_MS).catch(() => failure);
  }

  /** Carries out what the daemon has for a conversation while it is idle, until it closes. */
  async listen(conversation: IdleConversation): Promise<void> {
    if (conversation.interrupt) void this.#obeyInterrupts(conversation);
    for (let failures = 0; conversation.isOpen(); ) {
      try {
        const { missed } = this.#backlog;
        if (missed.length > 0) await this.#acknowledged(missed, this.#post("report", { missed }, PATIENCE_MS));
        else if (conversation.isIdle()) await this.#serveNext(conversation);
        else await this.#transport.sleep(IDLE_CHECK_MS);
        failures = 0;
      } catch {
        const longest = this.#backlog.isEmpty ? LONGEST_RETRY_MS : RESEND_MS;
        await this.#transport.sleep(Math.min(longest, 500 * 2 ** failures++));
        if (conversation.isOpen()) await this.#transport.start(PATIENCE_MS).catch(() => {});
      }
    }
  }

  async #obeyInterrupts(conversation: IdleConversation): Promise<void> {
    const { host, session, isOpen, isIdle } = conversation;
    const request = { conversation: conversationId(conversation) };
    while (isOpen()) {
      try {
        const { turn } = await this.#post<InterruptOrder>("interrupts", request, 2 * LONG_POLL_MS);
        if (turn === undefined || !isOpen()) continue;
        // What the daemon has not heard of may be a later prompt, whose turn nobody has asked to stop.
        if (!this.#backlog.isEmpty) throw new Error("The daemon is behind.");
        if (!isIdle()) await conversation.interrupt?.();
        for (let check = 0; check === 0 || (check < CHECKS_FOR_STOP && !isIdle()); check++)
          await this.#transport.sleep(IDLE_CHECK_MS);
        // Not every host reports an interrupt that is not the person's Esc.
        if (isIdle()) await this.report({ host, session, turn, signal: { type: "interrupt" } });
      } catch {
        do await this.#transport.sleep(RESEND_MS);
        while (isOpen() && isIdle());
      }
    }
  }

  async #serveNext(conversation: IdleConversation): Promise<void> {
    const reply = await this.#post<AgentReply>(
      "next",
      { conversation: conversationId(conversation) },
      2 * LONG_POLL_MS,
    );
    const { handover, display, compact, newSession, message } = reply;
    // What the daemon has not heard of may be an Esc.
    const isFree = (): boolean => conversation.isOpen() && conversation.isIdle() && this.#backlog.isEmpty;
    if (display && conversation.isOpen()) conversation.display(display);
    if (newSession && isFree())
      await conversation.newSession(newSession).catch(tellFailure(conversation, "start afresh"));
    else if (compact && isFree()) await conversation.compact(compact).catch(tellFailure(conversation, "compact"));
    if (!message) return;
    // A wake is confirmed by the turn that it starts.
    try {
      if (!isFree()) throw new Error("The conversation is no longer idle.");
      await conversation.wake(message);
    } catch (error) {
      await this.#post("release", { handover }, PATIENCE_MS);
      throw error;
    }
  }

  async #waitOut(conversation: string, call: string | undefined): Promise<AgentReply> {
    for (;;) {
      const reply = await this.#post<AgentReply>("held", { conversation, call }, 2 * HELD_BEAT_MS).catch(
        () => undefined,
      );
      if (!reply?.held) return reply ?? {};
    }
  }

  /** Takes reports out of the backlog once the daemon has answered for them. */
  async #acknowledged(reports: AgentReport[], request: Promise<AgentReply>): Promise<AgentReply> {
    const reply = await request.catch((error) => (error instanceof Rejected ? {} : Promise.reject(error)));
    this.#backlog.remove(reports);
    return reply;
  }

  /** Starts a daemon that is not there, all within the time that an agent waits. */
  async #ask<Result>(route: string, body: object, since = Date.now()): Promise<Result> {
    const deadline = since + PATIENCE_MS;
    const timeLeft = (): number => Math.max(1, deadline - Date.now());
    // The first failure may only be an idle connection, closed just as it was used again.
    for (let attempt = 1; ; attempt++) {
      try {
        if (attempt === 3) await this.#transport.start(timeLeft());
        return await this.#post(route, { ...body, deadline }, timeLeft());
      } catch (error) {
        if (attempt === 3 || error instanceof Rejected || timeLeft() < PATIENCE_MS / 4) throw error;
      }
    }
  }

  async #post<Result>(route: string, body: object, timeoutMs: number): Promise<Result> {
    const { status, text } = await this.#transport.post(`/agents/${route}`, JSON.stringify(body), timeoutMs);
    if (status === 200) return JSON.parse(text);
    throw status === 400 ? new Rejected(text) : new Error(text);
  }
}

function tellFailure(conversation: IdleConversation, attempt: string): (error: unknown) => void {
  return (error) => void conversation.display(`Tactful could not ${attempt}. ${error}`);
}
