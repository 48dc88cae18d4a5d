import type { AgentReport } from "./agent.ts";
import { type GuardVerdict, VERDICTS } from "./finding.ts";
import { composeMessage, LONGEST_MESSAGE, paragraphOf } from "./message.ts";
import { clip } from "./text.ts";
import type { ReportedCall } from "./tool-call.ts";

/** A tool call that is about to run. */
export type GuardRequest = Pick<AgentReport, "host" | "session" | "cwd" | "subagent"> & { call: ReportedCall };

/** What one guard has against a call. */
export interface Objection {
  rule: string;
  label: string;
  verdict: GuardVerdict;
  text: string;
}

/** What the host must do with the call. No reply approves one: without a verdict, the host's own settings decide. */
export interface GuardReply {
  verdict?: GuardVerdict;
  /** For the model if the call is denied, and for the person if they are asked. */
  reason?: string;
  /** For the model, if the call runs. */
  warning?: string;
}

const DENIED = "A guard that the user set up stopped this call before it ran. Do not work around it.";
const WITHHELD = "This call needs the user's approval, and did not run. Tell them, and do not work around it.";

export function strictest(objections: readonly Objection[]): GuardVerdict | undefined {
  return VERDICTS.findLast((verdict) => objections.some((each) => each.verdict === verdict));
}

export function replyTo(objections: readonly Objection[], canAsk: () => boolean): GuardReply {
  const words = (verdict: GuardVerdict): string => {
    const alike = objections.filter((each) => each.verdict === verdict);
    return clip(alike.map((each) => paragraphOf({ ...each, route: {} }, 0)).join("\n"), LONGEST_MESSAGE);
  };
  const verdict = strictest(objections);
  if (!verdict) return {};
  if (verdict === "deny") return { verdict, reason: `${words("deny")}\n${DENIED}` };
  if (verdict === "ask" && !canAsk()) return { verdict: "deny", reason: `${words("ask")}\n${WITHHELD}` };
  return {
    verdict,
    reason: words("ask") || undefined,
    warning: words("warn") ? composeMessage([words("warn")]) : undefined,
  };
}
