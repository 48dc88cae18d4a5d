import { describe, expect, test } from "vitest";
import { type HostName, Lab } from "./support/index.ts";

const CUE = "New topic: export the invoices as CSV files";
const LABEL = "Current topic: export the invoices as CSV files";

/** A terminal with a long conversation about login retries in it, which ends on a follow-up. */
async function longConversation(host: HostName, config = "") {
  const lab = await Lab.create();
  const { model } = lab;
  lab.config(config);
  model.inputTokens = 20_000;
  const agent = lab.agent(host);
  await agent.install();
  const terminal = await agent.open();
  const say = async (prompt: string, reply: string) => {
    model.when(prompt, reply);
    await terminal.type(prompt);
    await terminal.waitFor(reply);
    await expect.poll(() => lab.call("agents")).not.toContainEqual(expect.objectContaining({ state: "working" }));
  };
  await say("Add retry logic to the login client", "I added three login retries with backoff.");
  model.inputTokens = 60_000;
  await say("Make the login retry backoff exponential", "The login retries now back off exponentially.");
  await say("Cap the login backoff at five seconds", "The backoff is capped.");
  return { lab, model, agent, terminal, say };
}

describe.each(["pi", "opencode", "claude-code", "codex"] as const)("%s", (host) => {
  test("compacts on a new topic and answers the prompt, but not on a follow-up", async () => {
    const { lab, model, terminal, say } = await longConversation(host);
    await lab.settled();
    expect(model.summaries).toEqual([]);

    await say(CUE, "The exporter is ready.");
    await expect.poll(() => model.summaries.length).toBeGreaterThan(0);
    await expect.poll(() => lab.tactful("why", "topic_compact")).toContain("as a display nudge");
    await lab.settled();
    expect(model.heard(CUE)).toHaveLength(1);
    const compactedFirst = model.requests.indexOf(model.summaries[0]) < model.requests.indexOf(model.heard(CUE)[0]);
    expect(compactedFirst).toBe(host === "pi");

    const summaries = model.summaries.length;
    await say("Quote the fields in the CSV invoices", "The fields are quoted.");
    const next = model.turns.at(-1);
    expect(next.text).toContain("The work so far.");
    // Codex takes no instructions for its summary, and is told afterwards.
    const told = host === "codex" ? [next] : model.summaries;
    expect(
      told.some(({ text }) => text.includes(LABEL)),
      terminal.screen(),
    ).toBe(true);
    await lab.settled();
    expect(model.summaries).toHaveLength(summaries);
  });
});

test.each(["pi", "opencode", "claude-code"] as const)("%s starts a new session in that style", async (host) => {
  const { model, agent, terminal, say } = await longConversation(host, '[topic]\ncompaction_style = "new_session"\n');
  await say(CUE, "The exporter is ready.");
  await agent.startedAfresh(terminal, LABEL);
  await say("Quote the fields in the CSV invoices", "The fields are quoted.");
  const { text } = model.turns.at(-1);
  for (const part of [LABEL, CUE, "The exporter is ready."]) expect(text).toContain(part);
  expect(text).not.toContain("login retries");
  expect(model.summaries).toEqual([]);
});

test("pi answers the prompt when its compaction fails", async () => {
  const { model, terminal, say } = await longConversation("pi");
  model.summary = { status: 400 };
  await say(CUE, "The exporter is ready.");
  await terminal.waitFor("Compaction failed");
  expect(model.summaries.length).toBeGreaterThan(0);
  expect(model.heard(CUE)).toHaveLength(1);
});

test("claude-code confirms a shift without a cue, and compacts when the person accepts", async () => {
  const { lab, model, terminal } = await longConversation("claude-code");
  model.when("call topic_shift", { tool: "topic_shift", input: { label: "capitals of the world" } }, "It is Canberra.");
  await terminal.type("What is the capital of Australia?");
  await terminal.waitFor("good moment to compact");
  expect(model.summaries).toEqual([]);
  const offer = JSON.parse(await lab.tactful("inbox", "--json")).find(({ rule }) => rule === "topic_offer");
  await lab.tactful("act", offer.id, "compact");
  await expect.poll(() => model.summaries[0]?.text).toContain("Current topic: capitals of the world");
});

test("gemini, which cannot be told to compact, gets the suggestion", async () => {
  const { model, terminal, say } = await longConversation("gemini");
  expect(terminal.screen()).not.toContain("good moment");
  await say(CUE, "The exporter is ready.");
  await terminal.waitFor("This is a good moment to compact (/compress)");
  expect([model.heard(CUE).length, model.summaries.length]).toEqual([1, 0]);
});
