// What commands and tools say when a rule would not pass on what they are given.

import type { Context } from "../core/context.ts";
import { formatSpan } from "../core/duration.ts";
import { Refusal } from "../core/errors.ts";

interface Pause {
  /** Such as "the tell rule is snoozed for 30m". */
  cause: string;
  /** The command that ends it. */
  remedy: string;
  until: number;
}

/** What keeps a rule from speaking at that time, as things stand. */
export function pauseOf({ switchesOf, now }: Context, rule: string, at = now): Pause | undefined {
  const { main, own, snoozedUntil: until = 0 } = switchesOf(rule);
  if (!main) return { cause: "Tactful is turned off", remedy: "tactful enable", until: Infinity };
  if (!own) return { cause: `the ${rule} rule is turned off`, remedy: `tactful enable ${rule}`, until: Infinity };
  if (until <= at) return undefined;
  return {
    cause: `the ${rule} rule is snoozed for ${formatSpan(until - now)}`,
    remedy: `tactful reset ${rule}`,
    until,
  };
}

/** A sentence for the person, if what they have handed to the rule will have to wait. */
export function heldNote(context: Context, rule: string, at?: number): string | undefined {
  const pause = pauseOf(context, rule, at);
  return pause && `It is held while ${pause.cause}. \`${pause.remedy}\` ends that.`;
}

/**
 * Refuses what the rule would not deliver at that time. An agent, which may not end the pause, is told what to do
 * `instead`.
 */
export function requireRule(
  context: Context,
  rule: string,
  { instead, at }: { instead?: string; at?: number } = {},
): void {
  const pause = pauseOf(context, rule, at);
  if (pause) throw new Refusal(`${pause.cause.replace(/^t/, "T")}. ${instead ?? `\`${pause.remedy}\` ends that.`}`);
}
