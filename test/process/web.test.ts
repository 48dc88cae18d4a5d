import { once } from "node:events";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { KEY_HEADER } from "../../src/web/protocol.ts";
import { startHost } from "../support/agent-shell.ts";
import { freePort } from "../support/free-port.ts";
import { Sandbox } from "../support/sandbox.ts";
import { WebBrowser } from "../support/web-browser.ts";

const PUBLIC = "https://desk.example.net";
const RING = "---\non: bell.rang\ncooldown: 0s\n---\nThe bell rang.";

async function signedIn(sandbox = new Sandbox()) {
  const client = sandbox.client();
  const { url, localUrl = url } = await client.call("web.start", {});
  return { sandbox, client, url: localUrl, browser: await WebBrowser.signedIn(localUrl) };
}

async function serve(listener, port = 0) {
  const server = createServer(listener);
  onTestFinished(() => void server.close());
  await once(server.listen(port, "127.0.0.1"), "listening");
  return server.address().port;
}

test("is off until asked for, and a link signs in one browser, whose secrets are not stored", async () => {
  const sandbox = new Sandbox();
  const port = await freePort();
  sandbox.config(`[web]\nport = ${port}`);
  const [browser, other] = [1, 2].map(() => new WebBrowser(`http://127.0.0.1:${port}`));
  await sandbox.client().call("ping", {});
  await expect(browser.send("GET", "/")).rejects.toThrow("ECONNREFUSED");

  const { stdout } = await sandbox.run(["web"]);
  const [url] = /http:\S+/.exec(stdout);
  expect(stdout).toContain("█");
  // As a chat program does, to preview a link.
  expect(await other.send("GET", new URL(url).pathname)).toMatchObject({ status: 200 });
  const { headers } = await browser.signIn(url);
  expect(headers["set-cookie"][0]).toMatch(/; HttpOnly; SameSite=Lax$/);
  expect(await other.signIn(url)).toMatchObject({ status: 401 });
  expect(await browser.send("GET", "/todos")).toMatchObject({
    status: 200,
    headers: { "content-security-policy": expect.stringMatching(/^default-src 'none'; script-src 'self';/) },
  });

  const files = readdirSync(sandbox.paths.state, { withFileTypes: true }).filter((file) => file.isFile());
  const stored = files.map(({ name }) => readFileSync(join(sandbox.paths.state, name), "latin1")).join();
  expect(stored).toContain("signedInAt");
  for (const secret of [new URL(url).hash.slice(1), browser.key, browser.cookie.split("=")[1]])
    expect(stored).not.toContain(secret);

  expect(await sandbox.json(["web", "stop"])).toEqual({ wasOn: true });
  await sandbox.kill();
  await sandbox.client().call("list", {});
  await expect(browser.send("GET", "/")).rejects.toThrow("ECONNREFUSED");
});

test("serves nothing to a stranger, another origin or another host, and no call that the page does not need", async () => {
  const { browser, client } = await signedIn();
  const stranger = new WebBrowser(browser.origin);
  const statusWith = async (headers) => (await browser.call("focus", {}, { headers })).status;

  for (const path of ["/", "/todos", "/page.js", "/listener.js", "/view"])
    expect(await stranger.send("GET", path)).toMatchObject({ status: 401 });
  expect(await statusWith({ cookie: undefined })).toBe(401);
  // Any other server on this machine is sent the cookie.
  expect(await statusWith({ [KEY_HEADER]: undefined })).toBe(401);
  for (const origin of [undefined, "null", "http://127.0.0.1:3000", PUBLIC])
    expect(await statusWith({ origin })).toBe(403);
  expect(await statusWith({ host: "desk.example.net" })).toBe(403);
  expect(await browser.send("GET", "/", undefined, { host: "desk.example.net" })).toMatchObject({ status: 403 });
  const asScript = { "sec-fetch-site": "same-site", "sec-fetch-dest": "script" };
  expect(await browser.send("GET", "/page.js", undefined, asScript)).toMatchObject({ status: 403 });
  const asLink = { "sec-fetch-site": "cross-site", "sec-fetch-dest": "document" };
  expect(await browser.send("GET", "/entries/1", undefined, asLink)).toMatchObject({ status: 200 });
  await expect(stranger.openTab({ cookie: browser.cookie })).rejects.toThrow("403");
  await expect(browser.openTab({ origin: PUBLIC })).rejects.toThrow("403");
  expect(await client.call("status", {})).toMatchObject({ focused: false });

  for (const name of ["web.start", "trust.grant", "channel.add", "emit", "forget", "act.finish"])
    expect(await browser.call(name)).toMatchObject({ status: 404 });
  for (const path of ["/v1/call/ping", "/agents/report", "/hooks/codex"])
    expect(await browser.send("POST", path, "{}")).toMatchObject({ status: 404 });
  expect(await browser.send("POST", "/api/focus", "{")).toMatchObject({ status: 400 });
  expect(await statusWith({})).toBe(200);
});

test("gives no link to an agent or a rule", async () => {
  const sandbox = new Sandbox();
  const host = startHost(sandbox);
  await host.conversation("codex", "one").report({ type: "prompt", text: "Go" });
  expect(await host.shell("tactful web")).toMatchObject({
    code: 1,
    stdout: "",
    stderr: expect.stringContaining("user"),
  });
  sandbox.rule("link.md", "---\nmanual: true\ntimeout: 1m\nrun: tactful web 2>&1; true\n---\n{{output}}");
  expect((await sandbox.run(["check", "link"])).stdout).toContain("a program that a rule started");
});

