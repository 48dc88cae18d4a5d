import { expect, test } from "vitest";
import { play } from "../../test/support/timeline.ts";
import { toolCallOf } from "../core/tool-call.ts";
import { reportSchema } from "../daemon/agents/schemas.ts";
import { hostNamed } from "./index.ts";
import * as opencode from "./opencode/translate.ts";
import * as pi from "./pi/translate.ts";

const hooks =
  (host, ...events) =>
  (tool_name, tool_input) =>
    events.map(
      (hook_event_name) =>
        hostNamed(host).hooks.read({ session_id: "s", hook_event_name, tool_name, tool_input }).signal,
    );

/** Each signal in which a host tells of a call. */
const SIGNALS = {
  claude: hooks("claude-code", "PreToolUse", "PermissionRequest", "PostToolUse", "PostToolUseFailure"),
  codex: hooks("codex", "PreToolUse", "PermissionRequest", "PostToolUse"),
  gemini: hooks("gemini", "BeforeTool", "AfterTool"),
  opencode: (tool, input) => [
    { type: "tool.started", ...opencode.callOf(tool, "c", input) },
    opencode.toolSignal({ tool, state: { status: "completed", input } }),
  ],
  pi: (toolName, input) => [
    { type: "tool.started", ...pi.callOf({ toolName, input }) },
    pi.toolSignal({ toolName, input }),
  ],
};

const command = "cat a > b";
const shell = {
  kind: "shell",
  line: command,
  commands: [{ program: "cat" }],
  paths: ["/p/b", "/p/a"],
  writes: ["/p/b"],
};
const edit = { kind: "edit", paths: ["/p/a"], writes: ["/p/a"], text: "new" };
const read = { kind: "read", paths: ["/p/a"], writes: [] };
const url = "https://example.com/a";
const patch = "*** Begin Patch\n*** Update File: a\n@@\n-old\n+new\n*** End Patch";

test.each([
  ["claude", "Bash", { command }, shell],
  ["codex", "Bash", { command }, shell],
  ["gemini", "run_shell_command", { command }, shell],
  ["opencode", "bash", { command }, shell],
  ["pi", "bash", { command }, shell],
  ["gemini", "run_shell_command", { command, dir_path: "web" }, { writes: ["/p/web/b"] }],
  ["opencode", "bash", { command, workdir: "/q" }, { writes: ["/q/b"] }],
  ["claude", "Edit", { file_path: "/p/a", old_string: "old", new_string: "new" }, edit],
  ["claude", "Write", { file_path: "/p/x/../a", content: "new" }, edit],
  ["codex", "apply_patch", { command: patch }, edit],
  ["gemini", "replace", { file_path: "a", old_string: "old", new_string: "new" }, edit],
  ["opencode", "edit", { filePath: "/p/a", oldString: "old", newString: "new" }, edit],
  ["opencode", "apply_patch", { patchText: patch }, edit],
  ["pi", "edit", { path: "@a", edits: [{ oldText: "old", newText: "new" }] }, edit],
  ["claude", "Read", { file_path: "/p/a" }, read],
  ["gemini", "read_many_files", { include: ["a"] }, read],
  ["opencode", "read", { filePath: "/p/a" }, read],
  ["pi", "read", { path: "a" }, read],
  ["claude", "WebFetch", { url }, { kind: "fetch", url }],
  ["gemini", "web_fetch", { prompt: `Sum up ${url}` }, { kind: "fetch", url }],
  ["claude", "Agent", {}, { kind: "agent" }],
  ["codex", "spawn_agent", {}, { kind: "agent" }],
  ["opencode", "task", {}, { kind: "agent" }],
  ["claude", "mcp__db__query", { command }, { kind: "mcp", commands: [] }],
  ["gemini", "mcp_db_query", {}, { kind: "mcp" }],
  ["opencode", "db_query", {}, { kind: "mcp" }],
  ["codex", "update_plan", {}, { kind: "other" }],
])("%s: %s %j has one shape in every signal", (host, name, input, shape) => {
  for (const signal of SIGNALS[host](name, input)) {
    const received = reportSchema.parse({ host, session: "s", signal }).signal;
    expect(toolCallOf(received, "/p")).toMatchObject({ name, ...shape });
  }
});

test("a command that was cut short has not failed", () => {
  const failure = { session_id: "s", hook_event_name: "PostToolUseFailure", tool_name: "Bash" };
  const claude = (error) => hostNamed("claude-code").hooks.read({ ...failure, error }).signal.exit;
  const inPi = (content) => pi.toolSignal({ toolName: "bash", isError: true, content }).exit;
  expect([claude("Exit code 143\nCommand timed out after 2m 0s"), inPi("...\n\nCommand aborted")]).toEqual([
    "unknown",
    "unknown",
  ]);
  expect([claude("Exit code 1"), inPi("Command exited with code 1")]).toEqual([undefined, undefined]);
});

test("reads the call from Gemini CLI's dialog", () => {
  const payload = { session_id: "s", hook_event_name: "Notification", notification_type: "ToolPermission" };
  const { signal } = hostNamed("gemini").hooks.read({ ...payload, details: { type: "exec", command } });
  expect(toolCallOf(signal, "/p")).toMatchObject(shell);
});

test("a line that changed the agent's folder is read from where it began", async () => {
  const timeline = await play({});
  const agent = timeline.agent({ cwd: "/p" });
  await agent.prompt();
  await agent.report({ type: "tool.finished", tool: "Bash", ok: true, command: "cd web; touch a" }, { cwd: "/p/web" });
  expect(timeline.events.find(({ kind }) => kind === "tool.finished").content.call.writes).toEqual(["/p/web/a"]);
});

test("rules get the call with the event, also from a report that names no kind", async () => {
  const timeline = await play({});
  const agent = timeline.agent({ cwd: "/p" });
  await agent.prompt();
  await agent.report({ type: "permission", tool: "Bash", command });
  await agent.tool("Bash", { command });
  await agent.tool("Edit", { files: ["a"], text: "new" });
  await agent.tool("Bash", { command, ok: false, exit: "pending" });
  expect(timeline.events.filter(({ content }) => content.call)).toMatchObject([
    { kind: "wait.began", data: { tool: "Bash", kind: "permission" }, content: { call: shell } },
    { kind: "permission.requested", data: { tool: "Bash", kind: "shell" }, content: { call: shell } },
    { kind: "tool.finished", data: { kind: "shell" }, content: { call: shell, command } },
    { kind: "tool.finished", data: { kind: "edit" }, content: { call: edit } },
    { kind: "tool.finished", data: { exit: "pending" }, content: { call: shell, command: undefined } },
  ]);
});
