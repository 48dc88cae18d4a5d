import type { ChildProcess } from "node:child_process";
import { EventEmitter } from "node:events";
import { identify, type ProcessIdentity } from "./processes.ts";

/** Set in the environment of an agent that Tactful starts. */
export const CHILD_AGENT_MARK = "TACTFUL_AGENT";
/** Set in the environment of all that runs for a rule. */
export const RULE_MARK = "TACTFUL_RULE";

/** `depth` is the number of events that led to the rule. */
export function ruleEnvironment(depth = 0): Record<string, string> {
  return { [RULE_MARK]: `${process.pid}:${depth}` };
}

/** Undefined unless this process set the mark: an editor that a rule once opened may outlive its daemon. */
export function depthInRuleMark(mark = ""): number | undefined {
  const [pid, depth] = mark.split(":");
  return pid === String(process.pid) ? Number(depth) || 0 : undefined;
}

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
