export const MOST_TRIES = 100;

/** The person's leave for one rule to start automatic turns in one conversation, outside its budget. */
export interface Grant {
  rule: string;
  /** Limits it to the rule's findings with this key. */
  key?: string;
  /** How many turns are left. Without it, there is no limit. */
  turns?: number;
  until?: number;
}

function covers(grant: Grant, { rule, key }: Pick<Grant, "rule" | "key">, now: number): boolean {
  return grant.rule === rule && (grant.key ?? key) === key && grant.turns !== 0 && now < (grant.until ?? Infinity);
}

/** A rule's `tries` is a grant that each prompt renews, and so is counted with what the budget has spent. */
export function grantFor(
  { grants, spent }: { grants?: Grant[]; spent: { tries?: Record<string, number> } },
  nudge: { rule: string; key: string; tries?: number },
  now: number,
): Grant | undefined {
  const turns = (nudge.tries ?? 0) - (spent.tries?.[nudge.rule] ?? 0);
  return grants?.find((each) => covers(each, nudge, now)) ?? (turns > 0 ? { rule: nudge.rule, turns } : undefined);
}
