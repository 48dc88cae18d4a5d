import { type Abilities, type AgentReport, NO_ABILITIES, type Signal } from "../../core/agent.ts";
import { count, type Fields, fields, text, textOfBlocks } from "../fields.ts";
import { commonSignal, reportOf } from "../hook-protocol.ts";
import { lastRow } from "../last-row.ts";
import { type Effects, STILL_RUNNING, todoList, toolFinished, wrote } from "../signals.ts";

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
  const tool = text(payload.tool_name);
  switch (payload.hook_event_name) {
    case "BeforeAgent":
      return {
        type: "prompt",
        text: (text(payload.prompt) ?? "").replace(/^<hook_context>.*?<\/hook_context>\s*/s, ""),
      };
    case "BeforeTool":
      return tool ? { type: "tool.started", tool } : undefined;
    case "AfterTool":
      return tool ? toolSignal(tool, payload) : undefined;
    case "Notification":
      return payload.notification_type === "ToolPermission" ? { type: "permission" } : undefined;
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

function toolSignal(tool: string, payload: Fields): Signal {
  const response = fields(payload.tool_response);
  const output = textOfBlocks(response.llmContent);
  const call = { tool, ok: !response.error, input: payload.tool_input, output };
  return toolFinished(call, effectsOf(tool, fields(payload.tool_input), output));
}

function effectsOf(tool: string, input: Fields, output: string): Effects {
  switch (tool) {
    case "run_shell_command":
      if (input.is_background || /^Command (moved to|is running in)/m.test(output)) return STILL_RUNNING;
      return { command: text(input.command), ok: !/^(Exit Code: (?!0$)|Signal: |Command was)/m.test(output) };
    case "write_file":
    case "replace":
      return wrote(input.file_path);
    case "write_todos":
      return { todos: todoList(input.todos, "description") };
    default:
      return {};
  }
}
