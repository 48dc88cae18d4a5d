import { defineTable } from "../../core/table.ts";
import type { Judgement, Thresholds, TopicState } from "./detector/index.ts";

declare module "../../core/event.ts" {
  interface EventKinds {
    /** The conversation has a new `Plan`. It only passes between this feature's rules. */
    "topic.planned": Record<string, never>;
  }
}

/** The person's latest prompt, as the detector saw it. */
export interface JudgedPrompt extends Judgement {
  event: string;
  length: number;
  thresholds: Thresholds;
  /** It joined a turn that was already running. */
  steers: boolean;
  /** Its start, kept only where a new session would have to open with it. */
  request?: string;
  /** The agent was asked whether it is a shift. */
  asked?: boolean;
  confirmed?: boolean;
}

/** A finished todo item, a finished task near the host's own compaction, and a return to a cold cache. */
export type Occasion = "milestone" | "limit" | "return";

/** What is to be done about the context, once the moment is right. */
export interface Plan {
  action: "compact" | "offer";
  /** A `request` is the person's. */
  reason: "shift" | "request" | Occasion;
  style: "compress" | "new_session";
  /** It was made while the agent was at work, so it waits for the turn to end. */
  waits: boolean;
  /** A turn ended at a bad moment for it, so it carries over to the next. */
  deferred?: boolean;
  /** How many prompts it has been carried over to. */
  outlived?: number;
  /** The person has been told, or needs no telling. */
  announced?: boolean;
  request?: string;
}

export interface Notes {
  prompt?: JudgedPrompt;
  plan?: Plan;
  /** A rough count of the tokens of the turns since the last compaction. */
  tokens: number;
  /** The size before the first turn, where the host does not tell it. */
  startingTokens?: number;
  compacted?: boolean;
  /** What the last compaction left above the starting size. */
  summaryTokens?: number;
  /** Since the last prompt, the agent has committed or the todo list was finished. */
  wrappedUp?: boolean;
  /** The branch, and whether the agent still waited for work of its own, when the last turn ended. */
  branch?: string;
  leftWork?: boolean;
  /** It was resumed with turns that Tactful did not see, or has forgotten. */
  unseenPast?: boolean;
  /** Set by the person's refusal. */
  quietUntil?: number;
  /** The count of prompts up to which the agent, having let one question pass, is not asked another. */
  spareAgentUntil?: number;
  /** The offer in the inbox, and the count of prompts when it was made. */
  offer?: Plan & { atPrompt: number };
  /** Each is offered once between two compactions. */
  offered?: Occasion[];
  /** When the host took an order, whose instructions need no repeating as guidance. */
  orderedAt?: number;
}

/** Both by conversation. The detector's state is far larger and changes less often, so it has a row of its own. */
export const stateTable = defineTable<TopicState>("topic.states", { excerpts: true });
export const notesTable = defineTable<Notes>("topic.notes", {
  excerpts: true,
  upgrades: [
    ({ milestoneOffered, ...notes }: Notes & { milestoneOffered?: boolean }): Notes =>
      milestoneOffered ? { ...notes, offered: ["milestone"] } : notes,
  ],
});

export const RULES = {
  shift: "topic_shift",
  compact: "topic_compact",
  offer: "topic_offer",
  guidance: "topic_guidance",
} as const;
