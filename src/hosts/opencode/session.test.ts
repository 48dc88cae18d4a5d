import { expect, onTestFinished, test, vi } from "vitest";
import { Link, PATIENCE_MS } from "../link.ts";
import { Session } from "./session.ts";

const aborted = { error: { name: "MessageAbortedError" } };
const answer = (id, more = {}) => ["message.updated", { info: { id, role: "assistant", ...more } }];
const idle = ["session.idle", {}];

/** The reports that follow a prompt, when OpenCode sends these events. */
async function reportsAfter(events, root = "s") {
  const reports = [];
  const link = { report: async (report) => reports.push(report) && {} };
  const session = new Session({ link, directory: "/p", staysOpen: false }, "s", Promise.resolve(root));
  await session.prompt({ id: "m1", agent: "build" }, [{ type: "text", text: "hi" }]);
  for (const [type, properties] of events) session.observe(type, properties);
  await session.close();
  return reports.slice(1, -1);
}

const signalsAfter = async (...events) => (await reportsAfter(events)).map(({ signal }) => signal);

test("a turn ends once, with the agent's last words", async () => {
  const words = (messageID, text) => ["message.part.updated", { part: { type: "text", messageID, text } }];
  const signals = await signalsAfter(answer("a"), words("a", "Done."), words("m1", "hi"), idle, idle);
  expect(signals).toEqual([{ type: "stop", failed: false, reply: "Done." }]);
});

test("an abort is passed on, whether it comes before the idle event or after it", async () => {
  const before = await signalsAfter(answer("a"), ["session.error", aborted], idle, answer("a", aborted), idle);
  expect(before.map(({ reason }) => reason)).toEqual(["MessageAbortedError"]);
  const after = await signalsAfter(answer("a"), idle, answer("a", aborted), idle);
  expect(after.map(({ reason }) => reason)).toEqual([undefined, "MessageAbortedError"]);
});

test("a refused permission stops the turn, unless the agent goes on", async () => {
  const refusal = [answer("a"), ["permission.replied", { requestID: "per_1", reply: "reject" }]];
  const settled = { type: "settled", request: "per_1" };
  expect(await signalsAfter(...refusal, idle)).toMatchObject([settled, { reason: "cancelled" }]);
  expect(await signalsAfter(...refusal, answer("b"), idle)).toMatchObject([settled, { failed: false }]);
});

test("a subagent reports in the name of its parent", async () => {
  expect(await reportsAfter([idle], "parent")).toMatchObject([{ session: "parent", subagent: "s" }]);
});

test("a prompt does not wait out the reports that a hung daemon has left in the queue", async () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const post = (_path, _body, timeoutMs) => new Promise((_, reject) => setTimeout(reject, timeoutMs));
  const session = new Session(
    { link: new Link({ spool: async () => {}, sleep: async () => {}, post }), directory: "/p" },
    "s",
    Promise.resolve("s"),
  );
  for (let call = 0; call < 20; call++) session.report({ type: "tool.started", tool: "read" });
  const goesOn = vi.fn();
  session.prompt({ id: "m1" }, []).then(goesOn);
  await vi.advanceTimersByTimeAsync(PATIENCE_MS + 100);
  expect(goesOn).toHaveBeenCalled();
});
