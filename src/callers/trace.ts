import { CHILD_AGENT_MARK, RULE_MARK } from "../system/child-agents.ts";
import { ownIdentity } from "../system/process-table.ts";
import { SHELL_MARKS } from "./marks.ts";

/** What a client says of its process. Node cannot ask a socket who is at its other end. */
export interface Trace {
  pid: number;
  /** Only where it is cheap to know. With it, the process is found in a sandbox that has pids of its own. */
  started?: string;
  /** Those of its variables that an agent's host sets. */
  marks: Record<string, string>;
  /** Its `RULE_MARK`, if a rule started it. */
  ruleMark?: string;
}

const MARK_NAMES = [CHILD_AGENT_MARK, ...Object.values(SHELL_MARKS).flatMap(Object.keys)];

export function ownTrace(env: NodeJS.ProcessEnv): Trace {
  const marks = MARK_NAMES.flatMap((name) => (env[name] ? [[name, env[name].slice(0, 200)]] : []));
  return { ...ownIdentity(), marks: Object.fromEntries(marks), ruleMark: env[RULE_MARK]?.slice(0, 20) };
}

/** As the value of `CALLER_HEADER`. */
export function writeTrace({ pid, started, marks, ruleMark }: Trace): string {
  return String(
    new URLSearchParams({ ...marks, pid: String(pid), ...(started && { started }), ...(ruleMark && { ruleMark }) }),
  );
}

export function readTrace(header: string | undefined): Trace | undefined {
  const { pid = "", started, ruleMark, ...marks } = Object.fromEntries(new URLSearchParams(header));
  return /^[1-9]\d{0,8}$/.test(pid) ? { pid: Number(pid), started, marks, ruleMark } : undefined;
}
