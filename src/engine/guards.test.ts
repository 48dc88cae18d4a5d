import { expect, onTestFinished, test } from "vitest";
import { defineRule } from "../core/rule.ts";
import { guards } from "../features/guards/index.ts";
import { ruleOf } from "../rules/markdown.test-support.ts";
import { createTimeline, testRule } from "../testing/index.ts";

const guard = (verdict, more = "") => ({
  ...ruleOf(
    `on: tool.requested\nif: { command: git push }\nverdict: ${verdict}\n${more}`,
    `Says ${verdict} of {{command}}.`,
  ),
  name: verdict,
  label: verdict,
});
const PUSH = { command: "cd src && git push" };

function open(options) {
  const timeline = createTimeline({ features: [guards], ...options });
  onTestFinished(() => timeline.close());
  return timeline;
}

test("the strictest verdict wins, and each is in why and stats", async () => {
  const timeline = open({ compiled: [guard("warn"), guard("deny"), guard("ask")] });
  const agent = timeline.agent();
  expect(await agent.request("Bash", { command: "echo git push" })).toEqual({});
  expect(await agent.request("Bash", PUSH)).toEqual({
    verdict: "deny",
    reason: expect.stringContaining("[deny] Says deny of git push."),
  });
  expect(timeline.why("deny")).toContainEqual(expect.objectContaining({ outcome: "denied" }));
  expect(timeline.why("ask")).toContainEqual(expect.objectContaining({ outcome: "dropped" }));
  expect(timeline.engine.stats()).toMatchObject([{ rule: "deny", shown: 1 }]);

  await timeline.snooze("deny", "10m");
  expect(await agent.request("Bash", PUSH)).toMatchObject({
    verdict: "ask",
    warning: expect.stringContaining("Says warn"),
  });
  await timeline.engine.switches.setEnabled(guard("ask"), false);
  expect(await agent.request("Bash", PUSH)).toMatchObject({ verdict: "warn" });
  await timeline.advance("11m");
  expect(await agent.request("Bash", PUSH)).toMatchObject({ verdict: "deny" });
  await timeline.engine.switches.setEnabled(undefined, false);
  expect(await agent.request("Bash", PUSH)).toEqual({});
});

test("no gate touches a verdict", async () => {
  const compiled = [guard("deny", "cooldown: 1h\ncheck_interval: 1h\npriority: none\nkeep: true")];
  const timeline = open({ compiled, config: { budget: { tokens: 0 } } });
  const agent = timeline.agent();
  await timeline.engine.switches.focus();
  await agent.prompt("Go on.", { from: "tactful" });
  for (const subagent of [undefined, undefined, "helper"])
    expect(await agent.request("Bash", PUSH, { subagent })).toMatchObject({ verdict: "deny" });
  await agent.interrupt();
  expect(await agent.request("Bash", PUSH)).toMatchObject({ verdict: "deny" });
  await timeline.snooze("deny", "1m");
  expect(await agent.request("Bash", PUSH)).toEqual({});
});

test("a guard that fails lets that call go, tells the person, and is asked again at once", async () => {
  let calls = 0;
  const check = () => {
    if (calls++ === 0) throw new Error("no luck");
    return { verdict: "deny", text: "No." };
  };
  const timeline = open({ rules: [{ name: "code", on: "tool.requested", check }] });
  const agent = timeline.agent();
  expect(await agent.request("Bash", PUSH)).toEqual({});
  expect(timeline.inbox()).toMatchObject([{ text: expect.stringMatching(/a call ran unchecked: no luck/) }]);
  expect(await agent.request("Bash", PUSH)).toMatchObject({ verdict: "deny" });
});

