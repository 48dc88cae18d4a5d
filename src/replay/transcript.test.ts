import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { packagePath } from "../system/self.ts";
import { Transcript } from "./transcript.ts";

const fixture = (name: string) => readFileSync(packagePath("test/fixtures/transcripts", `${name}.jsonl`), "utf8");
const rowsOf = (...rows: object[]) =>
  rows.map((row) => JSON.stringify({ timestamp: "2026-01-05T09:00:00Z", ...row })).join("\n");

async function read(content: string) {
  const folder = mkdtempSync(join(tmpdir(), "transcript-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  writeFileSync(join(folder, "t.jsonl"), content);
  const transcript = new Transcript(join(folder, "t.jsonl"));
  const reports = [];
  for await (const { report } of transcript.reports()) reports.push(report);
  return { reports, story: reports.flatMap(({ signal }) => tell(signal) ?? []), unreadable: transcript.unreadable };
}

function tell(signal) {
  const { type, text, from, steers, reply, failed, ok, files, command, todos, trigger } = signal;
  if (type === "prompt") return `${from ?? (steers ? "steer" : "prompt")}: ${text.split("\n")[0]}`;
  if (type === "stop") return failed ? "failed" : `stop: ${reply}`;
  if (type === "tool.finished") return `${ok ? "ok" : "not ok"}: ${files ?? command ?? `todo ${todos?.type}`}`;
  if (type === "compacting") return `${trigger} compaction`;
  return type === "interrupt" ? type : undefined;
}

describe.each(["claude-code", "codex", "pi"])("%s", (host) => {
  test("one conversation, recorded in each host, reads the same", async () => {
    const { reports, story, unreadable } = await read(fixture(host));
    expect(story).toEqual([
      "prompt: Add a parser",
      "ok: /home/dev/project/parser.js",
      "not ok: ls missing",
      "ok: ls parser.js",
      "stop: The parser is in place.",
      "prompt: Rewrite the lexer",
      "interrupt",
      "prompt: Wait a bit",
      "ok: sleep 4",
      "steer: And keep it short",
      "stop: Waited.",
      "manual compaction",
      "prompt: Thanks",
      "stop: You are welcome.",
      "prompt: Call the broken endpoint",
      "failed",
    ]);
    expect(unreadable.count).toBe(0);
    const stop = reports.find(({ signal }) => signal.type === "stop");
    expect(stop).toMatchObject({ host, cwd: "/home/dev/project", session: expect.stringMatching(/^[\da-f-]{36}$/) });
    expect(stop.details.contextTokens).toBeGreaterThanOrEqual(1200);
  });

  test("a byte-order mark, CRLF and blank lines change nothing", async () => {
    expect(await read(`\ufeff${fixture(host).replaceAll("\n", "\r\n\r\n")}`)).toEqual(await read(fixture(host)));
  });
});

describe("with other hooks at work", () => {
  test("Claude Code: wakes are not the person's, and a continuation is not a turn", async () => {
    const { story } = await read(fixture("claude-code-hooked"));
    expect(story.slice(0, 4)).toEqual(["prompt: one [do:task2]", "ok: todo item", "ok: todo item", "stop: Reply 4."]);
    expect(story.filter((line) => line === "interrupt")).toHaveLength(2);
    expect(story.filter((line) => line.startsWith("host:"))).toHaveLength(3);
    expect(story.join("|")).toContain("prompt: two|stop: Reply 13.|stop: Reply 14.|manual compaction|prompt: three");
  });

  test("Codex: what hooks and the host inject is no prompt", async () => {
    const expected = [
      ...["prompt: one [do:todo2]", "ok: todo list", "stop: Reply 3."],
      ...["prompt: [do:slow1]", "interrupt", "prompt: two", "stop: Reply 6."],
    ];
    expect((await read(fixture("codex-hooked"))).story).toEqual(expected);
    const unmarked = fixture("codex-hooked").replace(/^.*environments\.environment_context.*$/m, "");
    expect((await read(unmarked.replaceAll("content_item_kinds", "other"))).story).toEqual(expected);
  });

  test("pi: an extension's message is a prompt only if it starts a turn", async () => {
    const { story } = await read(fixture("pi-hooked"));
    expect(story.filter((line) => /^(host|steer)/.test(line))).toEqual(["host: CONTINUE_REASON", "host: WAKE_CUSTOM"]);
    expect(story.join("|")).toContain("not ok: sleep 20|interrupt|prompt: [do:err1]|failed|");
  });
});

describe("rows that the recordings lack", () => {
  const user = (content, more = {}) => ({ type: "user", message: { role: "user", content }, ...more });
  const assistant = (block) => ({
    type: "assistant",
    message: { role: "assistant", content: [block], stop_reason: null },
  });
  const says = (text) => assistant({ type: "text", text });

  test("Claude Code: text before a tool call is no stop, and a slash command counts once it is answered", async () => {
    const { story } = await read(
      rowsOf(
        user("<command-name>/model</command-name>"),
        user("<local-command-stdout>Set</local-command-stdout>"),
        user(
          "<command-message>review</command-message><command-name>/review</command-name><command-args>a.ts</command-args>",
        ),
        user("Review the file.", { isMeta: true }),
        says("Let me look."),
        assistant({ type: "tool_use", id: "1", name: "Bash", input: { command: "ls" } }),
        user("A subagent's task", { isSidechain: true }),
        user([{ type: "tool_result", tool_use_id: "1", content: "a.ts" }]),
        says("It is fine."),
      ),
    );
    expect(story).toEqual(["prompt: /review a.ts", "ok: ls", "stop: It is fine."]);
  });

  test("Codex: each form of command and patch, and a command that outlasts its call", async () => {
    const item = (payload) => ({ type: "response_item", payload });
    const call = (name, input, output) => [
      item({ type: "function_call", call_id: name, name, arguments: JSON.stringify(input) }),
      item({ type: "function_call_output", call_id: name, output }),
    ];
    const { story } = await read(
      rowsOf(
        ...call("shell", { command: ["bash", "-lc", "make"] }, '{"output":"","metadata":{"exit_code":0}}'),
        ...call("shell_command", { command: "make all" }, "Exit code: 2\nOutput:\nExit code: 0"),
        ...call("exec_command", { cmd: "npm test" }, "Process running with session ID 4"),
        item({ type: "custom_tool_call", call_id: "p", name: "apply_patch", input: "*** Update File: a.ts" }),
        item({ type: "custom_tool_call_output", call_id: "p", output: "Exit code: 0" }),
        {
          type: "event_msg",
          payload: { type: "item_completed", item: { type: "CommandExecution", id: "exec_command", exit_code: 0 } },
        },
      ),
    );
    expect(story).toEqual(["ok: make", "not ok: make all", "ok: a.ts", "ok: npm test"]);
  });

  test("pi: an error that is retried does not end the turn", async () => {
    const message = (role, text, stopReason?) => ({ type: "message", message: { role, content: text, stopReason } });
    const rows = rowsOf(
      message("user", "Go"),
      message("assistant", "", "error"),
      message("assistant", "Done.", "stop"),
    );
    expect((await read(rows)).story).toEqual(["prompt: Go", "stop: Done."]);
  });

  test("unreadable rows are counted with their lines, and the rest is read", async () => {
    const bad = ["[1]", rowsOf({ type: "user" }), "x".repeat(33 * 1024 * 1024), ...Array(30).fill('{"type":"us')];
    const { story, unreadable } = await read([rowsOf(user("Go")), "", ...bad, rowsOf(says("Done."))].join("\n"));
    expect(story).toEqual(["prompt: Go", "stop: Done."]);
    expect(unreadable.count).toBe(33);
    expect(unreadable.first).toHaveLength(20);
    expect(unreadable.first.slice(0, 4)).toEqual([
      { line: 3, reason: "it is not an object with a type" },
      { line: 4, reason: "its message has no content" },
      { line: 5, reason: "it is over the limit of 32 MB" },
      { line: 6, reason: "it is not valid JSON" },
    ]);
  });

  test("another kind of file is refused, without being read to its end", async () => {
    await expect(read("\n")).rejects.toThrow("is empty");
    await expect(read("log line\n".repeat(1000) + rowsOf(user("Go")))).rejects.toThrow(
      "not a transcript of Claude Code, Codex, or pi",
    );
  });
});
