import { cpSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { defineRule } from "../../src/core/rule.ts";
import { FEATURES } from "../../src/features/index.ts";
import { Trust } from "../../src/rules/trust.ts";
import { openStore } from "../../src/store/index.ts";
import { play } from "../support/timeline.ts";

/** The rules that were installed when the folder was written. Its project does not exist, so the git rules are off. */
const rules = [
  defineRule({ name: "counter", on: "ping", check: ({ state }) => ({ text: `ping ${Number(state.count) + 1}` }) }),
  defineRule({ name: "standing", every: "1m", cooldown: "1m", check: () => ({ text: "It holds." }) }),
];
const GIT_RULES = [
  "uncommitted_changes",
  "forgotten_work",
  "conflict_ahead",
  "review_incoming",
  "unpushed_commits",
  "tests_stale",
];

async function opened(version: string, config = {}) {
  const folder = mkdtempSync(join(tmpdir(), "tactful-state-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  cpSync(join(import.meta.dirname, "../fixtures/state", version), folder, { recursive: true });
  return play({
    features: FEATURES,
    rules,
    store: openStore(join(folder, "tactful.db")),
    start: Date.UTC(2026, 0, 5, 9, 10),
    config: { ...config, rules: Object.fromEntries(GIT_RULES.map((name) => [name, { enabled: false }])) },
    machine: { stateFolder: () => folder },
  });
}

describe("the state folder of 0.1.0", () => {
  it("keeps the inbox, with its actions and its dismissal", async () => {
    const timeline = await opened("0.1.0");
    expect(timeline.store.damage).toBeUndefined();
    expect(timeline.inbox().map(({ text }) => text)).toEqual(["pi:one asks: Which cap?", "ping 2"]);
    expect(await timeline.act(timeline.inbox()[1].id, "go")).toMatchObject({ argv: ["make", "go"] });
    expect(timeline.engine.stats()).toContainEqual(expect.objectContaining({ rule: "standing", dismissed: 1 }));
  });

  it("keeps the switches, trust and the rules' own state", async () => {
    const timeline = await opened("0.1.0");
    const status = (rule: string) => timeline.engine.explain.rules("/project").find(({ name }) => name === rule);
    expect(timeline.engine.status()).toMatchObject({ focused: true, watched: ["/project"] });
    expect([status("todo_offer").state, status("docs_stale").snoozedUntil]).toEqual(["off", Date.UTC(2026, 0, 6, 9)]);
    expect(new Trust(timeline.store).wasEverGiven("/project")).toBe(true);
    await timeline.emit("ping");
    expect(timeline.told.at(-1).text).toBe("ping 3");
  });

  it("keeps the todos, the reminders and the forges", async () => {
    const timeline = await opened("0.1.0");
    expect(await timeline.call("todo.list")).toMatchObject([
      { text: "Write the parser", status: "completed" },
      { text: "Ship it 🚀", status: "pending" },
    ]);
    expect(JSON.stringify(await timeline.call("forge.list"))).toContain("https://forge.example/me/app");
    await timeline.advance("2h");
    expect(timeline.told).toContainEqual(expect.objectContaining({ rule: "reminder", text: "Drink water" }));
  });

  it("keeps a conversation's timer, question and note", async () => {
    const timeline = await opened("0.1.0");
    const agent = timeline.agent({ host: "pi", session: "one" });
    await timeline.advance("1h");
    await agent.stop();
    await agent.report({ type: "prompt", text: "Go on." }, { turn: "later" });
    expect(agent.messages.join()).toMatch(/Check the build.*Which cap\?.*Mind the jitter/s);
  });
});

describe("the state folder of 0.1.0, while a restart is prepared", () => {
  const NO_BUDGET = { budget: { wakes: 0, continuations: 0 } };

  it("holds the agents until the resume, and pays for both steps", async () => {
    const timeline = await opened("0.1.0-restarting", NO_BUDGET);
    const [told, busy, repeats] = ["told", "busy", "repeats"].map((session) => timeline.agent({ host: "pi", session }));
    expect((await busy.stop()).message).toContain("Reach a safe point");
    await busy.stop();
    await timeline.advance("15m");
    expect([told.messages, repeats.messages]).toEqual([[], []]);
    await timeline.call("restart.resume");
    await timeline.advance("1m");
    for (const agent of [told, busy]) expect(agent.messages.at(-1)).toContain("The restart is over");
  });

  it("goes on with the person's repeating timer, outside the budget", async () => {
    const timeline = await opened("0.1.0-restarting", NO_BUDGET);
    const agent = timeline.agent({ host: "pi", session: "repeats" });
    await timeline.call("restart.resume");
    for (const _ of [1, 2, 3]) {
      await timeline.advance("20m");
      await agent.stop();
    }
    expect(agent.messages).toEqual(Array(3).fill(expect.stringContaining("Look at the queue")));
  });

  it("delivers the answer that was queued", async () => {
    const timeline = await opened("0.1.0-restarting");
    const agent = timeline.agent({ host: "pi", session: "asker" });
    await timeline.call("restart.resume");
    await timeline.advance("1m");
    expect(agent.messages).toEqual([expect.stringContaining("Port 8080")]);
  });

  it("ends focus mode on time, and repeats the reminder", async () => {
    const timeline = await opened("0.1.0-restarting");
    const digests = [];
    timeline.engine.subscribe((bulletin) => bulletin.type === "digest" && digests.push(bulletin.text));
    await timeline.advance("19m");
    expect([timeline.engine.status().focused, digests]).toEqual([true, []]);
    await timeline.advance("62m");
    expect(digests).toEqual([expect.stringContaining("Reminder")]);
    expect(timeline.told.filter(({ text }) => text.includes("Stretch"))).toHaveLength(2);
  });
});

describe("a state folder in format 2", () => {
  it("keeps a goal with its list, and goes on with it", async () => {
    const timeline = await opened("format-2");
    expect(timeline.store.damage).toBeUndefined();
    expect(await timeline.call("todo.list")).toMatchObject([{ text: "Write the parser" }]);
    expect(await timeline.call("goals.list")).toMatchObject([{ conversation: "pi:worker", tries: 4, used: 1 }]);
    const agent = timeline.agent({ host: "pi", session: "worker" });
    await agent.stop("More is done.");
    await timeline.advance("3s");
    expect(agent.messages.join()).toContain("Try 2/4");
  });

  it("keeps a wait, the person's message and a calendar repeat", async () => {
    const timeline = await opened("format-2");
    expect(timeline.inbox()[0].text).toContain("rm -r build");
    const agent = timeline.agent({ host: "pi", session: "asker" });
    await agent.stop();
    await timeline.advance("1h");
    expect(agent.messages.join()).toContain("Keep the cache folder");
    expect(timeline.told).toContainEqual(expect.objectContaining({ at: Date.UTC(2026, 0, 5, 10), text: "Stand up" }));
  });
});
