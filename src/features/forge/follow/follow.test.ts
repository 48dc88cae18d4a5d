import { describe, expect, test } from "vitest";
import { comments, DIALECTS, EVERY_WAY, pushed } from "../../../../test/support/forge-pushed.ts";
import { forgeScene } from "../../../../test/support/forge-scene.ts";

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
    const { forge, run, pass, wakes, live } = await pushed({ pull: false });
    forge.openPull("bot");
    await live.prompt();
    await run("tea pr create", forge.subjectUrl);
    await live.stop();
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
