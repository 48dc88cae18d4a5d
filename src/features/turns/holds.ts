import type { Context } from "../../core/context.ts";
import type { Conversation } from "../../core/conversation.ts";
import { budgetSettings } from "../../core/settings.ts";
import { heldNote } from "../pauses.ts";
import { isRestartPrepared } from "./restart.ts";

/** A sentence for the person, if nothing of this rule's would reach an agent at that time. */
export function holdOn(context: Context, rule: string, at?: number): string | undefined {
  const forRestart = isRestartPrepared(context) ? "It is held until `tactful restart resume`." : undefined;
  return heldNote(context, rule, at) ?? forRestart;
}

/** The same for the person's own words, which refill the budget and lift an Esc, if they would not wake an idle agent. */
export function holdOnWake({ settings }: Context, { doubt, project }: Conversation): string | undefined {
  if (settings(budgetSettings, { project }).wakes === 0)
    return "Its budget allows no wakes, so it waits for your next prompt.";
  return doubt && `${doubt.reason}, and cannot tell what the agent is doing, so it may wait for your next prompt.`;
}
