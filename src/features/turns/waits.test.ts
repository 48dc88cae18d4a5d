import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { recorded } from "../../../test/fixtures/hosts/index.ts";
import { stateOf } from "../../core/conversation.ts";
import { defineRule } from "../../core/rule.ts";
import { hostNamed } from "../../hosts/index.ts";
import { stage } from "./stage.test-support.ts";

const carryOn = defineRule({
  name: "more",
  on: "turn.ended",
  to: "agent",
  moment: "continue",
  on_interrupt: "skip",
  check: () => ({ text: "Carry on" }),
});

/** An agent in its first turn, to which payloads that a real host sent can be played. */
async function scene(host = "claude-code", options = {}) {
  const staged = await stage(options, { host });
  const { timeline, agent } = staged;
  const conversation = () => timeline.engine.agents.get(agent.id);
  return {
    ...staged,
    conversation,
    async hook(name, changes = {}) {
      const report = hostNamed(host).hooks.read(recorded(host, name, changes));
      return report && agent.report(report.signal, { subagent: report.subagent });
    },
    state: () => stateOf(conversation(), timeline.clock.now()),
    waits: () => timeline.engine.run({ origin: "person" }, ({ service }) => service("waits").of(conversation())),
    inbox: () => timeline.inbox().map(({ text }) => text),
    loud: () => timeline.told.filter(({ how }) => how === "interrupt").map(({ text }) => text),
  };
}

const bash = (command) => ({ tool_input: { command } });
const OPTIONS = /Which database\?\s1\. Postgres: A server\s2\. SQLite: A file$/;

describe("a request for permission", () => {
  test("ends with its own call, and not with another's or a subagent's", async () => {
    const { hook, state, inbox, waits } = await scene();
    await hook("PermissionRequest.Bash");
    await hook("PostToolUse.Bash.approved", { agent_id: "helper" });
    await hook("PostToolUse.Bash.approved", { ...bash("ls"), tool_use_id: "other" });
    expect(state()).toBe("waiting");
    expect(inbox()).toEqual([
      "claude-code:alpha awaits your permission to use Bash (answer at its terminal): sleep 1; touch made",
    ]);
    await hook("PostToolUse.Bash.approved");
    expect([state(), inbox(), await waits()]).toEqual(["working", [], []]);
  });

  test("of a subagent outlasts its parent's calls and turn, and ends with the subagent", async () => {
    const { agent, hook, state, inbox, waits } = await scene();
    await hook("PermissionRequest.Bash", { agent_id: "helper" });
    await hook("PermissionRequest.Bash");
    expect(await waits()).toHaveLength(2);
    await hook("PostToolUse.Bash.approved");
    await agent.stop();
    await agent.prompt("<task-notification>", { from: "host" });
    await agent.stop();
    expect([state(), inbox()]).toEqual(["waiting", [expect.stringMatching(/^A subagent of claude-code:alpha awaits/)]]);
    await hook("SubagentStop.compaction", { agent_id: "helper", agent_type: "Explore" });
    expect([state(), inbox()]).toEqual(["idle", []]);
  });

  test("ends alone when the host names it as settled, and with all others on Esc", async () => {
    const { agent, waits } = await scene();
    for (const request of ["a", "b"]) await agent.report({ type: "permission", tool: "Bash", request });
    await agent.report({ type: "settled", request: "a" });
    expect(await waits()).toMatchObject([{ request: "b" }]);
    await agent.interrupt();
    expect(await waits()).toEqual([]);
  });

  test("keeps its words masked, out of the conversation, and only until they are forgotten", async () => {
    const { timeline, hook, waits, conversation } = await scene();
    await hook("PermissionRequest.Bash", bash("mysql -pS3cretPw9 shop"));
    await hook("PermissionRequest.Bash", bash(`echo ${"long ".repeat(500)}`));
    expect(await waits()).toMatchObject([
      { text: "mysql -p[secret] shop", masked: true, cut: false },
      { masked: false, cut: true },
    ]);
    expect(JSON.stringify([conversation(), timeline.events.map(({ data }) => data)])).not.toMatch(/mysql|long/);
    await timeline.engine.forget();
    expect((await waits()).map(({ text }) => text)).toEqual([undefined, undefined]);
  });

  test.each([
    ["auto_review", 0],
    ["user", 1],
  ])("that Codex leaves to the reviewer %s gives %i entries, however long the turn", async (reviewer, count) => {
    const folder = mkdtempSync(join(tmpdir(), "rollout-"));
    onTestFinished(() => rmSync(folder, { recursive: true }));
    const rows = [{ type: "turn_context", payload: { approvals_reviewer: reviewer } }, { filler: "x".repeat(600_000) }];
    writeFileSync(join(folder, "rows"), rows.map((row) => JSON.stringify(row)).join("\n"));
    const { hook, inbox } = await scene("codex");
    await hook("PermissionRequest.Bash", { transcript_path: join(folder, "rows") });
    expect(inbox()).toHaveLength(count);
  });
});

