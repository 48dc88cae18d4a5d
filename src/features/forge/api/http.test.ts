import { getEventListeners, once } from "node:events";
import { createServer } from "node:http";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import * as z from "zod";
import { restAskedBy } from "./errors.ts";
import { Http } from "./http.ts";

async function silentForge(signal) {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return { server, http: new Http(`http://127.0.0.1:${server.address().port}`, { token: "token", signal }) };
}

test("gives up on a forge that never answers", async () => {
  const { server, http } = await silentForge();
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  onTestFinished(() => vi.useRealTimers());

  const call = http.get("/user", z.unknown());
  await once(server, "request");
  vi.advanceTimersByTime(30_000);
  await expect(call).rejects.toThrow(/^GET .*\/user failed: no answer in 30s$/);
});

test("an abort ends the call in flight and refuses the next, and neither stays on the signal", async () => {
  const controller = new AbortController();
  const { server, http } = await silentForge(controller.signal);
  const call = http.get("/user", z.unknown());
  await once(server, "request");
  controller.abort(new Error("called off"));
  await expect(call).rejects.toThrow("failed: called off");
  await expect(http.get("/user", z.unknown())).rejects.toThrow("failed: called off");
  expect(getEventListeners(controller.signal, "abort")).toEqual([]);
});

test.each([
  [{ "retry-after": "3600" }, 3600],
  [{ "retry-after": "Mon, 05 Jan 2026 09:10:00 GMT" }, 600],
  [{ "x-ratelimit-remaining": "0", "x-ratelimit-reset": String(Date.UTC(2026, 0, 5, 9, 5) / 1000) }, 300],
  [{ "x-ratelimit-remaining": "12", "x-ratelimit-reset": String(Date.UTC(2026, 0, 5, 9, 5) / 1000) }, 60],
  [{ "retry-after": "soon" }, 60],
])("%j asks for a rest of %i seconds", (headers, seconds) => {
  expect(restAskedBy(new Headers({ date: "Mon, 05 Jan 2026 09:00:00 GMT", ...headers }))).toBe(seconds * 1000);
});

test("a log is followed to another host, which gets no token, and only its end is kept", async () => {
  const [{ server, http }, other] = [await silentForge(), (await silentForge()).server];
  const location = `http://127.0.0.1:${other.address().port}/`;
  server.on("request", (_, response) => response.writeHead(302, { location }).end());
  other.on("request", ({ headers }, response) => response.end(`${"x".repeat(2e6)} ${headers.authorization}`));
  const log = await http.endOf("/logs");
  expect([log.length, log.slice(-10)]).toEqual([500_000, " undefined"]);
});

describe("a proxy", () => {
  /** It takes every tunnel to the stand-in forge, so no name is ever looked up. */
  async function proxied() {
    const [{ server }, { server: proxy }] = [await silentForge(), await silentForge()];
    const asked = [];
    server.on("request", (_, response) => response.end('"through"'));
    proxy.on("connect", ({ url }, socket) => {
      asked.push(url);
      if (url.endsWith(":443")) return socket.end("HTTP/1.1 403 Forbidden\r\n\r\n");
      socket.write("HTTP/1.1 200 OK\r\n\r\n");
      server.emit("connection", socket);
    });
    const get = (base, variables) => new Http(base, { token: "t", proxy: variables }).get("/user", z.unknown());
    return {
      asked,
      get,
      address: `127.0.0.1:${proxy.address().port}`,
      direct: `http://127.0.0.1:${server.address().port}`,
    };
  }

  test.each(["HTTPS_PROXY", "https_proxy"])("in %s is used", async (name) => {
    const { asked, get, address } = await proxied();
    await expect(get("https://forge.invalid", { [name]: `http://${address}` })).rejects.toThrow("failed");
    expect(asked).toEqual(["forge.invalid:443"]);
  });

  test("may lack its scheme, and is not used for loopback", async () => {
    const { asked, get, address, direct } = await proxied();
    expect(await get("http://forge.invalid", { http_proxy: address })).toBe("through");
    expect(await get(direct, { http_proxy: address })).toBe("through");
    expect(asked).toEqual(["forge.invalid:80"]);
  });
});
