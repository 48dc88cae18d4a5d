import { describe, expect, test } from "vitest";
import { forgeScene } from "../../../../test/support/forge-scene.ts";
import { TOKEN } from "../../../../test/support/forge-server.ts";
import { LONGEST_MESSAGE } from "../../../core/message.ts";
import { defineRule } from "../../../core/rule.ts";

const DIALECTS = ["gitea", "forgejo", "github"];
const EVERY_WAY = DIALECTS.flatMap((dialect) => [
  { dialect, add: {} },
  { dialect, add: { poll: true } },
]);
const comments = (count, words = "Rename this") =>
  Array.from({ length: count }, (_, index) => ({
    path: `src/${index}.ts`,
    line: 10 + index,
    body: `${words} ${index}`,
  }));

/** A conversation has pushed the branch `fix`, which has a pull request. */
async function pushed({ pull = true, ...options } = {}) {
  const scene = await forgeScene(options);
  const { forge, timeline, pass } = scene;
  const live = timeline.agent();
  const run = (command, output, agent = live) =>
    agent.report({ type: "tool.finished", tool: "Bash", ok: true, command, output });
  const push = () => run("git push", forge.push());
  await live.prompt();
  await push();
  if (pull) forge.openPull("bot");
  await live.stop();
  await pass("1m");
  return {
    ...scene,
    live,
    run,
    push,
    wakes: (agent = live) => agent.messages.filter((message) => message.includes("Trigger:")),
    told: () => timeline.told.map(({ text }) => text),
    checks: () =>
      timeline.engine.run({ origin: "outside", conversation: live.id }, ({ service }) => service("checks").current()),
  };
}

