import { expect, test } from "vitest";
import { entryOf, perform, said, watch } from "../../../test/support/hygiene.ts";
import { emptyRepo } from "../../../test/support/repo.ts";

const RULE = "tests_stale";

function project(tests: Record<string, unknown> = {}) {
  const repo = emptyRepo().write({ ".git/info/exclude": "local/\n" });
  const timeline = watch(repo, { config: { tests: { remind_after_writes: 2, ...tests } } });
  const save = async (...files: string[]) => {
    for (const file of files)
      await timeline.emit("file.written", { origin: "person", data: { path: repo.path(file) } });
  };
  const announced = () => timeline.events.filter(({ kind }) => /^(tests|commit)\./.test(kind));
  return { repo, timeline, save, announced };
}

test("notifies at the tenth source write, and `tested` clears it", async () => {
  const { timeline, save } = project({ remind_after_writes: undefined });
  await save(...Array(9).fill("src/a.ts"));
  await timeline.advance("1m");
  expect(timeline.told).toEqual([]);
  await save("src/a.ts");
  await timeline.advance("1m");
  expect(timeline.told).toMatchObject([{ how: "notify", text: expect.stringContaining("10 source writes") }]);
  await timeline.call("tests.passed");
  expect(timeline.inbox()).toEqual([]);
  expect(await said(timeline, RULE)).toEqual([]);
});

test("counts source only, and keeps the count over a restart", async () => {
  const { timeline, save } = project({ extensions: [".Odin"] });
  await save("README.md", "docs/conf.py", "data.json", "dist/a.js", "local/a.ts", "../elsewhere.ts", ".git/hooks/a.sh");
  await save("src/docs/Page.PY", "main.odin");
  await timeline.restart();
  expect(await said(timeline, RULE)).toEqual([expect.stringMatching(/^2 source writes/)]);
});

test("tests.command counts only when it succeeds", async () => {
  const { repo, timeline, save } = project({ command: "test -f fixed" });
  await save("a.ts", "b.ts");
  await timeline.check();
  expect(await perform(timeline, RULE, "run")).toBe(1);
  expect(await said(timeline, RULE)).toHaveLength(1);
  repo.write({ fixed: "" });
  expect(await perform(timeline, RULE, "run")).toBe(0);
  expect(await said(timeline, RULE)).toEqual([]);
});

test("without tests.command, it can be marked as tested", async () => {
  const { timeline, save } = project();
  await save("a.ts", "b.ts");
  await timeline.check();
  expect(entryOf(timeline, RULE).actions).toMatchObject([{ id: "tested" }]);
  await perform(timeline, RULE, "tested");
  expect(await said(timeline, RULE)).toEqual([]);
});

test("an agent's edits count as writes, and its passing run as tested", async () => {
  const { timeline, announced } = project();
  const agent = timeline.agent();
  await agent.prompt();
  await agent.tool("edit", { files: ["a.ts", "b.ts"] });
  await agent.tool("shell", { command: "npm test", ok: false });
  await agent.tool("shell", { command: "npm test | tail" });
  await agent.stop();
  expect(await said(timeline, RULE)).toEqual([expect.stringMatching(/^2 source writes.*The last run did not pass/)]);
  await agent.prompt();
  await agent.tool("shell", { command: "npm test && git commit -am Fix" });
  await agent.stop();
  expect(await said(timeline, RULE)).toEqual([]);
  expect(announced()).toMatchObject([
    { kind: "tests.failed" },
    { kind: "tests.passed", data: { fixed: true }, conversation: agent.id, origin: "agent" },
    { kind: "commit.made", conversation: agent.id },
  ]);
});

test("replayed history counts for nothing", async () => {
  const { timeline, save, announced } = project();
  await save("a.ts", "b.ts");
  const replayed = { type: "tool.finished", tool: "shell", ok: true, command: "npm test", files: ["c.ts"] } as const;
  await timeline.agent().report(replayed, { replayed: true });
  expect([await said(timeline, RULE), announced()]).toEqual([[expect.stringMatching(/^2 source writes/)], []]);
});
