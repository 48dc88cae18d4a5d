import { once } from "node:events";
import { existsSync, readFileSync, statSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { Sandbox } from "../support/sandbox.ts";

const HOOK = "/services/hook-path-1234";

async function withWebhook() {
  const hook = { posts: [], status: 200, headers: {} };
  const server = createServer(async (request, response) => {
    hook.posts.push(await json(request));
    response.writeHead(hook.status, hook.headers).end(`No such hook: ${request.url}`);
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => void server.close());
  const box = new Sandbox();
  box.rule("news.ts", 'export default defineRule({ on: "news", check: ({ event }) => event.data });');
  const call = (name: string, input = {}) => box.client().call(name, input);
  const add = () =>
    call("channel.add", { kind: "webhook", target: [`http://127.0.0.1:${server.address().port}${HOOK}`] });
  return { box, hook, call, add, tell: (text: string) => call("emit", { kind: "news", data: { text } }) };
}

test("a webhook and a command each get a nudge, masked, and then its withdrawal", async () => {
  const { box, hook, call, add, tell } = await withWebhook();
  await add();
  const added = await box.run(["channel", "add", "command", "sh", "-c", 'cat >> "$0"', "got it"]);
  expect(added).toMatchObject({ code: 0, stdout: expect.stringContaining("gets the words of your nudges") });
  expect(statSync(join(box.paths.state, "channels.json")).mode & 0o777).toBe(0o600);
  expect((await box.run(["away", "1h"])).stdout).toContain("Nudges go to webhook, command.");
  await tell('Run "mysql -pS3cretPw9" $(touch gotcha)\nfor <!channel>?');
  await expect.poll(() => hook.posts).toHaveLength(2);
  expect((await box.run(["back"])).stdout).toContain("You were away. 1 nudge came in: news.");
  await call("dismiss", { id: "1" });

  const common = { id: "1", rule: "news", priority: "normal", project: box.project, title: "news · project" };
  const expected = [
    expect.objectContaining({ event: "nudge", id: "test" }),
    { event: "nudge", ...common, text: 'Run "mysql -p[secret]" $(touch gotcha)\nfor < !channel>?' },
    { event: "withdrawn", ...common, text: "Settled: news · project" },
  ];
  const lines = () => readFileSync(join(box.project, "got it"), "utf8").trim().split("\n");
  await expect.poll(() => hook.posts).toEqual(expected);
  await expect.poll(() => lines().map((line) => JSON.parse(line))).toEqual(expected);
  expect(existsSync(join(box.project, "gotcha"))).toBe(false);
});

test("a dead channel shows in the inbox and in doctor, without its address, until it works again", async () => {
  const { box, hook, call, add, tell } = await withWebhook();
  hook.status = 404;
  await expect(add()).rejects.toThrow(/Nothing was added.*404/);
  hook.status = 200;
  await add();
  await call("away");
  Object.assign(hook, { status: 429, headers: { "retry-after": "3600" } });
  await tell("Tea");
  const problems = async () => (await call("inbox")).filter(({ rule }) => rule === "health").map(({ text }) => text);
  await expect.poll(problems).toEqual([expect.stringMatching(/The channel webhook does not work: .* answered 429/)]);
  const told = await Promise.all([call("doctor"), call("channel.list"), call("why", { rule: "news" }), call("inbox")]);
  expect(told[0]).toContainEqual(expect.objectContaining({ name: "channel", status: "problem" }));
  expect(told[1]).toMatchObject([{ name: "webhook", kind: "webhook", lastError: expect.stringContaining("429") }]);
  expect(told[2].map(({ reason }) => reason).join()).toMatch(/tried again in 1 ?h/);
  expect(JSON.stringify(told)).not.toContain(HOOK);

  hook.status = 200;
  expect((await box.run(["channel", "test"])).code).toBe(0);
  await expect.poll(() => hook.posts.at(-1).text).toBe("Tea");
  expect(await problems()).toEqual([]);
});

test("a damaged file of channels is reported and left alone, and the desktop goes on", async () => {
  const { box, call, add, tell } = await withWebhook();
  await add();
  const file = join(box.paths.state, "channels.json");
  const whole = readFileSync(file, "utf8");
  box.write("tactful/state/channels.json", whole.slice(0, -9));
  await tell("Tea");
  await expect.poll(() => box.desktop().join()).toContain("Tea");
  await expect(add()).rejects.toThrow("channels.json is damaged");
  expect(await call("inbox")).toContainEqual(expect.objectContaining({ text: expect.stringContaining("is damaged") }));
  box.write("tactful/state/channels.json", `\ufeff${whole.replaceAll("\n", "\r\n")}`);
  expect(await call("channel.list")).toMatchObject([{ name: "webhook" }]);
});
