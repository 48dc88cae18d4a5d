import type { ToolResult } from "../core/agent.ts";
import {
  type Abilities,
  type AgentReply,
  type AgentReport,
  type ConversationDetails,
  conversationId,
  type Signal,
} from "../core/agent.ts";
import { type Caller, causedBy } from "../core/caller.ts";
import type { Clock } from "../core/clock.ts";
import { turnToInterrupt } from "../core/conversation.ts";
import type { GuardReply } from "../core/guard.ts";
import type { ReportedCall } from "../core/tool-call.ts";
import type { Engine } from "../engine/engine.ts";
import { interpret } from "../hosts/interpret.ts";

/** What an agent needs of its timeline. */
interface Timeline {
  readonly project: string;
  readonly clock: Clock;
  readonly engine: Engine;
  step<Result>(work: Promise<Result>): Promise<Result>;
  call<Output>(name: string, input: unknown, project: string | undefined, caller: Caller): Promise<Output>;
}

export interface AgentOptions {
  host?: string;
  session?: string;
  cwd?: string;
  abilities?: Partial<Abilities>;
  details?: ConversationDetails;
  /** False plays a host that cannot put a guard's question to the person. */
  canAsk?: boolean;
}

/** A reply that was not empty, and what it replied to. `idle` is a wake, or an order given between turns. */
export interface Delivery extends AgentReply {
  at: number;
  to: Signal["type"] | "idle";
}

type Fields<Type extends Signal["type"]> = Partial<Omit<Extract<Signal, { type: Type }>, "type">>;

const ALL_ABILITIES: Abilities = {
  continue: "inline",
  wake: true,
  display: true,
  tools: true,
  compact: "idle",
  newSession: true,
  guidance: true,
  interrupt: true,
};

/** Plays a host and its adapter. A wake starts a turn, as it would in a host; end that turn with `stop`. */
export class ScriptedAgent {
  readonly id: string;
  readonly deliveries: Delivery[] = [];
  /** Sent with every report. Change it to fill the context or to enter plan mode. */
  details: ConversationDetails;
  /** Set it to play a host that does not stop when told to. */
  isDeaf = false;
  readonly #timeline: Timeline;
  readonly #identity: Pick<AgentReport, "host" | "session" | "cwd"> & { abilities: Abilities };
  readonly #canAsk: boolean;
  #turns = 0;
  #calls = 0;
  #continued = false;

