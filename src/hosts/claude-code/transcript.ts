import { join } from "node:path";
import type { Signal } from "../../core/agent.ts";
import { type Fields, fields, list, text, textOfBlocks, total } from "../fields.ts";
import { foldersStarting } from "../folders.ts";
import { contentOf, type OpenCall, type Transcriber, type TranscriptFormat } from "../transcriber.ts";
import { TERMINAL_ABILITIES, translate } from "./translate.ts";

const TURN_ENDINGS = ["stop_hook_summary", "turn_duration"];
/** What the person ran in the host itself, and what that printed. */
const LOCAL = /^<(local-command|bash)-/;

export const claudeCodeTranscript: TranscriptFormat = {
  host: "claude-code",
  title: "Claude Code",
  abilities: TERMINAL_ABILITIES,
  foldersOf: (folder, project) =>
    foldersStarting(join(folder, "projects"), project.replace(/[^a-z\d]/gi, "-").slice(0, 200)),
  recognises: ({ type, message }) => (type === "user" || type === "assistant") && "role" in fields(message),

  read(row, transcriber) {
    if (row.isSidechain) return;
    transcriber.session = text(row.sessionId) ?? transcriber.session;
    transcriber.cwd = text(row.cwd) ?? transcriber.cwd;
    if (row.permissionMode) transcriber.details.planMode = row.permissionMode === "plan";

    const attachment = fields(row.attachment);
    if (row.type === "user") readUser(row, transcriber);
    else if (row.type === "assistant") readAssistant(row, transcriber);
    else if (attachment.type === "queued_command") {
      const prompt = textOfBlocks(attachment.prompt);
      transcriber.prompt({ text: prompt, from: senderOf(attachment, prompt), steers: true });
    } else if (TURN_ENDINGS.includes(String(row.subtype))) transcriber.settle();
    else if (row.subtype === "compact_boundary") {
      transcriber.compacted(fields(row.compactMetadata).trigger === "manual" ? "manual" : "auto");
    }
  },
};

function readUser(row: Fields, transcriber: Transcriber): void {
  const content = contentOf(fields(row.message));
  const results = list(content).filter(({ type }) => type === "tool_result");
  for (const result of results) {
    transcriber.toolFinished(result.tool_use_id, (call) => toolSignal(call, result, row.toolUseResult));
  }
  const words = textOfBlocks(content);
  if (words.startsWith("[Request interrupted by user")) transcriber.interrupt();
  else if (results.length > 0 || row.isMeta || row.isCompactSummary || LOCAL.test(words)) return;
  else if (words.startsWith("<command-")) transcriber.cue({ text: slashCommand(words) });
  else transcriber.prompt({ text: words, from: senderOf(row, words) });
}

function senderOf({ origin, promptSource }: Fields, words: string): "host" | "tactful" | undefined {
  const { kind, name } = fields(origin);
  if (kind === "plugin") return name === "tactful" ? "tactful" : "host";
  return promptSource === "system" || words.startsWith("<task-notification>") ? "host" : undefined;
}

function slashCommand(words: string): string {
  const part = (name: string): string => words.split(`<command-${name}>`)[1]?.split("</command-")[0] ?? "";
  return `${part("name")} ${part("args")}`.trim();
}

/** Each block of a reply has a row of its own, and not every version says on them why the reply stopped. */
function readAssistant(row: Fields, transcriber: Transcriber): void {
  const message = fields(row.message);
  const content = contentOf(message);
  const failed = row.isApiErrorMessage === true;
  if (message.model === "<synthetic>" && !failed) return;
  const { input_tokens, cache_read_input_tokens, cache_creation_input_tokens } = fields(message.usage);
  transcriber.working();
  transcriber.details.contextTokens =
    total(input_tokens, cache_read_input_tokens, cache_creation_input_tokens) ?? transcriber.details.contextTokens;

  const calls = list(content).filter(({ type }) => type === "tool_use");
  for (const { id, name, input } of calls) transcriber.toolStarted(id, name, input);
  const goesOn = calls.length > 0 || message.stop_reason === "tool_use" || row.isAbortedMidStream;
  if (!goesOn) transcriber.lastWord(textOfBlocks(content), failed);
}

/** The same as the hook would have been told. */
function toolSignal({ tool, input }: OpenCall, result: Fields, response: unknown): Signal | undefined {
  return translate({
    session_id: "transcript",
    hook_event_name: result.is_error ? "PostToolUseFailure" : "PostToolUse",
    tool_name: tool,
    tool_use_id: result.tool_use_id,
    tool_input: input,
    tool_response: response ?? result.content,
    error: result.is_error ? textOfBlocks(result.content) : undefined,
  })?.signal;
}
