import {
  type Abilities,
  type AgentReply,
  type ConversationDetails,
  conversationId,
  type Signal,
} from "../../core/agent.ts";
import type { ReportedCall } from "../../core/tool-call.ts";
import { awaitAnswer } from "../answering.ts";
import { count, type Fields, fields, text, textOfBlocks } from "../fields.ts";
import type { Link, Transport } from "../link.ts";
import { processDetails } from "../node-link.ts";
import { replyTo } from "./answers.ts";
import type { PluginInput } from "./api.ts";
import { contextTokens, errorText, requestSignal, toolSignal } from "./translate.ts";

export interface Surroundings extends PluginInput {
  link: Link;
  transport: Transport;
  /** False under `opencode run`, which exits with its turn, and under `acp`, whose client starts every turn. */
  staysOpen: boolean;
}

interface Turn {
  id?: string;
  running: boolean;
  reply?: string;
  /** The name of the error that ended it. */
  error?: string;
  errorText?: string;
}

/** One of OpenCode's sessions. Its idle event says nothing of why, so this keeps what came before it. */
export class Session {
  /** The calls under way, by id. A request for permission names its call by that alone. */
  readonly #calls = new Map<string | undefined, ReportedCall>();
  /** By call: a guard's warning, which goes with the result. */
  readonly #warnings = new Map<string | undefined, string>();
  /** The calls whose result has been reported, and whose part has yet to say so. */
  readonly #reported = new Set<string | undefined>();
  /** The ids of its open permissions and questions. */
  readonly #requests = new Set<string | undefined>();
  readonly #around: Surroundings;
  readonly #id: string;
  /** The session that the person sees: this one, unless it is a subagent's. */
  readonly root: Promise<string>;
  readonly #details: ConversationDetails = processDetails();
  #turn: Turn = { running: false };
  /** The agent and model of the last prompt, without which a wake would switch to the defaults. */
  #setup: Fields = {};
  #replyId: unknown;
  /** Set while a compaction that Tactful ordered is under way. */
  #instructions: string | undefined;
  #open = true;
  #listening = false;
  /** OpenCode does not wait for an event's handler, so reports queue here to keep their order. */
  #queue: Promise<unknown> = Promise.resolve();

  constructor(around: Surroundings, id: string, root: Promise<string>) {
    this.#around = around;
    this.#id = id;
    this.root = root;
  }

