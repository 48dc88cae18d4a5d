import { toolCallOf } from "../tool-call.ts";
import { emit, type Page, type SignalOf } from "./page.ts";
import { reportedTurn, workingTurn } from "./turns.ts";
import { endExclusiveWaits, endWaitFor } from "./waits.ts";

export function tool(page: Page, signal: SignalOf<"tool.started" | "tool.finished">): void {
  const hasFinished = signal.type === "tool.finished";
  // A result that no model will read is no sign of work.
  const turn = hasFinished && signal.takesContext === false ? reportedTurn(page) : workingTurn(page);
  if (turn && !turn.outcome) {
    turn.toolsRunning = Math.max(0, turn.toolsRunning + (hasFinished ? -1 : 1));
    if (hasFinished) turn.toolCalls++;
    page.conversation.justCompacted = undefined;
    page.received = !hasFinished || !turn.continued;
  }
  if (hasFinished) toolFinished(page, signal);
  else endExclusiveWaits(page, signal.call);
}

export function toolFinished(page: Page, signal: SignalOf<"tool.finished">): void {
  const { conversation, report } = page;
  const { tool, ok, exit, input, output, todos } = signal;
  const turn = report.turn ?? conversation.turn?.id;
  const id = signal.call && `${conversation.id}/${turn}/${report.subagent ?? ""}/${signal.call}`;
  // A shell that keeps its folder reports where the command left it. It began where the conversation last was.
  const began = report.subagent ? undefined : conversation.cwd;
  const call = toolCallOf(signal, began ?? report.cwd);
  if (!report.replayed) endWaitFor(page, call, signal.call);
  const content = { call, command: exit === "pending" ? undefined : signal.command, input, output, todos };
  emit(page, { id, kind: "tool.finished", data: { tool, kind: call.kind, ok, exit }, content });
}
