import { drop, type Gate, hold, PASS } from "./gate.ts";

export const enabled: Gate = ({ keep }, situation) => {
  if (situation.enabled) return PASS;
  return keep ? hold("the rule is disabled") : drop("the rule is disabled");
};

export const snooze: Gate = ({ keep, standing }, { snoozedUntil }, now) => {
  if (snoozedUntil === undefined || snoozedUntil <= now) return PASS;
  return keep || standing ? hold("the rule is snoozed", snoozedUntil) : drop("the rule is snoozed");
};
