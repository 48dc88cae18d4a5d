import { type Conversation, nameOf } from "./conversation.ts";
import { Refusal } from "./errors.ts";
import type { Origin, Route } from "./event.ts";

/**
 * Who runs a command. An agent has no conversation if Tactful started it, or cannot tell which of several it is.
 * A program that a rule started works for the person, but nothing that it does may refill a budget or grant a turn.
 * Its events go on the chain that led to the rule, which is `depth` events long.
 */
export type Caller = { is: "person" } | { is: "rule"; depth: number } | { is: "agent"; conversation?: Conversation };

export const THE_PERSON: Caller = { is: "person" };

export interface AgentAccess {
  /** Without it, only the person may run the command. With `to read`, an agent's call runs as the person's. */
  openToAgents?: "to read" | "as themselves";
  /** It speaks for the person, as an answer does. */
  closedToRules?: boolean;
}

/** What an agent's shell is told when it tries what only the person may do. */
export function onlyThePerson(deed: string, agent?: Pick<Conversation, "host" | "session">): Refusal {
  return new Refusal(
    `Only the user may ${deed}, and this comes from the shell of ${agent ? nameOf(agent) : "an agent"}. ` +
      "Ask the user to do it. If you are the user, use another terminal.",
  );
}

export function admit(caller: Caller, { openToAgents, closedToRules }: AgentAccess): void {
  if (caller.is === "rule" && closedToRules)
    throw new Refusal("Only the user may do this, and it comes from a program that a rule started.");
  if (caller.is === "agent" && !openToAgents) throw onlyThePerson("do this", caller.conversation);
}

/** The origin and route of what a caller causes. */
export function causedBy(
  caller: Caller,
  project: string | undefined,
): Route & { origin: Origin; turn?: string; depth?: number } {
  if (caller.is === "person") return { origin: "person", project };
  if (caller.is === "rule") return { origin: "outside", project, depth: caller.depth };
  const { id, thread, turn } = caller.conversation ?? {};
  // A process that an agent left running may call after the turn has ended, and is then no part of that turn.
  const running = turn?.outcome ? undefined : turn;
  const origin = running?.origin === "nudge" ? "nudge" : "agent";
  return { origin, project, conversation: id, thread, turn: running?.id };
}
