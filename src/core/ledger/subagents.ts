// A subagent's work and waits are real, but its prompts and stops are not the conversation's.

import type { Signal } from "../agent.ts";
import type { Page } from "./page.ts";
import { toolFinished } from "./tools.ts";
import { closeTurn } from "./turns.ts";
import { beginWait, endOwnWaits } from "./waits.ts";

export function applySubagents(page: Page, subagent: string, signal: Signal): void {
  const { conversation } = page;
  if (signal.type === "tool.finished") toolFinished(page, signal);
  else if (conversation.endedAt !== undefined) return;
  else if (signal.type === "permission" || signal.type === "dialog") beginWait(page, signal);
  else if (signal.type === "settled") endOwnWaits(page, signal.request);
  else if (signal.type === "prompt") conversation.subagents = [...new Set(conversation.subagents).add(subagent)];
  else if (signal.type === "stop" || signal.type === "interrupt" || signal.type === "ended") stopped(page, subagent);
}

/** Hosts that report subagents start no turn when those finish, so a turn that they outlast ends again with the last. */
function stopped(page: Page, subagent: string): void {
  const { turn, subagents = [] } = page.conversation;
  endOwnWaits(page);
  page.conversation.subagents = subagents.filter((each) => each !== subagent);
  if (subagents.join() !== subagent || turn?.outcome !== "completed" || !turn.backgroundWork) return;
  turn.backgroundWork = false;
  closeTurn(page, turn, "completed");
}
