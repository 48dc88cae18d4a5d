import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { getRequestListener } from "@hono/node-server";
import { WebSocketServer } from "ws";
import type { Listener, ListenerOptions } from "../backend.ts";
import { SOCKET_PROTOCOL } from "../protocol.ts";
import { Door, HEADERS } from "./door.ts";
import { routesOf } from "./routes.ts";
import { Tabs } from "./tabs.ts";

/** Serves the page on loopback. */
export async function listen(options: ListenerOptions): Promise<Listener> {
  const server = createServer({ requestTimeout: 30_000 });
  await once(server.listen(options.port, "127.0.0.1"), "listening");
  const { port } = server.address() as AddressInfo;
  const door = new Door(port, options.publicOrigin);
  const tabs = new Tabs(options);
  const expel = (): void => tabs.expel();

  // The daemon's own copy of Hono has replaced the global Request and Response already.
  const route = getRequestListener(routesOf(options, door, expel).fetch, { overrideGlobalObjects: false });
  server.on("request", (request, response) => {
    for (const [name, value] of Object.entries(HEADERS)) response.setHeader(name, value);
    const objection = door.objectionTo(request);
    if (objection) response.writeHead(403, { "content-type": "text/plain" }).end(objection);
    else void route(request, response);
  });

  // Not a stream over HTTP, of which a browser keeps only six open for all of its tabs.
  const sockets = new WebSocketServer({ noServer: true, maxPayload: 100, handleProtocols: () => SOCKET_PROTOCOL });
  server.on("upgrade", (request, stream, head) => {
    const [, key = ""] = request.headers["sec-websocket-protocol"]?.split(/, */) ?? [];
    const secrets = { cookie: door.cookieOf(request), key };
    stream.on("error", () => stream.destroy());
    if (request.url !== "/view" || door.objectionTo(request) || !options.browsers.admits(secrets))
      stream.end("HTTP/1.1 403 Forbidden\r\nConnection: close\r\n\r\n", () => stream.destroy());
    else sockets.handleUpgrade(request, stream, head, (socket) => tabs.open(socket, secrets));
  });

  return {
    port,
    channel: tabs.channel,
    expel,
    async close() {
      const closed = once(server.close(), "close");
      tabs.close();
      server.closeAllConnections();
      await closed;
    },
  };
}
