import type { Turn } from "../conversation.ts";
import { isForAgent } from "../finding.ts";
import { policyOf } from "../policy.ts";
import { type Gate, hold, PASS } from "./gate.ts";

export const safeMoment: Gate = (candidate, { agentAtWork, conversation, offer }, now) => {
  if (agentAtWork) return hold("an agent's turn is running in this work tree");
  if (!offer || !isForAgent(candidate.outlet)) return PASS;
  if (offer.heldFor) return hold(offer.heldFor);
  if (offer.moment === "next-prompt" || candidate.outlet !== "message") return PASS;
  // A requested wake is a turn of its own, however the last one ended. Without wakes, the turn's end is its one chance.
  if (!policyOf(candidate).aboutTurn && (offer.moment === "wake" || !conversation?.abilities.wake)) return PASS;
  const persists = offer.granted && policyOf(candidate).aboutTurn;
  const obstacle = conversation?.planMode ? "the agent is in plan mode" : obstacleIn(conversation?.turn, persists, now);
  return obstacle ? hold(`${obstacle}, so it waits for a later moment`) : PASS;
};

/** A rule that `persists` has the person's leave to keep the agent going. */
function obstacleIn(turn: Turn | undefined, persists: boolean, now: number): string | undefined {
  if (turn?.outcome === "failed" && !(persists && (turn.failure?.resetsAt ?? Infinity) <= now))
    return "the turn failed";
  if (turn?.asked && !(persists && turn.ending === "offer")) return "the agent has just asked you something";
  if (turn?.backgroundWork) return "the agent is waiting on background work";
  return undefined;
}
