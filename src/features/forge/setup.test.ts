import { statSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { forgeScene } from "../../../test/support/forge-scene.ts";
import { TOKEN } from "../../../test/support/forge-server.ts";
import { doctor } from "./doctor.ts";
import { findSubject, parseAddress } from "./repositories.ts";

const diagnose = async ({ timeline }) => (await timeline.engine.run({ origin: "person" }, doctor))[0];

describe("addresses", () => {
  test.each([
    ["https://example.test/a/b", "https://example.test"],
    [" https://Example.test/a/b.git/ ", "https://example.test"],
    ["https://me:secret@example.test:3000/git/a/b?tab=readme", "https://example.test:3000/git"],
  ])("%s", (url, site) => {
    expect(parseAddress(url)).toEqual({ site, owner: "a", name: "b" });
  });

  test.each([
    "a/b",
    "git@example.test:a/b.git",
    "ssh://example.test/a/b",
    "https://example.test/a",
    "https://example.test/a/b/issues/1",
  ])("%s is refused", (url) => expect(() => parseAddress(url)).toThrow("web address"));

  test("a subject is its URL or its short name, unless that is ambiguous", () => {
    const [one, two] = ["https://one.test/A/b", "https://two.test/a/b"].map(parseAddress);
    for (const reference of [
      "a/B#7",
      "https://one.test/a/b/pull/7/files",
      "https://one.test/a/b/issues/7#issuecomment-9",
    ]) {
      expect(findSubject([one], reference)).toEqual({ repository: "one.test/a/b", number: 7 });
    }
    expect(() => findSubject([one, two], "a/b#7")).toThrow("more than one forge");
    expect(() => findSubject([one], "a/c#7")).toThrow("has not been added");
  });
});

describe("forge add", () => {
  test("keeps the token in an owner-only file, and shows it nowhere", async () => {
    const { agent, added, timeline } = await forgeScene();
    expect(statSync(join(agent.folder, "forges.json")).mode & 0o777).toBe(0o600);
    expect(JSON.stringify([added, await timeline.call("forge.list"), timeline.events])).not.toContain(TOKEN);
  });

  test("run again, replaces the webhook and its secret", async () => {
    const { forge, timeline } = await forgeScene();
    const [first] = forge.hooks;
    await timeline.call("forge.add", { url: forge.url, token: TOKEN });
    expect(forge.hooks).toHaveLength(1);
    expect(forge.hooks[0].config.secret).not.toBe(first.config.secret);
  });

  test("run again, keeps the secret of a webhook that was made by hand", async () => {
    const { forge, timeline, added } = await forgeScene({ admin: false });
    expect((await timeline.call("forge.add", { url: forge.url, token: TOKEN })).manual).toEqual(added.manual);
  });

  test("with a wrong token, says so and changes nothing", async () => {
    const scene = await forgeScene();
    await expect(scene.timeline.call("forge.add", { url: scene.forge.url, token: "wrong" })).rejects.toThrow("401");
    expect(await diagnose(scene)).toMatchObject({ status: "ok" });
  });
});

test("forge remove deletes the webhook and closes the receiver", async () => {
  const { forge, timeline, added, rest } = await forgeScene();
  await timeline.call("forge.remove", { repository: "owner/demo" });
  await rest();
  expect([forge.hooks, await timeline.call("forge.list")]).toEqual([[], []]);
  await expect(fetch(added.webhook)).rejects.toThrow();
});

test.each([
  [
    "a missing event",
    (hook) => hook.events.splice(hook.events.indexOf("pull_request_comment"), 1),
    "pull_request_comment",
  ],
  ["a webhook that is off", (hook) => Object.assign(hook, { active: false }), "switched off"],
  ["the wrong content type", (hook) => Object.assign(hook.config, { content_type: "form" }), "JSON"],
])("doctor finds %s", async (_, spoil, text) => {
  const scene = await forgeScene();
  spoil(scene.forge.hooks[0]);
  expect(await diagnose(scene)).toMatchObject({ status: "problem", text: expect.stringContaining(text) });
});

test("forget removes forge text, and leaves the log", async () => {
  const { forge, pass, timeline, log } = await forgeScene({ settings: { command: [] } });
  forge.write("owner", "@bot private words");
  await pass();
  await timeline.engine.forget();
  expect(JSON.stringify(await log())).not.toContain("private");
  await expect(timeline.call("forge.retry", { id: "1" })).rejects.toThrow("forgotten");
});
