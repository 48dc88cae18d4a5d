import type { Abilities, AgentReport, Signal } from "../../core/agent.ts";
import { count, type Fields, fields, text, textOfBlocks } from "../fields.ts";
import { commonSignal, reportOf } from "../hook-protocol.ts";
import { lastRow } from "../last-row.ts";
import { type Effects, patched, todoList, toolFinished } from "../signals.ts";

/** Wakes and compaction are added for a conversation that the app server reaches. */
const ABILITIES: Partial<Abilities> = { continue: "inline", display: true, tools: true };

export function translate(payload: Fields): AgentReport | undefined {
  const signal = payload.hook_event_name === "PostToolUse" ? toolSignal(payload) : commonSignal(payload);
  const report = reportOf("codex", payload, signal);
  if (!report) return undefined;
  const { type } = report.signal;
  const atBoundary = type === "prompt" || type === "stop";
  const planMode = atBoundary ? isInPlanMode(payload) : undefined;
  const details = { ...report.details, ...(atBoundary && contextSize(payload)), planMode };
  return { ...report, abilities: ABILITIES, details };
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

function toolSignal(payload: Fields): Signal | undefined {
  const tool = text(payload.tool_name);
  if (!tool) return undefined;
  const response = fields(payload.tool_response);
  const output = textOfBlocks(response.content ?? payload.tool_response);
  const call = { tool, call: text(payload.tool_use_id), ok: !response.isError, input: payload.tool_input, output };
  return toolFinished({ ...call, takesContext: true }, effectsOf(tool, payload));
}

function effectsOf(tool: string, payload: Fields): Effects {
  const input = fields(payload.tool_input);
  switch (tool) {
    case "Bash":
      return { command: text(input.command), ok: exitCode(payload) === 0 };
    case "apply_patch":
      return { ...patched(input.command), ok: !/^Exit code: [^0]/.test(text(payload.tool_response) ?? "") };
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
