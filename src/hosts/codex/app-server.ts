import { execFile } from "node:child_process";
import { promisify } from "node:util";
import type { Reachable, Remote } from "../host.ts";
import { type Call, connectTo, statusOf } from "./connection.ts";
import { isCarried, ThreadRequests } from "./requests.ts";

export const appServer: Remote = {
  async stateOf(conversation) {
    const status = await withServer(conversation, (call) => statusOf(call, conversation)).catch(() => "notLoaded");
    return status === "notLoaded" ? undefined : status === "active" ? "busy" : "idle";
  },

  async findPane({ cwd }, socket) {
    const format = "#{pane_id} #{pane_current_command} #{pane_current_path}";
    const listed = await promisify(execFile)("tmux", ["-S", socket, "list-panes", "-a", "-F", format], {
      timeout: 2000,
    });
    const [pane, another] = listed.stdout.split("\n").filter((line) => line.replace(/^%\d+ /, "") === `codex ${cwd}`);
    return another ? undefined : pane?.split(" ")[0];
  },

  carries: isCarried,
  watch: (conversation, listener) => new ThreadRequests(conversation, listener),

  send: (conversation, { message, compact }) =>
    withServer(conversation, async (call) => {
      const threadId = conversation.session;
      const status = await statusOf(call, conversation);
      if (status === "active" || status === "notLoaded") throw new Error(`The conversation is ${status}.`);
      if (compact) await call("thread/compact/start", { threadId });
      if (!message) return;
      const input = [{ type: "text", text: message, text_elements: [] }];
      // An interrupt pauses the queue, and only the person's words follow one.
      if (conversation.turn?.outcome === "interrupted") return void (await call("turn/start", { threadId, input }));
      // Unlike starting a turn, queueing never steers a turn that the person has just begun.
      await call("thread/queue/add", { threadId, input, clientUserMessageId: crypto.randomUUID() });
    }),

  interrupt: (conversation, turnId) =>
    withServer(conversation, async (call) => {
      const isActive = (await statusOf(call, conversation)) === "active";
      if (isActive) await call("turn/interrupt", { threadId: conversation.session, turnId });
    }),
};

async function withServer<Result>(conversation: Reachable, work: (call: Call) => Promise<Result>): Promise<Result> {
  const { call, close } = await connectTo(conversation);
  return work(call).finally(close);
}
