import { existsSync } from "node:fs";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { StandInAgent } from "../../../../test/support/forge-agent.ts";
import { isAlive } from "../../../system/processes.ts";
import { NeedsPerson } from "../jobs/run.ts";
import { forgeSettings } from "../settings.ts";
import { runAgent } from "./agent.ts";

function setUp(script = {}, settings = {}) {
  const agent = new StandInAgent();
  onTestFinished(() => agent.remove());
  agent.script(script);
  const timers = [];
  const clock = { after: (_, callback) => timers.push(callback) && (() => {}) };
  const argv = script.steps ? { acp: [...agent.command, "acp"] } : { command: agent.command };
  const means = {
    settings: forgeSettings.schema.parse({ ...argv, ...settings }),
    clock,
    signal: new AbortController().signal,
  };
  return { agent, timers, run: () => runAgent(means, "The prompt") };
}

const say = (text, more = {}) => ({ sessionUpdate: "agent_message_chunk", content: { type: "text", text }, ...more });
const tool = (kind, more = {}) => ({
  sessionUpdate: "tool_call",
  toolCallId: "t",
  title: "t",
  kind,
  status: "completed",
  ...more,
});

describe.each([
  ["a command", { reply: "Hello." }],
  ["ACP", { steps: [say("Hel"), say("lo.")] }],
])("%s", (_, script) => {
  test("runs in an empty folder that is then removed, and inherits no secrets", async () => {
    vi.stubEnv("TACTFUL_FORGE_TOKEN", "secret");
    onTestFinished(() => vi.unstubAllEnvs());
    const { agent, run } = setUp(script, { env: { MODEL_KEY: "given" } });
    expect(await run()).toBe("Hello.");
    const [seen] = agent.runs;
    expect(seen).toMatchObject({ prompt: "The prompt", files: [], env: { MODEL_KEY: "given", TACTFUL_OFF: "1" } });
    expect(seen.env).not.toHaveProperty("TACTFUL_FORGE_TOKEN");
    expect(existsSync(seen.cwd)).toBe(false);
  });

  test("is killed when its time is up", async () => {
    const { agent, run, timers } = setUp(script);
    agent.hold();
    const running = run();
    await expect.poll(() => agent.runs).toHaveLength(1);
    timers[0]();
    await expect(running).rejects.toThrow("took more than 10m");
    await expect.poll(() => isAlive(agent.runs[0].pid)).toBe(false);
  });

  test("that crashes fails", async () => {
    await expect(setUp({ ...script, complaint: "Not signed in" }).run()).rejects.toThrow("failed");
  });
});

test("a missing program is for the person to fix", async () => {
  for (const key of ["acp", "command"]) {
    await expect(setUp({}, { [key]: ["/no/such/agent"] }).run()).rejects.toThrow(NeedsPerson);
  }
});

describe("over ACP", () => {
  test("tools are denied unless their kind is allowed, and never allowed for good", async () => {
    const script = { steps: [{ ask: "execute" }] };
    expect(await setUp(script).run()).toBe("reject_once");
    expect(await setUp(script, { allow_tools: ["read"] }).run()).toBe("reject_once");
    expect(await setUp(script, { allow_tools: ["execute"] }).run()).toBe("allow_once");
  });

  test("an agent that gives up when denied is reported", async () => {
    await expect(setUp({ steps: [{ ask: "edit", silent: true }] }).run()).rejects.toThrow("allow_tools");
  });

  test("an agent that uses a tool without asking is stopped, unless it only read its scratch folder", async () => {
    const using = (call, settings) => setUp({ steps: [call, say("Done.")] }, settings).run();
    await expect(using(tool("execute"))).rejects.toThrow("without asking");
    await expect(using(tool("read", { locations: [{ path: "../other" }] }))).rejects.toThrow("without asking");
    expect(await using(tool("read", { locations: [{ path: "." }] }))).toBe("Done.");
    expect(await using(tool("execute"), { allow_tools: ["execute"] })).toBe("Done.");
  });

  test.each(["failed", "in_progress"])(
    "a command that it did not ask about is caught when it ends %s",
    async (status) => {
      const steps = [
        tool("execute", { status: "pending" }),
        { sessionUpdate: "tool_call_update", toolCallId: "t", status },
      ];
      await expect(setUp({ steps: [...steps, say("Done.")] }).run()).rejects.toThrow("without asking");
    },
  );

  test("a denied command may fail, but not complete", async () => {
    const ending = (status) =>
      setUp({ steps: [{ ask: "execute" }, tool("execute", { toolCallId: "call", status }), say("Done.")] }).run();
    expect(await ending("failed")).toBe("Done.");
    await expect(ending("completed")).rejects.toThrow("it was stopped");
  });

  test.each(["max_tokens", "refusal", "max_turn_requests"])(
    "a reply that ends in %s is not taken",
    async (stopReason) => {
      const running = setUp({ steps: [say("The first half")], stopReason }).run();
      await expect(running).rejects.toThrow(NeedsPerson);
      await expect(running).rejects.toThrow(stopReason);
    },
  );

  test.each([
    ["remarks before a tool", [say("Let me think."), tool("think"), say("Answer")]],
    [
      "notices around a message",
      [say("Warning"), say("Ans", { messageId: "m" }), say("wer", { messageId: "m" }), say("Bye")],
    ],
    ["a banner and a tagged notice", [say("v1\n---\n"), say("Note", { _meta: { notify: {} } }), say("Answer")]],
  ])("the reply leaves out %s", async (_, steps) => {
    expect(await setUp({ steps, sessionInfo: { startup: "v1\n---\n" } }).run()).toBe("Answer");
  });
});
