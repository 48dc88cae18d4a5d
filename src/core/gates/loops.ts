import { isForAgent } from "../finding.ts";
import { drop, type Gate, hold, PASS } from "./gate.ts";

export const replay: Gate = ({ outlet }, { found }) =>
  found?.event?.origin === "replay" && outlet !== "inbox" ? drop("the event is replayed history") : PASS;

export const loopGuard: Gate = ({ outlet, keep, moment }, { found, conversation }) => {
  if (!found || found.forced || !isForAgent(outlet) || keep) return PASS;
  if (!found.event) {
    // A timer cannot tell what changed its finding, and it may have been our own turn.
    const couldLoop = moment !== "next-prompt" && conversation?.turn?.origin === "nudge";
    return couldLoop ? hold("Tactful caused the latest turn, so it waits for one of yours") : PASS;
  }
  if (found.event.origin === "nudge") return drop("Tactful caused this turn, so a reminder could start a loop");
  if (found.event.subagent) return drop("the event is a subagent's");
  return PASS;
};
