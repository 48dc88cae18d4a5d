import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, onTestFinished, test } from "vitest";
import { recorded } from "../../test/fixtures/hosts/index.ts";
import { hostNamed } from "./index.ts";
import { ownTool, tmuxPane } from "./signals.ts";

const read = (host, name, changes = {}) => hostNamed(host).hooks.read(recorded(host, name, changes));

function transcript(...rows) {
  const folder = mkdtempSync(join(tmpdir(), "transcript-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  writeFileSync(join(folder, "rows.jsonl"), rows.map((row) => `${JSON.stringify(row)}\n`).join(""));
  return join(folder, "rows.jsonl");
}

const writeTests = { type: "list", items: [{ text: "Write tests", status: "in_progress" }] };

test.each([
  ["claude-code", "SessionStart.resume", { type: "started", source: "resume" }],
  ["claude-code", "UserPromptSubmit.task-notification", { type: "prompt", from: "host" }],
  ["claude-code", "Stop", { type: "stop", reply: "Reply 3.", continued: false, backgroundWork: false }],
  ["claude-code", "Stop.active", { type: "stop", continued: true }],
  ["claude-code", "StopFailure", { type: "stop", failed: true }],
  ["claude-code", "Interrupt", { type: "interrupt" }],
  ["claude-code", "PreCompact", { type: "compacting", trigger: "manual" }],
  ["claude-code", "PostCompact", { type: "compacted" }],
  ["claude-code", "SessionEnd", { type: "ended" }],
  ["claude-code", "PostToolUse.TodoWrite", { todos: writeTests }],
  [
    "claude-code",
    "PostToolUse.TaskCreate",
    { todos: { type: "item", id: "1", text: "Write tests", status: "pending" } },
  ],
  ["claude-code", "PostToolUse.TaskUpdate", { todos: { type: "item", id: "1", status: "completed" } }],
  ["codex", "UserPromptSubmit", { type: "prompt", text: "one [do:todo2]" }],
  ["codex", "Stop.active", { type: "stop", continued: true }],
  ["codex", "Interrupt", { type: "interrupt" }],
  [
    "codex",
    "PostToolUse.update_plan",
    { todos: { items: [...writeTests.items, { text: "Ship", status: "pending" }] } },
  ],
  ["gemini", "BeforeAgent", { type: "prompt", text: "hello [do:todo]" }],
  ["gemini", "AfterAgent", { type: "stop", reply: "Reply 2." }],
  ["gemini", "AfterAgent.active", { type: "stop", continued: true }],
  ["gemini", "AfterAgent.api-error", { type: "stop", failed: true }],
  ["gemini", "AfterTool.write_todos", { todos: writeTests }],
  ["gemini", "Notification", { type: "permission" }],
])("%s: reads %s", (host, name, signal) => {
  expect(read(host, name)).toMatchObject({ host, cwd: "/home/dev/project", signal });
});

test.each([
  ["claude-code", "PostToolBatch"],
  ["claude-code", "SubagentStop.compaction"],
  ["gemini", "PreCompress"],
])("%s: passes over %s", (host, name) => {
  expect(read(host, name)).toBeUndefined();
});

test("tells a typed prompt from a host's and a subagent's", () => {
  expect(read("claude-code", "UserPromptSubmit").signal).toEqual({ type: "prompt", text: "hello [do:task]" });
  expect(read("claude-code", "UserPromptSubmit", { source: "loop_wakeup" }).signal.from).toBe("host");
  expect(read("codex", "UserPromptSubmit").subagent).toBeUndefined();
  expect(read("codex", "UserPromptSubmit.subagent").subagent).toBeDefined();
});

test("notes plan mode and background work", () => {
  expect(read("claude-code", "Stop").details.planMode).toBe(false);
  const report = read("claude-code", "Stop", { permission_mode: "plan", background_tasks: [{ id: "a" }] });
  expect(report).toMatchObject({ details: { planMode: true }, signal: { backgroundWork: true } });
});

test("finds Codex's plan mode in its transcript, and says nothing where that does not tell", () => {
  const started = (collaboration_mode_kind) => ({ payload: { type: "task_started", collaboration_mode_kind } });
  const planMode = (name, ...rows) => read("codex", name, { transcript_path: transcript(...rows) }).details.planMode;
  expect(planMode("UserPromptSubmit", started("default"), started("plan"))).toBe(true);
  expect(planMode("Stop", started("plan"), started("default"))).toBe(false);
  expect(planMode("Stop")).toBeUndefined();
  expect(planMode("PostToolUse.update_plan")).toBeUndefined();
});

describe("a tool's result", () => {
  const claude = (tool_name, tool_input, changes = {}) =>
    read("claude-code", "PostToolUse.TodoWrite", { tool_name, tool_input, ...changes }).signal;
  const codex = (tool_name, command, changes = {}) =>
    read("codex", "PostToolUse.update_plan", { tool_name, tool_input: { command }, ...changes }).signal;
  const gemini = (llmContent) =>
    read("gemini", "AfterTool.write_todos", {
      tool_name: "run_shell_command",
      tool_input: { command: "make" },
      tool_response: { llmContent },
    }).signal;
  const failure = { hook_event_name: "PostToolUseFailure", error: "Exit code 1" };

  test("names the files written, and says if the edit failed", () => {
    expect(claude("Edit", { file_path: "/a.ts" }).files).toEqual(["/a.ts"]);
    expect(claude("Edit", { file_path: "/a.ts" }, failure)).toMatchObject({ ok: false, files: ["/a.ts"] });
    expect(claude("Read", { file_path: "/a.ts" }).files).toBeUndefined();
    const patch =
      "*** Begin Patch\r\n*** Update File: a.ts\r\n*** Move to: b.ts\n+*** Add File: no\n*** Delete File: c";
    expect(codex("apply_patch", patch).files).toEqual(["a.ts", "b.ts", "c"]);
    expect(codex("apply_patch", patch, { tool_response: "Exit code: 1" }).ok).toBe(false);
  });

  test("takes no context after Esc", () => {
    expect(claude("Bash", {}, failure).takesContext).toBe(true);
    expect(claude("Bash", {}, { ...failure, is_interrupt: true }).takesContext).toBe(false);
  });

  test("tells a command that still runs from one that failed", () => {
    const inClaude = claude("Bash", { command: "npm test" }, { tool_response: { backgroundTaskId: "b1" } });
    for (const signal of [inClaude, gemini("Command moved to background (PID: 7).")]) {
      expect(signal).toMatchObject({ ok: false, exit: "pending" });
    }
    expect(gemini("Exit Code: 2").exit).toBeUndefined();
  });

  test("is a success only for a command that has exited with 0", () => {
    expect(claude("Bash", { command: "npm test" })).toMatchObject({ ok: true, command: "npm test" });
    expect(claude("Bash", { command: "npm test" }, failure).ok).toBe(false);
    const excused = { tool_response: { returnCodeInterpretation: "No matches found" } };
    expect(claude("Bash", { command: "npm test && grep x y" }, excused).ok).toBe(false);
    expect(gemini("Output: fine").ok).toBe(true);
    expect(gemini("Output: no\nExit Code: 2").ok).toBe(false);

    const ran = (id, exit_code) => ({ type: "event_msg", payload: { item: { id, exit_code } } });
    const transcript_path = transcript(ran("good", 0), ran("bad", 1));
    const outcomes = ["good", "bad", "unknown"].map(
      (id) => codex("Bash", "make", { transcript_path, tool_use_id: id }).ok,
    );
    expect(outcomes).toEqual([true, false, false]);
  });
});

test("takes the size of the context from the transcript, but not from before a compaction", () => {
  const reply = { message: { usage: { input_tokens: 10, cache_read_input_tokens: 5000 } } };
  const tokens = (...rows) =>
    read("claude-code", "Stop", { transcript_path: transcript(...rows) }).details.contextTokens;
  expect(tokens(reply, { type: "user" })).toBe(5010);
  expect(tokens(reply, { subtype: "compact_boundary" })).toBeUndefined();
});

test("answers in the host's own words", () => {
  const answer = (host, name, reply) =>
    hostNamed(host).hooks.write(recorded(host, name), read(host, name).signal, reply);
  expect(answer("codex", "Stop", {})).toBe("");
  expect(JSON.parse(answer("codex", "Stop", { display: "D" }))).toEqual({ systemMessage: "D" });
  expect(JSON.parse(answer("claude-code", "Stop", { message: "M" }))).toEqual({ decision: "block", reason: "M" });
  expect(JSON.parse(answer("gemini", "BeforeAgent", { message: "M", display: "D" }))).toEqual({
    hookSpecificOutput: { hookEventName: "BeforeAgent", additionalContext: "M" },
    systemMessage: "D",
  });
  expect(answer("claude-code", "PreCompact", { guidance: "G" })).toBe("G");
});

test.each([
  ["claude-code", "PostToolUse.TaskCreate"],
  ["claude-code", "Stop"],
  ["codex", "PostToolUse.update_plan"],
  ["gemini", "AfterTool.write_todos"],
])("%s: no field of %s can make the reader throw", (host, name) => {
  const changes = fc.dictionary(fc.constantFrom(...Object.keys(recorded(host, name))), fc.jsonValue(), { maxKeys: 3 });
  const reads = fc.property(changes, (changed) => [undefined, host].includes(read(host, name, changed)?.host));
  fc.assert(reads, { seed: 1, numRuns: 200 });
});

test("knows its own tools by each host's prefix, and no other server's", () => {
  const ours = ["mcp__plugin_tactful_tactful__topic_shift", "mcp__tactful__topic_shift", "mcp_tactful_topic_shift"];
  expect(ours.map(ownTool)).toEqual(["topic_shift", "topic_shift", "topic_shift"]);
  expect(["mcp__other__timer", "mcp__tactfully__timer", "Bash"].map(ownTool)).toEqual([
    undefined,
    undefined,
    undefined,
  ]);
});

test("reads a tmux socket that has a comma in its path", () => {
  expect(tmuxPane("/tmp/a,b/default,412,0", "%3")).toEqual({ socket: "/tmp/a,b/default", pane: "%3" });
  expect(tmuxPane("", "")).toBeUndefined();
});
