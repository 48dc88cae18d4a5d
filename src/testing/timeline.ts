import type { Rule } from "../compile/rule.ts";
import { admit, type Caller, causedBy, THE_PERSON } from "../core/caller.ts";
import { type Duration, parseDuration } from "../core/duration.ts";
import { Refusal, unknownWord } from "../core/errors.ts";
import type { Event, EventDraft } from "../core/event.ts";
import type { Command } from "../core/feature.ts";
import type { InboxEntry } from "../core/nudge.ts";
import type { HandlerResult } from "../core/rule.ts";
import { validate } from "../core/validation.ts";
import type { Bulletin } from "../engine/bulletins.ts";
import type { Explanation } from "../engine/checks/explain.ts";
import type { CheckResults } from "../engine/checks/forced.ts";
import { createEngine, type EngineOptions } from "../engine/create.ts";
import type { Engine } from "../engine/engine.ts";
import { atMost, Pending } from "../engine/waiting.ts";
import { openStore, type Store } from "../store/index.ts";
import { systemClock } from "../system/clock.ts";
import { VirtualClock } from "../system/virtual-clock.ts";
import { type AgentOptions, ScriptedAgent } from "./scripted-agent.ts";

export interface TimelineOptions extends Omit<EngineOptions, "clock"> {
  /** Rules that were read from files. */
  compiled?: readonly Rule[];
  /** A real folder, for rules that look at one. The default is an imaginary `/project`. */
  project?: string;
  /** False leaves the project without an editor, so its timer rules do not run. */
  open?: boolean;
  /** The default is Monday 5 January 2026, 09:00 local time. */
  start?: number | Date;
  /** Real milliseconds to wait for checks before the clock moves on. Set it low to test a check that hangs. */
  patience?: number;
}

/** One time that the person was told something. */
export interface Told {
  at: number;
  rule: string;
  text: string;
  how: "notify" | "interrupt" | "digest";
}

const IMAGINARY = "/project";

/** The real engine and store on a virtual clock. Every step resolves when all that it set off has finished. */
export class Timeline {
  readonly clock: VirtualClock;
  readonly project: string;
  readonly store: Store;
  readonly told: Told[] = [];
  readonly events: Event[] = [];
  engine: Engine;
  readonly #options: TimelineOptions;
  readonly #agents: ScriptedAgent[] = [];
  readonly #wakes = new Pending();
  readonly #faults: string[] = [];

  constructor(options: TimelineOptions) {
    this.#options = options;
    this.clock = new VirtualClock(Number(options.start ?? new Date(2026, 0, 5, 9)));
    this.project = options.project ?? IMAGINARY;
    this.store = options.store ?? openStore();
    this.engine = this.#startEngine();
  }

