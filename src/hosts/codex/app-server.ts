import { execFile } from "node:child_process";
import { on, once } from "node:events";
import { realpath } from "node:fs/promises";
import { connect } from "node:net";
import { join } from "node:path";
import { promisify } from "node:util";
import { type Fields, fields, text } from "../fields.ts";
import type { Reachable, Remote } from "../host.ts";

type Call = (method: string, params: object) => Promise<Fields>;

const TIMEOUT_MS = 10_000;

/** Codex's terminal runs its conversations in a shared background server, which takes JSON-RPC on a local socket. */
export const appServer: Remote = {
  reaches: (conversation) =>
    withServer(conversation, async (call) => (await statusOf(call, conversation)) !== "notLoaded").catch(() => false),

  async findPane({ cwd }, socket) {
    const format = "#{pane_id} #{pane_current_command} #{pane_current_path}";
    const listed = await promisify(execFile)("tmux", ["-S", socket, "list-panes", "-a", "-F", format], {
      timeout: 2000,
    });
    const [pane, another] = listed.stdout.split("\n").filter((line) => line.replace(/^%\d+ /, "") === `codex ${cwd}`);
    return another ? undefined : pane?.split(" ")[0];
  },

  send: (conversation, { message, compact }) =>
    withServer(conversation, async (call) => {
      const threadId = conversation.session;
      const status = await statusOf(call, conversation);
      if (status === "active" || status === "notLoaded") throw new Error(`The conversation is ${status}.`);
      if (compact) await call("thread/compact/start", { threadId });
      if (!message) return;
      const input = [{ type: "text", text: message, text_elements: [] }];
      // Unlike starting a turn, queueing never steers a turn that the person has just begun.
      await call("thread/queue/add", { threadId, input, clientUserMessageId: crypto.randomUUID() });
    }),
};

async function statusOf(call: Call, { session }: Reachable): Promise<unknown> {
  const { thread } = await call("thread/read", { threadId: session });
  return fields(fields(thread).status).type;
}

async function withServer<Result>({ transcript }: Reachable, work: (call: Call) => Promise<Result>): Promise<Result> {
  // Transcripts are in Codex's home, which the daemon's own environment does not name.
  const home = /^(.+)\/sessions\/\d{4}\//.exec(transcript ?? "")?.[1];
  if (!home) throw new Error("The conversation has no transcript.");
  const path = await realpath(join(home, "app-server-control", "app-server-control.sock"));
  const { WebSocket } = await import("ws");
  const socket = new WebSocket("ws://localhost/", { createConnection: () => connect(path), perMessageDeflate: false });
  const signal = AbortSignal.timeout(TIMEOUT_MS);
  let lastId = 0;

  const call: Call = async (method, params) => {
    const id = ++lastId;
    socket.send(JSON.stringify({ id, method, params }));
    for await (const [data] of on(socket, "message", { signal, close: ["close"] })) {
      const message = fields(JSON.parse(String(data)));
      if (message.id !== id || message.method) continue;
      if (message.error) throw new Error(text(fields(message.error).message));
      return fields(message.result);
    }
    throw new Error("Codex closed the connection.");
  };

  try {
    // A failure shows in the call that waits; without a listener, a late one would end the daemon.
    socket.on("error", () => {});
    await once(socket, "open", { signal });
    await call("initialize", {
      clientInfo: { name: "tactful", version: "1" },
      capabilities: { experimentalApi: true },
    });
    socket.send(JSON.stringify({ method: "initialized" }));
    return await work(call);
  } finally {
    socket.terminate();
  }
}
