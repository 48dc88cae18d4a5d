import { plural } from "../text.ts";
import { type Gate, hold, PASS, type Verdict } from "./gate.ts";

export const budget: Gate = (candidate, { conversation, offer }) => {
  if (!offer || !conversation || offer.granted) return PASS;
  const { limits, moment, tokens } = offer;
  const { spent, prompts } = conversation;
  if (candidate.outlet !== "message") {
    return moment === "wake" && (spent.reorganised || prompts === 0) ? usedUp("one compaction or new session") : PASS;
  }
  if (candidate.tries && moment !== "next-prompt") return usedUp(plural(candidate.tries, "try", "tries"));
  if (moment === "continue" && spent.continuations >= limits.continuations) {
    return usedUp(plural(limits.continuations, "continuation"));
  }
  if (moment === "wake" && spent.wakes >= limits.wakes) return usedUp(plural(limits.wakes, "wake"));
  if (candidate.feedbackOn !== undefined) {
    const limit = limits.feedback_tokens ?? 0;
    return (spent.feedback_tokens ?? 0) + tokens > limit ? usedUp(`${plural(limit, "token")} of feedback`) : PASS;
  }
  if (!candidate.relayed && spent.tokens + tokens > limits.tokens) return usedUp(plural(limits.tokens, "token"));
  return PASS;
};

function usedUp(limit: string): Verdict {
  return hold(`the budget of ${limit} is used up until your next prompt`);
}
