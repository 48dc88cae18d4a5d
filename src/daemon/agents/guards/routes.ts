import { setImmediate } from "node:timers/promises";
import { type AgentReply, type AgentReport, conversationId } from "../../../core/agent.ts";
import { digest } from "../../../core/digest.ts";
import type { GuardReply, GuardRequest } from "../../../core/guard.ts";
import { validate } from "../../../core/validation.ts";
import { fields } from "../../../hosts/fields.ts";
import { GUARD_BEAT_MS, guardRequestIn } from "../../../hosts/guards/protocol.ts";
import { readHookRequest } from "../../../hosts/hook-request.ts";
import { hostNamed } from "../../../hosts/index.ts";
import { HELD_STATUS, STILL_HELD } from "../../../hosts/link.ts";
import type { Daemon } from "../../daemon.ts";
import type { Exchange } from "../../exchange.ts";
import type { Router } from "../../router.ts";
import { guardRequest } from "../schemas.ts";
import { GuardFileKeeper } from "./file-keeper.ts";
import { SlowAnswers } from "./slow-answers.ts";

const MOST_WARNINGS = 100;

/** What hosts call before a tool runs. */
export class GuardRoutes {
  readonly #daemon: Daemon;
  readonly #files: GuardFileKeeper;
  readonly #verdicts = new SlowAnswers<GuardReply>();
  /** For a host that can tell the model nothing until the call has run. */
  #warnings: { call: string; warning: string }[] = [];

  constructor(daemon: Daemon) {
    this.#daemon = daemon;
    this.#files = new GuardFileKeeper(daemon);
  }

  mount(router: Router): void {
    this.#files.start();
    router.post("/agents/guard", async (exchange) => {
      const { id, canAsk, isUnattended, deadline, ...request } = validate(guardRequest, JSON.parse(exchange.body));
      // The adapter has had its verdict elsewhere.
      if (Date.now() > deadline) return exchange.sendJson({ error: "It is too late." }, 408);
      const asker = isUnattended ? undefined : () => canAsk;
      if (!this.#verdicts.has(id)) this.#verdicts.begin(id, this.#judge(request, asker));
      return exchange.sendJson((await this.#verdicts.collect(id, GUARD_BEAT_MS)) ?? { held: true });
    });
    router.post("/hooks/:host/guard", (exchange) => this.#hook(exchange, { isAttended: true }));
    router.post("/hooks/:host/guard/unattended", (exchange) => this.#hook(exchange, { isAttended: false }));
    router.post("/hooks/:host/guard/held", async (exchange) =>
      this.#verdicts.has(senderOf(exchange))
        ? exchange.sendText(await this.#outputFor(exchange))
        : exchange.sendText("", 404),
    );
  }

  close(): void {
    this.#files.close();
  }

  /** Adds what was kept for this call to the reply to its result. */
  withWarning({ signal, ...speaker }: AgentReport, reply: AgentReply): AgentReply {
    if (signal.type !== "tool.finished" || this.#warnings.length === 0) return reply;
    const call = callKey({ ...speaker, call: signal });
    const kept = this.#warnings.find((each) => each.call === call);
    this.#warnings = this.#warnings.filter((each) => each !== kept);
    return kept ? { ...reply, message: [kept.warning, reply.message].filter(Boolean).join("\n") } : reply;
  }

  async #hook(exchange: Exchange, { isAttended }: { isAttended: boolean }): Promise<void> {
    const { hooks } = hostNamed(exchange.params.host ?? "");
    const { pid, payload: written } = readHookRequest(exchange.body);
    const payload = fields(JSON.parse(written));
    const request = hooks && guardRequestIn(hooks, payload);
    // A hook that gave up on a stuck daemon has had its verdict elsewhere. Its hang-up takes two turns to be read.
    await setImmediate();
    await setImmediate();
    if (!hooks || !request || exchange.hasHungUp) return exchange.sendText("");
    const asker = isAttended ? () => hooks.guard.canAsk(payload, pid) : undefined;
    const judged = this.#judge(request, asker).then((reply) => {
      if (reply.warning && hooks.guard.warnsAfterwards) this.#keepWarning(request, reply.warning);
      return reply;
    });
    this.#verdicts.begin(senderOf(exchange), judged);
    const output = await this.#outputFor(exchange);
    exchange.sendText(output, output === STILL_HELD ? HELD_STATUS : 200);
  }

  #keepWarning(request: GuardRequest, warning: string): void {
    this.#warnings = [{ call: callKey(request), warning }, ...this.#warnings].slice(0, MOST_WARNINGS);
  }

  async #outputFor(exchange: Exchange): Promise<string> {
    const reply = await this.#verdicts.collect(senderOf(exchange), GUARD_BEAT_MS);
    return reply ? (hostNamed(exchange.params.host ?? "").hooks?.guard.write(reply) ?? "") : STILL_HELD;
  }

  /** Without `canAsk`, the agent is unattended. */
  async #judge(request: GuardRequest, canAsk?: () => boolean): Promise<GuardReply> {
    const { engine, arrivals, folders, machine } = this.#daemon;
    const { host, session, cwd } = request;
    const known = engine.agents.get(conversationId(request));
    if (!known && canAsk) await arrivals.report({ host, session, cwd, signal: { type: "update" } }).catch(() => {});
    const project = cwd === undefined || cwd === known?.cwd ? known?.project : machine.projectOf(cwd);
    // A rule that was saved a moment ago counts.
    await folders.prepare(project, { now: true, thorough: false });
    this.#files.catchUp(cwd, project);
    return engine.guards.judge(request, canAsk ?? (() => false));
  }
}

function senderOf(exchange: Exchange): string {
  return `${exchange.params.host} ${exchange.query("sender")}`;
}

function callKey(request: GuardRequest): string {
  return digest([conversationId(request), request.call.tool, request.call.input]);
}