test("outlasts a restart, and a revoked browser is out at once", async () => {
  const { sandbox, client, browser } = await signedIn();
  await sandbox.kill();
  await client.call("ping", {});
  await expect.poll(() => browser.call("ping").catch(String)).toMatchObject({ status: 200 });
  const { browser: other } = await signedIn(sandbox);
  const closed = once((await browser.openTab()).socket, "close");

  const [first, second] = await sandbox.json(["web", "list"]);
  expect(Object.keys(first)).toEqual(["id", "name", "signedInAt", "lastSeenAt"]);
  await sandbox.json(["web", "revoke", first.id]);
  await closed;
  expect([(await browser.call("ping")).status, (await other.call("ping")).status]).toEqual([401, 200]);

  const { url } = await client.call("web.start", {});
  expect(await sandbox.json(["web", "revoke", "--all"])).toEqual([second]);
  expect([(await other.call("ping")).status, (await other.signIn(url)).status]).toEqual([401, 401]);
});

test("names a port that is taken, and an address that will not do", async () => {
  const sandbox = new Sandbox();
  sandbox.config('[web]\nurl = "https://desk.example.net/tactful"');
  await expect(sandbox.client().call("web.start", {})).rejects.toThrow("without a path");
  const port = await serve(() => {});
  sandbox.config(`[web]\nport = ${port}`);
  await expect(sandbox.client().call("web.start", {})).rejects.toThrow(`port ${port}: another program has it`);
});

test("is served at its public address, to which a push links", async () => {
  const sandbox = new Sandbox();
  sandbox.config(`[web]\nurl = "${PUBLIC}/"`);
  sandbox.rule("bell.md", RING);
  const { client, browser } = await signedIn(sandbox);
  const { url } = await client.call("web.start", {});
  expect(url).toContain(`${PUBLIC}/sign-in#`);
  const { headers } = await browser.signIn(url, { host: "desk.example.net", origin: PUBLIC });
  expect(headers["set-cookie"][0]).toContain("; Secure");

  const pushed = [];
  const port = await serve(async (request, response) => {
    pushed.push(JSON.parse(await text(request)));
    response.end();
  });
  await client.call("channel.add", { kind: "webhook", target: [`http://127.0.0.1:${port}`] });
  await client.call("away", {});
  await client.call("emit", { kind: "bell.rang" });
  const [{ id }] = await client.call("inbox", {});
  await expect.poll(() => pushed.at(-1)).toMatchObject({ id, url: `${PUBLIC}/entries/${id}` });
});

test("takes the desktop's place only while the person is in it", async () => {
  const sandbox = new Sandbox();
  sandbox.rule("bell.md", RING);
  sandbox.rule("gong.md", RING.replaceAll("bell", "gong"));
  const { client, browser } = await signedIn(sandbox);
  const tab = await browser.openTab();
  const report = async (message) => {
    tab.socket.send(message);
    tab.socket.ping();
    await once(tab.socket, "pong");
  };

  await report("input");
  await client.call("emit", { kind: "bell.rang" });
  await expect
    .poll(() => client.call("why", { rule: "bell" }))
    .toContainEqual(expect.objectContaining({ reason: "the web page showed it" }));
  await report("left");
  await client.call("emit", { kind: "gong.rang" });
  await expect.poll(() => sandbox.desktop()).toEqual([expect.stringContaining("The gong rang.")]);
  expect(tab.alerts).toMatchObject([{ path: `/entries/${tab.view.inbox[0].id}` }]);
});

test("leaves a step to a terminal, and refuses a stale button", async () => {
  const sandbox = new Sandbox();
  sandbox.rule(
    "bell.mjs",
    `export default { on: "bell.rang", check: () => ({
       text: "Ring", actions: [{ id: "mark", label: "Mark", argv: ["touch", "marked"] }] }) };`,
  );
  const { client, browser } = await signedIn(sandbox);
  await client.call("emit", { kind: "bell.rang" });
  await expect.poll(() => client.call("inbox", {})).toHaveLength(1);
  const [{ id }] = await client.call("inbox", {});
  const press = () => browser.call("act", { id, action: "mark" });

  expect(await press()).toMatchObject({ result: { argv: ["touch", "marked"] } });
  expect(existsSync(join(sandbox.project, "marked"))).toBe(false);
  expect(await sandbox.run(["act", id, "mark"])).toMatchObject({ code: 0 });
  expect(await press()).toMatchObject({ status: 400, error: expect.stringContaining("may have been settled") });
});

test("gives one agent's timeline: what was sent, what was held back and why, and none of its words", async () => {
  const sandbox = new Sandbox();
  const rule = "---\nlabel: Tests\non: turn.ended\nto: agent\nmoment: continue\non_interrupt: skip\n---\nSay which.";
  sandbox.rule("which.md", rule);
  const { browser } = await signedIn(sandbox);
  const host = startHost(sandbox);
  const [one, other] = ["one", "other"].map((session) => host.conversation("codex", session));
  await one.report({ type: "prompt", text: "Rename the parser" });
  await one.report({ type: "stop", reply: "Renamed." });
  await one.report({ type: "stop", reply: "I ran none." });
  await other.report({ type: "prompt", text: "Go" });
  await other.report({ type: "stop", reply: "Which file do you mean?" });
  const timelineOf = async ({ id }) => (await browser.call("timeline", { conversation: id })).result;

  const { past } = await timelineOf(one);
  expect(past.filter((item) => item.rule === "which")).toMatchObject([
    { outcome: "dropped", gate: "loop_guard" },
    { outcome: "handed", label: "Tests", source: expect.stringMatching(/which\.md$/) },
  ]);
  expect(past.filter(({ kind }) => kind === "prompt.submitted")).toHaveLength(1);
  expect(JSON.stringify(past)).not.toMatch(/parser|Renamed|Say which/);
  expect((await timelineOf(other)).queued).toMatchObject([
    { text: "Say which.", heldBecause: expect.stringContaining("asked you") },
  ]);
});
