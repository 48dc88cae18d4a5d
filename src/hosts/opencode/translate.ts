import type { Signal } from "../../core/agent.ts";
import { type Fields, fields, text, total } from "../fields.ts";
import { type Effects, patched, todoList, toolFinished, wrote } from "../signals.ts";

/** A tool's part of a message, once it has ended. Unlike the hook after a tool, this also tells of failures. */
export function toolSignal(part: Fields): Signal | undefined {
  const tool = text(part.tool);
  const { status, input, output, error, metadata, time } = fields(part.state);
  // Pruning old output updates its part again.
  if (!tool || (status !== "completed" && status !== "error") || fields(time).compacted) return undefined;
  const call = { tool, call: text(part.callID), ok: status === "completed", input, output: text(output ?? error) };
  return toolFinished({ ...call, takesContext: true }, effectsOf(tool, fields(input), fields(metadata)));
}

function effectsOf(tool: string, input: Fields, metadata: Fields): Effects {
  switch (tool) {
    case "bash":
      return { command: text(input.command), ok: metadata.exit === 0 };
    case "edit":
    case "write":
      return wrote(input.filePath);
    case "apply_patch":
      return patched(input.patchText);
    case "todowrite":
      return { todos: todoList(input.todos, "content") };
    default:
      return {};
  }
}

export function contextTokens(message: Fields): number | undefined {
  const { input, output, cache } = fields(message.tokens);
  return total(input, output, fields(cache).read, fields(cache).write);
}
