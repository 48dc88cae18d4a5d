import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { HOSTS } from "./support/index.ts";
import { setUp, toAgent } from "./support/scenario.ts";

const MID_TURN_HOSTS = HOSTS.filter((host) => host !== "gemini");
const WAITING = "touch started; until test -e go; do sleep 0.2; done";

test.each(HOSTS)("%s's edit is a source write, which only a passing test run makes good", async (host) => {
  const { lab, model, agent } = await setUp(host);
  lab.config('[tests]\ncommand = "sh check.sh"\nremind_after_writes = 1\n');
  lab.write("check.sh", "test -e fixed");
  // Claude Code calls it a success when a line that ends in grep exits with 1.
  const failing = ["sh check.sh", "set -o pipefail; sh check.sh | grep passed"].map((line) => agent.shell(line));
  model.when("first job", agent.write("a.ts", "export {};\n"), ...failing);
  await agent.run("first job");
  expect(await lab.tactful("check")).toContain("1 source write and no passing test run yet");

  lab.write("fixed", "");
  model.when("second job", agent.shell("sh check.sh"));
  await agent.run("second job");
  expect(await lab.tactful("check")).not.toContain("source write");
});

test.each(HOSTS)(
  "%s's failing test run counts as failed through a pipe, and its calls have one shape",
  async (host) => {
    const { lab, model, agent } = await setUp(host, {
      "seen.ts": `import { appendFileSync } from "node:fs";
      import { defineRule } from "tactful";
      export default defineRule({ on: ["tool.finished", "tests.passed", "tests.failed", "tests.ran"], priority: "none",
        check({ event: { kind, project, content: { call } } }) {
          appendFileSync(project + "/seen", [call?.kind ?? kind, ...(call?.writes ?? [])].join(" ").replaceAll(project, ".") + "\\n");
        } });`,
    });
    lab.write("sum.test.mjs", 'import test from "node:test";\ntest("adds", () => { throw new Error("wrong"); });\n');
    const lines = ["node --test | tail -20", "mkdir web && cd web && touch b.ts"];
    model.when("first job", agent.write("a.ts", "export {};\n"), ...lines.map((line) => agent.shell(line)));
    await agent.run("first job");
    await lab.settled();
    const seen = readFileSync(join(lab.project, "seen"), "utf8").trim().split("\n");
    expect(seen.sort()).toEqual(["edit ./a.ts", "shell", "shell ./web ./web/b.ts", "tests.failed"]);
  },
);

test.each(MID_TURN_HOSTS)("%s hears of a restart after its next tool call, but not after Esc", async (host) => {
  const { lab, model, agent, conversations } = await setUp(host);
  const terminal = await agent.open();
  const prepareDuring = async (job, ...replies) => {
    model.when(job, agent.shell(WAITING.replaceAll(/started|go/g, `$&-${job}`)), ...replies);
    await terminal.type(job);
    await expect.poll(() => existsSync(join(lab.project, `started-${job}`))).toBe(true);
    await lab.tactful("restart", "prepare");
  };

  await prepareDuring("escaped");
  await agent.interrupt(terminal);
  await lab.settled();
  expect(model.turns).toHaveLength(1);
  await lab.tactful("restart", "resume");

  await prepareDuring("finished", agent.shell("sleep 1"), "All done.");
  expect(model.turns[1].text).not.toContain("<tactful>");
  lab.write("go-finished", "");
  await terminal.waitFor("All done.");
  await expect.poll(conversations).toMatchObject([{ state: "idle" }]);
  expect(model.turns).toHaveLength(4);
  expect(model.turns[3].text.match(/<tactful>.*?restart/gis)).toHaveLength(1);
});

test("Codex is continued, but not in plan mode", async () => {
  const { lab, model, agent, say } = await setUp("codex", {
    "tests.md": toAgent("turn.ended", "continue", "Say which tests you ran."),
  });
  const terminal = await agent.open();
  await terminal.type("first job");
  await terminal.waitFor("Reply 2.");
  await lab.settled();
  await terminal.type("/plan");
  await terminal.waitFor(/Plan mode/i);
  await say(terminal, "second job");
  await lab.settled();
  expect(model.turns).toHaveLength(3);
});

test("pi's compaction after its last reply costs no further request, and its nudge is not lost", async () => {
  const { lab, model, agent, say } = await setUp("pi", {
    "after.md": toAgent("context.compacted", "next-prompt", "Read the plan again."),
  });
  const terminal = await agent.open();
  await say(terminal, "first job");
  model.when("second job", { text: "The context is full.", inputTokens: 125_000 });
  await terminal.type("second job with enough words in it to be worth a summary of its own");
  await expect.poll(() => model.summaries).not.toEqual([]);
  await lab.settled();
  expect(model.turns).toHaveLength(2);
  await say(terminal, "third job");
  expect(model.turns[2].text.match(/Read the plan again/g)).toHaveLength(1);
});

test("a test run that outlasts Codex's first wait for it counts once it has passed", async () => {
  const { lab, model, agent } = await setUp("codex");
  lab.config('[tests]\ncommand = "sh check.sh"\nremind_after_writes = 1\n');
  lab.write("check.sh", "sleep 2");
  const started = { tool: "exec_command", input: { cmd: "sh check.sh", login: false, yield_time_ms: 250 } };
  const waited = {
    tool: "write_stdin",
    get input() {
      return { session_id: Number(/session ID (\d+)/.exec(model.turns.at(-1).fresh)[1]), yield_time_ms: 30_000 };
    },
  };
  model.when("first job", agent.write("a.ts", "export {};\n"), started, waited);
  await agent.run("first job");
  expect(await lab.tactful("check")).not.toContain("source write");
  expect(await lab.tactful("why", "count_source_writes")).toContain("checked");
});
