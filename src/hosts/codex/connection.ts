import { on, once } from "node:events";
import { realpath } from "node:fs/promises";
import { connect } from "node:net";
import { join } from "node:path";
import { type Fields, fields, text } from "../fields.ts";
import type { Reachable } from "../host.ts";

export type Call = (method: string, params: object) => Promise<Fields>;

export interface Connection {
  call: Call;
  /** Answers a request of the server's. */
  respond(id: unknown, result: object): void;
  close(): void;
}

interface Listener {
  /** A request or notification of the server's. */
  hear(message: Fields): void;
  closed(): void;
}

const TIMEOUT_MS = 10_000;

/** Codex's terminal runs its conversations in a shared background server, which takes JSON-RPC on a local socket. */
export async function connectTo({ transcript }: Reachable, listener?: Listener): Promise<Connection> {
  // Transcripts are in Codex's home, which the daemon's own environment does not name.
  const home = /^(.+)\/sessions\/\d{4}\//.exec(transcript ?? "")?.[1];
  if (!home) throw new Error("The conversation has no transcript.");
  const path = await realpath(join(home, "app-server-control", "app-server-control.sock"));
  const { WebSocket } = await import("ws");
  const socket = new WebSocket("ws://localhost/", { createConnection: () => connect(path), perMessageDeflate: false });
  const send = (message: object): void => socket.send(JSON.stringify(message));
  let lastId = 0;

  const call: Call = async (method, params) => {
    const id = ++lastId;
    send({ id, method, params });
    for await (const [data] of on(socket, "message", { signal: AbortSignal.timeout(TIMEOUT_MS), close: ["close"] })) {
      const message = parse(data);
      if (message.id !== id || message.method) continue;
      if (message.error) throw new Error(text(fields(message.error).message));
      return fields(message.result);
    }
    throw new Error("Codex closed the connection.");
  };

  // A failure shows in the call that waits; without a listener, a late one would end the daemon.
  socket.on("error", () => {});
  if (listener) socket.on("message", (data) => listener.hear(parse(data))).on("close", () => listener.closed());
  try {
    await once(socket, "open", { signal: AbortSignal.timeout(TIMEOUT_MS) });
    await call("initialize", {
      clientInfo: { name: "tactful", version: "1" },
      capabilities: { experimentalApi: true },
    });
    send({ method: "initialized" });
    return { call, respond: (id, result) => send({ id, result }), close: () => socket.terminate() };
  } catch (error) {
    socket.terminate();
    throw error;
  }
}

export async function statusOf(call: Call, { session }: Pick<Reachable, "session">): Promise<unknown> {
  const { thread } = await call("thread/read", { threadId: session });
  return fields(fields(thread).status).type;
}

function parse(data: unknown): Fields {
  try {
    return fields(JSON.parse(String(data)));
  } catch {
    return {};
  }
}
