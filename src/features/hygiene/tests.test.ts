import { relative } from "node:path";
import { describe, expect, test } from "vitest";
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
    { kind: "tests.ran" },
    { kind: "tests.passed", data: { fixed: true }, conversation: agent.id, origin: "agent" },
    { kind: "commit.made", conversation: agent.id },
  ]);
});

test("a run with an unknown result counts as a run, and as no pass", async () => {
  const { timeline, save, announced } = project();
  await save("a.ts", "b.ts");
  await timeline.check();
  await timeline.agent().tool("shell", { command: "npm test", ok: false, exit: "unknown" });
  await timeline.agent().stop();
  expect([timeline.inbox(), await said(timeline, RULE)]).toEqual([[], []]);
  expect(announced()).toMatchObject([{ kind: "tests.ran" }]);
  await save("a.ts", "b.ts");
  expect(await said(timeline, RULE)).toEqual(["2 source writes since the tests last ran."]);
});

test("a quiet run in which nothing fails is no pass, and ends the reminder of a failure all the same", async () => {
  const { timeline, save, announced } = project();
  const agent = timeline.agent();
  await save("a.ts", "b.ts");
  await agent.tool("shell", { command: "mvn -q test", ok: false });
  await agent.tool("shell", { command: "mvn -q test" });
  await agent.stop();
  expect(announced()).toMatchObject([{ kind: "tests.failed" }, { kind: "tests.ran", data: { silent: true } }]);
  expect(await said(timeline, RULE)).toEqual([]);
});

test("replayed history counts for nothing", async () => {
  const { timeline, save, announced } = project();
  await save("a.ts", "b.ts");
  const replayed = { type: "tool.finished", tool: "shell", ok: true, command: "npm test", files: ["c.ts"] } as const;
  await timeline.agent().report(replayed, { replayed: true });
  expect([await said(timeline, RULE), announced()]).toEqual([[expect.stringMatching(/^2 source writes/)], []]);
});

describe("an agent's shell command", () => {
  /** Runs it in a turn during which `a.ts` and `src/b c.ts` changed on disk, and `old.ts` did not. */
  async function ran(command: string, fields = {}, extra = {}) {
    const { repo, timeline } = project({ remind_after_writes: 1 });
    const agent = timeline.agent();
    await agent.prompt();
    repo.write({ "old.ts": "" }, timeline.clock.now() - 5000);
    repo.write({ "a.ts": "", "src/b c.ts": "" }, timeline.clock.now() + 5000);
    await agent.report({ type: "tool.finished", tool: "shell", ok: true, command, ...fields }, extra);
    await agent.stop();
    const events = timeline.events.filter(({ kind }) => kind === "file.written");
    return { timeline, agent, events, files: events.map(({ data }) => relative(repo.root, data.path)) };
  }

  test.each([
    ["sed -i 's/a/b/' a.ts 'src/b c.ts'", ["a.ts", "src/b c.ts"]],
    ["sed -Ei.bak -e s/a/b/ a.ts && sed -i '' s/b/c/ a.ts", ["a.ts"]],
    ["cat > a.ts <<'EOF'\nif (a > b) tee('src/b c.ts');\nEOF\nnode a.ts", ["a.ts"]],
    ["cd src && echo x >>b\\ c.ts 2>&1", ["src/b c.ts"]],
    ["bash -c 'echo x | tee -a a.ts > /dev/null'", ["a.ts"]],
    ["sed s/a/b/ a.ts; cat < a.ts; echo '>' a.ts", []],
    ["false && echo x > old.ts; echo x > $FILE; echo x > missing.ts", []],
    ["cd .. && echo x > a.ts", []],
    ["echo x > a.ts; npm test | tail", []],
    ["npm test && echo x > a.ts", ["a.ts"]],
  ])("%j wrote %j", async (command, files) => expect((await ran(command)).files).toEqual(files));

  test("counts as that agent's source write", async () => {
    const { timeline, agent, events } = await ran("echo x > a.ts");
    expect(events).toMatchObject([{ conversation: agent.id, origin: "agent" }]);
    expect(await said(timeline, RULE)).toEqual([expect.stringMatching(/^1 source write/)]);
  });

  test("writes nothing if it failed, or is replayed", async () => {
    expect((await ran("echo x > a.ts", { ok: false })).files).toEqual([]);
    expect((await ran("echo x > a.ts", {}, { replayed: true })).files).toEqual([]);
  });
});
