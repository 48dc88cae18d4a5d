import { plural } from "../text.ts";
import { type Gate, hold, PASS, type Verdict } from "./gate.ts";

export const budget: Gate = (candidate, { conversation, offer }) => {
  if (!offer || !conversation || candidate.outlet !== "message" || candidate.budget === "exempt") return PASS;
  const { limits, moment, tokens } = offer;
  const { spent } = conversation;
  if (moment === "continue" && spent.continuations >= limits.continuations) {
    return usedUp(plural(limits.continuations, "continuation"));
  }
  if (moment === "wake" && spent.wakes >= limits.wakes) return usedUp(plural(limits.wakes, "wake"));
  // What a person wrote is not a reminder, so it is not counted in tokens.
  if (candidate.budget !== "refill" && spent.tokens + tokens > limits.tokens)
    return usedUp(plural(limits.tokens, "token"));
  return PASS;
};

function usedUp(limit: string): Verdict {
  return hold(`the budget of ${limit} is used up until your next prompt`);
}
