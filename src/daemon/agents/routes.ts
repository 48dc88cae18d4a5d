import { mkdirSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { setImmediate } from "node:timers/promises";
import type { z } from "zod";
import type { ToolResult, ToolSpec } from "../../core/agent.ts";
import { type AgentReply, type AgentReport, conversationId, heldCallOf } from "../../core/agent.ts";
import { SECOND } from "../../core/duration.ts";
import { messageOf, unknownWord } from "../../core/errors.ts";
import { validate } from "../../core/validation.ts";
import { heardPath, toolListPath } from "../../hosts/address.ts";
import { fields } from "../../hosts/fields.ts";
import { type HookRequest, readHookRequest } from "../../hosts/hook-request.ts";
import type { Host } from "../../hosts/host.ts";
import { findHost, hostNamed, hosts } from "../../hosts/index.ts";
import { HELD_BEAT_MS, HELD_STATUS, PATIENCE_MS, STILL_HELD, type ToolCall } from "../../hosts/link.ts";
import { ownTool, tmuxPane } from "../../hosts/signals.ts";
import type { Daemon } from "../daemon.ts";
import type { Exchange } from "../exchange.ts";
import type { Router } from "../router.ts";
import { AnnouncedCalls } from "./announced-calls.ts";
import { GuardRoutes } from "./guards/routes.ts";
import { hookReport } from "./hook-report.ts";
import { IdleDelivery } from "./idle.ts";
import { Interrupts } from "./interrupts.ts";
import {
  answerRequest,
  callRequest,
  heldRequest,
  nextRequest,
  releaseRequest,
  reportRequest,
  toolsRequest,
} from "./schemas.ts";

const UNKNOWN_CALLER = "Tactful cannot tell which conversation this call is from. Carry on without this tool.";
const LEAVE_TOOLS_AFTER = 250;
const NOTE_HEARD_EVERY = 2 * SECOND;

/** What adapters, command hooks and the MCP server call. */
export class AgentRoutes {
  readonly #daemon: Daemon;
  readonly #idle: IdleDelivery;
  readonly #interrupts: Interrupts;
  readonly #calls = new AnnouncedCalls();
  readonly #guards: GuardRoutes;
  readonly #heardAt = new Map<string, number>();

  constructor(daemon: Daemon) {
    this.#daemon = daemon;
    this.#guards = new GuardRoutes(daemon);
    this.#idle = new IdleDelivery(daemon.engine, daemon.arrivals, daemon.log);
    this.#interrupts = new Interrupts(daemon.engine, daemon.log);
  }

  mount(router: Router): void {
    const route = <Input>(
      name: string,
      schema: z.ZodType<Input>,
      answer: (input: Input, exchange: Exchange) => unknown,
    ) =>
      router.post(`/agents/${name}`, async (exchange) => {
        const input = validate(schema, JSON.parse(exchange.body));
        return exchange.sendJson((await answer(input, exchange)) ?? {});
      });
    router.post("/agents/report", async (exchange) => {
      const { missed, report, deadline } = validate(reportRequest, JSON.parse(exchange.body));
      try {
        for (const late of missed) await this.#daemon.arrivals.report(late);
        return exchange.sendJson(report ? await this.#report(report, deadline, exchange) : {});
      } catch (error) {
        // Unlike a report that cannot be read, one that could not be saved is worth sending again.
        this.#daemon.log(`A report was not recorded: ${messageOf(error)}`);
        return exchange.sendJson({ error: messageOf(error) }, 500);
      }
    });
    route("next", nextRequest, ({ conversation }, exchange) => this.#next(conversation, exchange));
    route("held", heldRequest, ({ conversation, call }, exchange) => this.#afterHold(conversation, call, exchange));
    route("answer", answerRequest, (name, exchange) => this.#daemon.answers.next(name, exchange.hangUp().signal));
    route("answered", answerRequest, (receipt) => this.#daemon.answers.confirm(receipt));
    route("interrupts", nextRequest, ({ conversation }, exchange) =>
      this.#interrupts.next(conversation, exchange.hangUp()),
    );
    route("release", releaseRequest, ({ handover }) => this.#daemon.engine.agents.release(handover));
    route("tools", toolsRequest, () => this.#tools());
    route("call", callRequest, (call) => this.#call(call));

    router.post("/hooks/:host", async (exchange) => {
      const name = exchange.params.host ?? "";
      const host = findHost(name);
      const request = { ...readHookRequest(exchange.body), sender: exchange.query("sender") };
      const known = hosts.map((one) => one.name);
      if (!host) return exchange.sendText(unknownWord("host", name, known), 404);
      const answer = await this.#hook(host, request, exchange);
      return exchange.sendText(answer, answer === STILL_HELD ? HELD_STATUS : 200);
    });
    router.post("/hooks/:host/held", async (exchange) => {
      const host = hostNamed(exchange.params.host ?? "");
      const request = { ...readHookRequest(exchange.body), sender: exchange.query("sender") };
      const payload = fields(JSON.parse(request.payload));
      const report = hookReport(host, payload, request);
      // A hook asks here after any failure, so this may be a report that was never recorded.
      const isRecorded =
        report?.id && this.#daemon.engine.agents.get(conversationId(report))?.reports?.includes(report.id);
      const mayBeHeld = report?.signal.type === "tool.finished" || (isRecorded && report.signal.type === "stop");
      if (!host.hooks || !report || !mayBeHeld) return exchange.sendText("", 404);
      const reply = await this.#afterHold(conversationId(report), heldCallOf(report), exchange);
      if (reply.held) return exchange.sendText(STILL_HELD);
      return exchange.sendText(host.hooks.write(payload, report.signal, this.#guards.withWarning(report, reply)));
    });
    this.#guards.mount(router);
    // Nobody waits for this copy of the list, so it gives way to the request that started the daemon.
    setTimeout(() => this.#tools(), LEAVE_TOOLS_AFTER).unref();
  }

  close(): void {
    this.#idle.close();
    this.#guards.close();
    this.#daemon.answers.close();
    this.#interrupts.close();
  }

  async #hook(host: Host, request: HookRequest & { sender?: string }, exchange: Exchange): Promise<string> {
    const deadline = Number(request.deadline) || Date.now() + 0.75 * PATIENCE_MS;
    const payload = fields(JSON.parse(request.payload));
    const { hooks } = host;
    const report = hookReport(host, payload, request);
    if (!hooks || !report || (await this.#daemon.answers.remote.takeOver(report))) return "";

    const pid = report.details?.pid;
    const { signal } = report;
    const id = conversationId(report);
    if (signal.type === "ended") this.#calls.forget(id);
    if (signal.type === "tool.started") {
      const name = ownTool(signal.tool);
      if (name) this.#calls.announce(id, { name, input: payload.tool_input, id: signal.call, pid }, Date.now());
    }

    // If curl gave up while the daemon was stuck, its hang-up is right behind its request. The first wait ends this
    // turn of the event loop, and the second lets the next one read it.
    await setImmediate();
    await setImmediate();
    const reply = await this.#report(report, deadline, exchange);
    if (reply.held) return STILL_HELD;
    if (signal.type !== "prompt") return hooks.write(payload, signal, this.#guards.withWarning(report, reply));
    this.#idle.probe(id, tmuxPane(request.tmux, request.pane));
    return hooks.write(payload, signal, this.#idle.withUnshown(id, reply));
  }

  async #report(report: AgentReport, deadline: number | undefined, exchange: Exchange): Promise<AgentReply> {
    const reply = await this.#daemon.arrivals.report(report, { deadline, hasHungUp: () => exchange.hasHungUp });
    this.#settle(reply, exchange, { isContext: report.signal.type !== "stop" });
    this.#noteHeard(report.host);
    return reply;
  }

  async #afterHold(conversation: string, call: string | undefined, exchange: Exchange): Promise<AgentReply> {
    const { engine, arrivals } = this.#daemon;
    await engine.agents.whileHeld(conversation, call, HELD_BEAT_MS);
    // An Esc that waits in the spool goes first.
    await arrivals.catchUp(conversation);
    const reply = exchange.hasHungUp ? {} : await engine.agents.takeHeld(conversation, call);
    this.#settle(reply, exchange, { isContext: call !== undefined });
    return reply;
  }

  async #next(conversation: string, exchange: Exchange): Promise<AgentReply> {
    const reply = await this.#idle.next(conversation, exchange.hangUp());
    this.#settle(reply, exchange, { isContext: false });
    return reply;
  }

  /** Context has arrived once it is written out. A continuation or a wake is confirmed by the turn that it causes. */
  #settle({ handover }: AgentReply, exchange: Exchange, { isContext }: { isContext: boolean }): void {
    if (!handover) return;
    const { engine, log } = this.#daemon;
    exchange.whenDone((answered) => {
      if (answered && !isContext) return;
      engine.agents[answered ? "confirm" : "release"](handover).catch((error) => log(messageOf(error)));
    });
  }

  async #call(call: ToolCall): Promise<ToolResult> {
    const conversation = call.conversation ?? this.#calls.claim(call, Date.now());
    if (!conversation) return { text: UNKNOWN_CALLER, isError: true };
    return this.#daemon.engine.tools.call(conversation, call.name, call.input, call.locality);
  }

  #tools(): ToolSpec[] {
    const tools = this.#daemon.engine.tools.list();
    this.#leave(toolListPath(this.#daemon.paths), JSON.stringify(tools));
    return tools;
  }

  /** For `doctor`, which must know of hooks that fired long ago. */
  #noteHeard(host: string): void {
    const now = Date.now();
    if (Math.abs(now - (this.#heardAt.get(host) ?? 0)) < NOTE_HEARD_EVERY || findHost(host)?.name !== host) return;
    this.#heardAt.set(host, now);
    this.#leave(heardPath(this.#daemon.paths, host), "");
  }

  /** These files are conveniences, so a failure to write one fails no request. */
  #leave(path: string, content: string): void {
    try {
      mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
      writeFileSync(path, content, { mode: 0o600 });
    } catch (error) {
      this.#daemon.log(messageOf(error));
    }
  }
}
