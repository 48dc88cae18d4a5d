import { once } from "node:events";
import { rmSync } from "node:fs";
import { createServer } from "node:http";
import { setTimeout as delay } from "node:timers/promises";
import { getRequestListener } from "@hono/node-server";
import { Hono } from "hono";
import { messageOf, Refusal } from "../core/errors.ts";
import { releaseLaunch } from "../hosts/spool.ts";
import { mountAgents } from "./agents/index.ts";
import { type Api, answerCall } from "./api.ts";
import type { Daemon } from "./daemon.ts";
import { mountFaces } from "./faces/index.ts";
import { mountPage } from "./page.ts";
import { BUILD_HEADER, CALLER_HEADER, LARGEST_REQUEST, TRY_AGAIN } from "./protocol.ts";

const LONGEST_DRAIN = 1000;
const TOO_LARGE = JSON.stringify({ error: "A request must state its length, and hold at most 8 MB." });

export interface Lifetime {
  /** Whether the daemon is leaving. It may decide to now, for a client of this build. */
  makesWay(clientBuild: number): boolean;
  ownsSocket(): boolean;
}

/** Starts the daemon and serves its API on the socket. Resolves with the way to stop serving. */
export async function serve(daemon: Daemon, { makesWay, ownsSocket }: Lifetime): Promise<() => Promise<void>> {
  const app = new Hono();
  app.onError((error, context) => {
    const isRefusal = error instanceof Refusal || error instanceof SyntaxError;
    if (!isRefusal) daemon.log(`${context.req.path} failed: ${error.stack}`);
    return context.json({ error: messageOf(error) }, isRefusal ? 400 : 500);
  });
  app.post("/v1/call/:name", async (context) => {
    const { req } = context;
    if (makesWay(Number(req.header(BUILD_HEADER) ?? 0)))
      return context.json({ error: "Tactful is restarting." }, TRY_AGAIN);
    const result = await answerCall(daemon, req.param("name"), await req.json(), req.header(CALLER_HEADER));
    return context.json({ result: result ?? null });
  });
  // For a shell's prompt, which has curl and no way to write or read JSON. The body is its folder.
  app.post("/v1/statusline", async (context) => {
    const status = await answerCall(daemon, "statusline", { cwd: await context.req.text() }, undefined);
    return context.text((status as Api["statusline"]["output"]).text);
  });
  // The faces take nudges to the person, and the start may bring some.
  const unmountFaces = mountFaces(app, daemon);
  await daemon.start();
  const unmounts = [mountAgents(app, daemon), unmountFaces];
  const unmountPage = mountPage(daemon);

  const route = getRequestListener(app.fetch);
  const server = createServer({ requestTimeout: 30_000 }, (request, response) => {
    if (Number(request.headers["content-length"]) <= LARGEST_REQUEST) void route(request, response);
    else response.writeHead(413, { "content-type": "application/json" }).end(TOO_LARGE);
  });
  // The caller holds the lock, so a socket file here is one that a killed daemon left.
  rmSync(daemon.paths.socket, { force: true });
  await once(server.listen(daemon.paths.socket), "listening");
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
