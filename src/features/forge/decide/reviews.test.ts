import { describe, expect, test } from "vitest";
import { comments, DIALECTS, EVERY_WAY, pushed } from "../../../../test/support/forge-pushed.ts";
import { forgeScene } from "../../../../test/support/forge-scene.ts";
import { defineRule } from "../../../core/rule.ts";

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

  test("whose delivery is ahead of GitHub's API is waited for", async () => {
    const { forge, pass, wakes } = await pushed({ dialect: "github" });
    forge.review("writer", { comments: comments(2) });
    const late = forge.reviews.splice(0);
    await pass("4s");
    forge.reviews.push(...late);
    await pass("5s");
    expect(wakes()).toHaveLength(1);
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
