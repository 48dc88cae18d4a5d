import { readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { forgeScene } from "../../../../test/support/forge-scene.ts";
import { FakeForge, TOKEN } from "../../../../test/support/forge-server.ts";
import { freePort } from "../../../../test/support/free-port.ts";
import { findSubject, parseAddress } from "../repositories.ts";
import { doctor } from "./doctor.ts";

const diagnose = async ({ timeline }) => (await timeline.engine.run({ origin: "person" }, doctor))[0];

describe("addresses", () => {
  test.each([
    ["https://example.test/a/b", "https://example.test"],
    [" https://Example.test/a/b.git/ ", "https://example.test"],
    ["https://me:secret@example.test:3000/git/a/b?tab=readme", "https://example.test:3000/git"],
    ["http://www.github.com/a/b", "https://github.com"],
  ])("%s", (url, site) => {
    expect(parseAddress(url)).toEqual({ site, owner: "a", name: "b" });
  });

  test.each([
    "a/b",
    "git@example.test:a/b.git",
    "ssh://example.test/a/b",
    "https://example.test/a",
    "https://example.test/a/b/issues/1",
    "https://github.com/a/b/tree/main",
  ])("%s is refused", (url) => expect(() => parseAddress(url)).toThrow("web address"));

  test("a subject is its URL or its short name, unless that is ambiguous", () => {
    const [one, two] = ["https://one.test/A/b", "https://two.test/a/b"].map(parseAddress);
    for (const reference of [
      "a/B#7",
      "https://one.test/a/b/pull/7/files",
      "https://one.test/a/b/issues/7#issuecomment-9",
    ]) {
      expect(findSubject([one], reference)).toEqual({ repository: "one.test/a/b", subject: "7" });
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

  test.each(["gitea", "github"])("run again on %s, leaves one webhook, with a new secret", async (dialect) => {
    const { forge, timeline, rest } = await forgeScene({ dialect });
    const { secret } = forge.hooks[0].config;
    forge.hooks[0].active = false;
    await timeline.call("forge.add", { url: forge.url, token: TOKEN });
    await rest();
    expect(forge.hooks).toMatchObject([{ active: true }]);
    expect(forge.hooks[0].config.secret).not.toBe(secret);
    forge.write("owner", "Hello");
    expect(await forge.deliver()).toEqual([202]);
  });

  test.each([
    [{ status: 403 }, true],
    [{ status: 423 }, true],
    [{ status: 422 }, false],
    [{ status: 404 }, false],
    [{ status: 502 }, false],
    [{ status: 403, headers: { "retry-after": "60" } }, false],
  ])("and doctor say so if the forge refuses a comment: %j", async (answer, refused) => {
    const { forge, timeline } = await forgeScene();
    forge.fail = (request) => (request === "POST /issues/0/comments" ? answer : undefined);
    const { cannotComment } = await timeline.call("forge.add", { url: forge.url, token: TOKEN });
    const problems = (await timeline.engine.run({ origin: "person" }, doctor)).filter(({ status }) => status !== "ok");
    expect(cannotComment).toEqual(refused ? expect.stringContaining("cannot post comments") : undefined);
    expect(problems).toMatchObject(refused ? [{ status: "problem", text: cannotComment }] : []);
  });

  test("run again, keeps the secret of a webhook that was made by hand", async () => {
    const { forge, timeline, added } = await forgeScene({ admin: false });
    expect((await timeline.call("forge.add", { url: forge.url, token: TOKEN })).manual).toEqual(added.manual);
  });

  test.each([
    ["", "wrong", "does not accept this token"],
    ["-typo", TOKEN, "There is no repository"],
    ["/src/branch/main", TOKEN, "front page"],
  ])("with a wrong URL or token, says which and changes nothing: %s %s", async (suffix, token, cause) => {
    const scene = await forgeScene();
    await expect(scene.timeline.call("forge.add", { url: scene.forge.url + suffix, token })).rejects.toThrow(cause);
    expect(await diagnose(scene)).toMatchObject({ status: "ok" });
  });

  test("does not blame the token when the forge has moved", async () => {
    const { forge, timeline } = await forgeScene();
    const moved = await new FakeForge().start();
    onTestFinished(() => moved.stop());
    forge.fail = () => ({ status: 301, headers: { location: moved.url } });
    const adding = timeline.call("forge.add", { url: forge.url, token: TOKEN });
    await expect(adding).rejects.toThrow(`redirects to ${new URL(moved.url).origin}`);
  });

  test("makes no webhook to a port that another program holds", async () => {
    const other = await new FakeForge().start();
    onTestFinished(() => other.stop());
    const settings = { port: Number(new URL(other.url).port) };
    const { forge, timeline } = await forgeScene({ settings, add: { poll: true } });
    await expect(timeline.call("forge.add", { url: forge.url, token: TOKEN })).rejects.toThrow("Change port");
    expect(forge.hooks).toEqual([]);
  });

  test.each([undefined, "https://hooks.example.test/"])(
    "after a change of port, moves the webhook unless its URL was given: %s",
    async (webhookUrl) => {
      const scene = await forgeScene({ add: { webhookUrl } });
      const port = await freePort();
      await scene.restart("0s", { port });
      expect(await diagnose(scene)).toMatchObject({ status: webhookUrl ? "warning" : "problem" });
      await scene.timeline.call("forge.add", { url: scene.forge.url, token: TOKEN });
      expect(scene.forge.hooks).toMatchObject([{ config: { url: webhookUrl ?? `http://127.0.0.1:${port}/` } }]);
    },
  );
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

test("a damaged forges.json is named, and not quoted", async () => {
  const { agent, timeline } = await forgeScene();
  writeFileSync(join(agent.folder, "forges.json"), `[{"token": ${TOKEN}}]`);
  await expect(timeline.call("forge.list")).rejects.toThrow(/forges\.json is damaged\. [^"]*$/);
});

test("polling goes on once a damaged forges.json is mended", async () => {
  const { agent, forge, pass, timeline } = await forgeScene({ add: { poll: true } });
  const path = join(agent.folder, "forges.json");
  const sound = readFileSync(path);
  writeFileSync(path, "[");
  await pass("1m");
  expect(timeline.inbox()).toMatchObject([{ text: expect.stringContaining("damaged") }]);
  writeFileSync(path, sound);
  forge.write("owner", "@bot hello");
  await pass("1m");
  expect(forge.replies).toHaveLength(1);
});