describe("a dialog", () => {
  test("is a wait with its question and options, until it is answered", async () => {
    const { hook, inbox, waits } = await scene();
    await hook("PermissionRequest.AskUserQuestion");
    expect(await waits()).toMatchObject([{ kind: "dialog", text: expect.stringMatching(OPTIONS) }]);
    expect(inbox()).toEqual([expect.stringMatching(OPTIONS)]);
    await hook("PostToolUse.AskUserQuestion");
    expect(inbox()).toEqual([]);
  });

  test("of Codex's ends with the next call, since a refused one reports no end", async () => {
    const { hook, inbox } = await scene("codex");
    await hook("PreToolUse.request_user_input");
    expect(inbox()).toEqual([expect.stringMatching(OPTIONS)]);
    await hook("PostToolUse.update_plan");
    expect(inbox()).toEqual([]);
  });

  test("shows a plan that is to be approved, and an MCP server's form", async () => {
    const { hook, waits } = await scene();
    const form = { mcp_server_name: "deploy", elicitation_id: "e1", message: "Where to?" };
    const requested_schema = { properties: { stage: { enum: ["test", "live"] } } };
    await hook("PermissionRequest.Bash", { tool_name: "ExitPlanMode", tool_input: { plan: "Split the lexer." } });
    await hook("Stop", { ...form, hook_event_name: "Elicitation", requested_schema });
    expect((await waits()).map(({ text }) => text)).toEqual([
      "Do you approve its plan?\nSplit the lexer.",
      "deploy: Where to?\nstage\n1. test\n2. live",
    ]);
    await hook("Stop", { ...form, hook_event_name: "ElicitationResult" });
    expect(await waits()).toMatchObject([{ tool: "ExitPlanMode" }]);
  });
});

describe("a question", () => {
  test.each([
    ["Awaiting your approval before I run it.", "waiting", 1],
    ["Done. Want me to also update the docs?", "idle", 0],
  ])("in the ending %j leaves the agent %s, until the next prompt", async (reply, expected, count) => {
    const { timeline, agent, state, waits } = await scene();
    await agent.stop(reply);
    await timeline.restart();
    expect([state(), (await waits()).length]).toEqual([expected, count]);
    await timeline.engine.forget();
    await agent.turn();
    expect([state(), await waits()]).toEqual(["idle", []]);
  });

  test("asked with the tool is a wait until it is answered", async () => {
    const { agent, state, waits, answer } = await scene();
    await agent.call("ask", { question: "Which port?" });
    expect([state(), await waits()]).toMatchObject(["working", [{ id: "q1", kind: "question", text: "Which port?" }]]);
    await agent.stop();
    expect(state()).toBe("waiting");
    await answer("80");
    expect(await waits()).toEqual([]);
  });
});

