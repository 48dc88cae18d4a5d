import { describe, expect, test } from "vitest";
import { flipsIn, forgeScene, PLAN } from "../../../../test/support/forge-scene.ts";
import { TOKEN } from "../../../../test/support/forge-server.ts";
import { doctor } from "../setup/doctor.ts";

const DIALECTS = ["gitea", "forgejo", "github"];
const polled = (options = {}) => forgeScene({ add: { poll: true }, ...options });
const diagnose = async ({ timeline }) => (await timeline.engine.run({ origin: "person" }, doctor))[0];

async function requestsIn({ forge, pass }, time) {
  Object.assign(forge, { requests: [], counted: [] });
  await pass(time);
  return [forge.requests.length, forge.counted.length];
}

describe("polling", () => {
  test.each([
    ["gitea", 20],
    ["forgejo", 20],
    ["github", 0],
  ])("an idle repository on %s takes two requests a poll, of which %i in 20 count", async (dialect, counted) => {
    const scene = await polled({ dialect });
    scene.forge.push();
    scene.forge.openPull("writer");
    scene.forge.write("writer", "A comment.");
    for (let count = 0; count < 5; count++)
      scene.forge.review("owner", { comments: [{ path: "a", line: 1, body: "Why?" }] });
    await scene.pass("3m");
    expect(await requestsIn(scene, "10m")).toEqual([20, counted]);
  });

  test("slows down while nothing is open, and picks up with the first issue", async () => {
    const scene = await polled();
    await scene.pass("10m");
    expect(await requestsIn(scene, "20m")).toEqual([8, 8]);
    scene.forge.write("owner", "Hello");
    await scene.pass("30m");
    expect(await requestsIn(scene, "10m")).toEqual([20, 20]);
  });

  test("finds a review from the very second in which it last read the pull request", async () => {
    const { forge, pass, agent } = await polled();
    await pass("59s");
    forge.push();
    forge.options.now = (
      (now) => () =>
        now
    )(forge.options.now());
    forge.openPull("writer");
    await pass("1s");
    forge.review("owner", { body: "@bot hello" });
    await pass("1m");
    expect(agent.runs).toHaveLength(1);
  });
});

describe("a rest that the forge asks for", () => {
  test.each([403, 429, 503])("with %i is kept by polls, posts and doctor, across a restart", async (status) => {
    const scene = await forgeScene({ dialect: "github" });
    const { forge, pass, restart, timeline } = scene;
    forge.fail = () => ({ status, headers: { "retry-after": "3600" } });
    await pass("1m");
    forge.fail = () => undefined;
    forge.requests = [];
    forge.write("owner", "@bot hello");
    await pass("20m");
    await restart();
    expect(await diagnose(scene)).toMatchObject({ status: "warning" });
    await pass("39m");
    expect(forge.requests).toEqual([]);
    await pass("2m");
    expect([forge.replies.length, timeline.told]).toEqual([1, []]);
  });

  test.each([{ type: "RATE_LIMITED", message: "API rate limit exceeded" }, { message: "Something went wrong" }])(
    "in GraphQL's errors loses no tick: %j",
    async (error) => {
      const { forge, pass, agent, timeline } = await polled({ dialect: "github" });
      const plan = forge.write("bot", PLAN);
      await pass("1m");
      forge.fail = (request) => (request === "POST /graphql" ? { status: 200, body: { errors: [error] } } : undefined);
      forge.click("owner", plan, "alpha");
      await pass("1m");
      forge.fail = () => undefined;
      await pass("5m");
      expect([agent.prompts.map(flipsIn), timeline.inbox()]).toEqual([[["ticked: alpha"]], []]);
    },
  );
});

test.each(DIALECTS)("on %s, a tick in a review's body is found after more than a page of reviews", async (dialect) => {
  const { forge, pass, agent } = await forgeScene({ dialect });
  forge.push();
  forge.openPull("bot");
  for (let count = 0; count < 105; count++) forge.review("writer", { body: PLAN });
  forge.outbox = [];
  const { id, text } = forge.reviews.at(-1);
  const changes = { body: { from: text.body } };
  text.body = PLAN.replace("[ ]", "[x]");
  const where =
    dialect === "github"
      ? { pull_request: forge.pullRequest(), review: { ...text, id } }
      : { issue: forge.texts[0], comment: text };
  forge.announce(dialect === "github" ? "pull_request_review" : "issue_comment", "owner", {
    action: "edited",
    changes,
    ...where,
  });
  await pass("15s");
  expect(agent.prompts.map(flipsIn)).toEqual([["ticked: alpha"]]);
});

