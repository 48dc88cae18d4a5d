import { join } from "node:path";
import { GUARD_TIMEOUT_S, preToolUseOutput } from "../guards/protocol.ts";
import { guardCommand } from "../guards/script.ts";
import { HOOK_EVENT_NAMES, hookOutput } from "../hook-protocol.ts";
import type { Host } from "../host.ts";
import { hookCommand, jsonFile, MARK, manifest, mcpServers } from "../install/contents.ts";
import { tomlTable } from "../install/toml-table.ts";
import { LONGEST_STOP_S } from "../link.ts";
import { appServer } from "./app-server.ts";
import { blockers, PLUGIN } from "./blockers.ts";
import { codexTranscript } from "./transcript.ts";
import { failureOf, translate } from "./translate.ts";

const EVENTS = [
  ...["SessionStart", "UserPromptSubmit", "PermissionRequest", "PostToolUse"],
  ...["Interrupt", "PreCompact", "PostCompact", "SubagentStop", "SessionEnd"],
];

export const codex: Host = {
  name: "codex",
  title: "Codex",
  command: "codex",
  eventNames: HOOK_EVENT_NAMES,
  folder: (env, home) => env.CODEX_HOME || join(home, ".codex"),
  nextStep: "Start `codex` and trust Tactful's hooks when it asks. Until then it skips them without a word.",
  blockers,
  compaction: { command: "/compact", startsAt: (window) => window && 0.9 * window },

  plan(folder, address) {
    const marketplace = join(folder, "plugins", "cache", "tactful");
    const plugin = join(marketplace, "tactful", "local");
    // Codex asks for trust again whenever a hook's text changes.
    const handlers = [{ type: "command", command: hookCommand(address), timeout: 3 }];
    const guard = { type: "command", command: guardCommand(address), timeout: GUARD_TIMEOUT_S };
    const hooks = {
      ...Object.fromEntries(EVENTS.map((event) => [event, [{ hooks: handlers }]])),
      // A linter may hold the result.
      PostToolUse: [{ hooks: handlers.map((handler) => ({ ...handler, timeout: 10 })) }],
      Stop: [{ hooks: handlers.map((handler) => ({ ...handler, timeout: LONGEST_STOP_S })) }],
      PreToolUse: [
        { matcher: "mcp__tactful__.*", hooks: handlers },
        { hooks: [guard] },
        { matcher: "request_user_input", hooks: handlers },
      ],
    };
    const servers = mcpServers(address, {
      default_tools_approval_mode: "approve",
      env_vars: ["TACTFUL_OFF", "TZ", "LC_TIME"],
    });
    return {
      ownFolder: marketplace,
      files: {
        [join(plugin, ".codex-plugin", "plugin.json")]: manifest(servers),
        [join(plugin, "hooks", "hooks.json")]: jsonFile({ description: MARK, hooks }),
      },
      settings: {
        path: join(folder, "config.toml"),
        purpose: "enable the plugin",
        ...tomlTable("plugins", PLUGIN, "enabled = true"),
      },
    };
  },

  hooks: {
    read: translate,
    write: hookOutput,
    // It takes "ask" for a hook's failure, and runs the command.
    guard: { write: preToolUseOutput, canAsk: () => false },
    outline: {
      boundaries: ["SessionStart", "UserPromptSubmit", "Stop", "Interrupt", "SessionEnd"],
      marks: { '"transcript_path": *null': { transcript_path: null } },
    },
  },
  remote: appServer,
  transcript: codexTranscript,
  failureOf,
};
