import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { WebSocketServer } from "ws";
import { ThreadRequests } from "./requests.ts";

const approval = (id, params = {}) => ({
  id,
  method: "item/commandExecution/requestApproval",
  params: {
    threadId: "t",
    itemId: `call${id}`,
    kind: "command",
    cwd: "/p",
    command: "/bin/bash -lc 'make'",
    ...params,
  },
});

/** A watch on a stand-in for the app server, which has these requests open. */
async function watching(open, { known = [], status = "active" } = {}) {
  const home = mkdtempSync(join(tmpdir(), "cx-"));
  mkdirSync(join(home, "app-server-control"));
  const server = createServer().listen(join(home, "app-server-control", "app-server-control.sock"));
  const heard = [];
  new WebSocketServer({ server }).on("connection", (socket) => {
    const send = (message) => socket.send(JSON.stringify(message));
    socket.on("message", (data) => {
      const { id, method, result } = JSON.parse(String(data));
      heard.push(method ?? { id, result });
      if (result) send({ method: "serverRequest/resolved", params: { threadId: "t", requestId: id } });
      else if (id) send({ id, result: { thread: { status: { type: status } } } });
      if (method === "thread/resume") open.forEach(send);
    });
  });
  await once(server, "listening");
  const [told, closed] = [[], vi.fn()];
  const conversation = { session: "t", cwd: "/p", transcript: join(home, "sessions/2027/a.jsonl") };
  const watch = new ThreadRequests(conversation, { known, closed, tell: (signal) => told.push(signal) });
  onTestFinished(() => {
    watch.close();
    server.close();
    rmSync(home, { recursive: true });
  });
  return { watch, told, heard, closed, isReady: await watch.ready };
}

test("two requests for one command are told apart, and the connection ends with the last", async () => {
  const { watch, told, heard, closed } = await watching([approval(1), approval(2, { cwd: "/etc" })]);
  expect(told).toMatchObject([
    { command: "make", terms: "" },
    { command: "make", terms: "in /etc" },
  ]);
  await watch.answer(told[1].request, { allow: false });
  await expect(watch.answer(told[1].request, { allow: true })).rejects.toThrow("answered");
  expect(closed).not.toHaveBeenCalled();
  await watch.answer(told[0].request, { allow: true });
  expect(heard.slice(-2)).toEqual([
    { id: 2, result: { decision: "decline" } },
    { id: 1, result: { decision: "accept" } },
  ]);
  expect(closed).toHaveBeenCalledOnce();
});

test.each([
  [`/bin/zsh -lc "echo 'a  b' "'$HOME'`, "echo 'a  b' $HOME"],
  ["/tmp/bin/bash -lc make", "/tmp/bin/bash -lc make"],
  ["/bin/bash -c 'eval $1' - make", "/bin/bash -c 'eval $1' - make"],
])("the command %s is shown as %s", async (command, shown) => {
  expect((await watching([approval(1, { command })])).told).toMatchObject([{ command: shown }]);
});

test("what was answered while nobody watched is settled, and what is open is not told again", async () => {
  const { told } = await watching([approval(2)], { known: ["call1#1", "call2#2"] });
  expect(told).toEqual([{ type: "settled", request: "call1#1" }]);
});

test("a thread that runs outside the server is not loaded into it", async () => {
  const { isReady, heard } = await watching([], { status: "notLoaded" });
  expect([isReady, heard.includes("thread/resume")]).toEqual([false, false]);
});
