import { describe, expect, it, onTestFinished } from "vitest";
import { ruleOf, TO_AGENT } from "../../rules/markdown.test-support.ts";
import { createTimeline } from "../../testing/index.ts";

async function scene(options) {
  const timeline = createTimeline(options);
  onTestFinished(() => timeline.close());
  const agent = timeline.agent();
  await agent.prompt();
  return { timeline, agent, reason: (rule = "mine") => timeline.why(rule)[0].reason };
}

describe("conditions", () => {
  it("keep the check from running, and why names the clause", async () => {
    const seen = [];
    const check = ({ matched }) => void seen.push(matched.command);
    const rule = { name: "mine", on: "tool.finished", if: { command: /^rm/ }, unless: { ok: false }, check };
    const { agent, reason } = await scene({ rules: [{ ...rule, check_interval: "1h" }] });
    await agent.tool("Bash", { command: "ls" });
    expect(reason()).toBe('"if command: /^rm/" does not hold');
    await agent.tool("Bash", { command: "rm x", ok: false });
    expect(reason()).toBe('"unless ok: false" holds');
    await agent.tool("Bash", { command: "ls && rm --password=Hunter2xyz" });
    expect(seen).toEqual(["rm --password=[secret]"]);
  });

  it("are named by why for a rule that the index passed over", async () => {
    const compiled = Array.from({ length: 40 }, (_, n) =>
      ruleOf(`on: tool.finished\nif: { command: job${n}x }\n${TO_AGENT}`, "Ran {{command}}.", `r${n}`),
    );
    const { agent, reason } = await scene({ compiled });
    await agent.tool("Bash", { command: "true && job7x now" });
    expect(agent.messages).toEqual([expect.stringContaining("[r7] Ran job7x now.")]);
    expect(reason("r8")).toBe('"if command: job8x" does not hold');
    expect(reason("r7")).toBe("the agent received it");
  });

  it("clear a timer rule's finding when they no longer hold", async () => {
    const { timeline, agent } = await scene({
      compiled: [ruleOf("every: 1m\nscope: conversation\nif: { context_over: 120k }")],
    });
    for (const [contextTokens, entries] of [
      [130_000, 1],
      [20_000, 0],
    ]) {
      await agent.report({ type: "update" }, { details: { contextTokens } });
      await timeline.advance("2m");
      expect(timeline.inbox()).toHaveLength(entries);
    }
  });

  it("report a pattern that runs out of time as a broken rule", async () => {
    const { timeline, agent } = await scene({
      compiled: [ruleOf("on: prompt.submitted\nif: { text: '(?=a)(a+)+$' }")],
    });
    await agent.turn(`${"a".repeat(60)}!`);
    expect(timeline.inbox()[0].text).toMatch(/mine is broken: the pattern .* timed out/);
  });
});

it("after counts matches in a row, across a restart", async () => {
  const { timeline, agent, reason } = await scene({
    compiled: [ruleOf(`on: tool.finished\nif: { ok: false }\nafter: 3\n${TO_AGENT}`)],
  });
  const told = [];
  for (const [index, ok] of [false, false, true, false, false, false, false].entries()) {
    if (index === 5) await timeline.restart();
    await agent.tool("Bash", { command: "make", ok });
    told.push(agent.messages.length);
    await timeline.advance("1s");
  }
  expect(told).toEqual([0, 0, 0, 0, 0, 1, 1]);
  expect(reason()).toBe('"after: 3": this was match 1 in a row');
});

describe("once", () => {
  it("holds for a conversation, across a restart, until a compaction", async () => {
    const { timeline, agent } = await scene({
      compiled: [ruleOf(`on: file.written\nonce: true\n${TO_AGENT}`, "{{path}}")],
    });
    await agent.tool("Edit", { files: ["a", "b"] });
    await timeline.restart();
    await agent.tool("Edit", { files: ["c"] });
    const other = timeline.agent();
    await other.prompt();
    await other.tool("Edit", { files: ["d"] });
    await agent.compact();
    await agent.tool("Edit", { files: ["e"] });
    const files = ({ messages }) => messages.join().match(/(?<=\[mine\] )\w/g);
    expect([files(agent), files(other)]).toEqual([["a", "e"], ["d"]]);
  });

  it("is not used up by a note that never arrived", async () => {
    const { agent } = await scene({ compiled: [ruleOf(`on: tool.finished\nonce: true\n${TO_AGENT}`)] });
    await agent.tool("Edit", { takesContext: false });
    await agent.interrupt();
    await agent.prompt();
    await agent.tool("Edit");
    expect(agent.deliveries.map(({ to }) => to)).toEqual(["tool.finished"]);
  });
});

it("reads conditions that were copied from a web page, in any letter case", () => {
  const { condition } = ruleOf("On: Tool.Finished\nIf:\n\u00a0\u00a0Command:\u00a0git\u00a0push");
  expect(condition.written.if).toEqual({ command: "git push" });
});

it.each([
  ["on: PreToolUse", /:2: on: "PreToolUse" is Claude Code's name for an event. Did you mean "tool.requested"/],
  ["on: [turn.ended, BeforeTool]", /Gemini CLI's name .* "tool.requested"/],
  ["verdict: deny\non: tool_call", /:3: .*"tool.requested"/],
  ["name: no-rm\nevent: bash\npattern: rm", /:3: event: .*tactful rule import hookify/],
  ["on: stop", /"turn.ended"/],
  ["on: turn.ended\nif:\n  outcome: failed\n  command: ls", /:5: if.command: turn.ended has no command, only text/],
  ["every: 1m\nunless: { path: a }", /:3: unless.path: A rule without an event has no path/],
  ["on: tool.finished\nif:\n  comand: ls", /:4: .*Did you mean "command"/],
  ["on: tool.finished\ncommand: ls", /:3: .*It belongs under if/],
  ["on: tool.finished\nif:\n  ok: true\n  output: '(a'", /:5: if.output: Invalid regular expression/],
  ['on: tool.finished\nif:\n  output: "a\\s"', /:4: .*single quotes/],
  ["on: tool.finished\nif:\n  path: *.sql", /:4: .*needs quotes/],
  ["on: tool.finished\nif: { tool: write_files, host: claude }", /Did you mean "claude-code"/],
  ["on: turn.ended\nif: { outcome: complete }", /Did you mean "completed"/],
  ["on: turn.ended\nif: { context_over: 70 }", /"70%"/],
  ["on: tool.requested\nif: { tool: shell }", /needs a verdict/],
  ["on: tool.finished\nverdict: deny", /:3: .*on: tool.requested/],
  ["on: tool.requested\nverdict: block", /It takes warn, ask, deny/],
  ["on: tool.finished\nmid_turn: true", /to: "agent"/],
])("refuses %j", (fields, message) => expect(() => ruleOf(fields)).toThrow(message));
