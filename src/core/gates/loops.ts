import { isForAgent } from "../finding.ts";
import { mayStartTurn } from "../nudge.ts";
import { policyOf } from "../policy.ts";
import { drop, type Gate, hold, PASS } from "./gate.ts";

export const replay: Gate = ({ outlet }, { found }) =>
  found?.event?.origin === "replay" && outlet !== "inbox" ? drop("the event is replayed history") : PASS;

export const loopGuard: Gate = (candidate, { found, conversation }) => {
  if (!found || found.forced || !isForAgent(candidate.outlet) || !policyOf(candidate).aboutTurn) return PASS;
  const { event } = found;
  if (mayStartTurn(candidate) && (event ?? conversation?.turn)?.origin === "nudge") {
    // A timer cannot tell what changed its finding, and it may have been our own turn.
    return event
      ? drop("Tactful caused this turn, so a reminder could start a loop")
      : hold("Tactful caused the latest turn, so it waits for one of yours");
  }
  return event?.subagent ? drop("the event is a subagent's") : PASS;
};
