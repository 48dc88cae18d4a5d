import { execFileSync } from "node:child_process";
import { readlinkSync } from "node:fs";
import type { GuardReply, GuardRequest } from "../../core/guard.ts";
import { CHILD_AGENT_MARK } from "../../system/child-agents.ts";
import type { Fields } from "../fields.ts";
import type { HookDialect } from "../host.ts";

/** While guards are at work, the daemon says so this often. */
export const GUARD_BEAT_MS = 400;
/** A daemon that says nothing for this long counts as hung, and the call is judged without it. */
export const GUARD_PATIENCE_MS = 1200;
/** A host lets the call go when its hook times out, so this outlasts the longest wait for rules and for guards. */
export const GUARD_TIMEOUT_S = 40;

/** From an adapter inside a host. It is sent again, with the same id, for as long as the answer is `held`. */
export type AdapterGuardRequest = GuardRequest & {
  id: string;
  canAsk: boolean;
  isUnattended: boolean;
  /** When the adapter stops waiting for this answer. */
  deadline?: number;
};

/** An agent that Tactful started is no conversation, and has nobody to ask. Of all Tactful, only the guards hold for it. */
export function isUnattended(env: NodeJS.ProcessEnv): boolean {
  return Boolean(env[CHILD_AGENT_MARK]);
}

/** Undefined for a payload that announces no tool call. */
export function guardRequestIn(hooks: HookDialect, payload: Fields): GuardRequest | undefined {
  const report = hooks.read(payload);
  if (report?.signal.type !== "tool.started") return undefined;
  const { host, session, cwd, subagent, signal: call } = report;
  return { host, session, cwd, subagent, call };
}

/** For Claude Code and Codex. It never says "allow", which would skip the host's own question. */
export function preToolUseOutput({ verdict, reason, warning }: GuardReply): string {
  const decision = verdict !== "warn" && { permissionDecision: verdict, permissionDecisionReason: reason };
  const hookSpecificOutput = { hookEventName: "PreToolUse", ...decision, additionalContext: warning };
  return verdict ? JSON.stringify({ hookSpecificOutput }) : "";
}

/** How a host was started, since no payload says whether anybody is there to ask. Undefined if that is unknown. */
export function launchOf(pid: string | undefined): { command: string; hasTerminal: boolean } | undefined {
  if (!Number(pid)) return undefined;
  try {
    const listed = execFileSync("ps", ["-ww", "-o", "tty=", "-o", "args=", "-p", String(Number(pid))], {
      encoding: "utf8",
      stdio: "pipe",
      timeout: 1000,
    });
    const [, terminal = "", command = ""] = /^\s*(\S+)\s+(.*)/s.exec(listed) ?? [];
    const input = process.platform === "linux" ? readlinkSync(`/proc/${Number(pid)}/fd/0`) : "/dev/tty";
    return { command, hasTerminal: !terminal.startsWith("?") && /^\/dev\/(pts|tty)/.test(input) };
  } catch {
    return undefined;
  }
}
