import { once } from "node:events";
import { createServer } from "node:http";
import { expect, onTestFinished, test, vi } from "vitest";
import * as z from "zod";
import { Http } from "./http.ts";

test("gives up on a forge that never answers", async () => {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  onTestFinished(() => {
    vi.useRealTimers();
    server.close().closeAllConnections();
  });

  const call = new Http(`http://127.0.0.1:${server.address().port}`, "token").get("/user", z.unknown());
  await once(server, "request");
  vi.advanceTimersByTime(30_000);
  await expect(call).rejects.toThrow(/^GET .*\/user failed: no answer in 30s$/);
});
