import { outcomeOf } from "../conversation.ts";
import { drop, type Gate, hold, PASS } from "./gate.ts";

export const interrupted: Gate = (candidate, { conversation, offer }) => {
  if (candidate.outlet === "inbox" || !conversation) return PASS;
  const { turn, survivesInterrupt } = candidate;
  if (!survivesInterrupt && turn !== undefined && outcomeOf(conversation, turn) === "interrupted") {
    return drop("the turn was interrupted");
  }
  const startsWork = offer !== undefined && offer.moment !== "next-prompt";
  return startsWork && conversation.halted ? hold("the agent was interrupted, so it waits for your next prompt") : PASS;
};
