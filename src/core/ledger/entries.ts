import { type Budget, type Conversation, NOTHING_SPENT, waitsOf } from "../conversation.ts";
import type { Grant } from "../grant.ts";
import type { Wait } from "../wait.ts";

/** What changes a conversation besides its host's reports. */
export type LedgerEntry =
  | { type: "moved"; cwd: string; project: string | undefined }
  /** The agent put a question to the person with a tool. */
  | { type: "asked" }
  | { type: "wait began"; wait: Wait }
  | { type: "wait ended"; id: string }
  /** The person's own words reached it by another way than a prompt. */
  | { type: "addressed" }
  | { type: "granted"; grant: Grant }
  /** Something was handed over. Each of the `grants` pays one turn. */
  | { type: "spent"; cost: Budget; grants: Grant[]; reorganised: boolean }
  | { type: "tripped"; idle: boolean }
  | { type: "woken" | "not woken" | "continued" | "cancelled" };

/** The conversation after the entry. It changes neither argument. */
export function enter(conversation: Conversation, entry: LedgerEntry, now: number): Conversation {
  return { ...conversation, ...changesOf(conversation, entry, now) };
}

function changesOf(conversation: Conversation, entry: LedgerEntry, now: number): Partial<Conversation> {
  const { turn, spent, grants, project } = conversation;
  switch (entry.type) {
    case "moved":
      // An agent that steps out of every project is still at work on the one that it came from.
      return { cwd: entry.cwd, project: entry.project ?? project };
    case "asked":
      return { turn: turn && { ...turn, asked: true, askedByTool: true, ending: "blocked" } };
    case "wait began":
      return { waits: [...waitsOf(conversation, now), entry.wait] };
    case "wait ended":
      return { waits: conversation.waits?.filter(({ id }) => id !== entry.id) };
    case "addressed":
      return { halted: false, spent: NOTHING_SPENT };
    case "granted": {
      const others = grants?.filter((each) => !isSame(each, entry.grant)) ?? [];
      return { grants: [...others, entry.grant].filter(({ turns, until = Infinity }) => turns !== 0 && until > now) };
    }
    case "spent": {
      const tried = entry.grants.filter((each) => !grants?.includes(each));
      const tries = Object.fromEntries(tried.map(({ rule }) => [rule, (spent.tries?.[rule] ?? 0) + 1]));
      return {
        spent: {
          ...spent,
          continuations: spent.continuations + entry.cost.continuations,
          wakes: spent.wakes + entry.cost.wakes,
          tokens: spent.tokens + entry.cost.tokens,
          ...(entry.cost.feedback_tokens && {
            feedback_tokens: (spent.feedback_tokens ?? 0) + entry.cost.feedback_tokens,
          }),
          ...(tried.length > 0 && { tries: { ...spent.tries, ...tries } }),
          ...(entry.reorganised && { reorganised: true }),
        },
        grants: grants?.map((each) =>
          entry.grants.some((used) => isSame(used, each)) && each.turns ? { ...each, turns: each.turns - 1 } : each,
        ),
      };
    }
    case "tripped":
      return { spent: { ...spent, tripped: entry.idle ? "idle" : true } };
    case "woken":
      return { wokenAt: now };
    case "not woken":
      return { wokenAt: undefined };
    case "cancelled":
      return { halted: true, turn: turn && { ...turn, cancelled: true } };
    case "continued":
      return { turn: turn && { ...turn, outcome: undefined, origin: "nudge", continued: true } };
  }
}

function isSame(a: Grant, b: Grant): boolean {
  return a.rule === b.rule && a.key === b.key;
}
