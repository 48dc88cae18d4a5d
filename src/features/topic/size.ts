import type { Conversation } from "../../core/conversation.ts";
import type { Notes } from "./tables.ts";

/** Of a conversation whose first request was not seen: about what a host's instructions and tools take. */
const USUAL_START = 30_000;
const LARGEST_SUMMARY = 30_000;
/** From this share of the size at which the host compacts, one more turn is likely to get there. */
const NEAR = 0.83;

type Sizes = Pick<Notes, "startingTokens" | "summaryTokens">;

function startOf(conversation: Conversation, notes: Notes): number | undefined {
  return conversation.startingTokens ?? notes.startingTokens;
}

/** What the first size that the host gives, at the start or after a compaction, says of the part that always stays. */
export function sizesLearned(conversation: Conversation, notes: Notes): Sizes | undefined {
  const { contextTokens, prompts } = conversation;
  if (!contextTokens) return undefined;
  const beforeTurns = Math.max(0, contextTokens - notes.tokens);
  const start = startOf(conversation, notes);
  if (start === undefined) {
    const sawStart = prompts <= 1 && !notes.unseenPast;
    return { startingTokens: sawStart ? beforeTurns : Math.min(beforeTurns, USUAL_START) };
  }
  if (!notes.compacted || notes.summaryTokens !== undefined) return undefined;
  return { summaryTokens: Math.min(Math.max(0, beforeTurns - start), LARGEST_SUMMARY) };
}

/** How large a conversation's context is, and what compacting it would gain. */
export class ContextSize {
  /** Estimated from the turns, where the host does not tell. */
  readonly tokens: number;
  readonly freeable: number;
  readonly #stays: number;
  readonly #conversation: Conversation;

  constructor(conversation: Conversation, notes: Notes) {
    const { contextTokens } = conversation;
    const start = startOf(conversation, notes) ?? USUAL_START;
    this.#conversation = conversation;
    this.#stays = contextTokens === undefined ? 0 : start + (notes.summaryTokens ?? 0);
    this.tokens = contextTokens ?? notes.tokens;
    this.freeable = Math.max(0, this.tokens - this.#stays);
  }

  /** From 0 to 1; 0 where the host does not tell. */
  get fullness(): number {
    const { contextTokens = 0, contextWindow } = this.#conversation;
    return contextWindow ? contextTokens / contextWindow : 0;
  }

  /** Past that size, the host is evidently set up otherwise. */
  get nearsHostsLimit(): boolean {
    const { compactsAt = Infinity, contextWindow = compactsAt } = this.#conversation;
    return this.tokens >= NEAR * compactsAt && this.tokens <= contextWindow;
  }

  /** A small window may never hold `least` tokens of turns, so half of its room is enough too. */
  frees(least: number): boolean {
    const { contextWindow = Infinity } = this.#conversation;
    return this.freeable > 0 && this.freeable >= Math.min(least, (contextWindow - this.#stays) / 2);
  }
}

export const formatTokens = (tokens: number): string => (Math.round(tokens / 1000) * 1000).toLocaleString("en-US");