test.each([
  ["allow", undefined],
  ["deny", "deny"],
])("a guard that is late, with on_error: %s", async (on_error, verdict) => {
  const rules = [{ name: "slow", on: "tool.requested", on_error, check: () => new Promise(() => {}) }];
  const timeline = open({ rules, patience: 10 });
  const agent = timeline.agent();
  await agent.prompt();
  const reply = agent.request("Bash", PUSH);
  await timeline.advance("4s");
  expect((await reply).verdict).toBe(verdict);
  expect(timeline.inbox()).toMatchObject([{ text: expect.stringContaining("took more than 3") }]);
});

test("where the host cannot ask, the person allows that exact call once, and the agent is told", async () => {
  const timeline = open({ compiled: [guard("ask")] });
  const [agent, other] = [timeline.agent({ canAsk: false }), timeline.agent({ canAsk: false })];
  await agent.prompt();
  for (const _ of [1, 2]) expect(await agent.request("Bash", PUSH)).toMatchObject({ verdict: "deny" });
  await agent.stop();
  expect(timeline.told.filter(({ how }) => how === "interrupt")).toHaveLength(1);
  expect(timeline.inbox()).toMatchObject([{ text: expect.stringContaining(PUSH.command) }]);

  await timeline.act(timeline.inbox()[0].id, "allow");
  await timeline.advance("5s");
  expect(agent.deliveries).toMatchObject([{ to: "idle", message: expect.stringContaining(PUSH.command) }]);
  expect(await other.request("Bash", PUSH)).toMatchObject({ verdict: "deny" });
  expect(await agent.request("Bash", { command: "git push --force" })).toMatchObject({ verdict: "deny" });
  expect(await agent.request("Bash", PUSH)).toEqual({});
  expect(await agent.request("Bash", PUSH)).toMatchObject({ verdict: "deny" });
});

test("only a call that is shown whole can be allowed from afar", async () => {
  const timeline = open({ compiled: [guard("ask")] });
  const agent = timeline.agent({ canAsk: false });
  for (const command of ["git push", "TOKEN=hunter2Xyz9 git push"]) await agent.request("Bash", { command });
  const offers = timeline.inbox().map(({ text, actions }) => [text.includes("[secret]"), actions[0].afar]);
  expect(offers.sort()).toEqual([
    [false, "if-whole"],
    [true, undefined],
  ]);
});

test("leave for one call lifts no denial, and runs out", async () => {
  const timeline = open({ compiled: [guard("ask"), guard("deny")] });
  const agent = timeline.agent({ canAsk: false });
  await timeline.snooze("deny", "1m");
  await agent.request("Bash", PUSH);
  await timeline.act(timeline.inbox()[0].id, "allow");
  await timeline.advance("2m");
  expect((await agent.request("Bash", PUSH)).reason).toContain("Says deny");
  await timeline.snooze("deny", "2h");
  await timeline.advance("61m");
  expect((await agent.request("Bash", PUSH)).reason).toContain("Says ask");
});

test("testRule asserts a guard's verdict", async () => {
  const rule = defineRule({
    on: "tool.requested",
    if: { command: "rm -r" },
    check: () => ({ verdict: "ask", text: "Sure?" }),
  });
  const runs = (command) => (timeline) => timeline.agent().tool("Bash", { command });
  const cases = (verdict) => ({
    fires: [{ name: "a folder", play: runs("rm -rf build"), verdict }],
    quiet: [{ name: "a file", play: runs("rm a") }],
  });
  await testRule(rule, cases("ask"));
  await expect(testRule(rule, cases("deny"))).rejects.toThrow("should deny, but gave: ask");
});

test("a call stays withheld when a feature fails to say whether it was allowed", async () => {
  const waives = () => {
    throw new Error("It broke.");
  };
  const timeline = open({ compiled: [guard("ask")], features: [{ name: "faulty", waives }], log: () => {} });
  expect(await timeline.agent({ canAsk: false }).request("Bash", PUSH)).toMatchObject({ verdict: "deny" });
  expect(timeline.told).toMatchObject([{ text: expect.stringMatching(/faulty.*It broke/) }]);
});
