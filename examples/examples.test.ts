import { mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createTimeline, testRule } from "tactful/testing";
import { describe, expect, onTestFinished, test } from "vitest";
import { factsOf } from "../src/conditions/index.ts";
import { toolCallOf } from "../src/core/tool-call.ts";
import { EVENT_KINDS } from "../src/features/index.ts";
import { parseMarkdownRule } from "../src/rules/markdown.ts";
import editCollision from "./edit-collision.ts";
import failingCommand from "./failing-command.ts";
import mainBranch from "./main-branch.ts";
import skippedTest from "./skipped-test.ts";
import staleLockfile from "./stale-lockfile.ts";

function open(options) {
  const timeline = createTimeline(options);
  onTestFinished(() => timeline.close());
  return timeline;
}

test("edit-collision", () => {
  const edits = (first, gap, second) => async (timeline) => {
    const agents = { pi: timeline.agent({ host: "pi" }), codex: timeline.agent({ host: "codex" }) };
    await agents[first[0]].tool("edit", { files: [first[1]] });
    await timeline.advance(gap);
    await agents[second[0]].tool("edit", { files: [second[1]] });
  };
  return testRule(editCollision, {
    fires: [
      {
        name: "two agents, one file",
        play: edits(["pi", "src/a.ts"], "9m", ["codex", "src/a.ts"]),
        text: "Two agents (codex and pi) are editing src/a.ts.",
      },
    ],
    quiet: [
      { name: "one agent, twice", play: edits(["pi", "a.ts"], "1m", ["pi", "a.ts"]) },
      { name: "two files", play: edits(["pi", "a.ts"], "1m", ["codex", "b.ts"]) },
      { name: "long after", play: edits(["pi", "a.ts"], "11m", ["codex", "a.ts"]) },
      {
        name: "the person saves the file",
        async play(timeline) {
          await timeline.agent().tool("edit", { files: ["a.ts"] });
          await timeline.emit("file.written", { origin: "person", data: { path: "/project/a.ts" } });
        },
      },
    ],
  });
});

describe("failing-command", () => {
  const run = async (agent, ...calls) => {
    for (const call of calls) await agent.tool("Bash", { command: call.slice(1), ok: call[0] === "+" });
  };
  const runs =
    (...calls) =>
    (timeline) =>
      run(timeline.agent(), ...calls);

  test("counts the failures of each command", () =>
    testRule(failingCommand, {
      fires: [
        {
          name: "with other work between",
          play: runs("-make", "+ls", "-make", "-cat x", "-make"),
          text: /3 times.* make$/,
        },
      ],
      quiet: [
        { name: "twice", play: runs("-make", "-make") },
        { name: "a success starts the count again", play: runs("-make", "-make", "+make", "-make") },
        { name: "different commands", play: runs("-a", "-b", "-c") },
      ],
    }));

  test("speaks once, and clears when the command passes", async () => {
    const timeline = open({ rules: [{ name: "failing-command", ...failingCommand }] });
    const agent = timeline.agent();
    await run(agent, "-make", "-make", "-make", "-make");
    expect(timeline.told).toHaveLength(1);
    await run(agent, "+make");
    expect(timeline.inbox()).toEqual([]);
  });
});

test("main-branch", () => {
  const on = (branch) => ({
    exec: () => async () => ({ code: 0, stdout: `${branch}\n`, stderr: "", truncated: false }),
  });
  const play = (timeline) => timeline.agent().tool("edit", { files: ["a.ts"] });
  return testRule(mainBranch, {
    fires: [{ name: "on main", machine: on("main"), play, text: "writing files on main" }],
    quiet: [
      { name: "on a branch", machine: on("fix/login"), play },
      {
        name: "the person's own write",
        machine: on("main"),
        play: (timeline) => timeline.emit("file.written", { origin: "person", data: { path: "/project/a.ts" } }),
      },
    ],
  });
});

