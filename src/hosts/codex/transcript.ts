import { join } from "node:path";
import type { Signal } from "../../core/agent.ts";
import { count, type Fields, fields, text, textOfBlocks } from "../fields.ts";
import { type Effects, exited, todoList, toolFinished } from "../signals.ts";
import { contentOf, type OpenCall, type Transcriber, type TranscriptFormat } from "../transcriber.ts";
import { intentOf } from "./translate.ts";

const ROW_TYPES = ["session_meta", "response_item", "event_msg", "turn_context"];
const SHELLS = ["exec_command", "shell_command", "shell"];
/** Codex gives the model its own context as user messages, and not every version marks them. */
const INJECTED =
  /^(<(environment_context|user_instructions|turn_aborted|hook_prompt|user_shell_command|skill)\b|# AGENTS\.md )/;
const EXIT_CODE = /^(?:Process exited with code|Exit code:) (\d+)$|"metadata":\{"exit_code":(\d+)/m;
const STILL_RUNNING = /^Process running with session ID/m;

export const codexTranscript: TranscriptFormat = {
  host: "codex",
  title: "Codex",
  abilities: { continue: "inline", display: true, tools: true, wake: true, compact: "idle" },
  foldersOf: (folder) => [join(folder, "sessions")],
  recognises: ({ type, payload }) => ROW_TYPES.includes(String(type)) && typeof payload === "object",

  read(row, transcriber) {
    const payload = fields(row.payload);
    if (row.type === "session_meta") transcriber.session = text(payload.id) ?? transcriber.session;
    if (row.type === "session_meta" || row.type === "turn_context")
      transcriber.cwd = text(payload.cwd) ?? transcriber.cwd;
    else if (row.type === "response_item") readItem(payload, transcriber);
    else if (row.type === "event_msg") readEvent(payload, transcriber);
    else if (row.type === "compacted") transcriber.compacted();
  },
};

function readItem(item: Fields, transcriber: Transcriber): void {
  if (item.type === "message" && item.role === "user") {
    const words = textOfBlocks(contentOf(item));
    if (isTyped(item, words)) transcriber.prompt({ text: words, steers: transcriber.isBetweenSteps });
  } else if (item.type === "message" && item.role === "assistant" && transcriber.isRunning) {
    if (item.phase !== "commentary") transcriber.lastWord(textOfBlocks(contentOf(item)), false);
  } else if (item.type === "function_call" || item.type === "custom_tool_call") {
    const { tool, input } = asHooksSeeIt(item);
    transcriber.working();
    transcriber.toolStarted(item.call_id, tool, input);
  } else if (item.type === "function_call_output" || item.type === "custom_tool_call_output") {
    const output = textOfBlocks(item.output);
    // A command that outlasts its call finishes with an event of its own.
    if (STILL_RUNNING.test(output)) return;
    const code = EXIT_CODE.exec(output)?.slice(1).join("");
    transcriber.toolFinished(item.call_id, (call) => toolSignal(call, output, code ? Number(code) : undefined));
  }
}

function readEvent(event: Fields, transcriber: Transcriber): void {
  const { details } = transcriber;
  const item = fields(event.item);
  if (event.type === "task_started") {
    transcriber.settle();
    transcriber.abandon();
    details.planMode = event.collaboration_mode_kind === "plan";
    details.contextWindow = count(event.model_context_window) ?? details.contextWindow;
  } else if (event.type === "token_count") {
    const { last_token_usage, model_context_window } = fields(event.info);
    details.contextTokens = count(fields(last_token_usage).total_tokens) ?? details.contextTokens;
    details.contextWindow = count(model_context_window) ?? details.contextWindow;
  } else if (event.type === "item_completed" && item.type === "CommandExecution") {
    transcriber.toolFinished(item.id, (call) => toolSignal(call, text(item.aggregated_output), count(item.exit_code)));
  } else if (event.type === "turn_aborted" && transcriber.isRunning) transcriber.interrupt();
  else if (event.type === "task_complete" && transcriber.isRunning) {
    transcriber.lastWord(text(fields(event.error).message ?? event.last_agent_message), Boolean(event.error));
    transcriber.settle();
  }
}

function isTyped(message: Fields, words: string): boolean {
  const kinds = fields(message.internal_chat_message_metadata_passthrough).content_item_kinds;
  return Array.isArray(kinds) ? kinds.some((kind) => String(kind).startsWith("user.")) : !INJECTED.test(words);
}

/** The model calls several tools for what hooks, and so rules, know as `Bash` and `apply_patch`. */
function asHooksSeeIt({ name, namespace, input, arguments: written }: Fields): { tool?: string; input: unknown } {
  const given = typeof written === "string" ? fields(JSON.parse(written || "{}")) : { input };
  if (name === "apply_patch") return { tool: name, input: { command: given.input } };
  if (!SHELLS.includes(String(name))) {
    return { tool: String(namespace).startsWith("mcp__") ? `${namespace}__${name}` : text(name), input: given };
  }
  const argv = [given.cmd ?? given.command].flat();
  const command = /^-l?c$/.test(String(argv[1])) ? String(argv[2]) : argv.join(" ");
  return { tool: /^apply_patch\s/.test(command) ? "apply_patch" : "Bash", input: { command, workdir: given.workdir } };
}

function toolSignal({ tool, input }: OpenCall, output: string | undefined, exitCode: number | undefined): Signal {
  const effects: Record<string, Effects> = {
    Bash: exited(exitCode),
    apply_patch: { ok: exitCode === 0 || output?.startsWith("Success") === true },
    update_plan: { todos: todoList(fields(input).plan, "step") },
  };
  return toolFinished({ tool, input, ...intentOf(tool, fields(input)), ok: true, output }, effects[tool]);
}