  constructor(
    timeline: Timeline,
    { host = "scripted", session = "session", cwd, abilities, details = {}, canAsk = true }: AgentOptions,
  ) {
    this.#timeline = timeline;
    this.#identity = { host, session, cwd: cwd ?? timeline.project, abilities: { ...ALL_ABILITIES, ...abilities } };
    this.id = conversationId(this.#identity);
    this.details = details;
    this.#canAsk = canAsk;
  }

  /** All that the model has been told, in order. */
  get messages(): string[] {
    return this.deliveries.flatMap(({ message }) => message ?? []);
  }

  /** All that the person has been shown in the host, in order. */
  get displays(): string[] {
    return this.deliveries.flatMap(({ display }) => display ?? []);
  }

  prompt(text = "Carry on with the work, please.", fields: Fields<"prompt"> = {}): Promise<AgentReply> {
    if (!fields.steers) this.#beginTurn();
    return this.report({ type: "prompt", text, ...fields });
  }

  /** Puts a call to the guards, and does not run it. An empty reply lets it go. */
  request(
    tool: string,
    fields: Partial<ReportedCall> = {},
    { subagent }: { subagent?: string } = {},
  ): Promise<GuardReply> {
    const { engine } = this.#timeline;
    const judge = async (): Promise<GuardReply> => {
      if (!engine.agents.get(this.id)) await this.#send({ type: "update" });
      return engine.guards.judge({ ...this.#identity, subagent, call: { tool, ...fields } }, () => this.#canAsk);
    };
    return this.#timeline.step(judge());
  }

  /** Puts a call to the guards, and runs it unless they deny it. If they ask, the person says yes. */
  async tool(tool: string, fields: Fields<"tool.finished"> = {}): Promise<void> {
    const isGuarded = this.#timeline.engine.guards.inForce(this.#timeline.project).length > 0;
    if (isGuarded && (await this.request(tool, fields)).verdict === "deny") return;
    const call = `call-${++this.#calls}`;
    await this.report({ type: "tool.started", tool, call });
    await this.report({ type: "tool.finished", tool, call, ok: true, takesContext: true, ...fields });
  }

  /** Calls one of Tactful's own tools. */
  call(tool: string, input: unknown = {}): Promise<ToolResult> {
    return this.#timeline.step(this.#timeline.engine.tools.call(this.id, tool, input));
  }

  /** Calls a feature's command as from the agent's shell. It rejects if the command is the person's alone. */
  run<Output = unknown>(command: string, input: unknown = {}): Promise<Output> {
    return this.#timeline.call(command, input, this.#identity.cwd, this.#caller());
  }

  /** `tactful emit` from the agent's shell. */
  emit(kind: string, data: Record<string, unknown> = {}): Promise<boolean> {
    const event = { ...causedBy(this.#caller(), this.#identity.cwd), kind, data };
    return this.#timeline.step(this.#timeline.engine.emitForScript(event));
  }

  /** If the reply has a message, the turn goes on, and needs another `stop`. */
  async stop(reply = "Done.", fields: Fields<"stop"> = {}): Promise<AgentReply> {
    const answer = await this.report({ type: "stop", reply, continued: this.#continued, ...fields });
    if (answer.message) this.#continued = true;
    return answer;
  }

  /** A prompt and a stop. Resolves with the reply to the stop. */
  async turn(prompt?: string, reply?: string): Promise<AgentReply> {
    await this.prompt(prompt);
    return this.stop(reply);
  }

  interrupt(): Promise<AgentReply> {
    return this.report({ type: "interrupt" });
  }

  /** The host compacts. Resolves with the reply that carries the guidance. */
  async compact(trigger: "manual" | "auto" = "auto"): Promise<AgentReply> {
    const reply = await this.report({ type: "compacting", trigger });
    await this.report({ type: "compacted", takesContext: true });
    return reply;
  }

  end(fields: Fields<"ended"> = {}): Promise<AgentReply> {
    return this.report({ type: "ended", ...fields });
  }

  /** Any signal, as part of the current turn unless `extra` says otherwise. */
  report(signal: Signal, extra: Partial<AgentReport> = {}): Promise<AgentReply> {
    return this.#timeline.step(this.#send(signal, extra));
  }

  /** Asks what is due while idle. The timeline calls it whenever the engine hints that there is something. */
  async poll(): Promise<void> {
    const reply = await this.#timeline.engine.agents.take(this.id);
    this.#note("idle", reply);
    if (!reply.message) return;
    this.#beginTurn();
    await this.#send({ type: "prompt", text: reply.message });
  }

  /** Stops its turn if it has been told to. The timeline calls it after such an order. */
  async obey(): Promise<void> {
    const isOrdered = turnToInterrupt(this.#timeline.engine.agents.get(this.id)) !== undefined;
    if (isOrdered && this.#identity.abilities.interrupt && !this.isDeaf) await this.#send({ type: "interrupt" });
  }

  async #send(signal: Signal, extra: Partial<AgentReport> = {}): Promise<AgentReply> {
    const { agents } = this.#timeline.engine;
    const turn = this.#turns > 0 ? `turn-${this.#turns}` : undefined;
    const report = { ...this.#identity, turn, signal, details: this.details, ...extra };
    const reply = await agents.report(interpret(report, agents.get(this.id), this.#timeline.clock.now()));
    this.#note(signal.type, reply);
    if (signal.type !== "stop" && reply.handover) await agents.confirm(reply.handover);
    return reply;
  }

  #caller(): Caller {
    return { is: "agent", conversation: this.#timeline.engine.agents.get(this.id) };
  }

  #beginTurn(): void {
    this.#turns++;
    this.#continued = false;
  }

  #note(to: Delivery["to"], reply: AgentReply): void {
    if (Object.keys(reply).length > 0) this.deliveries.push({ ...reply, to, at: this.#timeline.clock.now() });
  }
}