describe("stale-lockfile", () => {
  const turn = (file, command?) => async (timeline) => {
    const agent = timeline.agent();
    await agent.prompt();
    await agent.tool("edit", { files: [file] });
    if (command) await agent.tool("Bash", command);
    await agent.stop();
    return agent;
  };

  test("asks for an install only when none has succeeded", () =>
    testRule(staleLockfile, {
      fires: [
        { name: "no install", play: turn("package.json"), text: "lockfile" },
        { name: "a failed install", play: turn("package.json", { command: "npm install", ok: false }) },
      ],
      quiet: [
        { name: "installed", play: turn("package.json", { command: "pnpm install" }) },
        { name: "another file", play: turn("tsconfig.json") },
      ],
    }));

  test("continues one turn, once", async () => {
    const agent = await turn("package.json")(open({ rules: [{ name: "stale-lockfile", ...staleLockfile }] }));
    await agent.stop();
    await agent.turn();
    expect(agent.deliveries.map(({ to }) => to)).toEqual(["stop"]);
  });
});

test("skipped-test", () => {
  const calls = (tool, input) => (timeline) => timeline.agent().tool(tool, { input });
  const patch = (...lines) => ({ command: ["*** Begin Patch", ...lines, "*** End Patch"].join("\n") });
  return testRule(skippedTest, {
    fires: [
      { name: "an edit", play: calls("Edit", { old_string: "it('a'", new_string: "it.skip('a'" }) },
      {
        name: "a list of edits",
        play: calls("edit", { edits: [{ oldText: "def", newText: "@pytest.mark.skip\ndef" }] }),
      },
      { name: "a patch", play: calls("apply_patch", patch("-it('a'", "+it.only('a'")) },
    ],
    quiet: [
      { name: "a skip that was there", play: calls("Edit", { old_string: "it.skip('a'", new_string: "it.skip('b'" }) },
      {
        name: "a patch that removes one",
        play: calls("apply_patch", patch(" it.skip('b'", "-it.skip('a'", "+it('a'")),
      },
      { name: "a search for one", play: calls("Grep", { pattern: "it.skip(" }) },
    ],
  });
});

const file = (name) => new URL(`${name}.md`, import.meta.url);
const working = (work) => async (timeline) => {
  const agent = timeline.agent();
  await agent.prompt();
  await work(agent);
};

test("after-compaction", () =>
  testRule(file("after-compaction"), {
    fires: [{ name: "a compaction", play: working((agent) => agent.compact()), text: "read a file again" }],
    quiet: [{ name: "a turn", play: working((agent) => agent.stop()) }],
  }));

test("migrations", () => {
  const edits = (path) => working((agent) => agent.tool("Edit", { files: [path] }));
  return testRule(file("migrations"), {
    fires: [{ name: "a migration", play: edits("db/migrations/1.sql"), text: "db/migrations/1.sql is a migration" }],
    quiet: [{ name: "another file", play: edits("db/schema.sql") }],
  });
});

test("shell-syntax", () => {
  const project = realpathSync(mkdtempSync(join(tmpdir(), "example-")));
  onTestFinished(() => rmSync(project, { recursive: true }));
  const files = { "package.json": "{}", "bad.sh": "if true; then", "good.sh": "true" };
  for (const [name, text] of Object.entries(files)) writeFileSync(join(project, name), text);
  const edits = (name) => ({ name, project, play: working((agent) => agent.tool("Edit", { files: [name] })) });
  return testRule(file("shell-syntax"), {
    fires: [{ ...edits("bad.sh"), text: "syntax error" }],
    quiet: [edits("good.sh"), edits("deleted.sh")],
  });
});

test("no-force-push", () => {
  const { condition } = parseMarkdownRule(
    readFileSync(file("no-force-push"), "utf8"),
    { path: "", name: "guard" },
    { kinds: EVENT_KINDS, hosts: [] },
  );
  const denies = (command) =>
    !condition.judge(factsOf({ content: { call: toolCallOf({ tool: "Bash", command }, "/") } })).failed;
  const lines = ["git push --force-with-lease", "git push -uf", "git push origin +main", "git push"];
  expect(lines.map(denies)).toEqual([true, true, true, false]);
});
