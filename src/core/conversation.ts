import type { Abilities, ConversationDetails, Failure, TurnOutcome } from "./agent.ts";
import { MINUTE } from "./duration.ts";
import { Refusal } from "./errors.ts";
import type { Origin } from "./event.ts";
import type { Grant } from "./grant.ts";
import { isShownByHost, LONGEST_WAIT, type Wait } from "./wait.ts";

/** `blocked`: the agent cannot go on without the person. `offer`: it has finished, and asks out of courtesy. */
export type EndingKind = "blocked" | "offer" | "done";

export interface Turn {
  id: string;
  /** Who started it, or `nudge` from the moment that Tactful continues it. */
  origin: Origin;
  startedAt: number;
  /** If the turns just before it each ended to wait for background work: when the first of those began. */
  jobStartedAt?: number;
  toolCalls: number;
  toolsRunning: number;
  /** Absent while it runs. */
  outcome?: TurnOutcome;
  endedAt?: number;
  continued?: boolean;
  /** Its host has been told to stop it, so it counts as interrupted however it ends. */
  cancelled?: boolean;
  /** It is blocked or made an offer. Neither is continued, since a nudge must not read as a yes. */
  asked?: boolean;
  askedByTool?: boolean;
  ending?: EndingKind;
  backgroundWork?: boolean;
  failure?: Failure;
  /** A digest of its last reply, which tells a repeated stop from a new one. */
  reply?: string;
}

/** Both the limits of a conversation's budget and what it has spent since the person last spoke. */
export interface Budget {
  continuations: number;
  wakes: number;
  tokens: number;
  /** Those of mid-turn notes on the agent's own work, which are counted apart. */
  feedback_tokens?: number;
}

export const NOTHING_SPENT: Budget = { continuations: 0, wakes: 0, tokens: 0 };

/** Tactful may have missed something, such as an Esc. */
export interface Doubt {
  /** Begins a sentence, such as "Tactful was not running for a while". */
  reason: string;
  /** The start of the last turn that is known for sure. */
  since: number;
}

export interface Conversation extends ConversationDetails {
  /** `<host>:<session>` */
  id: string;
  host: string;
  session: string;
  project?: string;
  cwd?: string;
  /** The tag in the person's latest prompt. */
  thread?: string;
  abilities: Abilities;
  startedAt: number;
  lastSeenAt: number;
  endedAt?: number;
  crashed?: boolean;
  /** How many prompts the person has sent. */
  prompts: number;
  /** The running turn, or the last one. */
  turn?: Turn;
  /** The latest turns before it, so that a late or repeated report is known for what it is. */
  earlierTurns: Pick<Turn, "id" | "outcome">[];
  /** Interrupted, and waiting for the person. */
  halted: boolean;
  /** The oldest first. Read them with `waitsOf`. */
  waits?: Wait[];
  /** Those that are at work, where the host reports their prompts. */
  subagents?: string[];
  doubt?: Doubt;
  /** The ids of the latest reports that had one. */
  reports?: string[];
  /** A wake was handed over at this time, and its turn has not begun. */
  wokenAt?: number;
  /** Compacted, with no prompt or tool call since. */
  justCompacted?: boolean;
  spent: Budget & {
    /** Tactful has had it compacted or started afresh. */
    reorganised?: boolean;
    /** The person has heard that a limit tripped, or also that it left the agent idle. */
    tripped?: boolean | "idle";
    /** By rule, the turns that its `tries` has paid for. */
    tries?: Record<string, number>;
  };
  grants?: Grant[];
}

export type ConversationState = "idle" | "working" | "waiting" | "interrupted" | "ended";

/** Some hosts hide interrupts, so a turn that has been silent for this long no longer counts as running. */
export const LONGEST_SILENCE = 15 * MINUTE;

export function isRunning({ turn }: Conversation): boolean {
  return turn !== undefined && !turn.outcome;
}

export function waitsOf({ waits = [] }: Conversation, now: number): Wait[] {
  return waits.filter(({ since }) => now - since < LONGEST_WAIT);
}

/** Every view takes the state from here. An agent that has asked a question may work on until its turn ends. */
export function stateOf(conversation: Conversation, now: number): ConversationState {
  const waits = waitsOf(conversation, now);
  if (conversation.endedAt !== undefined) return "ended";
  if (waits.some(isShownByHost)) return "waiting";
  if (isRunning(conversation)) return isBusy(conversation, now) ? "working" : "interrupted";
  if (waits.length > 0) return "waiting";
  return conversation.halted ? "interrupted" : "idle";
}

export function isBusy(conversation: Conversation, now: number): boolean {
  const { endedAt, lastSeenAt } = conversation;
  return endedAt === undefined && isRunning(conversation) && now - lastSeenAt < LONGEST_SILENCE;
}

export function outcomeOf(conversation: Conversation, turnId: string): TurnOutcome | undefined {
  if (conversation.turn?.id === turnId) return conversation.turn.outcome;
  const earlier = conversation.earlierTurns.find((turn) => turn.id === turnId);
  // A turn too old to be on record counts as interrupted, so that nothing about it wakes the agent.
  return earlier?.outcome ?? "interrupted";
}

export function turnToInterrupt(conversation: Conversation | undefined): string | undefined {
  const { turn, endedAt } = conversation ?? {};
  return turn?.cancelled && turn.outcome !== "interrupted" && endedAt === undefined ? turn.id : undefined;
}

export const SHORT_ID = 6;

/** For people. Without a nickname it has the end of the session's id, which differs most. */
export function nameOf({ host, session, nickname }: Pick<Conversation, "host" | "session" | "nickname">): string {
  return `${host}:${nickname ?? session.slice(-SHORT_ID)}`;
}

/** By id, by name, by either kind of short name, or by host where only one of that host is among them. */
export function findNamed(candidates: readonly Conversation[], name: string): Conversation {
  const wanted = name.trim().toLowerCase();
  const matching = candidates.filter(({ id, host, session, nickname }) =>
    [id, nameOf({ host, session, nickname }), nameOf({ host, session }), nickname, host].some(
      (known) => known?.toLowerCase() === wanted,
    ),
  );
  const [only, second] = matching;
  if (second)
    throw new Refusal(
      `"${name}" could be any of ${matching.map((each) => (each.nickname ? nameOf(each) : each.id)).join(", ")}.`,
    );
  if (only) return only;
  const choice =
    candidates.length > 0 ? `Choose from ${candidates.map(nameOf).join(", ")}.` : "There is none to choose.";
  throw new Refusal(`No live conversation is named "${name}". ${choice}`);
}

/** The `[thread:name]` tag in a prompt or a reply. */
export function threadTag(text: string): string | undefined {
  return /\[thread: ?([\p{L}\p{N}_./-]{1,40})\]/iu.exec(text)?.[1];
}
