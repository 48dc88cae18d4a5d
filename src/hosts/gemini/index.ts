import { join } from "node:path";
import { text } from "../fields.ts";
import { GUARD_TIMEOUT_S, launchOf } from "../guards/protocol.ts";
import { guardCommand } from "../guards/script.ts";
import { hookOutput } from "../hook-protocol.ts";
import type { Host } from "../host.ts";
import { hookCommand, jsonFile, MARK, manifest, mcpServers } from "../install/contents.ts";
import { lastRow } from "../last-row.ts";
import { blockers } from "./blockers.ts";
import { translate } from "./translate.ts";

const EVENTS = ["SessionStart", "BeforeAgent", "AfterTool", "Notification", "AfterAgent", "SessionEnd"];

const POLICY = `# ${MARK}
[[rule]]
mcpName = "tactful"
toolName = "*"
decision = "allow"
priority = 100
`;

export const gemini: Host = {
  name: "gemini",
  title: "Gemini CLI",
  command: "gemini",
  eventNames: {
    BeforeTool: "tool.requested",
    AfterTool: "tool.finished",
    BeforeAgent: "prompt.submitted",
    AfterAgent: "turn.ended",
    PreCompress: "context.compacting",
  },
  folder: (env, home) => join(env.GEMINI_CLI_HOME || home, ".gemini"),
  nextStep: "It takes effect in new Gemini CLI sessions.",
  blockers,
  compaction: { command: "/compress", startsAt: (window = 1_048_576) => window / 2 },

  plan(folder, address) {
    const extension = join(folder, "extensions", "tactful");
    const handlers = [{ name: "tactful", type: "command", command: hookCommand(address), timeout: 10_000 }];
    const guard = {
      name: "tactful-guard",
      type: "command",
      command: guardCommand(address),
      timeout: GUARD_TIMEOUT_S * 1000,
    };
    const hooks = {
      ...Object.fromEntries(EVENTS.map((event) => [event, [{ hooks: handlers }]])),
      BeforeTool: [{ matcher: "mcp_tactful_.*|ask_user", hooks: handlers }, { hooks: [guard] }],
      PreCompress: [{ matcher: "manual", hooks: handlers }],
    };
    return {
      ownFolder: extension,
      files: {
        [join(extension, "gemini-extension.json")]: manifest(mcpServers(address)),
        [join(extension, "hooks", "hooks.json")]: jsonFile({ description: MARK, hooks }),
        // An extension cannot approve its own tools, so this is a policy of the user's.
        [join(folder, "policies", "tactful.toml")]: POLICY,
      },
    };
  },

  hooks: {
    read: translate,
    write: hookOutput,
    guard: {
      write: ({ verdict, reason }) =>
        reason ? JSON.stringify({ decision: verdict, reason, systemMessage: reason }) : "",
      // Without a terminal, it would wait for an answer for ever.
      canAsk(_, pid) {
        const { command = "", hasTerminal } = launchOf(pid) ?? {};
        return !command.includes("gemini") || (hasTerminal === true && !/ (-p|--prompt)[ =]/.test(command));
      },
      warnsAfterwards: true,
    },
    outline: {
      boundaries: ["SessionStart", "BeforeAgent", "AfterAgent", "SessionEnd"],
      marks: { '"prompt_response": *"[[]no response text]"': { prompt_response: "[no response text]" } },
    },
  },
  lastReply: (transcript) => text(lastRow(transcript, /"type": ?"gemini"/).content),
};
