// Runs inside pi, which loads it afresh for each conversation.

import { type AgentReply, conversationId, type Signal } from "../../core/agent.ts";
import type { ReportedCall } from "../../core/tool-call.ts";
import { ownLocality } from "../../when/locality.ts";
import { type Fields, fields, list, text, textOfBlocks } from "../fields.ts";
import { guardsAt } from "../guards/in-process.ts";
import { isUnattended } from "../guards/protocol.ts";
import type { Link } from "../link.ts";
import { currentTools, nodeLink, processDetails } from "../node-link.ts";
import type { Context, CustomMessage, Delivery, Pi } from "./api.ts";
import { confirmCall, GUARD_TITLE } from "./guard-dialog.ts";
import { abilitiesOf, callOf, DIALOG, dialogSignal, toolSignal } from "./translate.ts";

const NEW_SESSION_COMMAND = "tactful-new";

export default async function tactful(pi: Pi): Promise<void> {
  if (isUnattended(process.env)) return pi.on("tool_call", guardUnattended);
  if (process.env.TACTFUL_OFF === "1") return;
  const link = nodeLink(TACTFUL_ADDRESS);
  new Adapter(pi, link).subscribe();

  for (const { name, description, inputSchema } of await currentTools(link, TACTFUL_ADDRESS.toolList)) {
    pi.registerTool({
      name: `tactful_${name}`,
      label: `Tactful ${name}`,
      description,
      parameters: inputSchema,
      async execute(_id, input, _signal, _update, context) {
        const result = await link.callTool({
          conversation: conversationId(identify(context)),
          name,
          input,
          locality: ownLocality(process.env),
        });
        if (result.isError) throw new Error(result.text);
        return { content: [{ type: "text", text: result.text }], details: {} };
      },
    });
  }

  // Only a command may replace the session.
  pi.registerCommand(NEW_SESSION_COMMAND, {
    description: "Start a new session that opens with the given context",
    handler: (opening, context) =>
      context.newSession({ withSession: (session) => session.sendMessage(ownMessage(opening, true)) }),
  });
}

async function guardUnattended(event: Fields, context: Context): Promise<object | undefined> {
  const request = { ...identify(context), cwd: context.cwd, call: callOf(event), canAsk: false };
  const { verdict, reason } = await guardsAt(TACTFUL_ADDRESS)(request);
  return verdict === "deny" ? { block: true, reason } : undefined;
}

function identify(context: Context): { host: string; session: string } {
  return { host: "pi", session: context.sessionManager.getSessionId() };
}

/** A message that starts or prolongs a turn is shown, so that the person knows why the agent is at work. */
function ownMessage(content: string, display: boolean): CustomMessage {
  return { customType: "tactful", content, display };
}

/** Resolves on a failure too, which pi shows by itself. */
function compact(context: Context, customInstructions: string): Promise<unknown> {
  return new Promise((done) => context.compact({ customInstructions, onComplete: done, onError: done }));
}

class Adapter {
  readonly #pi: Pi;
  readonly #link: Link;
  readonly #askGuards = guardsAt(TACTFUL_ADDRESS);
  #open = true;
  /** What the model gets with the prompt that is about to run. */
  #withPrompt: string | undefined;
  /** Shown before its prompt is, a notice would replace the one that ended the last turn. */
  #belowPrompt: string | undefined;
  #lastReply: Fields = {};
  /** The calls under way, by id. Another extension's dialog can open before our `tool_call` handler has run. */
  readonly #calls = new Map<unknown, ReportedCall>();

  constructor(pi: Pi, link: Link) {
    this.#pi = pi;
    this.#link = link;
  }

