import type { Abilities, Signal } from "../../core/agent.ts";
import { type Fields, fields, text, textOfBlocks } from "../fields.ts";
import { type Effects, toolFinished, wrote } from "../signals.ts";

export function abilitiesOf({ hasUI }: { hasUI: boolean }): Abilities {
  const always = { continue: "inline", tools: true, compact: "before-prompt", guidance: true } as const;
  return { ...always, wake: hasUI, display: hasUI, newSession: hasUI };
}

export function callOf(event: Fields): { tool: string; call?: string } {
  return { tool: text(event.toolName) ?? "", call: text(event.toolCallId) };
}

/** A call that Esc cut short ends before pi reports the interrupt. */
export function toolSignal(event: Fields, { signal }: { signal?: AbortSignal } = {}): Signal {
  const call = { ...callOf(event), ok: !event.isError, input: event.input, output: textOfBlocks(event.content) };
  return toolFinished({ ...call, takesContext: !signal?.aborted }, effectsOf(call.tool, fields(event.input)));
}

function effectsOf(tool: string, input: Fields): Effects {
  if (tool === "bash") return { command: text(input.command) };
  return tool === "edit" || tool === "write" ? wrote(input.path) : {};
}
