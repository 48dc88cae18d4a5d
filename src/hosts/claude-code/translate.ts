import { type Abilities, type AgentReport, NO_ABILITIES, type Signal, type TodoUpdate } from "../../core/agent.ts";
import { count, type Fields, fields, list, text, textOfBlocks } from "../fields.ts";
import { commonSignal, reportOf } from "../hook-protocol.ts";
import { type Effects, STILL_RUNNING, todoList, todoStatus, toolFinished, wrote } from "../signals.ts";

export const HOOK_ABILITIES: Abilities = {
  ...NO_ABILITIES,
  continue: "inline",
  display: true,
  tools: true,
  guidance: true,
};

/** With the mod, in a terminal. */
export const TERMINAL_ABILITIES: Abilities = { ...HOOK_ABILITIES, wake: true, compact: "idle", newSession: true };

const PERSON_SOURCES = [undefined, "user", "sdk"];

/** Reads a hook's payload, which command hooks and the mod get alike. */
export function translate(payload: Fields): AgentReport | undefined {
  const report = reportOf("claude-code", payload, signalOf(payload));
  const contextWindow = count(fields(payload.context_window).context_window_size);
  return report && { ...report, details: { ...report.details, contextWindow } };
}

function signalOf(payload: Fields): Signal | undefined {
  const event = payload.hook_event_name;
  if (event === "PostToolUse" || event === "PostToolUseFailure") return toolSignal(payload, event === "PostToolUse");
  if (event === "StopFailure") return { type: "stop", failed: true, reply: text(payload.last_assistant_message) };

  const signal = commonSignal(payload);
  if (signal?.type === "stop") return { ...signal, backgroundWork: list(payload.background_tasks).length > 0 };
  if (signal?.type !== "prompt") return signal;
  const typed = PERSON_SOURCES.includes(text(payload.source)) && !signal.text.startsWith("<task-notification>");
  return typed ? signal : { ...signal, from: "host" };
}

function toolSignal(payload: Fields, ok: boolean): Signal | undefined {
  const tool = text(payload.tool_name);
  if (!tool) return undefined;
  const { tool_input: input, tool_response: response } = payload;
  const output = text(payload.error) ?? text(fields(response).stdout) ?? textOfBlocks(response);
  const call = { tool, call: text(payload.tool_use_id), ok, input, output, takesContext: !payload.is_interrupt };
  return toolFinished(call, effectsOf(tool, fields(input), fields(response)));
}

function effectsOf(tool: string, input: Fields, response: Fields): Effects {
  switch (tool) {
    case "Bash":
      if (response.backgroundTaskId) return STILL_RUNNING;
      // It reports an exit code of 1 as a success if the line ends in grep or diff.
      return { command: text(input.command), ok: !response.interrupted && !response.returnCodeInterpretation };
    case "Write":
    case "Edit":
    case "MultiEdit":
    case "NotebookEdit":
      return wrote(input.file_path ?? input.notebook_path);
    case "TodoWrite":
      return { todos: todoList(input.todos, "content") };
    case "TaskCreate":
      return { todos: taskUpdate(fields(response.task).id, { subject: input.subject, status: "pending" }) };
    case "TaskUpdate":
      return { todos: taskUpdate(response.taskId ?? input.taskId, input), ok: response.success !== false };
    default:
      return {};
  }
}

function taskUpdate(id: unknown, { subject, status }: Fields): TodoUpdate | undefined {
  if (typeof id !== "string") return undefined;
  return { type: "item", id, text: text(subject), status: status === "deleted" ? status : todoStatus(status) };
}
