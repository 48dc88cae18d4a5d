import { text } from "node:stream/consumers";
import { expect, test } from "vitest";
import { Sandbox } from "../support/sandbox.ts";

const ruleOn = (kind: string) => `export default defineRule({
  on: "${kind}",
  check: () => ({ text: "Look.", actions: [{ id: "go", label: "Go", argv: ["true"] }] }),
});`;

test("says so when nothing has been shown", async () => {
  expect((await new Sandbox().run(["stats"])).stdout).toBe("No rule has spoken yet.\n");
});

test("draws what came of each rule, and points out only the one that is always dismissed", async () => {
  const sandbox = new Sandbox();
  const client = sandbox.client();
  const fates = { nag: "ddd", useful: "ddda", young: "dd" };
  for (const rule of Object.keys(fates)) sandbox.rule(`${rule}.ts`, ruleOn(`${rule}.happened`));
  for (const [rule, letters] of Object.entries(fates)) {
    for (const fate of letters) {
      await client.call("emit", { kind: `${rule}.happened` });
      const [{ id }] = await client.call("inbox", {});
      await sandbox.run(fate === "a" ? ["act", id, "go"] : ["dismiss", id]);
    }
  }

  expect(await sandbox.json(["stats"])).toMatchObject([
    { rule: "useful", shown: 4, acted: 1, dismissed: 3, alwaysDismissed: false },
    { rule: "nag", shown: 3, acted: 0, dismissed: 3, alwaysDismissed: true },
    { rule: "young", shown: 2, acted: 0, dismissed: 2, alwaysDismissed: false },
  ]);
  const { stdout } = await sandbox.run(["stats"]);
  expect(stdout).toMatch(/^useful +4 +1 +3 +0 +0 +█{5}▒{15}$/m);
  expect(stdout).toMatch(/^total +9 +1 +8 /m);
  expect(stdout.match(/\w+ is always dismissed/g)).toEqual(["nag is always dismissed"]);
});

test("counts the tokens and the request that a continuation costs", async () => {
  const sandbox = new Sandbox();
  sandbox.rule(
    "ask.md",
    "---\non: turn.ended\nto: agent\nmoment: continue\non_interrupt: skip\n---\nSay which tests you ran.",
  );
  await sandbox.json(["list"]);
  for (const signal of [{ type: "prompt", text: "Fix it" }, { type: "stop" }]) {
    const report = { host: "pi", session: "s", cwd: sandbox.project, abilities: { continue: "inline" }, signal };
    await text(await sandbox.client().post("/agents/report", JSON.stringify({ report })));
  }
  expect((await sandbox.run(["stats"])).stdout).toMatch(/^ask +1 +0 +0 +8 +1 +░{20}$/m);
});
