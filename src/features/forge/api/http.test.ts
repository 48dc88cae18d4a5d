import { getEventListeners, once } from "node:events";
import { createServer } from "node:http";
import { expect, onTestFinished, test, vi } from "vitest";
import * as z from "zod";
import { Http } from "./http.ts";

async function silentForge(signal) {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return { server, http: new Http(`http://127.0.0.1:${server.address().port}`, "token", signal) };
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
