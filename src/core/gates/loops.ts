import { isForAgent } from "../finding.ts";
import { drop, type Gate, PASS } from "./gate.ts";

export const replay: Gate = ({ outlet }, { found }) =>
  found?.event?.origin === "replay" && outlet !== "inbox" ? drop("the event is replayed history") : PASS;

export const loopGuard: Gate = ({ outlet, keep }, { found }) => {
  if (!found?.event || !isForAgent(outlet) || keep) return PASS;
  if (found.event.origin === "nudge") return drop("Tactful caused this turn, so a reminder could start a loop");
  if (found.event.subagent) return drop("the event is a subagent's");
  return PASS;
};
