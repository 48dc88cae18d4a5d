import type { ChildProcess } from "node:child_process";
import { EventEmitter } from "node:events";
import { identify, type ProcessIdentity } from "./processes.ts";

/** Set in the environment of an agent that Tactful starts. */
export const CHILD_AGENT_MARK = "TACTFUL_AGENT";
/** Set to the daemon's pid in the environment of all that runs for a rule. */
export const RULE_MARK = "TACTFUL_RULE";

export const ruleEnvironment: Record<string, string> = { [RULE_MARK]: String(process.pid) };

/** Those of this process's children that are agents, so that none of them passes for the person. */
class ChildAgents extends EventEmitter<{ change: [] }> {
  readonly running = new Set<ProcessIdentity>();

  add(child: ChildProcess): void {
    const identity = child.pid === undefined ? undefined : identify(child.pid);
    if (!identity) return;
    this.running.add(identity);
    this.emit("change");
    child.once("exit", () => {
      this.running.delete(identity);
      this.emit("change");
    });
  }
}

export const childAgents: ChildAgents = new ChildAgents();
