import { join } from "node:path";
import type { Host } from "../host.ts";
import { adapterBundle } from "../install/contents.ts";
import { isOn } from "../install/layers.ts";

export const opencode: Host = {
  name: "opencode",
  title: "OpenCode",
  command: "opencode",
  eventNames: {
    "tool.execute.before": "tool.requested",
    "tool.execute.after": "tool.finished",
    "permission.ask": "permission.requested",
    "permission.asked": "permission.requested",
    "chat.message": "prompt.submitted",
    "file.edited": "file.written",
    "session.idle": "turn.ended",
    "session.created": "conversation.started",
    "session.compacted": "context.compacted",
  },
  folder: (env, home) => join(env.XDG_CONFIG_HOME || join(home, ".config"), "opencode"),
  nextStep: "It takes effect when OpenCode next starts.",
  blockers: ({ env }) => (isOn(env.OPENCODE_PURE) ? [{ setting: "OPENCODE_PURE", remedy: "Unset it." }] : []),
  compaction: { command: "/compact", startsAt: (window) => window && Math.max(window / 2, window - 32_000) },
  plan: (folder, address) => ({
    files: { [join(folder, "plugins", "tactful.js")]: adapterBundle("opencode", address) },
  }),
};
