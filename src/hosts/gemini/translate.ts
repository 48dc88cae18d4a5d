import { type Abilities, type AgentReport, NO_ABILITIES, type Signal } from "../../core/agent.ts";
import type { ReportedCall } from "../../core/tool-call.ts";
import { planApproval, questionsIn } from "../dialogs.ts";
import { count, type Fields, fields, text, textOfBlocks } from "../fields.ts";
import { commonSignal, hookCall, reportOf } from "../hook-protocol.ts";
import { lastRow } from "../last-row.ts";
import { type Effects, edits, type Intent, reads, runs, STILL_RUNNING, todoList, toolFinished } from "../signals.ts";

/** It could be made to continue, but would do so even after Esc, which it does not report. */
const ABILITIES: Abilities = { ...NO_ABILITIES, display: true, tools: true };

const NO_RESPONSE = "[no response text]";

export function translate(payload: Fields): AgentReport | undefined {
  const report = reportOf("gemini", payload, signalOf(payload));
  if (!report) return undefined;
  const usage = report.signal.type === "stop" ? lastRow(payload.transcript_path, '"tokens":{').tokens : undefined;
  return { ...report, abilities: ABILITIES, details: { ...report.details, contextTokens: count(fields(usage).total) } };
}

function signalOf(payload: Fields): Signal | undefined {
  const call = hookCall(payload, intentOf);
  switch (payload.hook_event_name) {
    case "BeforeAgent":
      return {
        type: "prompt",
        text: (text(payload.prompt) ?? "").replace(/^<hook_context>.*?<\/hook_context>\s*/s, ""),
      };
    case "BeforeTool":
      if (call?.tool === "ask_user")
        return { type: "dialog", ...call, questions: questionsIn(fields(call.input).questions) };
      return call && { type: "tool.started", ...call };
    case "AfterTool":
      return call && toolSignal(call, payload);
    case "Notification":
      if (payload.notification_type !== "ToolPermission") return undefined;
      return requestOf(fields(payload.details));
    case "AfterAgent": {
      const reply = text(payload.prompt_response);
      if (reply === NO_RESPONSE) return { type: "stop", failed: true };
      return { type: "stop", reply, continued: payload.stop_hook_active === true };
    }
    case "PreCompress":
      // Nothing follows a compaction, and the automatic trigger fires before every request.
      return payload.trigger === "manual" ? { type: "compacted" } : undefined;
    default:
      return commonSignal(payload);
  }
}

export function intentOf(tool: string, input: Fields): Intent {
  switch (tool) {
    case "run_shell_command":
      return runs(input.command, input.dir_path);
    case "write_file":
    case "replace":
      return edits(input.file_path, input.content, input.new_string);
    case "read_file":
    case "read_many_files":
    case "list_directory":
    case "glob":
    case "grep_search":
    case "search_file_content":
      return reads(input.file_path, input.dir_path, tool === "read_many_files" && input.include);
    case "web_fetch":
    case "google_web_search":
      return { kind: "fetch", url: text(input.url) ?? /https?:\/\/\S+/.exec(text(input.prompt) ?? "")?.[0] };
    case "invoke_agent":
      return { kind: "agent" };
    default:
      return { kind: tool.startsWith("mcp_") ? "mcp" : "other" };
  }
}

function requestOf(dialog: Fields): Signal | undefined {
  if (dialog.type === "exit_plan_mode") return { type: "dialog", questions: planApproval(dialog.planPath) };
  // The notice lacks the questions, so the hook before the tool has reported them.
  return dialog.type === "ask_user" ? undefined : { type: "permission", ...callToConfirm(dialog) };
}

/** The notice of a dialog names no tool, only the type of the dialog and what it shows. */
function callToConfirm(dialog: Fields): ReportedCall | undefined {
  if (dialog.type === "exec") return { tool: "run_shell_command", ...runs(dialog.command) };
  if (dialog.type === "edit") {
    return { tool: dialog.originalContent ? "replace" : "write_file", ...edits(dialog.filePath, dialog.newContent) };
  }
  return dialog.type === "mcp"
    ? { tool: `mcp_${text(dialog.serverName)}_${text(dialog.toolName)}`, kind: "mcp" }
    : undefined;
}

function toolSignal(call: ReportedCall, payload: Fields): Signal {
  const response = fields(payload.tool_response);
  const output = textOfBlocks(response.llmContent);
  const takesContext = !/^Command was cancelled/m.test(output);
  return toolFinished(
    { ...call, ok: !response.error, output, takesContext },
    effectsOf(call.tool, fields(call.input), output),
  );
}

function effectsOf(tool: string, input: Fields, output: string): Effects {
  switch (tool) {
    case "run_shell_command":
      if (input.is_background || /^Command (moved to|is running in)/m.test(output)) return STILL_RUNNING;
      if (/^(Signal: |Command was)/m.test(output)) return { ok: false, exit: "unknown" };
      return { ok: !/^Exit Code: (?!0$)/m.test(output) };
    case "write_todos":
      return { todos: todoList(input.todos, "description") };
    default:
      return {};
  }
}
