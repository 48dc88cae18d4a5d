// What other features and users' rules may rely on.

import type { Trigger, Verdict } from "./model.ts";

/** Something for the person's inbox. It names people and places, and quotes nobody. */
export interface InboxNote {
  /** A later note with this key replaces it. */
  key: string;
  text: string;
  url?: string;
  /** The delivery that its "Retry" action repeats. */
  retry?: string;
  /** The news that its action hands to a live conversation. */
  news?: string;
}

/** `none`: nothing is followed, no check came, or one was cancelled. */
export type ChecksState = "none" | "running" | "passed" | "failed";

export interface CurrentChecks {
  state: ChecksState;
  head?: string;
  /** The names of those that failed. */
  detail?: string;
}

interface Followed {
  /** Such as `codeberg.org/me/app#7`, or `the branch fix of codeberg.org/me/app`. */
  name: string;
  url: string;
}

declare module "../../core/context.ts" {
  interface Services {
    /**
     * The checks on what the context's conversation last pushed or began to follow. They are `running` from the
     * moment of a push until `forge.checked`. Undefined if no repository has been added.
     */
    checks: { current(): CurrentChecks | undefined };
  }
}

declare module "../../core/event.ts" {
  interface EventKinds {
    /** Someone who may trigger did so. It has a `conversation` if it counts as the person's prompt to that one. */
    "forge.triggered": { reason: Trigger["reason"]; actors: string[]; url: string; turn: string };
    /** The conversation has pushed a branch or opened a pull request, and now follows it. */
    "forge.followed": Followed;
    /** The checks on the head of what it follows have settled. */
    "forge.checked": Followed & { state: Exclude<ChecksState, "running">; head: string; failed: string[] };
    "forge.reviewed": Followed & { actor: string; verdict: Verdict; comments: number };
    "forge.merged": Followed;
    "forge.closed": Followed;
    "forge.conflicted": Followed;
    /** News for the conversation that is nobody's prompt. */
    "forge.relayed": { news: string; about: "checks" | "review" | "trigger"; url?: string };
    "forge.noticed": InboxNote;
    /** A conversation has a comment for the person to approve. */
    "forge.drafted": { draft: string };
    /** The repositories have changed, or are to be read again. */
    "forge.changed": Record<string, never>;
  }
}
