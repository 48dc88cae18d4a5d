import {
  type Abilities,
  type AgentReport,
  type Failure,
  NO_ABILITIES,
  type Signal,
  type TodoUpdate,
} from "../../core/agent.ts";
import type { ReportedCall } from "../../core/tool-call.ts";
import type { DialogQuestion } from "../../core/wait.ts";
import { planApproval, questionsIn } from "../dialogs.ts";
import { count, type Fields, fields, list, strings, text, textOfBlocks } from "../fields.ts";
import { commonSignal, hookCall, reportOf } from "../hook-protocol.ts";
import {
  type Effects,
  edits,
  type Intent,
  reads,
  runs,
  STILL_RUNNING,
  todoList,
  todoStatus,
  toolFinished,
} from "../signals.ts";

export const HOOK_ABILITIES: Abilities = {
  ...NO_ABILITIES,
  continue: "inline",
  display: true,
  tools: true,
  guidance: true,
};

/** With the mod, in a terminal. */
export const TERMINAL_ABILITIES: Abilities = {
  ...HOOK_ABILITIES,
  wake: true,
  compact: "idle",
  newSession: true,
  interrupt: true,
};

const CUT_SHORT = /^(The user doesn't want to proceed|(Exit code \d+\n)?Command timed out)/;
const PERSON_SOURCES = [undefined, "user", "sdk"];
const ERROR_CODES: Record<string, Failure> = {
  rate_limit: { cause: "rate" },
  billing_error: { cause: "billing" },
  authentication_failed: { cause: "login" },
  oauth_org_not_allowed: { cause: "login" },
  cloud_credential_error: { cause: "login" },
  overloaded: { cause: "server" },
  server_error: { cause: "server" },
};

/** Reads a hook's payload, which command hooks and the mod get alike. */
export function translate(payload: Fields): AgentReport | undefined {
  const report = reportOf("claude-code", payload, signalOf(payload));
  const contextWindow = count(fields(payload.context_window).context_window_size);
  return report && { ...report, details: { ...report.details, contextWindow } };
}

function signalOf(payload: Fields): Signal | undefined {
  const event = payload.hook_event_name;
  const call = hookCall(payload, intentOf);
  if (event === "PostToolUse" || event === "PostToolUseFailure") return call && toolSignal(call, payload);
  if (event === "StopFailure") {
    const reply = text(payload.last_assistant_message) ?? text(payload.error_details);
    return { type: "stop", failed: true, failure: ERROR_CODES[String(payload.error)], reply };
  }
  // Compaction ends with one too, under no subagent's name.
  if (event === "SubagentStop") return payload.agent_id && payload.agent_type ? { type: "settled" } : undefined;
  if (event === "Elicitation" || event === "ElicitationResult") return elicitation(payload);
  const questions = call && dialogOf(call);
  if (event === "PermissionRequest" && questions) return { type: "dialog", ...call, questions };

  const signal = commonSignal(payload, call);
  if (signal?.type === "permission" && fields(call?.input).dangerouslyDisableSandbox)
    return { ...signal, terms: "outside the sandbox" };
  if (signal?.type === "stop") return { ...signal, ...backgroundOf(payload) };
  if (signal?.type !== "prompt") return signal;
  const typed = PERSON_SOURCES.includes(text(payload.source)) && !signal.text.startsWith("<task-notification>");
  return typed ? signal : { ...signal, from: "host" };
}

function backgroundOf(payload: Fields): { backgroundWork: boolean; backgroundCommands?: string[] } {
  const tasks = list(payload.background_tasks).filter(({ status }) => !/^(completed|failed|killed)$/.test(`${status}`));
  const commands = strings(tasks.map(({ command }) => command));
  const areCommands = commands.length > 0 && commands.length === tasks.length;
  return { backgroundWork: tasks.length > 0, backgroundCommands: areCommands ? commands : undefined };
}

/** These tools ask for permission, and the dialog that they open is their whole work. */
function dialogOf({ tool, input }: ReportedCall): DialogQuestion[] | undefined {
  if (tool === "AskUserQuestion") return questionsIn(fields(input).questions);
  return tool === "ExitPlanMode" ? planApproval(fields(input).plan) : undefined;
}

/** An MCP server's own question: a form, or a page to visit. */
function elicitation(payload: Fields): Signal {
  const server = text(payload.mcp_server_name) ?? "An MCP server";
  const request = text(payload.elicitation_id) ?? server;
  if (payload.hook_event_name === "ElicitationResult") return { type: "settled", request };
  const form = Object.entries(fields(fields(payload.requested_schema).properties)).map(([name, schema]) => {
    const { title, description, enum: values } = fields(schema);
    return { text: text(description) ?? text(title) ?? name, options: strings(values).map((label) => ({ label })) };
  });
  const message = strings([`${server}:`, payload.message, payload.url]).join(" ");
  return { type: "dialog", request, questions: [{ text: message }, ...form] };
}

export function intentOf(tool: string, input: Fields): Intent {
  switch (tool) {
    case "Bash":
    case "Monitor":
      return runs(input.command);
    case "Write":
    case "Edit":
      return edits(input.file_path, input.content, input.new_string);
    case "MultiEdit":
      return edits(input.file_path, ...list(input.edits).map((edit) => edit.new_string));
    case "NotebookEdit":
      return edits(input.notebook_path, input.new_source);
    case "Read":
    case "Grep":
    case "Glob":
      return reads(input.file_path, input.path);
    case "WebFetch":
    case "WebSearch":
      return { kind: "fetch", url: text(input.url) };
    case "Agent":
    case "Task":
      return { kind: "agent" };
    default:
      return { kind: tool.startsWith("mcp__") ? "mcp" : "other" };
  }
}

function toolSignal(call: ReportedCall, payload: Fields): Signal {
  const response = fields(payload.tool_response);
  const printed = text(response.stdout) === undefined ? undefined : [response.stdout, response.stderr].filter(text);
  const output = text(payload.error) ?? printed?.join("\n") ?? textOfBlocks(payload.tool_response);
  const ok = payload.hook_event_name === "PostToolUse";
  const wasCutShort = payload.is_interrupt || CUT_SHORT.test(text(payload.error) ?? "");
  const effects: Effects = wasCutShort ? { exit: "unknown" } : effectsOf(call.tool, fields(call.input), response);
  return toolFinished({ ...call, ok, output, takesContext: !payload.is_interrupt }, effects);
}

function effectsOf(tool: string, input: Fields, response: Fields): Effects {
  switch (tool) {
    case "Bash":
      if (response.backgroundTaskId) return STILL_RUNNING;
      if (response.interrupted) return { ok: false, exit: "unknown" };
      // It reports an exit code of 1 as a success if the line ends in grep or diff.
      return { ok: !response.returnCodeInterpretation };
    case "Monitor":
      return STILL_RUNNING;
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
