import type { Context } from "../../core/context.ts";
import type { Conversation } from "../../core/conversation.ts";
import { MINUTE, SECOND } from "../../core/duration.ts";
import type { Event } from "../../core/event.ts";
import type { Action } from "../../core/finding.ts";

/** After a turn this long, the person has probably turned to something else. */
export const LONG_TURN = MINUTE;
const HEADLESS_EXIT = 5 * SECOND;

/** The conversation that did this itself, just now: undefined for replayed history and for a subagent's doing. */
export function actorOf(context: Context, { origin, subagent }: Event): Conversation | undefined {
  return origin === "replay" || subagent ? undefined : context.conversation;
}

export function isPersonsPrompt({ kind, origin }: Event): boolean {
  return kind === "prompt.submitted" && origin === "person";
}

/** Tactful started the current turn, as opposed to continuing one that the person started. */
export function wasWoken({ turn }: Conversation): boolean {
  return turn?.origin === "nudge" && !turn.continued;
}

/** The person has left it to work towards a goal, which no turn's end is the end of. */
export function hasGoal({ service }: Context, { id }: Conversation): boolean {
  return service("goals")?.of(id)?.state === "active";
}

/** It crashed, or ended so soon after its turn that it ran without a terminal. So nobody has seen how the turn ended. */
export function endedUnseen({ crashed, endedAt = 0, turn }: Conversation): boolean {
  return crashed === true || endedAt - (turn?.endedAt ?? 0) < HEADLESS_EXIT;
}

export function jumpActions({ tmux }: Conversation): Action[] {
  if (!tmux || !/^%\d+$/.test(tmux.pane)) return [];
  const target = ["-t", tmux.pane];
  const select = ["select-window", ...target, ";", "select-pane", ...target];
  // With no client attached there is none to switch, and the pane is selected for the next to attach.
  const show = ["if-shell", "-F", "#{client_tty}", `switch-client -t ${tmux.pane}`];
  const argv = ["tmux", "-S", tmux.socket, ...select, ";", ...show];
  return [{ id: "jump", label: "Go to its tmux pane", harmless: true, argv }];
}
