import { join } from "node:path";
import type { Host } from "../host.ts";
import { adapterBundle } from "../install/contents.ts";
import { blockers, EXTENSION } from "./blockers.ts";
import { piTranscript } from "./transcript.ts";

export const pi: Host = {
  name: "pi",
  title: "pi",
  command: "pi",
  folder: (env, home) => env.PI_CODING_AGENT_DIR?.replace(/^~(?=\/)/, home) || join(home, ".pi", "agent"),
  nextStep: "It takes effect in new pi sessions, or after /reload.",
  blockers,
  compaction: { command: "/compact", startsAt: (window) => window && window - 16_384 },
  transcript: piTranscript,
  plan: (folder, address) => ({ files: { [join(folder, EXTENSION)]: adapterBundle("pi", address) } }),
};
