import type { Route } from "./event.ts";
import type { Action, Finding, Moment, Outlet, Priority } from "./finding.ts";

/**
 * For the inbox: `held` (kept until a gate opens), `open`, `dismissed`. For a conversation: `queued`, `handed`,
 * `delivered`. A dismissed or delivered nudge stays, without its text, so that the same evidence is not raised again.
 */
export type NudgeStatus = "held" | "open" | "dismissed" | "queued" | "handed" | "delivered";

/** A finding that passed the gates. One rule has one nudge for each scope, outlet and key. */
export interface Nudge extends Pick<Finding, "excerpt" | "due" | "expires" | "inboxText" | "budget" | "midTurn"> {
  id: number;
  /** The source id. */
  rule: string;
  label: string;
  /** The file that its rule came from, if it came from one. */
  file?: string;
  scope: string;
  key: string;
  outlet: Outlet;
  route: Route;
  status: NudgeStatus;
  priority: Priority;
  text: string;
  /** A digest, so that evidence made of private text is not stored. */
  evidence: string;
  actions: Action[];
  moment: Moment;
  /** The turn that it is about. */
  turn?: string;
  /** A later check can confirm or clear it. */
  standing: boolean;
  keep: boolean;
  survivesInterrupt: boolean;
  createdAt: number;
  updatedAt: number;
  /** It has had its one interruption, or its place in a focus digest. */
  announced?: boolean;
  /** The person put this one entry off, and it is announced again then. */
  snoozedUntil?: number;
  handover?: string;
  attempts?: number;
  /** Why it last had to wait, so that one reason is recorded once. */
  waitsFor?: string;
}

/** A nudge in the inbox, as clients see it. */
export interface InboxEntry {
  id: string;
  rule: string;
  label: string;
  project: string | null;
  conversation?: string;
  key: string;
  priority: Priority;
  text: string;
  actions: Pick<Action, "id" | "label" | "harmless" | "asks">[];
  createdAt: number;
  updatedAt: number;
  snoozedUntil?: number;
}

export type Outcome =
  | "quiet"
  | "notified"
  | "interrupted"
  | "listed"
  | "queued"
  | "handed"
  | "delivered"
  | "held"
  | "dropped"
  | "cleared"
  | "acted"
  | "dismissed"
  | "broken";

/** One line of a rule's history. It never holds the nudge's text. */
export interface Decision {
  at: number;
  rule: string;
  outcome: Outcome;
  /** In plain words. */
  reason: string;
  /** The gate that decided, if one did. */
  gate?: string;
  /** When it next may speak. */
  until?: number;
  project?: string;
  conversation?: string;
}

export interface RuleStats {
  rule: string;
  shown: number;
  acted: number;
  dismissed: number;
  tokens: number;
  /** Extra model requests. One that several rules shared is split between them. */
  requests: number;
}
