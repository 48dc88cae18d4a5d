import type { Abilities, Signal } from "../../core/agent.ts";
import type { ReportedCall } from "../../core/tool-call.ts";
import { questionsIn } from "../dialogs.ts";
import { type Fields, fields, list, text, textOfBlocks } from "../fields.ts";
import { edits, type Intent, reads, runs, toolFinished } from "../signals.ts";

const CUT_SHORT = /Command (aborted|timed out after \d+ seconds)$/;

export function abilitiesOf({ hasUI }: { hasUI: boolean }): Abilities {
  const always = { continue: "inline", tools: true, compact: "before-prompt", guidance: true } as const;
  return { ...always, wake: hasUI, display: hasUI, newSession: hasUI, interrupt: hasUI };
}

export function callOf({ toolName, toolCallId, input }: Fields): ReportedCall {
  const tool = text(toolName) ?? "";
  return { tool, call: text(toolCallId), input, ...intentOf(tool, fields(input)) };
}

function intentOf(tool: string, input: Fields): Intent {
  // pi takes `@src/a.ts` for `src/a.ts`.
  const path = text(input.path)?.replace(/^@/, "");
  switch (tool) {
    case "bash":
      return runs(input.command);
    case "edit":
    case "write":
      return edits(path, input.content, input.newText, ...list(input.edits).map((edit) => edit.newText));
    case "read":
    case "grep":
    case "find":
    case "ls":
      return reads(path);
    default:
      return { kind: tool.startsWith("mcp__") ? "mcp" : "other" };
  }
}

/** A call that Esc cut short ends before pi reports the interrupt. */
export function toolSignal(event: Fields, { signal }: { signal?: AbortSignal } = {}): Signal {
  const call = { ...callOf(event), ok: !event.isError, output: textOfBlocks(event.content) };
  const wasCutShort = !call.ok && (signal?.aborted || CUT_SHORT.test(call.output.slice(-100)));
  return toolFinished({ ...call, takesContext: !signal?.aborted }, wasCutShort ? { exit: "unknown" } : {});
}

/** pi shows one dialog at a time. */
export const DIALOG = "dialog";

/** pi tells only a dialog's title. The call that it holds up has the rest, if it is the only one under way. */
export function dialogSignal({ title }: Fields, calls: Map<unknown, ReportedCall>): Signal {
  const call = calls.size === 1 ? [...calls.values()][0] : undefined;
  const input = fields(call?.input);
  const asked = questionsIn(input.questions ?? (input.question ? [input] : []));
  const words = [text(title), call?.command ?? call?.files?.join("\n")].filter(Boolean).join("\n");
  return { type: "dialog", request: DIALOG, questions: asked.length > 0 ? asked : [{ text: words }] };
}