describe.each(DIALECTS)("a repository that is renamed on %s", (dialect) => {
  test.each([{}, { poll: true }])("is followed, with its settings and its state: %j", async (add) => {
    const { forge, pass, timeline, agent } = await forgeScene({ dialect, add, policy: { allow: ["friend"] } });
    forge.write("owner", "@bot one");
    await pass("1m");
    forge.name = "renamed";
    forge.write("friend", "@bot two");
    for (const _ of [1, 2]) await pass("20m");
    expect([agent.runs.length, forge.replies.length, timeline.inbox()]).toEqual([2, 2, []]);
    expect(await timeline.call("forge.list")).toMatchObject([{ url: forge.url }]);
    expect((await timeline.call("forge.log"))[0].repository).toMatch(/owner\/renamed$/);
    await timeline.call("forge.add", { url: forge.url, token: TOKEN, ...add });
    expect(await timeline.call("forge.list")).toHaveLength(1);
  });

  test("gets the answer that was being written", async () => {
    const { forge, pass, agent } = await forgeScene({ dialect });
    const release = agent.hold();
    forge.write("owner", "@bot hello");
    await pass("0s", { held: true });
    await expect.poll(() => agent.runs).toHaveLength(1);
    forge.name = "renamed";
    release();
    await pass();
    expect(forge.replies).toHaveLength(1);
  });
});

describe("a token that may not read its user", () => {
  const narrow = { dialect: "forgejo", readsUser: false };

  test("is found out from what it may ask", async () => {
    const scene = await forgeScene({ ...narrow, admin: false });
    scene.forge.write("owner", "@bot hello");
    await scene.pass();
    expect([scene.added, scene.forge.replies.length]).toMatchObject([{ account: "bot", shared: false }, 1]);
    expect(await diagnose(scene)).toMatchObject({ status: "ok" });
  });

  test("is taken for the owner's if it may ask anything, until its first comment shows better", async () => {
    const { forge, pass, added, agent, timeline } = await forgeScene(narrow);
    expect(added).toMatchObject({ account: "owner", isAccountAssumed: true });
    agent.script({ reply: "You called @tactful." });
    forge.write("owner", "@tactful hello");
    for (const _ of [1, 2]) await pass("1m");
    expect([agent.runs.length, await timeline.call("forge.list")]).toMatchObject([1, [{ account: "bot" }]]);
  });
});

describe("a webhook", () => {
  test.each(DIALECTS)(
    "on %s is proved by a test delivery, satisfies doctor, and slows the polling",
    async (dialect) => {
      const scene = await forgeScene({ dialect });
      expect(await scene.timeline.call("forge.prove", { repository: scene.forge.url, patience: 30_000 })).toEqual({});
      expect(await diagnose(scene)).toMatchObject({ status: "ok" });
      await scene.pass("1m");
      expect((await requestsIn(scene, "30m"))[0]).toBe(4);
    },
  );

  test.each([
    ["gitea", "ALLOWED_HOST_LIST = external,loopback"],
    ["forgejo", "Forgejo refuses webhooks to loopback"],
    ["github", "failed to connect to host"],
  ])("that %s does not deliver to is found out and named, and polling covers", async (dialect, cause) => {
    const { forge, pass, timeline } = await forgeScene({ dialect, reaches: false });
    const proof = await timeline.call("forge.prove", { repository: forge.url, patience: 50 });
    expect(proof.whyNot).toContain(cause);
    forge.write("owner", "@bot hello");
    await pass("75s");
    expect(forge.replies).toHaveLength(1);
  });

  test("that takes no pushes cannot be tested on Gitea, and no cause is made up", async () => {
    const scene = await forgeScene();
    const [hook] = scene.forge.hooks;
    hook.events = hook.events.filter((event) => event !== "push");
    expect((await diagnose(scene)).text).toMatch(/takes no test\. Run: tactful forge add \S+$/);
  });

  test("that stops delivering is no longer relied on", async () => {
    const scene = await forgeScene();
    const { forge, pass } = scene;
    forge.write("owner", "Hello");
    await pass("5m");
    forge.options.reaches = false;
    forge.write("owner", "Anyone there?");
    await pass("15m");
    expect((await requestsIn(scene, "5m"))[0]).toBe(10);
    expect(await diagnose(scene)).toMatchObject({ status: "warning", text: expect.stringContaining("did not arrive") });
  });
});
