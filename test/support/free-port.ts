import { randomInt } from "node:crypto";
import { once } from "node:events";
import { createServer, type Server } from "node:net";

/** Below the ports that systems hand out by themselves, so no other test's server or connection lands on one. */
const FIRST = 20_000;
const COUNT = 6000;

async function tryListen(port: number): Promise<Server | undefined> {
  const server = createServer().listen(port, "127.0.0.1").unref();
  return once(server, "listening").then(
    () => server,
    () => undefined,
  );
}

/** A port that no other test gets, even while nothing listens on it: this process holds its twin until it ends. */
export async function freePort(): Promise<number> {
  for (let attempt = 0; attempt < 100; attempt++) {
    const port = FIRST + randomInt(COUNT);
    const probe = (await tryListen(port + COUNT)) && (await tryListen(port));
    if (!probe) continue;
    await once(probe.close(), "close");
    return port;
  }
  throw new Error("No port on 127.0.0.1 is free.");
}
