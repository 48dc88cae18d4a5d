import type { Failure } from "../core/agent.ts";
import { parseWhen } from "../when/index.ts";

/** Hosts pass on their provider's error as text. The first match counts. */
const CAUSES: [Failure["cause"], RegExp][] = [
  ["context", /prompt is too long|context.?(window|length|overflow)|maximum context|input token count/i],
  [
    "billing",
    /credit balance|insufficient.(quota|balance|funds|credits)|billing|payment required|spend limit|\b402\b/i,
  ],
  ["rate", /not your usage limit/i],
  [
    "usage",
    /usage.limit|(hit|reached) your [\w' -]{0,30}limit|(hour|daily|weekly|session) limit|out of [\w ]{0,10}usage|exhausted your/i,
  ],
  ["rate", /rate.?limit|too many requests|resource.exhausted|\b429\b/i],
  ["login", /\/login|log ?in again|authenticat|unauthori[sz]ed|api.key|token (has )?(expired|been revoked)|\b401\b/i],
  ["server", /overloaded|server.error|service unavailable|bad gateway|high demand|at capacity|\b5(0[0234]|29)\b/i],
  [
    "network",
    /ECONN|ENOTFOUND|ETIMEDOUT|connection (error|refused|reset)|fetch failed|(unable to|cannot) connect|timed out|stream disconnected/i,
  ],
];

const LONGEST_ERROR = 2000;
const RESET_AS_EPOCH = /(?:\||resets?_at"?: ?)(\d{10})\b/;
const RESET_IN_WORDS = /\b(?:resets?|try again|retry)(?: at| on)? (?:(in|after) ~?)?((?:[^.·∙|"\n]|\.\d)+)/i;

/** `given` is what the host's own error code says, which its words can only make more exact. */
export function failureOf(error: string, now: number, given?: Failure): Failure {
  const words = error.slice(0, LONGEST_ERROR);
  const found = CAUSES.find(([, pattern]) => pattern.test(words))?.[0] ?? "other";
  const cause = given && found !== "usage" ? given.cause : found;
  const isLimit = cause === "usage" || cause === "rate";
  return { cause, resetsAt: given?.resetsAt ?? (isLimit ? resetTime(words, now) : undefined) };
}

function resetTime(words: string, now: number): number | undefined {
  const epoch = RESET_AS_EPOCH.exec(words)?.[1];
  if (epoch) return Number(epoch) * 1000;
  const [, span, time] = RESET_IN_WORDS.exec(words) ?? [];
  try {
    return time ? parseWhen(`${span ? "in " : ""}${time.replace(/[(),]/g, " ")}`, now).due : undefined;
  } catch {
    // "Try again later" names no time.
    return undefined;
  }
}
