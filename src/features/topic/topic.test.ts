import { describe, expect, test } from "vitest";
import { estimateTokens } from "../../core/text.ts";
import { validate } from "../../core/validation.ts";
import { setUp } from "./scene.test-support.ts";
import { topicSettings } from "./settings.ts";

const CUE = "New topic: export the invoices as CSV files";
const FOLLOW_UP = "Cap the login backoff at five seconds";
/** Without a cue: one between the thresholds, and one above both. */
const LIKELY = "What is the capital of Australia?";
const SURE =
  "I want a Terraform module for our S3 buckets. Currently we have a manual setup; review infra/storage.tf and design lifecycle policies.";
const ASIDE = "Quick unrelated question: what is the capital of Australia?";

describe("an outright cue", () => {
  test("is announced in one line, and compacts once when the turn has ended", async () => {
    const { agent, orders, shifts } = await setUp();
    expect(await agent.prompt(CUE)).toEqual({
      display: "Compacting after this turn for the new topic: export the invoices as CSV files",
    });
    expect(await orders()).toEqual([]);
    await agent.stop();
    const [order] = await orders();
    expect(order.to).toBe("idle");
    for (const part of ["export the invoices as CSV", "decisions", "artifacts", "Add jitter", "Retry on 429 too?"]) {
      expect(order.compact).toContain(part);
    }
    expect(await agent.compact("manual")).toEqual({});
    await agent.turn("Quote the CSV fields of the invoices");
    expect(await orders()).toHaveLength(1);
    expect(agent.displays).toHaveLength(1);
    expect(shifts()).toEqual([{ confidence: expect.any(Number), confirmedBy: "cue" }]);
  });

  test("compacts before the prompt where the host can, and not again if that fails", async () => {
    const { agent, orders } = await setUp({ abilities: { compact: "before-prompt" } });
    expect(await agent.prompt(CUE)).toMatchObject({
      compact: expect.stringContaining("invoices"),
      display: expect.any(String),
    });
    await agent.stop();
    expect(await orders()).toHaveLength(1);
  });

  test("a follow-up does nothing, and `why` shows its parts", async () => {
    const { agent, orders, shifts, why } = await setUp();
    await agent.turn(FOLLOW_UP);
    expect([await orders(), agent.deliveries, shifts()]).toEqual([[], [], []]);
    expect(why()).toMatch(/confidence 0\.\d\d \(lexical 0\.\d\d, semantic 0\.\d\d, structural 0\.\d\d\), below 0\.40/);
  });

  test("in a small context it is an event and no more", async () => {
    const { agent, orders, shifts, why } = await setUp({ details: { contextTokens: 9000, contextWindow: 200_000 } });
    await agent.prompt(CUE);
    agent.details.contextTokens = 90_000;
    await agent.stop();
    expect([await orders(), agent.deliveries, shifts().length]).toEqual([[], [], 1]);
    expect(why()).toContain("too small");
  });

  test("where the host gives no size, it is estimated from the turns", async () => {
    const { agent, orders } = await setUp({ details: {} });
    await agent.turn(CUE, "invoices ".repeat(15_000));
    expect(await orders()).toEqual([]);
    await agent.turn("New topic: a dark mode for the site");
    expect(await orders()).toHaveLength(1);
  });

  test("waits while more is coming", async () => {
    const { agent, orders } = await setUp({ abilities: { compact: "before-prompt" } });
    await agent.turn(`${CUE}. More details coming.`);
    expect([await orders(), agent.displays]).toEqual([[], []]);
    await agent.turn("The invoices need a header row in the CSV");
    expect(await orders()).toMatchObject([{ to: "idle" }]);
    expect(agent.displays).toHaveLength(1);
  });

  test("waits while a tool runs, in the turn or in the background", async () => {
    const { agent, orders } = await setUp({ abilities: { compact: "before-prompt" } });
    await agent.prompt(FOLLOW_UP);
    await agent.report({ type: "tool.started", tool: "bash" });
    expect(await agent.prompt(CUE, { steers: true })).toEqual({});
    await agent.stop("Started.", { backgroundWork: true });
    expect(await orders()).toEqual([]);
    await agent.turn("ok");
    expect(await orders()).toHaveLength(1);
  });

  test.each([
    [2, 1],
    [3, 0],
  ])("after %i more turns with a tool in the background, it leads to %i compactions", async (turns, count) => {
    const { agent, orders } = await setUp();
    for (const prompt of [CUE, ...Array(turns).fill("ok")]) {
      await agent.prompt(prompt);
      await agent.stop("Started.", { backgroundWork: true });
    }
    await agent.turn("ok");
    expect(await orders()).toHaveLength(count);
  });

  test.each([
    ["resume", CUE, 1],
    ["resume", SURE, 0],
    ["startup", CUE, 0],
  ])("as the first prompt seen after a %s, %j leads to %i compactions", async (source, prompt, count) => {
    const { timeline } = await setUp();
    const agent = timeline.agent({ host: "codex", details: { contextTokens: 60_000, contextWindow: 200_000 } });
    await agent.report({ type: "started", source });
    await agent.turn(prompt);
    await timeline.advance("5s");
    expect(agent.deliveries.filter(({ compact }) => compact)).toHaveLength(count);
    expect(agent.messages).toEqual([]);
  });

  test.each(["during the turn", "just after its end"])("an interrupt %s cancels it", async (when) => {
    const { agent, orders } = await setUp();
    await agent.prompt(CUE);
    if (when !== "during the turn") await agent.stop();
    await agent.interrupt();
    await agent.turn("ok");
    expect(await orders()).toEqual([]);
  });

  test.each(["during the turn", "just after its end"])("the host's own compaction %s is not doubled", async (when) => {
    const { agent, orders } = await setUp();
    await agent.prompt(CUE);
    if (when !== "during the turn") await agent.stop();
    expect((await agent.compact()).guidance).toContain("export the invoices");
    await agent.stop();
    expect(await orders()).toEqual([]);
  });

  test("does not compact what was compacted a moment ago", async () => {
    const { agent, orders } = await setUp();
    await agent.compact();
    await agent.turn(CUE);
    expect(await orders()).toEqual([]);
  });

  test("survives a restart", async () => {
    const { timeline, agent, orders } = await setUp();
    await agent.prompt(CUE);
    await timeline.restart();
    await agent.stop();
    expect(await orders()).toHaveLength(1);
  });

  test("is only suggested to a host that cannot be told to compact", async () => {
    const { timeline, agent, orders } = await setUp({
      host: "gemini",
      abilities: { compact: false, newSession: false },
    });
    await agent.turn(CUE);
    expect(await orders()).toEqual([]);
    expect(agent.displays).toEqual([expect.stringMatching(/\/compress.*export the invoices/)]);
    expect(timeline.inbox()).toMatchObject([{ rule: "topic_offer", actions: [] }]);
  });

  test("counts only from the person, and not in replayed history", async () => {
    const { agent, orders, shifts } = await setUp();
    await agent.prompt(CUE, { from: "host" });
    await agent.stop();
    await agent.report({ type: "prompt", text: CUE }, { replayed: true });
    await agent.report({ type: "prompt", text: CUE }, { subagent: "helper" });
    expect([await orders(), shifts()]).toEqual([[], []]);
  });

  test("with its rule snoozed, does not compact later", async () => {
    const { timeline, agent, orders } = await setUp();
    await timeline.snooze("topic_compact", "1m");
    await agent.turn(CUE);
    await timeline.advance("2m");
    await agent.turn("ok");
    expect(await orders()).toEqual([]);
  });
});