describe("work after a stop", () => {
  test.each([
    ["PermissionRequest.Bash", "waiting"],
    ["PostToolUse.Bash.approved", "working"],
  ])("%s reopens the turn, and takes back what was said of its end", async (name, expected) => {
    const { timeline, hook, state, inbox } = await scene();
    await timeline.advance("5m");
    await hook("Stop");
    await hook(name);
    expect(state()).toBe(expected);
    expect(inbox().join()).not.toContain("finished");
    await hook("Stop.active", { last_assistant_message: "Awaiting your approval before I run it." });
    expect(inbox()).toEqual([expect.stringContaining("asks: Awaiting your approval")]);
  });

  test("a second reply is a new ending, and the same reply again is none", async () => {
    const { timeline, hook, state } = await scene();
    await hook("Stop", { last_assistant_message: "Awaiting your approval before I run it." });
    for (let count = 0; count < 2; count++) await hook("Stop.active", { last_assistant_message: "I ran it." });
    expect(state()).toBe("idle");
    expect(timeline.events.filter(({ kind }) => kind === "turn.ended")).toHaveLength(2);
  });
});

describe("background work", () => {
  test("puts off the one word of a finish until the job's end", async () => {
    const { timeline, agent, hook, loud } = await scene();
    await timeline.advance("2m");
    await hook("Stop", { background_tasks: [{ id: "a", type: "subagent", status: "running" }] });
    await timeline.advance("8m");
    await agent.prompt("<task-notification>", { from: "host" });
    await hook("Stop");
    expect(loud()).toEqual(["claude-code:alpha finished after 10m."]);
  });

  test("of a Codex subagent, which wakes nobody, ends the job when it stops", async () => {
    const { timeline, hook, loud } = await scene("codex");
    await hook("UserPromptSubmit.subagent", { agent_id: "helper" });
    await timeline.advance("2m");
    await hook("Stop");
    await timeline.advance("8m");
    for (let count = 0; count < 2; count++) await hook("SubagentStop", { agent_id: "helper" });
    expect(loud()).toEqual(["codex:alpha finished after 10m."]);
  });

  test.each([
    [["npm run dev"], true],
    [["make"], false],
    [["npm run dev", "cargo build"], false],
  ])("%j lets a turn be continued: %s", async (commands, isContinued) => {
    const { hook } = await scene("claude-code", { rules: [carryOn] });
    const [task] = recorded("claude-code", "Stop.background").background_tasks;
    const reply = await hook("Stop.background", {
      background_tasks: commands.map((command) => ({ ...task, command })),
    });
    expect(reply.message !== undefined).toBe(isContinued);
  });
});

test("a usage limit is named, with its reset", async () => {
  const { timeline, hook, inbox, conversation } = await scene();
  await hook("StopFailure", {
    error: "rate_limit",
    last_assistant_message: "You've hit your limit · resets 3pm (UTC)",
  });
  const resetsAt = new Date(timeline.clock.now()).setUTCHours(15, 0, 0, 0);
  expect(conversation().turn.failure).toEqual({ cause: "usage", resetsAt });
  expect(inbox()).toEqual([expect.stringContaining("has reached its usage limit, which resets in 6h")]);
});

test("Codex's title job is no conversation, but a run without a transcript is one once it works", async () => {
  const { timeline } = await scene();
  const play = (name) => {
    const report = hostNamed("codex").hooks.read(recorded("codex", name, { session_id: "s", transcript_path: null }));
    return timeline.step(timeline.engine.agents.report(report));
  };
  for (const name of ["SessionStart.startup", "UserPromptSubmit", "Stop"]) await play(name);
  expect(timeline.engine.agents.get("codex:s")).toBeUndefined();
  for (const name of ["PostToolUse.update_plan", "SessionEnd"]) await play(name);
  expect(timeline.engine.agents.get("codex:s")?.endedAt).toBeDefined();
});
