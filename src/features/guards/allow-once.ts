// Where a host cannot ask, the inbox does.

import type { Context } from "../../core/context.ts";
import { nameOf } from "../../core/conversation.ts";
import { DAY, HOUR } from "../../core/duration.ts";
import type { EventContent } from "../../core/event.ts";
import { onOneLine } from "../../core/message.ts";
import { defineRule } from "../../core/rule.ts";
import { defineTable } from "../../core/table.ts";
import { clip } from "../../core/text.ts";
import { maskSecrets } from "../../secrets/index.ts";

declare module "../../core/event.ts" {
  interface EventKinds {
    "guard.allowed": { key: string };
  }
}

const GOOD_FOR = HOUR;
const LONGEST_CALL = 4000;
const LONGEST_REMINDER = 300;

/** By conversation, and then by the call's key. */
export const offers = defineTable<string>("guards.offers", { excerpts: true, lifetime: DAY });
export const allowances = defineTable<{ until: number }>("guards.allowances", { lifetime: GOOD_FOR });

function describe({ call, input }: EventContent): string {
  const deed = call?.line ?? `${call?.name} ${call?.url ?? (call?.paths.join(" ") || JSON.stringify(input ?? {}))}`;
  return maskSecrets(deed);
}

export const guardAsks = defineRule({
  name: "guard_asks",
  label: "Allow once?",
  description: "A guard wants to ask you about a tool call, and the agent's host cannot ask",
  on: "tool.withheld",
  scope: "conversation",
  priority: "high",
  keep: true,
  check({ event: { data, content }, conversation, table, now }) {
    if (!conversation || !content.call) return;
    const call = describe(content);
    table(offers, conversation.id).put(data.key, clip(call, LONGEST_REMINDER));
    const rest = call.length > LONGEST_CALL ? ` (and ${call.length - LONGEST_CALL} more characters)` : "";
    // An edit is shown by its files alone, which is too little to agree to from afar.
    const isWhole = call === content.call.line && call.length <= LONGEST_CALL;
    const allow = { id: "allow", label: "Allow this call once", handler: "allow", args: data.key };
    return {
      key: data.key,
      blocks: true,
      // A retry is the same question, so it neither interrupts again nor gets past a dismissal in this turn.
      evidence: [data.key, conversation.turn?.id],
      text: `${nameOf(conversation)} was stopped by a guard.`,
      excerpt: `${clip(content.output ?? "", 500)}\n${clip(call, LONGEST_CALL)}${rest}`,
      expires: now + DAY,
      actions: [isWhole ? { ...allow, afar: "if-whole" } : allow],
    };
  },
  handlers: {
    allow({ table, emit, conversation, now }, { args }) {
      const key = String(args);
      table(allowances, conversation?.id).put(key, { until: now + GOOD_FOR });
      if (conversation?.endedAt !== undefined)
        return { done: "Allowed once, if you resume that conversation within an hour." };
      emit({ kind: "guard.allowed", data: { key } });
      return { done: "Allowed once. The agent is told." };
    },
  },
});

export const guardAllowed = defineRule({
  name: "guard_allowed",
  label: "Allowed once",
  description: "Tells an agent that you have allowed a call which a guard had stopped",
  on: "guard.allowed",
  to: "agent",
  moment: "wake",
  mid_turn: true,
  on_interrupt: "deliver",
  priority: "high",
  keep: true,
  check: ({ event: { data }, conversation, table, now }) => ({
    key: data.key,
    text: "The user has allowed this stopped call, once. If you still need it, make it again unchanged:",
    excerpt: onOneLine(table(offers, conversation?.id).get(data.key) ?? ""),
    expires: now + GOOD_FOR,
  }),
});

export function useAllowance({ table, withdraw, conversation, now }: Context, key: string): boolean {
  const rows = table(allowances, conversation?.id);
  if ((rows.get(key)?.until ?? 0) <= now) return false;
  rows.delete(key);
  withdraw("guard_allowed", { conversation: conversation?.id, key });
  return true;
}