describe("without a cue", () => {
  test("the agent is asked in under 50 tokens, and its silence bothers nobody", async () => {
    const { timeline, agent, orders, shifts } = await setUp();
    const { message } = await agent.prompt(SURE);
    expect(message).toContain("topic_shift");
    expect(estimateTokens(message)).toBeLessThan(50);
    await agent.stop();
    expect([await orders(), timeline.inbox(), agent.displays, shifts()]).toEqual([[], [], [], []]);
  });

  test("an agent that saw no shift is spared for two prompts", async () => {
    const { agent } = await setUp();
    const asked = [];
    for (const prompt of [
      LIKELY,
      "Who painted the Sistine ceiling?",
      "Where do penguins spend winter?",
      "When did the Romans leave Britain?",
    ]) {
      asked.push((await agent.prompt(prompt)).message !== undefined);
      await agent.stop("Hard to say.");
    }
    expect(asked).toEqual([true, false, false, true]);
  });

  test("a sure shift that the agent confirms compacts when the turn ends, under the agent's label", async () => {
    const { timeline, agent, orders, shifts, confirm } = await setUp({ abilities: { compact: "before-prompt" } });
    await confirm(SURE);
    expect(await orders()).toMatchObject([
      { to: "idle", compact: expect.stringContaining("storage bucket lifecycle rules") },
    ]);
    expect([agent.displays.length, timeline.inbox(), shifts()]).toMatchObject([1, [], [{ confirmedBy: "agent" }]]);
  });

  test("a likely one is offered, and compacts when the person accepts", async () => {
    const { timeline, orders, shifts, confirm } = await setUp();
    await confirm(LIKELY);
    expect(await orders()).toEqual([]);
    await timeline.act(timeline.inbox()[0].id, "compact");
    expect(await orders()).toHaveLength(1);
    expect([timeline.inbox(), shifts().length]).toEqual([[], 1]);
  });

  test("an aside is only ever offered", async () => {
    const { timeline, orders, confirm } = await setUp({ config: { auto_threshold: 0.41 } });
    await confirm(ASIDE);
    expect([await orders(), timeline.inbox().length]).toEqual([[], 1]);
  });

  test("a call of the tool about a prompt that is never a shift does nothing", async () => {
    const { timeline, orders, shifts, confirm } = await setUp();
    await confirm("commit this and push it please");
    expect([await orders(), timeline.inbox(), shifts()]).toEqual([[], [], []]);
  });

  test("without tools, only a sure one is offered, and accepting confirms it", async () => {
    const { timeline, agent, orders, shifts } = await setUp({ abilities: { tools: false } });
    await agent.turn(LIKELY, "Done: Canberra.");
    expect([agent.deliveries, timeline.inbox()]).toEqual([[], []]);
    await agent.turn(SURE);
    expect([await orders(), shifts()]).toEqual([[], []]);
    await timeline.act(timeline.inbox()[0].id, "compact");
    expect(await orders()).toMatchObject([
      { compact: expect.stringMatching(/Current topic: .*(Terraform|lifecycle)/) },
    ]);
    expect(shifts()).toMatchObject([{ confirmedBy: "person" }]);
  });

  test("a refusal quiets it for an hour, but the person's own cue still counts", async () => {
    const { timeline, agent, orders, confirm } = await setUp();
    await confirm(LIKELY);
    await timeline.dismiss(timeline.inbox()[0].id);
    await confirm(SURE);
    expect([agent.messages.length, await orders(), timeline.inbox()]).toEqual([1, [], []]);
    await agent.turn(CUE);
    expect(await orders()).toHaveLength(1);
    await timeline.advance("1h");
    expect((await agent.prompt("Who painted the Sistine ceiling?")).message).toContain("topic_shift");
  });

  test.each(["a compaction", "the conversation's end", "four more prompts"])("an offer goes with %s", async (cause) => {
    const { timeline, agent, confirm } = await setUp();
    await confirm(LIKELY);
    for (let turn = 0; turn < 3; turn++) await agent.turn("ok");
    expect(timeline.inbox()).toHaveLength(1);
    await (cause === "a compaction" ? agent.compact() : cause === "four more prompts" ? agent.turn("ok") : agent.end());
    expect(timeline.inbox()).toEqual([]);
  });

  test("after 30 exchanges the thresholds are lower", async () => {
    const { agent, why } = await setUp();
    for (let turn = 0; turn < 28; turn++) await agent.turn("ok");
    expect(why()).toContain("below 0.40");
    await agent.turn("ok");
    expect(why()).toContain("below 0.36");
  });
});

