import { lastByOther, lastBySame, type Signals } from "./prompt.ts";

const USUAL_PAUSE_SECONDS = 100;

/** The shape of the message, and the point in the conversation at which it comes. */
export const STRUCTURAL: Signals = {
  stockPhrase: ({ cue }) => cue === "stock",
  length: ({ wordCount }) => Math.log1p(Math.min(wordCount, 60)),
  quotes: ({ voice }) => voice.includes("§"),
  remarkThenQuestion: ({ voice }) => /[.!,] .*\?/.test(voice),
  idle: ({ idleSeconds = USUAL_PAUSE_SECONDS }) =>
    Math.max(-1.5, Math.min(3, Math.log((idleSeconds + 1) / (USUAL_PAUSE_SECONDS + 1)))),
  depth: ({ memory }) => Math.log1p(memory.recent.length),
  unanswered: ({ memory, trace }) => memory.recent[0]?.role === trace.role,
  replyAsked: (prompt) => lastByOther(prompt)?.asks ?? false,
  answersQuestion: (prompt) => (lastByOther(prompt)?.asks ?? false) && !prompt.trace.asks,
  replyReportedDone: (prompt) => prompt.wrappedUp || (lastByOther(prompt)?.reportsDone ?? false),
  lastPromptAsked: (prompt) => lastBySame(prompt)?.asks ?? false,
  lastPromptSize: (prompt) => Math.log1p(Math.min(20, lastBySame(prompt)?.terms.length ?? 0)),
  justWrappedUp: ({ memory, wrappedUp }) => wrappedUp || memory.recent.slice(0, 2).some((turn) => turn.wrapsUp),
};