  /** Resolves with the text to add for the model. */
  async prompt(message: Fields, parts: Fields[]): Promise<string | undefined> {
    this.#setup = { agent: message.agent, model: message.model, variant: fields(message.model).variant };
    this.#details.planMode = message.agent === "plan";
    if (parts.some((part) => fields(part.metadata).tactful === "context")) return undefined;

    const steers = this.#turn.running;
    if (!steers) this.#turn = { id: text(message.id), running: true };
    const typed = parts.filter((part) => !part.synthetic);
    const signal = { type: "prompt", text: textOfBlocks(typed.length > 0 ? typed : parts), steers } as const;
    const reply = await this.report(typed.length > 0 ? signal : { ...signal, from: "host" });
    if (this.#around.staysOpen && (await this.root) === this.#id) this.#listen();
    return reply.message;
  }

  /** What the summary that is about to be written should heed. */
  async summaryContext(): Promise<string[]> {
    const { guidance } = await this.report({ type: "compacting", trigger: this.#turn.running ? "auto" : "manual" });
    return [this.#instructions, guidance].flatMap((words) => words ?? []);
  }

  useModel(model: Fields): void {
    if (model.id !== fields(this.#setup.model).modelID) return;
    this.#details.contextWindow = count(fields(model.limit).context) || undefined;
  }

  observe(type: string, properties: Fields): void {
    const signal = this.#signalOf(type, properties);
    if (!signal) return;
    this.report(signal)
      .then(({ message }) => message && this.#addContext(this.#id, message, { synthetic: true }))
      .catch(() => {});
  }

  close(): Promise<unknown> {
    this.#open = false;
    return this.report({ type: "ended" });
  }

  report(signal: Signal): Promise<AgentReply> {
    const { link, directory, staysOpen } = this.#around;
    const known = { host: "opencode", signal, cwd: directory, turn: this.#turn.id, details: { ...this.#details } };
    // Time in the queue counts, or a prompt would wait out every report that a hung daemon has left there.
    const since = Date.now();
    const sent = this.#queue.then(async () => {
      const session = await this.root;
      const subagent = session === this.#id ? undefined : this.#id;
      const reply = await link.report({ ...known, session, subagent, abilities: abilitiesOf(staysOpen) }, since);
      if (reply.display) this.#display(reply.display);
      return reply;
    });
    this.#queue = sent;
    return sent;
  }

  /** Resolves with what to add to the result. A call that fails comes by no hook, only as an event. */
  async finishTool(callID: string, output: string, metadata: unknown): Promise<string> {
    const { tool, input } = this.#calls.get(callID) ?? {};
    const signal = toolSignal({ tool, callID, state: { status: "completed", input, output, metadata } });
    const warning = this.#warnings.get(callID);
    this.#warnings.delete(callID);
    if (signal) this.#reported.add(callID);
    const reply = signal && (await this.report(signal));
    return [warning, reply?.message].filter(Boolean).join("\n");
  }

  startTool(call: ReportedCall, warning?: string): void {
    if (warning) this.#warnings.set(call.call, warning);
    this.#calls.set(call.call, call);
    void this.report({ type: "tool.started", ...call });
  }

  #signalOf(type: string, properties: Fields): Signal | undefined {
    switch (type) {
      case "message.updated":
        return this.#noteMessage(fields(properties.info));
      case "message.part.updated": {
        const part = fields(properties.part);
        if (part.type === "text" && part.messageID === this.#replyId) this.#turn.reply = text(part.text);
        const signal = toolSignal(part);
        if (!signal) return undefined;
        this.#calls.delete(signal.call);
        this.#warnings.delete(signal.call);
        if (this.#reported.delete(signal.call)) return undefined;
        // Between turns it is the person's own `!` command.
        return this.#turn.running ? signal : { ...signal, takesContext: false };
      }
      case "permission.asked":
      case "question.asked": {
        const call = this.#calls.get(text(fields(properties.tool).callID));
        const signal = requestSignal(properties, call);
        if (!this.#around.staysOpen || !signal.request) return signal;
        void this.#awaitAnswer(signal.request, properties);
        return { ...signal, answerable: true };
      }
      case "question.replied":
      case "permission.replied":
      case "question.rejected":
        this.#requests.delete(text(properties.requestID));
        // A refusal without words ends the turn, as Esc does.
        if (properties.reply === "reject" || type === "question.rejected") this.#turn.error = "cancelled";
        return { type: "settled", request: text(properties.requestID) };
      case "session.error":
        this.#turn.error = text(fields(properties.error).name) ?? "error";
        this.#turn.errorText = errorText(properties.error);
        return this.#turn.running ? undefined : this.#stop();
      case "session.idle":
        return this.#turn.running ? this.#stop() : undefined;
      case "session.compacted":
        this.#details.contextTokens = undefined;
        return { type: "compacted", takesContext: true };
      default:
        return undefined;
    }
  }

  async #awaitAnswer(request: string, asked: Fields): Promise<void> {
    this.#requests.add(request);
    await awaitAnswer(this.#around.transport, {
      conversation: conversationId({ host: "opencode", session: await this.root }),
      request,
      isOpen: () => this.#open && this.#requests.has(request),
      take: (answer) => replyTo(this.#around, asked, answer),
    });
  }

  #noteMessage(message: Fields): Signal | undefined {
    if (message.role !== "assistant" || message.summary) return undefined;
    // The model speaks again, so the turn has got over whatever went wrong before.
    if (message.id !== this.#replyId && this.#turn.running) this.#turn.error = undefined;
    this.#replyId = message.id;
    this.#details.contextTokens = contextTokens(message) ?? this.#details.contextTokens;
    const error = text(fields(message.error).name);
    if (!error || error === this.#turn.error) return undefined;
    this.#turn.error = error;
    this.#turn.errorText = errorText(message.error);
    return this.#turn.running ? undefined : this.#stop();
  }

  #stop(): Signal {
    const { error, errorText, reply } = this.#turn;
    this.#turn.running = false;
    this.#requests.clear();
    return { type: "stop", reason: error, failed: error !== undefined, reply: error ? errorText : reply };
  }

  /** Adds a message that starts no turn. The person does not see a synthetic one. */
  #addContext(id: string, words: string, { synthetic }: { synthetic: boolean }): Promise<unknown> {
    const parts = [{ type: "text", text: words, synthetic, metadata: { tactful: "context" } }];
    const body = { ...this.#setup, parts, noReply: true };
    return this.#around.client.session.prompt({ path: { id }, body, throwOnError: true });
  }

  #display(message: string): void {
    const duration = Math.min(20_000, 5000 + 1000 * message.split("\n").length);
    const body = { message, variant: "info", duration };
    this.#around.client.tui.showToast({ body, throwOnError: true }).catch(() => {});
  }

  #listen(): void {
    if (this.#listening) return;
    this.#listening = true;
    const { link, client } = this.#around;
    const call = (body: object) => ({ path: { id: this.#id }, body, throwOnError: true }) as const;
    void link.listen({
      host: "opencode",
      session: this.#id,
      isOpen: () => this.#open,
      isIdle: () => !this.#turn.running,
      display: (words) => this.#display(words),
      wake: (words) => client.session.promptAsync(call({ ...this.#setup, parts: [{ type: "text", text: words }] })),
      interrupt: () => client.session.abort(call({})),
      compact: async (instructions) => {
        this.#instructions = instructions;
        await client.session.summarize(call(fields(this.#setup.model))).finally(() => (this.#instructions = undefined));
      },
      newSession: async (opening) => {
        const sessionID = String(fields((await client.session.create({ body: {}, throwOnError: true })).data).id);
        await this.#addContext(sessionID, opening, { synthetic: false });
        await client.tui.publish({
          body: { type: "tui.session.select", properties: { sessionID } },
          throwOnError: true,
        });
      },
    });
  }
}

function abilitiesOf(staysOpen: boolean): Abilities {
  const idle = staysOpen && "idle";
  return {
    ...{ tools: true, guidance: true, continue: idle, compact: idle },
    ...{ wake: staysOpen, display: staysOpen, newSession: staysOpen, interrupt: staysOpen },
  };
}