describe("new_session", () => {
  const config = { compaction_style: "new_session" };

  test("opens with the topic, the prompt and its answer, once the prompt has run", async () => {
    const { agent, orders } = await setUp({ config, abilities: { compact: "before-prompt" } });
    expect(Object.keys(await agent.prompt(CUE))).toEqual(["display"]);
    await agent.stop("The exporter is in csv.ts.");
    const [order] = await orders();
    expect(order.compact).toBeUndefined();
    for (const part of ["Current topic: export", CUE, "csv.ts", "Add jitter"]) expect(order.newSession).toContain(part);
  });

  test("opens with every part of a request that came in parts", async () => {
    const { agent, orders } = await setUp({ config });
    await agent.turn("New topic.");
    await agent.turn("Export the invoices as CSV files, with a header row");
    expect(await orders()).toMatchObject([{ newSession: expect.stringContaining("CSV files, with a header row") }]);
  });

  test("compacts where the host cannot start a session", async () => {
    const { agent, orders } = await setUp({ config, abilities: { newSession: false } });
    await agent.turn(CUE);
    expect(await orders()).toMatchObject([{ compact: expect.any(String) }]);
  });
});

describe("guidance", () => {
  test("the host's own compaction is told the topic and the open items", async () => {
    const { agent } = await setUp();
    expect((await agent.compact()).guidance).toMatch(/Current topic: .*retry.*\nOpen todos:\n- Add jitter \(pending\)/);
    await agent.turn("ok");
    expect(agent.messages).toEqual([]);
  });

  test("a host that takes no instructions gets them afterwards, once", async () => {
    const { agent } = await setUp({ abilities: { guidance: false } });
    expect(await agent.compact()).toEqual({});
    await agent.turn("ok");
    await agent.prompt("ok");
    expect(agent.messages).toEqual([expect.stringMatching(/decisions.*Current topic: .*retry.*Retry on 429/s)]);
    await agent.compact();
    expect(agent.deliveries.at(-1)).toMatchObject({ to: "compacted", message: agent.messages[0] });
  });
});

