import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { Agent, type RequestOptions, request } from "node:http";
import { setTimeout as delay } from "node:timers/promises";
import type { ConversationDetails, ToolSpec } from "../core/agent.ts";
import { requireOwnSocket } from "../system/paths.ts";
import { type AdapterAddress, Link, LONG_POLL_MS, type Transport } from "./link.ts";
import { tmuxPane } from "./signals.ts";

/** The link for a host that runs its plugins on Node or Bun. */
export function nodeLink(address: Pick<AdapterAddress, "socket" | "script">): Link {
  return new Link(nodeTransport(address));
}

export function nodeTransport({ socket, script }: Pick<AdapterAddress, "socket" | "script">): Transport {
  const agent = new Agent({ keepAlive: true });
  return {
    post: async (path, body, timeoutMs) => {
      requireOwnSocket(socket);
      return post({ agent, socketPath: socket, path, method: "POST" }, body, timeoutMs);
    },
    start: (timeoutMs) => {
      const starter = spawn("sh", [script, "start"], { stdio: "ignore" });
      return once(starter, "exit", { signal: AbortSignal.timeout(timeoutMs) });
    },
    spool: (report) => once(spawn("sh", [script, "spool", report], { stdio: "ignore" }), "exit"),
    sleep: (milliseconds) => delay(milliseconds, undefined, { ref: false }),
  };
}

/** How long a request stays open after the host has stopped waiting, so that a late report is still recorded. */
const LINGER_MS = 10_000;

function post(options: RequestOptions, body: string, timeoutMs: number): ReturnType<Transport["post"]> {
  return new Promise((resolve, reject) => {
    const outgoing = request(options, (response) => {
      let answer = "";
      response.setEncoding("utf8").on("error", reject);
      response.on("data", (chunk) => (answer += chunk));
      response.on("end", () => resolve({ status: response.statusCode ?? 0, text: answer }));
    });
    let timer = setTimeout(() => {
      // If it was the host that was busy, the answer may be waiting to be read.
      setImmediate(() => reject(new Error("The daemon did not answer in time.")));
      timer = setTimeout(() => outgoing.destroy(), LINGER_MS).unref();
    }, timeoutMs);
    // The timer alone keeps the host alive, and only for what the host waits for.
    outgoing.on("socket", (connection) => connection.unref());
    if (timeoutMs > LONG_POLL_MS) timer.unref();
    outgoing.on("close", () => clearTimeout(timer));
    outgoing.on("error", reject).end(body);
  });
}

/** A host asks once, as it starts. If the daemon cannot say by then, the list that it last wrote must do. */
export function currentTools(link: Link, saved: string): Promise<ToolSpec[]> {
  return link
    .tools()
    .catch(async () => JSON.parse(await readFile(saved, "utf8")))
    .catch(() => []);
}

export function processDetails(): ConversationDetails {
  return { pid: process.pid, tmux: tmuxPane(process.env.TMUX, process.env.TMUX_PANE) };
}
