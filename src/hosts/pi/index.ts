import { join } from "node:path";
import type { Host } from "../host.ts";
import { adapterBundle } from "../install/contents.ts";
import { blockers, EXTENSION } from "./blockers.ts";
import { piTranscript } from "./transcript.ts";

export const pi: Host = {
  name: "pi",
  title: "pi",
  command: "pi",
  eventNames: {
    tool_call: "tool.requested",
    tool_result: "tool.finished",
    before_agent_start: "prompt.submitted",
    agent_end: "turn.ended",
    turn_end: "turn.ended",
    session_start: "conversation.started",
    session_shutdown: "conversation.ended",
    session_before_compact: "context.compacting",
    session_compact: "context.compacted",
  },
  folder: (env, home) => env.PI_CODING_AGENT_DIR?.replace(/^~(?=\/)/, home) || join(home, ".pi", "agent"),
  nextStep: "It takes effect in new pi sessions, or after /reload.",
  blockers,
  compaction: { command: "/compact", startsAt: (window) => window && window - 16_384 },
  transcript: piTranscript,
  plan: (folder, address) => ({ files: { [join(folder, EXTENSION)]: adapterBundle("pi", address) } }),
};