test("a finished todo item offers compaction in a context over half full, when no tool runs", async () => {
  const { timeline, agent, orders } = await setUp({ details: { contextTokens: 30_000, contextWindow: 200_000 } });
  const data = { list: "1", by: "agent", completed: ["1"], started: [], done: 1, total: 3 };
  const finish = () => timeline.emit("todo.changed", { conversation: agent.id, origin: "agent", data });
  await agent.prompt(FOLLOW_UP);
  await finish();
  expect(timeline.inbox()).toEqual([]);
  agent.details.contextTokens = 120_000;
  await agent.report({ type: "tool.started", tool: "bash" });
  await finish();
  expect(timeline.inbox()).toEqual([]);
  await agent.stop();
  expect(timeline.inbox()).toMatchObject([{ text: expect.stringContaining("60% full"), actions: [{ id: "compact" }] }]);
  await finish();
  expect([agent.displays.length, await orders()]).toEqual([1, []]);
});

describe("settings", () => {
  test.each([
    [{ enabled: false }, 0],
    [{ hosts: { pi: { enabled: false } } }, 0],
    [{ hosts: { codex: { enabled: false } } }, 1],
    [{ enabled: false, hosts: { pi: { enabled: true } } }, 1],
    [{ min_context_tokens: 80_000 }, 0],
    [{ auto_threshold: 1 }, 0],
  ])("%j leads to %i compactions", async (config, count) => {
    const { agent, orders } = await setUp({ config });
    await agent.turn(CUE);
    expect(await orders()).toHaveLength(count);
  });

  test("switched off, it offers no tool and gives no guidance", async () => {
    const { timeline, agent } = await setUp({ config: { enabled: false } });
    expect([timeline.engine.tools.list(), await agent.compact()]).toEqual([[], {}]);
  });

  test("a mistyped host is refused", () => {
    const { schema } = topicSettings.forHosts(["claude-code"]);
    expect(validate(schema, { hosts: { "claude-code": { enabled: false } } }).hosts).toHaveProperty("claude-code");
    expect(() => validate(schema, { hosts: { claude: {} } })).toThrow('Unknown key "claude"');
  });
});
