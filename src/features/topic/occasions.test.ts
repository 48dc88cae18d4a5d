import { execFileSync } from "node:child_process";
import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { setUp } from "./scene.test-support.ts";

const CUE = "New topic: export the invoices as CSV files";
const sized = (contextTokens, contextWindow = 200_000) => ({ contextTokens, contextWindow });
const large = (tokens, options = {}) => setUp({ host: "claude-code", details: sized(tokens), todos: [], ...options });

describe("only what a compaction could free counts", () => {
  test.each([
    [45_000, 60_000, 200_000, 0],
    [45_000, 80_000, 200_000, 1],
    [110_000, 120_000, 200_000, 0],
    [8000, 15_000, 32_000, 0],
    [8000, 22_000, 32_000, 1],
  ])("from %i to %i tokens of %i, a cue leads to %i compactions", async (start, now, window, count) => {
    const { agent, orders } = await setUp({ start, details: sized(now, window) });
    await agent.turn(CUE);
    expect(await orders()).toHaveLength(count);
  });

  test("a long first turn counts, where the size of the first request is known", async () => {
    const { agent, orders } = await setUp({ start: 90_000, details: { ...sized(90_000), startingTokens: 35_000 } });
    await agent.turn(CUE);
    expect(await orders()).toHaveLength(1);
  });

  test("the last summary does not count", async () => {
    const { agent, orders } = await large(90_000);
    await agent.compact();
    agent.details = sized(48_000);
    await agent.turn("ok");
    agent.details = sized(60_000);
    await agent.turn(CUE);
    expect(await orders()).toEqual([]);
  });
});

describe("a task that ends near the host's own compaction", () => {
  async function nearLimit(options = {}) {
    const scene = await large(120_000, options);
    expect(scene.timeline.inbox()).toEqual([]);
    await scene.agent.prompt("Cap the login backoff at five seconds");
    scene.agent.details = sized(150_000);
    return scene;
  }

  test("brings one offer with the size, and another only after a compaction", async () => {
    const { timeline, agent, orders } = await nearLimit();
    await agent.stop();
    expect(agent.displays).toEqual([expect.stringMatching(/\(\/compact\).*150,000 tokens.*free up to 130,000/)]);
    await agent.turn("ok");
    expect([agent.displays.length, await orders()]).toEqual([1, []]);

    await timeline.act(timeline.inbox()[0].id, "compact");
    expect(await orders()).toHaveLength(1);
    await agent.compact("manual");
    await agent.turn("ok");
    expect(agent.displays).toHaveLength(2);
  });

  test("promises no compaction while the rule that orders one is snoozed", async () => {
    const { timeline, agent } = await nearLimit();
    await agent.stop();
    await timeline.snooze("topic_compact", "1h");
    await expect(timeline.act(timeline.inbox()[0].id, "compact")).rejects.toThrow("`tactful reset topic_compact`");
    expect(timeline.inbox()).toHaveLength(1);
  });

  test.each([
    ["work that the agent waits for", (agent) => agent.stop("Started.", { backgroundWork: true })],
    ["a question", (agent) => agent.stop("Which of the two databases should I use?")],
    ["a failure", (agent) => agent.stop("", { failed: true })],
    ["an interrupt", (agent) => agent.interrupt()],
  ])("is not one that ends in %s", async (_, end) => {
    const { timeline, agent } = await nearLimit();
    await end(agent);
    expect([timeline.inbox(), agent.displays]).toEqual([[], []]);
    await agent.turn("ok");
    expect(timeline.inbox()).toHaveLength(1);
  });

  test("may end with a courtesy", async () => {
    const { timeline, agent } = await nearLimit();
    await agent.stop("Done. Want me to also update the docs?");
    expect(timeline.inbox()).toHaveLength(1);
  });

  test("is not one with open todos", async () => {
    const { timeline, agent } = await nearLimit({ todos: ["Add jitter"] });
    await agent.stop();
    expect(timeline.inbox()).toEqual([]);
  });

  test("goes by the host and its window", async () => {
    const { timeline } = await setUp({ host: "claude-code", details: sized(150_000, 1_000_000), todos: [] });
    expect(timeline.inbox()).toEqual([]);
  });
});

describe("a return to a cold cache", () => {
  test.each([
    [100_000, "2h", 1],
    [100_000, "20m", 0],
    [60_000, "2h", 0],
  ])("at %i tokens after %s brings %i offers, however often it is repeated", async (tokens, away, count) => {
    const { timeline, agent, orders } = await large(tokens);
    for (const _ of [1, 2]) {
      await timeline.advance(away);
      await agent.turn("ok");
    }
    expect(agent.displays).toEqual(Array(count).fill(expect.stringMatching(/100,000 tokens.*cold/)));
    expect(await orders()).toEqual([]);
  });

  test("is offered on resuming, before any prompt pays for it", async () => {
    const { timeline, agent } = await large(100_000);
    await agent.end();
    await timeline.advance("9h");
    await agent.report({ type: "started", source: "resume" });
    expect(timeline.inbox()).toMatchObject([{ text: expect.stringContaining("cold"), actions: [{ id: "compact" }] }]);
  });

  test("is not offered beside a compaction for a new topic, nor while the agent waits for its work", async () => {
    const [shifting, waiting] = [await large(100_000), await large(100_000)];
    await waiting.agent.prompt("ok");
    await waiting.agent.stop("Started.", { backgroundWork: true });
    for (const { timeline } of [shifting, waiting]) await timeline.advance("2h");
    await shifting.agent.turn(CUE);
    await waiting.agent.prompt("ok");
    expect([shifting.timeline.inbox(), waiting.timeline.inbox()]).toEqual([[], []]);
    expect(await shifting.orders()).toHaveLength(1);
  });
});

describe("what the engine knows raises the confidence", () => {
  async function confidenceAfter({ during = async (_scene) => {}, after = (_scene) => {} }) {
    const cwd = realpathSync(mkdtempSync(join(tmpdir(), "tactful-test-")));
    onTestFinished(() => rmSync(cwd, { recursive: true }));
    const git = (...args) => execFileSync("git", args, { cwd, stdio: "ignore" });
    git("init", "-b", "retries");
    const scene = { ...(await setUp({ cwd, config: { suggest_threshold: 1, auto_threshold: 1 } })), git };
    await scene.agent.prompt("Cap the login backoff at five seconds");
    await during(scene);
    await scene.agent.stop("The cap is five seconds.");
    after(scene);
    await scene.agent.prompt(
      "The avatar upload page needs a progress bar for large files, with the login shown above it",
    );
    return Number(/confidence ([\d.]+)/.exec(scene.why())[1]);
  }
  const list = (done) => ({ list: "1", by: "agent", completed: ["1"], started: [], done, total: 3 });
  const checkOut = ({ git }) => git("checkout", "-b", "avatars");

  test.each([
    ["a commit", { during: ({ agent }) => agent.emit("commit.made") }, 1],
    ["a finished list", { during: ({ agent }) => agent.emit("todo.changed", list(3)) }, 1],
    ["the person's change of branch", { after: checkOut }, 1],
    ["but not one item", { during: ({ agent }) => agent.emit("todo.changed", list(1)) }, 0],
    ["nor the agent's own branch", { during: checkOut }, 0],
  ])("%s", async (_, happenings, sign) => {
    expect(Math.sign((await confidenceAfter(happenings)) - (await confidenceAfter({})))).toBe(sign);
  });
});
