/** The person's leave for one rule to start automatic turns in one conversation, outside its budget. */
export interface Grant {
  rule: string;
  /** Limits it to the rule's findings with this key. */
  key?: string;
  /** How many turns are left. Without it, there is no limit. */
  turns?: number;
  until?: number;
}

export function covers(grant: Grant, { rule, key }: Pick<Grant, "rule" | "key">, now: number): boolean {
  return grant.rule === rule && (grant.key ?? key) === key && grant.turns !== 0 && now < (grant.until ?? Infinity);
}
