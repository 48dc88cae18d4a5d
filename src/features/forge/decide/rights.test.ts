import { describe, expect, test } from "vitest";
import { forgeScene, PLAN } from "../../../../test/support/forge-scene.ts";

// A tick in someone else's description is the hard case: the delivery does not show the editor's rights.
async function tickBy(login, options = {}) {
  const scene = await forgeScene(options);
  scene.forge.click(login, scene.forge.write("bot", PLAN), "alpha");
  await scene.pass("15s");
  return scene;
}

const organisation = { organisation: true, admin: false };

describe("who may tick", () => {
  test.each([
    ["owner", { admin: false }, "answered"],
    ["writer", { admin: false }, "answered"],
    ["reader", { admin: false }, "refused"],
    ["writer", { admin: true }, "answered"],
    ["reader", { admin: true }, "refused"],
    ["writer", organisation, "answered"],
    ["reader", organisation, "refused"],
    ["triager", organisation, "failed"],
    ["hidden-writer", organisation, "failed"],
    ["hidden-writer", { ...organisation, policy: { allow: ["Hidden-Writer"] } }, "answered"],
    ["hidden-writer", { organisation: true }, "answered"],
    ["triager", { organisation: true }, "refused"],
    ["writer", { dialect: "github" }, "answered"],
    ["reader", { dialect: "github" }, "refused"],
    ["reader", { policy: { mentions_from: "anyone" } }, "refused"],
    ["gitea-actions", {}, "ignored"],
    ["renovate[bot]", { dialect: "github" }, "ignored"],
    ["renovate[bot]", { dialect: "github", policy: { allow: ["renovate[bot]"] } }, "answered"],
    ["other-bot", { policy: { ignore: ["other-bot"] } }, "ignored"],
  ])("%s with %j: %s", async (login, options, fate) => {
    const { log, agent, timeline } = await tickBy(login, options);
    expect((await log()).at(-1)).toMatchObject({ actor: login, fate });
    expect(agent.runs).toHaveLength(fate === "answered" ? 1 : 0);
    expect(timeline.inbox()).toHaveLength(fate === "failed" ? 1 : 0);
  });

  test("unknown rights come with the fix, and a retry wakes the agent once they are known", async () => {
    const { timeline, forge, pass, agent } = await tickBy("hidden-writer", organisation);
    const [entry] = timeline.inbox();
    expect(entry.text).toContain(`allow = ["hidden-writer"] under [forge.repositories."${forge.url}"]`);
    forge.options.admin = true;
    await timeline.act(entry.id, "retry");
    await pass("15s");
    expect([agent.runs.length, timeline.inbox()]).toEqual([1, []]);
  });

  test.each([
    ["an outage", "gitea", { status: 502 }, "5s"],
    ["a spent rate limit", "github", { status: 403, headers: { "retry-after": "60" } }, "60s"],
  ])("%s is retried, not taken for a refusal", async (_, dialect, failure, wait) => {
    const { forge, pass, agent, fates } = await forgeScene({ dialect });
    forge.fail = (request) => (request.endsWith("/permission") ? failure : undefined);
    forge.click("writer", forge.write("bot", PLAN), "alpha");
    await pass("4s");
    expect(await fates()).toEqual([expect.stringContaining("retrying: ")]);
    forge.fail = () => undefined;
    await pass(wait);
    await pass("15s");
    expect(agent.runs).toHaveLength(1);
  });
});

describe("mentions", () => {
  test("opening the issue gives no right to mention, unless mentions are widened", async () => {
    for (const [mentions_from, fate] of [
      ["writers", "refused"],
      ["anyone", "answered"],
    ]) {
      const { forge, pass, log } = await forgeScene({ policy: { mentions_from } });
      forge.write("stranger", "@bot do this");
      await pass();
      expect(await log()).toMatchObject([{ fate }]);
    }
  });

  test("a team member's comment is believed on the delivery's word, and stays in later prompts", async () => {
    const { forge, pass, agent } = await forgeScene(organisation);
    forge.write("writer", "An issue");
    forge.write("triager", "@bot from the triager");
    forge.write("hidden-writer", "@bot from the team");
    await pass();
    forge.write("writer", "@bot again");
    await pass();
    expect(agent.prompts).toEqual([expect.stringContaining("from the team"), expect.stringContaining("from the team")]);
    expect(agent.prompts.join()).not.toContain("from the triager");
  });

  test("only the author's edit that adds a mention counts, once", async () => {
    const { forge, pass, agent } = await forgeScene();
    const [mine, theirs] = [forge.write("owner", "One"), forge.write("owner", "Two")];
    forge.edit("writer", theirs, "Two @bot");
    await pass("1s");
    expect(agent.runs).toEqual([]);
    forge.edit("owner", mine, "One @bot");
    forge.outbox.push(forge.outbox[0]);
    await pass("1s");
    forge.edit("owner", mine, "One @bot, please");
    await pass("1h");
    expect(agent.runs).toHaveLength(1);
  });

  test("a redelivered mention is answered once", async () => {
    const { forge, pass, fates } = await forgeScene();
    forge.write("owner", "@bot hello");
    forge.outbox.push(forge.outbox[0]);
    await pass();
    expect(forge.replies).toHaveLength(1);
    expect(await fates()).toEqual(["ignored: this mention has been handled"]);
  });
});
