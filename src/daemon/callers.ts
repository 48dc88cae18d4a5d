import { renameSync, writeFileSync } from "node:fs";
import { agentsBehind, type LiveAgent } from "../callers/recognise.ts";
import { readTrace } from "../callers/trace.ts";
import { type Caller, THE_PERSON } from "../core/caller.ts";
import { type Conversation, isBusy } from "../core/conversation.ts";
import { messageOf } from "../core/errors.ts";
import type { Engine } from "../engine/engine.ts";
import { childAgents, depthInRuleMark } from "../system/child-agents.ts";
import type { Paths } from "../system/paths.ts";

/** Tells the person's requests from those of an agent's shell, or of a rule. */
export class Callers {
  readonly #engine: Engine;
  readonly #paths: Paths;
  readonly #log: (message: string) => void;
  /** The pid of each conversation, as last published. */
  #published = new Map<string, number | undefined>();

  constructor(engine: Engine, paths: Paths, log: (message: string) => void) {
    this.#engine = engine;
    this.#paths = paths;
    this.#log = log;
    childAgents.on("change", () => this.#publish());
    engine.subscribe((bulletin) => {
      if (bulletin.type === "event" && bulletin.event.conversation) this.#look(bulletin.event.conversation);
    });
    this.#publish();
  }

  /** A request that says nothing of its process is taken for the person's. */
  async of(header: string | undefined, project: string | undefined): Promise<Caller> {
    const trace = readTrace(header);
    const agents = trace && (await agentsBehind<Conversation | LiveAgent>(trace, this.#live()));
    const depth = depthInRuleMark(trace?.ruleMark);
    if (!agents) return depth === undefined ? THE_PERSON : { is: "rule", depth };
    let candidates = agents.filter((agent) => "id" in agent);
    for (const fits of [
      (each: Conversation) => isBusy(each, Date.now()),
      (each: Conversation) => each.project === project,
    ]) {
      if (candidates.some(fits)) candidates = candidates.filter(fits);
    }
    return { is: "agent", conversation: candidates.length === 1 ? candidates[0] : undefined };
  }

  #live(): (Conversation | LiveAgent)[] {
    const children = [...childAgents.running].map(({ pid, started }) => ({ pid, pidStarted: started }));
    return [...this.#engine.agents.list(), ...children];
  }

  #look(id: string): void {
    const conversation = this.#engine.agents.get(id);
    const isLive = conversation !== undefined && conversation.endedAt === undefined;
    if (isLive !== this.#published.has(id) || (isLive && this.#published.get(id) !== conversation.pid)) this.#publish();
  }

  /** For the commands that act without a daemon, or on one that hangs. */
  #publish(): void {
    const live = this.#live();
    const agents = live.map(({ host, session, pid, pidStarted }: LiveAgent) => ({ host, session, pid, pidStarted }));
    this.#published = new Map(live.flatMap((agent) => ("id" in agent ? [[agent.id, agent.pid]] : [])));
    try {
      writeFileSync(`${this.#paths.liveAgents}.new`, JSON.stringify(agents), { mode: 0o600 });
      renameSync(`${this.#paths.liveAgents}.new`, this.#paths.liveAgents);
    } catch (error) {
      this.#log(`The list of live agents was not saved: ${messageOf(error)}`);
    }
  }
}
