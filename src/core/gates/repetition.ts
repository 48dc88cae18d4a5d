import { drop, type Gate, hold, PASS } from "./gate.ts";

export const dismissed: Gate = ({ evidence }, { found }) => {
  if (found?.previous?.evidence !== evidence) return PASS;
  const { status } = found.previous;
  if (status === "dismissed") return drop("you dismissed it, and its evidence has not changed");
  if (status === "handed" || status === "delivered")
    return drop("it was already said, and its evidence has not changed");
  return PASS;
};

export const cooldown: Gate = ({ keep, standing }, { found }, now) => {
  if (keep || found?.coolsDownAt === undefined || found.coolsDownAt <= now) return PASS;
  return standing ? hold("the rule is in its cooldown", found.coolsDownAt) : drop("the rule is in its cooldown");
};
