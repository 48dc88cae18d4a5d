import { expect, it } from "vitest";
import { defineRule } from "../core/rule.ts";
import { testRule } from "./rule-tester.ts";

const rule = defineRule({
  on: "ci.done",
  check: ({ event }) => event.data.result.startsWith("fail") && { text: "CI failed" },
});
const sends = (result?: string) => ({
  name: `${result}`,
  play: (timeline) => timeline.emit("ci.done", { data: { result } }),
});

it("passes a rule that does what its cases say", async () => {
  await expect(
    testRule(rule, { fires: [{ ...sends("failed"), text: /CI/ }], quiet: [sends("ok")] }),
  ).resolves.toBeUndefined();
});

it.each([
  [{ fires: [sends("failed")], quiet: [] }, "one that stays quiet"],
  [{ fires: [sends("failed")], quiet: [sends("failed")] }, "same name"],
  [{ fires: [sends("fine")], quiet: [sends("ok")] }, "should fire"],
  [{ fires: [{ ...sends("failed"), text: "passed" }], quiet: [sends("ok")] }, "should say passed"],
  [{ fires: [sends("failed")], quiet: [sends("failure")] }, "should stay quiet"],
  [{ fires: [sends("failed")], quiet: [sends(undefined)] }, "broke the rule"],
])("rejects wrong cases (%#)", async (cases, message) => {
  await expect(testRule(rule, cases)).rejects.toThrow(message);
});

it("rejects a quiet case that breaks the rule in another project", async () => {
  const elsewhere = { name: "elsewhere", play: (timeline) => timeline.emit("ci.done", { project: "/other" }) };
  await expect(testRule(rule, { fires: [sends("failed")], quiet: [elsewhere] })).rejects.toThrow("broke the rule");
});

it("lets two cases share a global pattern", async () => {
  const text = /CI/g;
  const fires = ["failed", "failure"].map((result) => ({ ...sends(result), text }));
  await expect(testRule(rule, { fires, quiet: [sends("ok")] })).resolves.toBeUndefined();
});