  subscribe(): void {
    const relay = (name: string, signalOf: (event: Fields, context: Context) => Signal | false): void =>
      this.#pi.on(name, async (event, context) => {
        const signal = signalOf(event, context);
        if (signal) this.#addContext(await this.#report(context, signal));
      });
    this.#pi.on(
      "tool_execution_start",
      (event) => void this.#calls.set(event.toolCallId, callOf({ ...event, input: event.args })),
    );
    this.#pi.on("tool_execution_end", (event) => void this.#calls.delete(event.toolCallId));
    this.#pi.on("tool_call", (event, context) => this.#startTool(event, context));
    relay("tool_result", toolSignal);
    relay(
      "ui_prompt_start",
      (event, context) => !context.isIdle() && event.title !== GUARD_TITLE && dialogSignal(event, this.#calls),
    );
    relay("ui_prompt_end", () => ({ type: "settled", request: DIALOG }));
    relay("agent_settled", ({ aborted }) => aborted === true && { type: "interrupt" });
    relay("session_shutdown", ({ reason }) => {
      this.#open = false;
      return reason !== "reload" && { type: "ended" };
    });
    this.#pi.on("session_start", (event, context) => this.#start(event, context));
    this.#pi.on("input", (event, context) => this.#input(event, context));
    this.#pi.on("before_agent_start", (event, context) => this.#beginTurn(event, context));
    this.#pi.on("message_end", (event, context) => {
      if (fields(event.message).role === "system") return;
      if (this.#belowPrompt) context.ui.notify(this.#belowPrompt, "info");
      this.#belowPrompt = undefined;
    });
    this.#pi.on("turn_end", (event) => {
      this.#lastReply = fields(event.message);
    });
    this.#pi.on("agent_before_settle", (event, context) => this.#endTurn(event, context));
    this.#pi.on("session_before_compact", (event, context) => this.#guideSummary(event, context));
    this.#pi.on("session_compact", (event, context) => this.#compacted(event, context));
  }

  async #startTool(event: Fields, context: Context): Promise<{ block: true; reason?: string } | undefined> {
    const { cwd, hasUI } = context;
    const call = callOf(event);
    const { verdict, reason = "", warning } = await this.#askGuards({ ...identify(context), cwd, call, canAsk: hasUI });
    if (verdict === "deny") return { block: true, reason };
    const report = (signal: Signal) => this.#report(context, signal);
    const question = { conversation: conversationId(identify(context)), call, reason, report };
    if (verdict === "ask" && !(await confirmCall(context, question)))
      return { block: true, reason: `${reason}\nThe user was asked, and did not allow this call.` };
    this.#addContext({ message: warning });
    await this.#report(context, { type: "tool.started", ...call });
    return undefined;
  }

  async #start({ reason }: Fields, context: Context): Promise<void> {
    const resumed = context.sessionManager.getEntries().some(({ type }) => type === "message");
    await this.#report(context, {
      type: "started",
      source: resumed ? "resume" : reason === "new" ? "clear" : "startup",
    });
    if (!context.hasUI) return;
    void this.#link.listen({
      ...identify(context),
      isOpen: () => this.#open,
      isIdle: () => context.isIdle(),
      display: (words) => context.ui.notify(words, "info"),
      compact: (instructions) => compact(context, instructions),
      newSession: async (opening) =>
        this.#pi.sendUserMessage(`/${NEW_SESSION_COMMAND} ${opening}`, { expandPromptTemplates: true }),
      wake: (message) => this.#pi.sendMessage(ownMessage(message, true), { triggerTurn: true }),
      interrupt: () => context.abort(),
    });
  }

  async #input({ text: prompt, source, streamingBehavior }: Fields, context: Context): Promise<void> {
    const from = source === "extension" ? "host" : undefined;
    const steers = streamingBehavior !== undefined;
    const reply = await this.#report(context, { type: "prompt", text: text(prompt) ?? "", from, steers });
    if (steers) {
      this.#addContext(reply);
      return;
    }
    this.#withPrompt = reply.message;
    if (reply.compact) await compact(context, reply.compact);
  }

  /** A turn that an extension's message starts has had no `input`. */
  async #beginTurn(event: Fields, context: Context): Promise<{ message: CustomMessage } | undefined> {
    const message = this.#withPrompt;
    this.#withPrompt = undefined;
    if (event.messageType === "custom") {
      const { customType, content } = fields(event.message);
      const from = customType === "tactful" ? "tactful" : "host";
      await this.#report(context, { type: "prompt", text: textOfBlocks(content), from });
    }
    return message ? { message: ownMessage(message, false) } : undefined;
  }

  async #endTurn({ outcome, entries, continue: goesOn }: Fields, context: Context): Promise<object | undefined> {
    if (goesOn) return undefined;
    const reply = text(this.#lastReply.errorMessage) ?? textOfBlocks(this.#lastReply.content);
    const stop = { type: "stop", reason: text(outcome), failed: outcome === "error", reply } as const;
    const { message } = await this.#report(context, stop);
    if (!message) return undefined;
    return { entries: [...list(entries), { type: "custom_message", ...ownMessage(message, true) }], continue: true };
  }

  /** A handler cannot change the instructions for a summary, but it can add to what is summarised. */
  async #guideSummary({ reason, preparation }: Fields, context: Context): Promise<void> {
    const trigger = reason === "manual" ? "manual" : "auto";
    const { guidance } = await this.#report(context, { type: "compacting", trigger });
    const { messagesToSummarize, turnPrefixMessages } = fields(preparation);
    const messages = list(messagesToSummarize).length > 0 ? messagesToSummarize : turnPrefixMessages;
    if (guidance && Array.isArray(messages)) messages.push({ role: "user", content: guidance, timestamp: Date.now() });
  }

  /** Only steering is in time for the request that follows a compaction. After a last reply it would force one. */
  async #compacted({ willRetry }: Fields, context: Context): Promise<void> {
    const reply = await this.#report(context, { type: "compacted", takesContext: true });
    const goesOn = willRetry === true || this.#lastReply.stopReason === "toolUse";
    this.#addContext(reply, goesOn ? { deliverAs: "steer" } : undefined);
  }

  /** By default it goes with the model's next request, and causes none. */
  #addContext({ message }: AgentReply, delivery: Delivery = { triggerTurn: false }): void {
    if (message) this.#pi.sendMessage(ownMessage(message, false), delivery);
  }

  async #report(context: Context, signal: Signal): Promise<AgentReply> {
    const usage = context.getContextUsage();
    const reply = await this.#link.report({
      ...identify(context),
      signal,
      cwd: context.cwd,
      abilities: abilitiesOf(context),
      details: {
        ...processDetails(),
        transcript: context.sessionManager.getSessionFile(),
        contextTokens: usage?.tokens ?? undefined,
        contextWindow: usage?.contextWindow,
      },
    });
    if (signal.type === "prompt") this.#belowPrompt = reply.display;
    else if (reply.display && this.#open) context.ui.notify(reply.display, "info");
    return reply;
  }
}
