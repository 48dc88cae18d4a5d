import { once } from "node:events";
import { chmodSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { setTimeout as delay } from "node:timers/promises";
import { releaseLaunch } from "../hosts/spool.ts";
import { mountAgents } from "./agents/index.ts";
import { type Api, answerCall } from "./api.ts";
import type { Daemon } from "./daemon.ts";
import { mountFaces } from "./faces/index.ts";
import { mountPage } from "./page.ts";
import { BUILD_HEADER, CALLER_HEADER, TRY_AGAIN } from "./protocol.ts";
import { Router } from "./router.ts";

const LONGEST_DRAIN = 1000;

export interface Lifetime {
  /** Whether the daemon is leaving. It may decide to now, for a client of this build. */
  makesWay(clientBuild: number): boolean;
  ownsSocket(): boolean;
}

/** Starts the daemon and serves its API on the socket. Resolves with the way to stop serving. */
export async function serve(daemon: Daemon, { makesWay, ownsSocket }: Lifetime): Promise<() => Promise<void>> {
  const router = new Router(daemon.log);
  router.post("/v1/call/:name", async (exchange) => {
    if (makesWay(Number(exchange.header(BUILD_HEADER) ?? 0)))
      return exchange.sendJson({ error: "Tactful is restarting." }, TRY_AGAIN);
    const result = await answerCall(
      daemon,
      exchange.params.name ?? "",
      JSON.parse(exchange.body),
      exchange.header(CALLER_HEADER),
    );
    return exchange.sendJson({ result: result ?? null });
  });
  // For a shell's prompt, which has curl and no way to write or read JSON. The body is its folder.
  router.post("/v1/statusline", async (exchange) => {
    const status = await answerCall(daemon, "statusline", { cwd: exchange.body }, undefined);
    return exchange.sendText((status as Api["statusline"]["output"]).text);
  });
  // The faces take nudges to the person, and the start may bring some.
  const unmountFaces = mountFaces(router, daemon);
  await daemon.start();
  const unmounts = [mountAgents(router, daemon), unmountFaces];
  const unmountPage = mountPage(daemon);

  const server = createServer({ requestTimeout: 30_000 }, (request, response) => router.serve(request, response));
  // The caller holds the lock, so a socket file here is one that a killed daemon left.
  rmSync(daemon.paths.socket, { force: true });
  await once(server.listen(daemon.paths.socket), "listening");
  chmodSync(daemon.paths.socket, 0o600);
  releaseLaunch(daemon.paths);

  return async () => {
    // Closing deletes whatever has the socket's path.
    const closed = ownsSocket() && new Promise((resolve) => server.close(resolve));
    for (const unmount of unmounts) unmount();
    await unmountPage();
    await Promise.race([closed, delay(LONGEST_DRAIN)]);
    server.closeAllConnections();
  };
}
