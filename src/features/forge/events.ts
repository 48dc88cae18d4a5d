import type { Trigger } from "./model.ts";

/** Something for the person's inbox. It names people and places, and quotes nobody. */
export interface Notice {
  /** A later notice with this key replaces it. */
  key: string;
  text: string;
  url?: string;
  /** The delivery that its "Retry" action repeats. */
  retry?: string;
}

declare module "../../core/event.ts" {
  interface EventKinds {
    /** Someone who may trigger did so. With a `conversation`, that one is woken; without, an agent is started. */
    "forge.triggered": { reason: Trigger["reason"]; actors: string[]; url: string; turn: string };
    "forge.noticed": Notice;
    /** A conversation has a comment for the person to approve. */
    "forge.drafted": { draft: string };
    /** A command or an action queued a job or, with no `job`, changed the repositories. */
    "forge.changed": { job?: string };
  }
}
