/** How a rule's nudges are treated on their way. */
export interface Policy {
  /** A later check confirms or clears it. */
  stands: boolean;
  /** It is about a turn, so the loop guard applies, and it wakes no agent that has just failed or asked something. */
  aboutTurn: boolean;
  /** A rule whose nudges are held while it is disabled goes on checking, since it could not find them again. */
  disabled: "hold" | "drop";
  snoozed: "hold" | "drop";
  cooldown: "pass" | "hold" | "drop";
  /** What becomes of a message that was handed over and never confirmed. */
  unconfirmed: "resend" | "drop";
  /** What becomes of a message when no conversation is there. */
  noAgent: "inbox" | "drop";
  /** What snoozing its inbox entry puts off. */
  snoozes: "entry" | "rule";
}

const PASSING: Policy = {
  stands: false,
  aboutTurn: true,
  disabled: "drop",
  snoozed: "drop",
  cooldown: "drop",
  unconfirmed: "drop",
  noAgent: "drop",
  snoozes: "rule",
};

const KEPT: Policy = {
  stands: false,
  aboutTurn: false,
  disabled: "hold",
  snoozed: "hold",
  cooldown: "pass",
  unconfirmed: "resend",
  noAgent: "inbox",
  snoozes: "entry",
};

/** An event rule's nudges are `passing`, and a timer or manual rule's `standing`, unless the rule says `keep`. */
const POLICIES = {
  passing: PASSING,
  standing: { ...PASSING, stands: true, snoozed: "hold", cooldown: "hold" },
  kept: KEPT,
  "kept-standing": { ...KEPT, stands: true },
} as const satisfies Record<string, Policy>;

export type PolicyName = keyof typeof POLICIES;

export function policyOf({ policy }: { policy: PolicyName }): Policy {
  return POLICIES[policy];
}
