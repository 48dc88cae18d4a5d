import { isForAgent } from "../finding.ts";
import { grantFor } from "../grant.ts";
import { mayStartTurn } from "../nudge.ts";
import { policyOf } from "../policy.ts";
import { drop, type Gate, hold, PASS } from "./gate.ts";

export const replay: Gate = ({ outlet }, { found }) =>
  found?.event?.origin === "replay" && outlet !== "inbox" ? drop("the event is replayed history") : PASS;

export const loopGuard: Gate = (candidate, { found, conversation }, now) => {
  if (!found || found.forced || !isForAgent(candidate.outlet) || !policyOf(candidate).aboutTurn) return PASS;
  const { event } = found;
  // A grant bounds the rule's turns. When its own tries have run out, the budget's gate says so.
  const isGranted =
    candidate.outlet === "message" && (candidate.tries || (conversation && grantFor(conversation, candidate, now)));
  if (mayStartTurn(candidate) && !isGranted && (event ?? conversation?.turn)?.origin === "nudge") {
    // A timer rule has no event to go by, and Tactful's own turn may be what changed its finding.
    return event
      ? drop("Tactful caused this turn, so a reminder could start a loop")
      : hold("Tactful caused the latest turn, so it waits for one of yours");
  }
  return event?.subagent ? drop("the event is a subagent's") : PASS;
};
