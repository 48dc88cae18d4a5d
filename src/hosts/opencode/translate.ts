import type { Signal } from "../../core/agent.ts";
import type { ReportedCall } from "../../core/tool-call.ts";
import { questionsIn } from "../dialogs.ts";
import { type Fields, fields, list, strings, text, total } from "../fields.ts";
import {
  type Effects,
  edits,
  exited,
  type Intent,
  patches,
  reads,
  runs,
  type ToolFinished,
  todoList,
  toolFinished,
} from "../signals.ts";

export function callOf(tool: string, call: unknown, input: unknown): ReportedCall {
  return { tool, call: text(call), input, ...intentOf(tool, fields(input)) };
}

function intentOf(tool: string, input: Fields): Intent {
  switch (tool) {
    case "bash":
      return runs(input.command, input.workdir);
    case "edit":
    case "multiedit":
    case "write":
      return edits(input.filePath, input.content, input.newString, ...list(input.edits).map((edit) => edit.newString));
    case "apply_patch":
      return patches(input.patchText);
    case "read":
    case "grep":
    case "glob":
    case "list":
      return reads(input.filePath, input.path);
    case "webfetch":
    case "websearch":
      return { kind: "fetch", url: text(input.url) };
    case "task":
      return { kind: "agent" };
    default:
      // An MCP server's tool is named `<server>_<tool>`, and nothing else marks it.
      return { kind: /^(?!plan_|tactful_).+_/.test(tool) ? "mcp" : "other" };
  }
}

/** A tool's part of a message, once it has ended. Unlike the hook after a tool, this also tells of failures. */
export function toolSignal(part: Fields): ToolFinished | undefined {
  const tool = text(part.tool);
  const { status, input, output, error, metadata, time } = fields(part.state);
  // Pruning old output updates its part again.
  if (!tool || (status !== "completed" && status !== "error") || fields(time).compacted) return undefined;
  const call = { ...callOf(tool, part.callID, input), ok: status === "completed", output: text(output ?? error) };
  return toolFinished({ ...call, takesContext: true }, effectsOf(tool, fields(input), fields(metadata)));
}

function effectsOf(tool: string, input: Fields, metadata: Fields): Effects {
  if (tool === "bash") return exited(metadata.exit);
  return tool === "todowrite" ? { todos: todoList(input.todos, "content") } : {};
}

/** What `permission.asked` or `question.asked` asks, for a call if it is known. */
export function requestSignal(
  { id, permission, patterns, metadata, questions }: Fields,
  call?: ReportedCall,
): Extract<Signal, { type: "permission" | "dialog" }> {
  const asked = { request: text(id), tool: text(permission), input: patterns, ...call };
  if (questions) return { type: "dialog", ...asked, questions: questionsIn(questions) };
  // A call may need more than leave to use its tool, such as `external_directory`.
  const isMore = call && permission !== call.tool && permission !== call.kind;
  const terms = strings([isMore && [permission, ...strings(patterns)].join(" "), call?.folder && `in ${call.folder}`]);
  return {
    type: "permission",
    command: text(fields(metadata).command),
    ...asked,
    terms: terms.join(", ") || undefined,
  };
}

export function errorText(error: unknown): string | undefined {
  const { name, data } = fields(error);
  return text(fields(data).message) ?? text(name);
}

export function contextTokens(message: Fields): number | undefined {
  const { input, output, cache } = fields(message.tokens);
  return total(input, output, fields(cache).read, fields(cache).write);
}