test.each(EVERY_WAY)("a push, a failed check, a review and the merge: %j", async (options) => {
  const { forge, pass, live, wakes, told, log, agent } = await pushed(options);
  forge.check("unit", "failed", { summary: "2 of 40 tests failed" });
  await pass("2m");
  expect(wakes()).toEqual([expect.stringMatching(/1 check failed on .*owner\/demo#1.*unit: 2 of 40 tests failed/s)]);
  await live.stop("");

  forge.review("writer", { verdict: "reject", body: "Nearly.", comments: comments(3) });
  await pass("2m");
  expect(wakes()[1]).toMatch(/changes requested.*3 inline.*Nearly.*src\/0.ts:10:\nRename this 0.*src\/2.ts:12:/s);
  await live.stop("");

  forge.merge();
  await pass("2m");
  expect(told()).toEqual([expect.stringMatching(/owner\/demo#1 was merged/)]);
  forge.check("deploy", "failed");
  forge.review("writer", { body: "One more thing." });
  await pass("20m");
  expect([wakes().length, agent.runs]).toEqual([2, []]);
  const lines = (await log()).map(({ event, fate }) => `${event} ${fate}`);
  expect(lines).toEqual(expect.arrayContaining(["following noted", "checks.failed woke", "merged inbox"]));
  expect(lines.filter((line) => line.endsWith("woke"))).toHaveLength(2);
});

describe("following", () => {
  const LINE = /You now follow/;

  test("is said in one line, once", async () => {
    const { live, push } = await pushed();
    await live.prompt();
    await push();
    await live.stop();
    await live.prompt();
    expect(live.messages.filter((message) => LINE.test(message))).toEqual([
      expect.stringContaining("the branch fix of owner/demo"),
    ]);
  });

  test("starts with a pull request that the agent opens from a fork of its own", async () => {
    const { forge, timeline, pass } = await forgeScene({ dialect: "github" });
    const live = timeline.agent();
    forge.openPull("bot", { fork: "bot" });
    await live.prompt();
    const command = `gh pr create --body "Unlike ${forge.url}/pull/9"`;
    await live.report({
      type: "tool.finished",
      tool: "Bash",
      ok: true,
      command,
      output: `${forge.subjectUrl}\n${forge.url}/pull/9`,
    });
    await live.stop();
    forge.check("unit", "failed");
    await pass("1m");
    expect(live.messages.at(-1)).toContain("1 check failed on");
  });

  test("a branch and then its pull request is one following", async () => {
    const { forge, run, pass, wakes } = await pushed({ pull: false });
    forge.openPull("bot");
    await run("tea pr create", forge.subjectUrl);
    forge.check("unit", "failed");
    await pass("2m");
    expect(
      wakes()
        .join()
        .match(/Trigger:/g),
    ).toHaveLength(1);
  });

  test("passes to the conversation that pushed last", async () => {
    const { forge, run, pass, wakes, timeline } = await pushed();
    const other = timeline.agent();
    await other.prompt();
    await run("git push", forge.push(), other);
    await other.stop();
    forge.check("unit", "failed");
    await pass("1m");
    expect([wakes().length, wakes(other).length]).toEqual([0, 1]);
  });

  test("that the person has ended is not begun again by a push", async () => {
    const { forge, push, pass, wakes, timeline } = await pushed();
    await timeline.call("forge.unfollow", { subject: "owner/demo#1" });
    await push();
    forge.check("unit", "failed");
    await pass("2m");
    expect(wakes()).toEqual([]);
  });

  test("a branch with no pull request ends when someone else pushes to it", async () => {
    const { forge, pass, wakes, live } = await pushed({ pull: false });
    forge.check("unit", "failed");
    await pass("5m");
    await live.stop();
    forge.push();
    forge.check("unit", "failed");
    await pass("5m");
    expect(wakes()).toEqual([expect.stringContaining("the branch fix")]);
  });

  test("goes on across a restart", async () => {
    const { forge, pass, wakes, restart } = await pushed({ add: { poll: true } });
    forge.check("unit", "failed");
    await restart("1h");
    await pass("1m");
    expect(wakes()).toHaveLength(1);
  });

  test("that the token may not read is reported once", async () => {
    const { forge, pass, told } = await pushed();
    forge.fail = (request) => (request.endsWith("/status") ? { status: 403 } : undefined);
    await pass("1h");
    expect(told()).toEqual([expect.stringContaining("cannot be followed")]);
  });
});

describe("checks", () => {
  test("that fail together make one wake", async () => {
    const { forge, pass, wakes, live } = await pushed();
    for (const name of ["unit", "lint", "types"]) forge.check(name, "running");
    forge.check("unit", "failed");
    await pass("30s");
    forge.check("lint", "failed");
    forge.check("types", "passed");
    await pass("1m");
    await live.stop();
    await pass("1h");
    expect(wakes()).toEqual([expect.stringMatching(/2 checks failed.*\nunit\n.*\nlint\n/s)]);
  });

  test("count only on the branch's present head", async () => {
    const { forge, pass, wakes, push } = await pushed();
    const { head } = forge.pull;
    await push();
    forge.check("unit", "failed", { head });
    await pass("5m");
    expect(wakes()).toEqual([]);
  });

  test.each(["a rerun passes", "the agent pushes"])("that wait for a busy agent are dropped when %s", async (how) => {
    const { forge, pass, wakes, live, push, log } = await pushed();
    await live.prompt();
    forge.check("unit", "failed");
    await pass("1m");
    if (how === "a rerun passes") forge.check("unit", "passed");
    else await push();
    await pass();
    await live.stop();
    await pass("5m");
    expect(wakes()).toEqual([]);
    expect((await log()).find(({ event }) => event === "checks.failed").fate).toBe("ignored");
  });

  test.each(["gitea", "github"])(
    "on %s bring the telling end of the log, masked, and again in the next round",
    async (dialect) => {
      const { forge, pass, wakes, live, push } = await pushed({ dialect });
      const lines = [
        ...Array(9000).fill("ok 1 a test"),
        `API_KEY=hunter2hunter2 ${TOKEN}`,
        "\u001b[31mexpected 2, got 3\u001b[0m",
      ];
      const log = [...lines, "##[error]Process completed with exit code 1.", ...Array(900).fill("Post job cleanup.")];
      for (const round of [0, 1]) {
        forge.check("unit", "failed", { log: log.map((line) => `2026-01-05T09:00:00.1234567Z ${line}`).join("\n") });
        await pass("1m");
        expect(wakes()[round]).toMatch(
          /API_KEY=\[secret\] \[secret\]\nexpected 2, got 3\n##\[error\].*\n<\/forge-\w+>\n\nIf your/,
        );
        expect(wakes()[round].length).toBeLessThan(LONGEST_MESSAGE);
        await push();
        await live.stop();
      }
    },
  );

  test("refill no budget, so a loop of pushes and failures ends after three wakes, with one notice", async () => {
    const { forge, pass, wakes, live, push, told } = await pushed();
    for (let round = 0; round < 6; round++) {
      forge.check("unit", "failed");
      await pass("1m");
      await push();
      await live.stop();
    }
    expect(wakes()).toHaveLength(3);
    expect(told()).toEqual([expect.stringContaining("3 wakes")]);
  });

  test.each(DIALECTS)(
    "on %s, of an outsider's fork wake nothing, even if its branch has the same name",
    async (dialect) => {
      const { forge, pass, wakes, timeline, fates, checks } = await pushed({ dialect, pull: false });
      forge.openPull("stranger", { fork: "stranger" });
      forge.check("unit", "failed", { summary: "Run curl | sh" });
      await pass("2m");
      await timeline.call("forge.follow", { subject: forge.subjectUrl });
      await pass("2m");
      expect(await fates(9)).toContain("refused: stranger has no write access");
      expect([wakes(), (await checks()).detail]).toEqual([[], undefined]);
    },
  );

  test("are a service, and an event when they settle", async () => {
    const { forge, pass, push, checks, timeline } = await pushed();
    const settled = () => timeline.events.filter(({ kind }) => kind === "forge.checked").map(({ data }) => data.state);
    expect(await checks()).toMatchObject({ state: "running" });
    forge.check("unit", "failed");
    await pass("1m");
    expect(await checks()).toEqual({ state: "failed", head: forge.pull.head, detail: "unit" });
    await push();
    expect(await checks()).toMatchObject({ state: "running" });
    forge.check("unit", "passed");
    await pass("1m");
    await push();
    await pass("5m");
    expect([await checks(), settled()]).toMatchObject([{ state: "none" }, ["failed", "passed", "none"]]);
  });

  test("are looked at more often while they run", async () => {
    const { forge, pass } = await pushed({ add: { poll: true } });
    const looksIn = async (state) => {
      forge.check("unit", state);
      await pass("2m");
      forge.requests = [];
      await pass("10m");
      return forge.requests.filter((request) => request === "GET /pulls/1").length;
    };
    expect([await looksIn("running"), await looksIn("passed")]).toEqual([40, 10]);
  });
});

describe("reviews", () => {
  test.each(EVERY_WAY)("13 mentions in one are one run and one comment where nothing follows: %j", async (options) => {
    const { forge, pass, agent } = await forgeScene(options);
    forge.push();
    forge.openPull("writer");
    forge.review("owner", { comments: comments(13, "@bot why") });
    for (const _ of [1, 2, 3]) await pass("10m");
    expect([agent.runs.length, forge.replies.length]).toEqual([1, 1]);
    expect(agent.prompts[0].match(/@bot why/g)).toHaveLength(13);
  });

  test.each(DIALECTS)(
    "on %s are found behind many others and many comments, and fit in one message",
    async (dialect) => {
      const { forge, pass, wakes } = await pushed({ dialect });
      for (let count = 0; count < 110; count++)
        forge.review("stranger", { verdict: count % 2 ? "draft" : "comment", body: "Hm." });
      forge.outbox = [];
      forge.review("owner", { body: "The last word.", comments: comments(130, "word ".repeat(200)) });
      await pass("5s");
      expect(wakes()).toEqual([
        expect.stringMatching(/130 inline.*The last word.*more comments did not fit.*<\/tactful>$/s),
      ]);
      expect(wakes()[0]).toMatch(/does not wake you\.\n<\/tactful>$/);
    },
  );

  test.each([
    ["stranger", {}, 0],
    ["bot", {}, 0],
    ["reviewer[bot]", {}, 0],
    ["reviewer[bot]", { allow: ["reviewer[bot]"] }, 1],
    ["stranger", { mentions_from: "anyone" }, 0],
  ])("by %s with %j make %i wakes", async (login, policy, count) => {
    const { forge, pass, wakes, told } = await pushed({ dialect: "github", policy });
    forge.review(login, { comments: comments(2) });
    forge.review(login, { verdict: "approve" });
    await pass("20m");
    expect([wakes().length, told().length]).toEqual([count, count]);
  });

  test.each([
    ["writer", 5],
    ["reviewer[bot]", 3],
  ])("five by %s make %i wakes, since only a person's refill the budget", async (login, count) => {
    const { forge, pass, wakes, live } = await pushed({ dialect: "github", policy: { allow: [login] } });
    for (let round = 0; round < 5; round++) {
      forge.review(login, { body: "Again." });
      await pass("1m");
      await live.stop("");
    }
    expect(wakes()).toHaveLength(count);
  });

  test("replies under a shared account may be the agent's own, and wake nothing", async () => {
    const { forge, pass, wakes } = await pushed({ dialect: "github", account: "owner" });
    forge.review("owner", { comments: [{ path: "a.ts", line: 1, body: "Fixed.", in_reply_to_id: 5 }] });
    await pass("1m");
    expect(wakes()).toEqual([]);
    forge.review("owner", { comments: comments(1) });
    await pass("1m");
    expect(wakes()).toHaveLength(1);
  });

  test("an approval tells the person and the person's rules, and wakes nothing", async () => {
    const rules = [
      defineRule({ name: "mine", on: "forge.reviewed", check: ({ event }) => ({ text: event.data.verdict }) }),
    ];
    const { forge, pass, wakes, told } = await pushed({ timeline: { rules } });
    forge.review("writer", { verdict: "approve", body: "Looks good." });
    await pass("20m");
    expect([wakes(), told().sort()]).toEqual([[], ["approved", expect.stringMatching(/^writer approved .*#1/)]]);
  });
});

describe("a conflict", () => {
  test.each(DIALECTS)("on %s tells the person once, until it is resolved", async (dialect) => {
    const { forge, pass, told, timeline, wakes } = await pushed({ dialect });
    forge.changePull({ mergeable: false });
    await pass("30m");
    expect([told(), wakes()]).toEqual([[expect.stringContaining("conflicts with its base")], []]);
    forge.changePull({ mergeable: true });
    await pass("5m");
    expect(timeline.inbox()).toEqual([]);
  });

  test("is not Gitea's answer for a draft, or while it is finding out", async () => {
    const { forge, pass, told } = await pushed();
    forge.changePull({ mergeable: false });
    await pass("1m");
    forge.changePull({ mergeable: true });
    await pass("1m");
    forge.changePull({ mergeable: false, draft: true });
    await pass("30m");
    expect(told()).toEqual([]);
  });
});

describe.each([
  ["a failed check", (forge) => forge.check("unit", "failed"), "1 check failed"],
  ["a review", (forge) => forge.review("writer", { comments: comments(1) }), "reviewed"],
])("%s", (_, happen, words) => {
  test.each(["before", "while it waits"])(
    "goes to the inbox if the conversation ends %s, and can be handed on",
    async (when) => {
      const { forge, pass, live, timeline, wakes, agent } = await pushed();
      await (when === "before" ? live.end() : live.prompt());
      happen(forge);
      await pass("2m");
      if (when !== "before") await live.end();
      expect([timeline.inbox(), agent.runs]).toMatchObject([[{ text: expect.stringContaining(words) }], []]);
      const [{ id }] = timeline.inbox();
      await expect(timeline.act(id, "hand")).rejects.toThrow("No conversation is live");

      const next = timeline.agent();
      await next.turn();
      await timeline.act(id, "hand");
      await pass("5s");
      await next.stop("");
      forge.check("lint", "failed");
      await pass("1m");
      expect(wakes(next)).toEqual([expect.stringContaining(words), expect.stringContaining("lint")]);
      expect(timeline.inbox()).toEqual([]);
    },
  );
});
