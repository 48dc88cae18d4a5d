import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { setUp } from "./support/scenario.ts";

const SLOW_CHECK = "sleep 5; test -e fixed || { echo FAIL parser; exit 1; }";

describe.each(["claude-code", "codex", "opencode", "pi"] as const)("a goal on %s", (host) => {
  async function scene() {
    const { lab, ...rest } = await setUp(host);
    const notices = async () => (await lab.call("inbox")).filter(({ rule }) => rule === "goal").map(({ text }) => text);
    const told = (words: RegExp) => expect.poll(notices).toEqual([expect.stringMatching(words)]);
    return { lab, ...rest, told };
  }

  test("ends when its check passes, and stops at its limit, on Esc and on a question", async () => {
    const { lab, model, agent, say, told } = await scene();
    const terminal = await agent.open();
    await say(terminal, "first job");
    model.when("Try 1/5", agent.shell("touch fixed"), "Mended.");
    await lab.tactful("goal", "Mend the parser", "--until", SLOW_CHECK);
    await told(/met its goal after 1 try/);
    expect(model.heard("own words: Mend the parser")).toHaveLength(1);
    expect(model.heard("| FAIL parser")).toHaveLength(1);
    rmSync(join(lab.project, "fixed"));

    // The rest needs no slow check. This goal is typed into the host itself.
    model.when("Try 1/3", { slow: true });
    await terminal.type("tactful goal --until sleep 1; false --tries 3");
    await terminal.waitFor("Working on it");
    await agent.interrupt(terminal);
    await told(/paused at try 1\/3: .*Esc/);
    await lab.settled();
    expect(model.heard("Try 2/3")).toEqual([]);

    model.when("Try 2/3", "I cannot go on without knowing. Which database should I use?");
    await say(terminal, "carry on");
    await told(/paused at try 2\/3: .*question/);
    await lab.settled();
    expect(model.heard("Try 3/3")).toEqual([]);

    await say(terminal, "use Postgres");
    await told(/stopped at try 3\/3: .*limit/);
    await lab.settled();
    expect(model.turns.at(-1).fresh).toContain("Try 3/3");
    expect(model.heard("Try 3/3")).toHaveLength(1);
  }, 300_000);

  test("in a headless run goes on where the host can be continued, and says so where not", async () => {
    const { lab, model, agent, told } = await scene();
    model.when("Try 2/5", agent.shell("touch fixed"), "Mended.");
    await lab.tactful("goal", "--until", SLOW_CHECK);
    const printed = await agent.run("Mend the parser");
    if (host === "opencode") return told(/stopped at try 0\/5: opencode cannot be continued/);
    expect(printed).toContain("Mended.");
    await told(/met its goal after 2 tries/);
  });
});

test("Esc ends a stop that is held for a goal's check", async () => {
  const { lab, model, agent } = await setUp("codex");
  await lab.tactful("goal", "--until", "touch began; sleep 60; false");
  // Without its server, Codex cannot be woken.
  const terminal = await agent.open("--no-daemon");
  await terminal.type("first job");
  await expect.poll(() => existsSync(join(lab.project, "began"))).toBe(true);
  await agent.interrupt(terminal);
  await expect
    .poll(() => lab.call("goals.list"))
    .toMatchObject([{ state: "paused", reason: expect.stringContaining("Esc") }]);
  await lab.settled();
  expect(model.turns).toHaveLength(1);
});
