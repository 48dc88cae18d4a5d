// What other features and users' rules may rely on.

/** `pending` waits for a conversation to start. `passed` and `stopped` have ended. */
export type GoalState = "pending" | "active" | "paused" | "passed" | "stopped";

export interface GoalSummary {
  id: string;
  /** Null while it is pending. */
  conversation: string | null;
  /** The conversation's short name. */
  agent?: string;
  project: string | null;
  state: GoalState;
  tries: number;
  used: number;
  /** Such as `try 2/5`, `try 2/5, paused` or `goal met`. */
  progress: string;
  text?: string;
  /** What must hold, such as "`npm test` passes". */
  condition: string;
  endsAt: number;
  /** Why it is paused, or how it ended. */
  reason?: string;
}

declare module "../../core/context.ts" {
  interface Services {
    goals: {
      /** A conversation's goal. One that has ended stays until the person's next prompt. */
      of(conversation: string): GoalSummary | undefined;
    };
  }
}

declare module "../../core/event.ts" {
  interface EventKinds {
    /** `typed`: on the host's prompt line, so the agent has the person's words already. */
    "goal.set": { id: string; typed: boolean };
    /** The person's text sets the agent to work, and so counts as a prompt. */
    "goal.assigned": { id: string };
    /** It is to be checked, although no turn has just ended. */
    "goal.due": { id: string };
    /** Its check has failed, and the agent is to be sent back to work. */
    "goal.missed": { id: string };
    "goal.expired": { id: string };
    /** It has paused or ended. `quiet`: the person knows the cause already. */
    "goal.halted": { id: string; state: GoalState; quiet: boolean };
    /** The outcome of a command on the host's prompt line. */
    "goal.answered": { text: string; refused: boolean };
  }
}
