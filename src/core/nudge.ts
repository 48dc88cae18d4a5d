import type { Abilities } from "./agent.ts";
import type { Route } from "./event.ts";
import type { Action, MessageFinding, Moment, NoticeFinding, OrderName, Priority } from "./finding.ts";
import type { PolicyName } from "./policy.ts";

/**
 * For the inbox: `held` (kept until a gate opens), `open`, `dismissed`. For a conversation: `queued`, `handed`,
 * `delivered`. A dismissed or delivered nudge stays, without its text, so that the same evidence is not raised again.
 */
export type NudgeStatus = "held" | "open" | "dismissed" | "queued" | "handed" | "delivered";

/** One rule has one nudge for each scope, outlet and key. */
interface Common {
  rule: string;
  label: string;
  /** The file that its rule came from, if it came from one. */
  file?: string;
  scope: string;
  key: string;
  route: Route;
  policy: PolicyName;
  priority: Priority;
  text: string;
  excerpt?: string;
  /** A digest, so that evidence made of private text is not stored. */
  evidence: string;
  expires?: number;
  createdAt: number;
  updatedAt: number;
}

interface ForConversation extends Common {
  moment: Moment;
  /** The turn that it is about. */
  turn?: string;
  survivesInterrupt: boolean;
  /** Why it last had to wait, so that one reason is recorded once. */
  heldBecause?: string;
}

export interface Notice extends Common, Pick<NoticeFinding, "blocks" | "seen" | "promised"> {
  outlet: "inbox";
  actions: Action[];
  /** It has had its one interruption, or its place in a focus digest. */
  announced?: boolean;
  /** The person put this one entry off, and it is announced again then. */
  snoozedUntil?: number;
}

export interface Message extends ForConversation, Pick<MessageFinding, "due" | "inboxText" | "midTurn"> {
  outlet: "message";
  /** It carries the person's words, or text from outside, which are no reminder and cost none of the budget's tokens. */
  relayed?: boolean;
  /** The id of the event, if it is a note on what the agent has just done. It is of no use after that turn. */
  feedbackOn?: string;
  /** Its rule's `tries`. */
  tries?: number;
  /** When the check began, if what it found can stop being true. It is then checked again after a wait. */
  checkedAt?: number;
  handover?: string;
  attempts?: number;
  /** The person has heard that it changed nothing. */
  unheeded?: boolean;
}

export interface Order extends ForConversation {
  outlet: OrderName;
}

/** A finding on its way through the gates. It has an id if it takes the place of a nudge with the same evidence. */
export type Candidate = (Notice | Message | Order) & { id?: number };

/** A finding that passed the gates, or that one of them holds. */
export type Nudge<Kind = Notice | Message | Order> = Kind & { id: number; status: NudgeStatus };

/** Whether it can set an agent to work by itself. Nothing else can loop. */
export function mayStartTurn(nudge: Candidate): boolean {
  return nudge.outlet === "message"
    ? nudge.moment !== "next-prompt"
    : ["compact", "new_session"].includes(nudge.outlet);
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
  actions: Pick<Action, "id" | "label" | "harmless" | "asks" | "afar">[];
  createdAt: number;
  updatedAt: number;
  snoozedUntil?: number;
}

export type Outcome =
  | "quiet"
  | "notified"
  | "raised"
  | "interrupted"
  | "sent"
  | "withdrawn"
  | "listed"
  | "queued"
  | "handed"
  | "delivered"
  | "held"
  | "dropped"
  | "cleared"
  | "acted"
  | "dismissed"
  | "denied"
  | "asked"
  | "warned"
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

/** Whether it can still keep the agent going when its check has outlasted the turn: by a wake, or a stop that is held. */
export function reachesAgentLate({ tries }: Message, abilities: Abilities): boolean {
  return abilities.wake || (Boolean(tries) && abilities.continue === "inline");
}
