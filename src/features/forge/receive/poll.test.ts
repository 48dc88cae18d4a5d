import { expect, test } from "vitest";
import { flipsIn, forgeScene, PLAN } from "../../../../test/support/forge-scene.ts";

const polled = (options = {}) => forgeScene({ add: { poll: true }, ...options });

test("a polled mention is answered once, and a stranger's is not", async () => {
  const { forge, pass, agent, added } = await polled();
  expect(added.webhook).toBeNull();
  forge.write("stranger", "@bot first");
  forge.write("writer", "@bot second");
  for (const _ of [1, 2, 3, 4]) await pass("1m");
  expect(agent.prompts).toEqual([expect.stringContaining("@bot second")]);
  expect(forge.replies).toHaveLength(1);
});

test("mentions from before the repository was added are left alone", async () => {
  const { forge, pass, log } = await polled();
  forge.write("owner", "@bot long ago").created_at = "2020-01-01T00:00:00Z";
  await pass("1m");
  expect(await log()).toEqual([]);
});

test("after downtime it catches up on a missed mention, and repeats none that was delivered", async () => {
  const { forge, pass, agent, restart } = await forgeScene();
  forge.write("owner", "@bot delivered");
  await pass("10s");
  forge.write("owner", "@bot missed");
  forge.outbox = [];
  await restart("3h");
  await pass("15s");
  expect(agent.prompts.map((prompt) => /@bot \w+/.exec(prompt)[0])).toEqual(["@bot delivered", "@bot missed"]);
});

test("a tick whose editor Gitea will not name goes to the inbox once, and never to the agent", async () => {
  const { forge, pass, agent, timeline } = await polled();
  const plan = forge.write("bot", PLAN);
  await pass("1m");
  forge.click("owner", plan, "alpha");
  for (const _ of [1, 2, 3]) await pass("1m");
  expect(timeline.told).toMatchObject([{ text: expect.stringContaining("does not say who") }]);
  expect(agent.runs).toEqual([]);

  forge.write("owner", "@bot well?");
  await pass("1m");
  expect(agent.prompts[0]).toContain("- [ ] alpha");
});

test("a tick whose delivery arrives just after the poll is the agent's, not the inbox's", async () => {
  const { forge, pass, agent, timeline, rest } = await forgeScene();
  const plan = forge.write("bot", PLAN);
  await pass("15m");
  forge.click("owner", plan, "alpha");
  await timeline.advance("1m");
  await rest();
  await pass("15s");
  expect([agent.runs.length, timeline.inbox()]).toEqual([1, []]);
});

test("GitHub names the editors, so a writer's polled tick wakes the agent and a reader's does not", async () => {
  const { forge, pass, agent, timeline } = await polled({ dialect: "github" });
  const plan = forge.write("bot", PLAN);
  await pass("1m");
  forge.click("reader", plan, "alpha");
  forge.click("writer", plan, "beta");
  for (const _ of [1, 2, 3]) await pass("1m");
  expect([agent.prompts.map(flipsIn), timeline.inbox()]).toEqual([[["ticked: beta"]], []]);
});

test("where a triager could have added the mention, an edited text goes to the inbox", async () => {
  const { forge, pass, agent, timeline } = await polled({ organisation: true });
  const text = forge.write("writer", "Hello");
  await pass("5s");
  forge.edit("triager", text, "@bot hello");
  await pass("1m");
  expect([agent.runs, timeline.inbox().length]).toEqual([[], 1]);
});

test("a failed poll loses nothing, and only a refused token is reported, once", async () => {
  const { forge, pass, agent, timeline } = await polled();
  forge.write("owner", "@bot hello");
  forge.fail = () => ({ status: 503 });
  await pass("1m");
  expect(timeline.told).toEqual([]);
  forge.fail = () => ({ status: 401 });
  for (const _ of [1, 2, 3]) await pass("1m");
  expect(timeline.told).toHaveLength(1);
  forge.fail = () => undefined;
  await pass("1m");
  expect([agent.runs.length, timeline.inbox()]).toEqual([1, []]);
});

test("on GitHub, a tick whose delivery was lost is found even after a later one was delivered", async () => {
  const { forge, pass, agent } = await forgeScene({ dialect: "github" });
  const plan = forge.write("bot", PLAN);
  await pass("5s");
  forge.click("owner", plan, "alpha");
  forge.outbox = [];
  await pass("5s");
  forge.click("owner", plan, "beta");
  for (const wait of ["15s", "15m", "15s", "15s", "15m"]) await pass(wait);
  expect(agent.prompts.map(flipsIn)).toEqual([["ticked: beta"], ["ticked: alpha"]]);
});