  /** Lets time pass. Without an argument, it only finishes what is due now, such as the first tick. */
  async advance(time: Duration | number = 0): Promise<void> {
    await this.clock.advance(typeof time === "number" ? time : parseDuration(time), () => this.#settle());
    if (this.#faults.length > 0) throw new Error(this.#faults.splice(0).join("\n"));
  }

  /** The machine sleeps: the wall clock moves and no timer fires. Advance a little to let Tactful notice. */
  sleep(time: Duration): void {
    this.clock.jump(parseDuration(time));
  }

  /** Runs anything against the engine, and then finishes what it set off. */
  async step<Result>(work: Promise<Result>): Promise<Result> {
    const result = await work;
    await this.advance();
    return result;
  }

  /** An event in the timeline's project, unless the draft names another. */
  emit<Kind extends string>(kind: Kind, draft: Omit<EventDraft<Kind>, "kind"> = {}): Promise<boolean> {
    return this.step(this.engine.emit({ project: this.project, ...draft, kind }));
  }

  /** A conversation with a host that can do everything, unless the options say otherwise. */
  agent(options: AgentOptions = {}): ScriptedAgent {
    const agent = new ScriptedAgent(this, { session: `session-${this.#agents.length + 1}`, ...options });
    this.#agents.push(agent);
    return agent;
  }

  inbox(project: string = this.project): InboxEntry[] {
    return this.engine.inbox({ project });
  }

  async check(rule?: string): Promise<CheckResults["findings"]> {
    const { findings, errors } = await this.step(this.engine.check(this.project, rule));
    if (errors.length > 0) throw new Error(errors.map(({ rule, error }) => `${rule}: ${error}`).join("\n"));
    return findings;
  }

  why(rule?: string): Explanation[] {
    return this.engine.explain.why(this.project, rule);
  }

  /** Begins an action. A step is returned, not run; report on it with `engine.actions.finish`. */
  act(id: string, action: string, input?: string): Promise<HandlerResult> {
    return this.step(this.engine.actions.begin({ id, action, input }));
  }

  dismiss(id: string): Promise<void> {
    return this.step(this.engine.actions.dismiss(id));
  }

  snooze(rule: string, time: Duration): Promise<number> {
    return this.step(this.engine.switches.snooze(rule, parseDuration(time)));
  }

  /** Calls a feature's command, as a client in the project would. */
  async call<Output = unknown>(
    name: string,
    input: unknown = {},
    project: string = this.project,
    caller: Caller = THE_PERSON,
  ): Promise<Output> {
    const { features = [] } = this.#options;
    const commands: Record<string, Command> = Object.assign({}, ...features.map((feature) => feature.commands));
    const command = commands[name];
    if (!command) throw new Refusal(unknownWord("command", name, Object.keys(commands)));
    admit(caller, command);
    const seen = command.openToAgents === "to read" ? THE_PERSON : caller;
    const run = this.engine.run(
      causedBy(seen, project),
      (context) => command.run(context, validate(command.input, input), seen),
      features.find((feature) => Object.hasOwn(feature.commands ?? {}, name))?.name,
    );
    return (await this.step(run)) as Output;
  }

  /** Stops the engine, lets the time pass, and starts another on the same store. `atStart` runs before its first tick. */
  async restart(downtime: Duration = "0s", atStart?: () => void): Promise<void> {
    await this.engine.close();
    this.clock.jump(parseDuration(downtime));
    this.engine = this.#startEngine();
    atStart?.();
    await this.advance();
  }

  async close(): Promise<void> {
    await this.engine.close();
    this.store.close();
  }

  #startEngine(): Engine {
    const { project, open = true, machine, compiled } = this.#options;
    const imaginary = { exists: () => true, projectOf: (path: string) => `/${path.split("/")[1]}` };
    const engine = createEngine({
      log: (message) => this.#faults.push(message),
      ...this.#options,
      store: this.store,
      clock: this.clock,
      // A scripted agent loses no report.
      machine: { missedIn: () => [], ...(project === undefined && imaginary), ...machine },
    });
    if (compiled) engine.setRules("compiled", { rules: compiled, level: 1 });
    if (open) engine.attach(this.project);
    engine.subscribe((bulletin) => this.#hear(bulletin));
    return engine;
  }

  #hear(bulletin: Bulletin): void {
    const at = this.clock.now();
    if (bulletin.type === "event") this.events.push(bulletin.event);
    if (bulletin.type === "digest") this.told.push({ at, rule: "focus", text: bulletin.text, how: "digest" });
    if (bulletin.type === "nudge") {
      const { rule, text } = bulletin.entry;
      this.told.push({ at, rule, text, how: bulletin.interrupt ? "interrupt" : "notify" });
    }
    if (bulletin.type === "agent") this.#prod(bulletin.conversation, "poll");
    if (bulletin.type === "event" && bulletin.event.kind === "interrupt.ordered")
      this.#prod(bulletin.event.conversation, "obey");
  }

  #prod(conversation: string | undefined, deed: "poll" | "obey"): void {
    const done = this.#agents.find(({ id }) => id === conversation)?.[deed]();
    if (done) this.#wakes.add(done.catch((error) => this.#faults.push(String(error))));
  }

  #settle(): Promise<void> {
    const quiet = async (): Promise<void> => {
      do {
        await this.#wakes.settled();
        await this.engine.idle();
      } while (!this.#wakes.isEmpty);
    };
    return atMost(this.#options.patience ?? 30_000, quiet(), systemClock);
  }
}

export function createTimeline(options: TimelineOptions = {}): Timeline {
  return new Timeline(options);
}
