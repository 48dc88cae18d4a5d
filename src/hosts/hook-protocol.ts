// Codex and Gemini CLI took the shape of their hooks from Claude Code. This is what they have in common.

import type { AgentReply, AgentReport, Signal, StartSource } from "../core/agent.ts";
import type { ReportedCall } from "../core/tool-call.ts";
import { type Fields, fields, text } from "./fields.ts";
import type { Intent } from "./signals.ts";

const START_SOURCES: readonly StartSource[] = ["resume", "clear"];

/** The call that a hook's payload is about, if any. `intentOf` knows the host's tools. */
export function hookCall(payload: Fields, intentOf: (tool: string, input: Fields) => Intent): ReportedCall | undefined {
  const { tool_name, tool_use_id, tool_input: input } = payload;
  const tool = text(tool_name);
  return tool ? { tool, call: text(tool_use_id), input, ...intentOf(tool, fields(input)) } : undefined;
}

export function commonSignal(payload: Fields, call?: ReportedCall): Signal | undefined {
  switch (payload.hook_event_name) {
    case "SessionStart":
      if (payload.source === "compact") return { type: "compacted", takesContext: true };
      return { type: "started", source: START_SOURCES.find((source) => source === payload.source) ?? "startup" };
    case "UserPromptSubmit":
      return { type: "prompt", text: text(payload.prompt) ?? "" };
    case "PreToolUse":
      return call && { type: "tool.started", ...call };
    case "PermissionRequest":
      return { type: "permission", ...call };
    case "Stop":
      return {
        type: "stop",
        reason: text(payload.stop_reason),
        reply: text(payload.last_assistant_message),
        continued: payload.stop_hook_active === true,
      };
    case "Interrupt":
      return { type: "interrupt" };
    case "PreCompact":
      return { type: "compacting", trigger: payload.trigger === "manual" ? "manual" : "auto" };
    case "PostCompact":
      return { type: "compacted" };
    case "SessionEnd":
      return { type: "ended" };
    default:
      return undefined;
  }
}

export function reportOf(host: string, payload: Fields, signal: Signal | undefined): AgentReport | undefined {
  const session = text(payload.session_id);
  if (!session || !signal) return undefined;
  const mode = text(payload.permission_mode);
  return {
    host,
    session,
    signal,
    cwd: text(payload.cwd),
    turn: text(payload.prompt_id ?? payload.turn_id),
    subagent: text(payload.agent_id),
    details: { transcript: text(payload.transcript_path), planMode: mode === undefined ? undefined : mode === "plan" },
  };
}

/** What a hook prints. Context on a stop would be shown and cost a request, so only a continuation goes there. */
export function hookOutput(payload: Fields, { type }: Signal, { message, display }: AgentReply): string {
  const context = { hookSpecificOutput: { hookEventName: payload.hook_event_name, additionalContext: message } };
  const forModel = type === "stop" ? { decision: "block", reason: message } : context;
  return message || display ? JSON.stringify({ ...(message && forModel), systemMessage: display }) : "";
}

/** The names of events in the hook protocol that several hosts share. */
export const HOOK_EVENT_NAMES: Record<string, string> = {
  PreToolUse: "tool.requested",
  PostToolUse: "tool.finished",
  PostToolUseFailure: "tool.finished",
  PermissionRequest: "permission.requested",
  UserPromptSubmit: "prompt.submitted",
  Stop: "turn.ended",
  StopFailure: "turn.ended",
  SessionStart: "conversation.started",
  SessionEnd: "conversation.ended",
  PreCompact: "context.compacting",
  PostCompact: "context.compacted",
};
