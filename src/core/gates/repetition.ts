import { policyOf } from "../policy.ts";
import { drop, type Gate, PASS } from "./gate.ts";

export const dismissed: Gate = ({ evidence }, { found }) => {
  if (found?.previous?.evidence !== evidence) return PASS;
  const { status } = found.previous;
  if (status === "dismissed") return drop("you dismissed it, and its evidence has not changed");
  if (status === "handed" || status === "delivered")
    return drop("it was already said, and its evidence has not changed");
  return PASS;
};

export const cooldown: Gate = (candidate, { found }, now) => {
  const until = found?.coolsDownAt ?? now;
  return until > now ? { type: policyOf(candidate).cooldown, reason: "the rule is in its cooldown", until } : PASS;
};
