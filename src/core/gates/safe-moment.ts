import type { Turn } from "../conversation.ts";
import { isForAgent } from "../finding.ts";
import { type Gate, hold, PASS } from "./gate.ts";

export const safeMoment: Gate = ({ outlet, keep }, { agentAtWork, conversation, offer }) => {
  if (agentAtWork) return hold("an agent's turn is running in this work tree");
  if (!offer || !isForAgent(outlet)) return PASS;
  if (offer.heldFor) return hold(offer.heldFor);
  // A requested wake is a turn of its own, however the last one ended.
  if (offer.moment === "next-prompt" || outlet !== "message" || (keep && offer.moment === "wake")) return PASS;
  const obstacle = conversation?.planMode ? "the agent is in plan mode" : obstacleIn(conversation?.turn);
  return obstacle ? hold(`${obstacle}, so it waits for a later moment`) : PASS;
};

function obstacleIn(turn: Turn | undefined): string | undefined {
  if (turn?.outcome === "failed") return "the turn failed";
  if (turn?.asked) return "the agent has just asked you something";
  if (turn?.backgroundWork) return "the agent is waiting on background work";
  return undefined;
}
