import { rank } from "../finding.ts";
import { drop, type Gate, PASS } from "./gate.ts";

export const priority: Gate = (candidate, { interruptPriority }) => {
  if (candidate.priority === "none") return drop("its priority is none");
  if (candidate.priority === "low") return { type: "pass", quietly: "its priority is low" };
  if (rank(candidate.priority) >= rank(interruptPriority)) return PASS;
  if (candidate.outlet === "inbox" && candidate.promised) return PASS;
  return { type: "pass", quietly: `its priority is below ${interruptPriority}` };
};

export const focus: Gate = (candidate, { focused }) =>
  focused && candidate.priority !== "critical" ? { type: "pass", quietly: "focus mode is on" } : PASS;
