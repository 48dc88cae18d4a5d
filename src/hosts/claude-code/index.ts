import { join } from "node:path";
import type { AgentReport } from "../../core/agent.ts";
import { type Fields, fields, total } from "../fields.ts";
import { GUARD_TIMEOUT_S, launchOf, preToolUseOutput } from "../guards/protocol.ts";
import { guardCommand } from "../guards/script.ts";
import { HOOK_EVENT_NAMES, hookOutput } from "../hook-protocol.ts";
import type { Host } from "../host.ts";
import { adapterBundle, hookCommand, jsonFile, MARK, manifest, mcpServers } from "../install/contents.ts";
import { jsonListEntry } from "../install/json-entry.ts";
import { lastRow } from "../last-row.ts";
import { LONGEST_STOP_S } from "../link.ts";
import { blockers } from "./blockers.ts";
import { claudeCodeTranscript } from "./transcript.ts";
import { HOOK_ABILITIES, translate } from "./translate.ts";

const TOOL_SERVER = "mcp__plugin_tactful_tactful";
const EVENTS = [
  ...["SessionStart", "UserPromptSubmit", "PermissionRequest", "PostToolUse", "PostToolUseFailure"],
  ...["StopFailure", "Interrupt", "PreCompact", "PostCompact", "SessionEnd"],
  ...["SubagentStop", "Elicitation", "ElicitationResult"],
];

export const claudeCode: Host = {
  name: "claude-code",
  title: "Claude Code",
  command: "claude",
  eventNames: HOOK_EVENT_NAMES,
  folder: (env, home) => env.CLAUDE_CONFIG_DIR || join(home, ".claude"),
  nextStep: "It takes effect in new Claude Code sessions.",
  blockers,
  compaction: { command: "/compact", startsAt: (window = 200_000) => window - 33_000 },
  transcript: claudeCodeTranscript,

  plan(folder, address) {
    const plugin = join(folder, "skills", "tactful");
    // biome-ignore lint/suspicious/noTemplateCurlyInString: the shell expands it
    const pid = '"${CLAUDE_PID:-$PPID}"';
    const always = { type: "command", command: hookCommand(address, pid), timeout: 10 };
    const withoutMod = { ...always, command: `[ "$TACTFUL_MOD" = ${pid} ] || ${always.command}` };
    const guard = { type: "command", command: guardCommand(address, pid), timeout: GUARD_TIMEOUT_S };
    const hooks = {
      ...Object.fromEntries(EVENTS.map((event) => [event, [{ hooks: [withoutMod] }]])),
      Stop: [{ hooks: [{ ...withoutMod, timeout: LONGEST_STOP_S }] }],
      PreToolUse: [{ matcher: `${TOOL_SERVER}__.*`, hooks: [always] }, { hooks: [guard] }],
    };
    return {
      ownFolder: plugin,
      files: {
        [join(plugin, ".claude-plugin", "plugin.json")]: manifest(mcpServers(address, { alwaysLoad: true })),
        [join(plugin, "hooks", "hooks.json")]: jsonFile({ description: MARK, modules: ["./mod.js"], hooks }),
        [join(plugin, "hooks", "mod.js")]: adapterBundle("claude-code", address),
      },
      settings: {
        path: join(folder, "settings.json"),
        purpose: "allow Tactful's own tools",
        ...jsonListEntry(["permissions", "allow"], TOOL_SERVER),
      },
    };
  },

  hooks: {
    read(payload) {
      const report = translate(payload);
      // The hook before a tool also runs beside the mod, which can do more.
      if (!report || report.signal.type === "tool.started") return report;
      const details = { ...report.details, contextTokens: contextTokens(payload, report) };
      return { ...report, abilities: HOOK_ABILITIES, details };
    },
    write: (payload, signal, reply) =>
      signal.type === "compacting" ? (reply.guidance ?? "") : hookOutput(payload, signal, reply),
    guard: { write: preToolUseOutput, canAsk },
    outline: {
      boundaries: ["SessionStart", "UserPromptSubmit", "Stop", "StopFailure", "Interrupt", "SessionEnd"],
      marks: {
        '"prompt": *"<task-notification>': { prompt: "<task-notification>" },
        '"background_tasks": *[[] *[{]': { background_tasks: [{}] },
      },
    },
  },
};

/**
 * Under `-p` it has nobody to ask, unless an editor or another program takes its questions. Some versions answer a
 * hook's question with yes while permissions are bypassed.
 */
function canAsk(payload: Fields, pid: string | undefined): boolean {
  const command = launchOf(pid)?.command ?? "";
  const isAlone = /claude.* (-c?p|--print)( |$)/m.test(command) && !command.includes(" --permission-prompt-tool");
  return payload.permission_mode !== "dontAsk" && payload.permission_mode !== "bypassPermissions" && !isAlone;
}

function contextTokens(payload: Fields, { signal }: AgentReport): number | undefined {
  if (signal.type !== "prompt" && signal.type !== "stop") return undefined;
  const row = lastRow(payload.transcript_path, /"usage":|"compact_boundary"/);
  const usage = fields(fields(row.message).usage);
  return total(usage.input_tokens, usage.cache_read_input_tokens, usage.cache_creation_input_tokens);
}
