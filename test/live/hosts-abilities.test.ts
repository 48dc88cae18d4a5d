import { existsSync, readFileSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { expect, test } from "vitest";
import { Lab } from "./support/index.ts";
import { onCue, setUp, toAgent } from "./support/scenario.ts";

test.each([
  ["claude-code", { tool: "TaskCreate", input: { subject: "Write tests", description: "For the parser" } }],
  ["codex", { tool: "update_plan", input: { plan: [{ step: "Write tests", status: "in_progress" }] } }],
  [
    "opencode",
    { tool: "todowrite", input: { todos: [{ content: "Write tests", status: "in_progress", priority: "high" }] } },
  ],
  ["gemini", { tool: "write_todos", input: { todos: [{ description: "Write tests", status: "in_progress" }] } }],
] as const)("%s has its own todo list mirrored, and says when it awaits permission", async (host, todoCall) => {
  const { lab, model, agent, conversations } = await setUp(host);
  agent.env.CLAUDE_CODE_ENABLE_TODO_TOOLS = "1";
  const risky = agent.askingPermission("touch made");
  model.when("first job", todoCall, { tool: "note", input: { text: "Look at the lexer" } }, risky);
  await (await agent.open()).type("first job");

  await expect.poll(() => model.turns).toHaveLength(3);
  await expect.poll(conversations).toMatchObject([{ state: "waiting" }]);
  expect(JSON.parse(await lab.tactful("todo", "list", "--json"))).toMatchObject([{ text: "Write tests" }]);
});

test.each(["claude-code", "pi", "opencode"] as const)(
  "%s takes guidance for a summary that it makes itself",
  async (host) => {
    const { model, agent, say } = await setUp(host, {
      "guide.ts": `import { defineRule } from "tactful";
      export default defineRule({ on: "context.compacting", to: "agent", on_interrupt: "deliver",
        check: () => ({ outlet: "guidance", text: "Keep the lexer." }) });`,
    });
    const terminal = await agent.open();
    await say(terminal, "first job");
    await say(terminal, "second job with enough words in it to be worth a summary of its own");
    await terminal.type("/compact");
    await expect.poll(() => model.summaries[0]?.text).toContain("Keep the lexer.");
  },
);

test.each([
  ["claude-code", { tool: "Agent", input: { description: "Look", prompt: "look around", run_in_background: false } }],
  ["opencode", { tool: "task", input: { description: "Look", prompt: "look around", subagent_type: "general" } }],
] as const)("a subagent of %s gets no nudge, and is no conversation of its own", async (host, spawn) => {
  const { model, agent, conversations } = await setUp(host, {
    "style.md": toAgent("prompt.submitted", "next-prompt", "Mind the style."),
  });
  model.when("first job", spawn, "The subagent is back.");
  const terminal = await agent.open();
  await terminal.type("first job");
  await terminal.waitFor("The subagent is back.");
  expect(model.heard("look around")[0].text).not.toContain("Mind the style.");
  expect(await conversations()).toMatchObject([{ prompts: 1 }]);
});

test.each(["claude-code", "pi", "opencode"] as const)("%s starts a new conversation when told to", async (host) => {
  const { model, agent, say } = await setUp(host, {
    "fresh.ts": onCue("old job", { outlet: "new_session", moment: "wake", text: "The topic is the parser." }),
  });
  const terminal = await agent.open();
  await terminal.type("old job");
  await expect.poll(() => model.turns).toHaveLength(1);
  await agent.startedAfresh(terminal, "The topic is the parser.");
  await say(terminal, "new job");
  expect(model.turns[1].text).toContain("The topic is the parser.");
  expect(model.turns[1].text).not.toContain("old job");
});

test.each(["claude-code", "pi"] as const)("%s, while idle, starts a killed daemon and is woken by it", async (host) => {
  const { lab, model, agent, say } = await setUp(host);
  await say(await agent.open(), "first job");
  const { pid } = JSON.parse(await lab.tactful("daemon", "status", "--json"));
  await lab.tactful("remind", "--agent", "3s", "Check the build");
  process.kill(pid, "SIGKILL");
  await expect.poll(() => model.heard("Check the build")).toHaveLength(1);
});

test.each(["claude-code", "pi", "codex", "opencode"] as const)(
  "%s takes a prompt typed during a tool call as part of the turn, with its nudge",
  async (host) => {
    const { lab, model, agent, conversations } = await setUp(host, {
      "between.ts": onCue("also this", { text: "Pause soon." }),
      "ends.ts": `import { defineRule } from "tactful";
        export default defineRule({ on: "turn.ended", priority: "low",
          check: ({ event }) => ({ text: "Ended " + event.data.outcome, key: event.data.outcome }) });`,
    });
    model.when("first job", agent.shell("touch started; until test -e go; do sleep 0.2; done"));
    const terminal = await agent.open();
    await terminal.type("first job");
    await expect.poll(() => existsSync(join(lab.project, "started"))).toBe(true);
    await terminal.type("also this");
    await delay(1000);
    lab.write("go", "");

    await expect.poll(() => model.heard("Pause soon.")).toHaveLength(1);
    await expect.poll(conversations).toMatchObject([{ state: "idle", prompts: 2 }]);
    expect(await lab.tactful("inbox")).not.toContain("Ended interrupted");
  },
);

test("Claude Code without the mod gets a nudge and a continuation through its command hooks", async () => {
  const { lab, model, agent } = await setUp("claude-code", {
    "style.md": toAgent("prompt.submitted", "next-prompt", "Mind the style."),
    "tests.md": toAgent("turn.ended", "continue", "Say which tests you ran."),
  });
  const file = join(lab.home, ".claude/skills/tactful/hooks/hooks.json");
  lab.write(file, JSON.stringify({ hooks: JSON.parse(readFileSync(file, "utf8")).hooks }));
  await agent.run("first prompt");
  expect(model.turns.map(({ fresh }) => fresh.match(/Mind the style|Say which tests/)?.[0])).toEqual([
    "Mind the style",
    "Say which tests",
  ]);
});

test("Claude Code's mod reaches a daemon whose socket has moved to /tmp", async () => {
  const lab = await Lab.create();
  lab.env.TACTFUL_HOME = join(lab.root, "deep".repeat(25));
  const agent = lab.agent("claude-code");
  await agent.install();
  const { socket } = JSON.parse(await lab.tactful("daemon", "status", "--json"));
  const terminal = await agent.open();
  await terminal.type("first job");
  await expect.poll(() => lab.model.turns).toHaveLength(1);
  await lab.tactful("remind", "--agent", "1s", "Check the build");
  await expect.poll(() => lab.model.heard("Check the build")).toHaveLength(1);
  await lab.tactful("daemon", "stop");
  rmSync(dirname(socket), { recursive: true });
});

test("doctor notices that Codex skips hooks that nobody has trusted", async () => {
  const lab = await Lab.create();
  const agent = lab.agent("codex");
  await agent.tactful("install", "codex");
  await agent.run("first prompt");
  expect(await agent.tactful("doctor")).toMatch(/codex.*no hook has fired.*trust/s);
});
