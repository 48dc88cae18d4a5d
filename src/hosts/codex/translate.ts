import type { Abilities, AgentReport, Signal } from "../../core/agent.ts";
import type { ReportedCall } from "../../core/tool-call.ts";
import { questionsIn } from "../dialogs.ts";
import { count, type Fields, fields, text, textOfBlocks } from "../fields.ts";
import { commonSignal, hookCall, reportOf } from "../hook-protocol.ts";
import { lastRow, lastRowFarBack } from "../last-row.ts";
import { type Effects, exited, type Intent, patches, reads, runs, todoList, toolFinished } from "../signals.ts";

/** Wakes and compaction are added for a conversation that the app server reaches. */
const ABILITIES: Partial<Abilities> = { continue: "inline", display: true, tools: true };

export function translate(payload: Fields): AgentReport | undefined {
  const call = hookCall(payload, intentOf);
  const report = reportOf("codex", payload, signalOf(payload, call));
  if (!report) return undefined;
  const { type } = report.signal;
  const atBoundary = type === "prompt" || type === "stop";
  const planMode = atBoundary ? isInPlanMode(payload) : undefined;
  const details = { ...report.details, ...(atBoundary && contextSize(payload)), planMode };
  // Its title job keeps no transcript. Nor does `exec --ephemeral`, which its first tool call tells apart.
  const unowned = payload.transcript_path === null && !call;
  return { ...report, abilities: ABILITIES, details, unowned };
}

function signalOf(payload: Fields, call: ReportedCall | undefined): Signal | undefined {
  const event = payload.hook_event_name;
  if (event === "PostToolUse") return call && toolSignal(call, payload);
  if (event === "SubagentStop") return payload.agent_id ? { type: "stop" } : undefined;
  if (event === "PreToolUse" && call?.tool === "request_user_input") {
    // No hook follows if Codex refuses the call, as it does outside plan mode.
    return { type: "dialog", ...call, exclusive: true, questions: questionsIn(fields(call.input).questions) };
  }
  return event === "PermissionRequest" && isReviewedByModel(payload) ? undefined : commonSignal(payload, call);
}

export function failureOf(transcript: string, turn: string): string | undefined {
  const { turn_id, error } = fields(lastRow(transcript, '"type":"task_complete"').payload);
  return turn_id === turn && error ? (text(fields(error).message) ?? "It gave no reason.") : undefined;
}

/** The hook runs before Codex picks who is asked. */
function isReviewedByModel({ transcript_path }: Fields): boolean {
  const reviewer = fields(lastRowFarBack(transcript_path, '"type":"turn_context"').payload).approvals_reviewer;
  return reviewer === "auto_review" || reviewer === "guardian_subagent";
}

/** Only the row that starts a turn tells. Once a long turn has left that behind, what its prompt found holds. */
function isInPlanMode(payload: Fields): boolean | undefined {
  if (payload.permission_mode === "plan") return true;
  const mode = fields(lastRow(payload.transcript_path, '"collaboration_mode_kind":').payload).collaboration_mode_kind;
  return mode === undefined ? undefined : mode === "plan";
}

function contextSize(payload: Fields): AgentReport["details"] {
  const info = fields(fields(lastRow(payload.transcript_path, '"type":"token_count"').payload).info);
  return {
    contextTokens: count(fields(info.last_token_usage).total_tokens),
    contextWindow: count(info.model_context_window),
  };
}

export function intentOf(tool: string, input: Fields): Intent {
  switch (tool) {
    case "Bash":
      return runs(input.command, input.workdir);
    case "apply_patch":
      return patches(input.command);
    case "view_image":
      return reads(input.path);
    case "web_search":
      return { kind: "fetch" };
    default:
      if (tool.startsWith("mcp__")) return { kind: "mcp" };
      return { kind: tool.endsWith("spawn_agent") ? "agent" : "other" };
  }
}

function toolSignal(call: ReportedCall, payload: Fields): Signal {
  const response = fields(payload.tool_response);
  const output = textOfBlocks(response.content ?? payload.tool_response);
  return toolFinished({ ...call, ok: !response.isError, output, takesContext: true }, effectsOf(call.tool, payload));
}

function effectsOf(tool: string, payload: Fields): Effects {
  const input = fields(payload.tool_input);
  switch (tool) {
    case "Bash":
      return exited(exitCode(payload));
    case "apply_patch":
      return { ok: !/^Exit code: [^0]/.test(text(payload.tool_response) ?? "") };
    case "update_plan":
      return { todos: todoList(input.plan, "step") };
    default:
      return {};
  }
}

/** The hook gets a command's output alone. Its status is in the transcript by then. */
function exitCode(payload: Fields): unknown {
  const row = lastRow(payload.transcript_path, `"id":${JSON.stringify(payload.tool_use_id)}`, '"exit_code":');
  return fields(fields(row.payload).item).exit_code;
}
