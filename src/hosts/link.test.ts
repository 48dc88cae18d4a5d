import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { Link, PATIENCE_MS } from "./link.ts";

const report = { host: "pi", session: "s", signal: { type: "interrupt" } };
const sleep = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

/** A daemon that gives these answers in turn: an error is a refused connection, and it hangs once they run out. */
function daemon(...answers) {
  const post = vi.fn(async (_path, _body, timeoutMs) => {
    const answer = (await answers.shift()) ?? (await sleep(timeoutMs).then(() => new Error("timed out")));
    if (answer instanceof Error) throw answer;
    return { status: answer.status ?? 200, text: JSON.stringify(answer) };
  });
  const start = vi.fn(() => sleep(300));
  const spooled = [];
  const spool = async (report) => spooled.push(JSON.parse(report));
  const paths = () => post.mock.calls.map(([path]) => path);
  const bodies = () => post.mock.calls.map(([, body]) => JSON.parse(body));
  return { link: new Link({ post, start, sleep, spool }), start, paths, bodies, spooled };
}

function conversation(changes = {}) {
  const acts = { display: vi.fn(), compact: vi.fn(async () => {}), newSession: vi.fn(async () => {}), wake: vi.fn() };
  return { host: "pi", session: "s", isOpen: () => true, isIdle: () => true, ...acts, ...changes };
}

async function within(milliseconds, promise) {
  const settled = vi.fn();
  promise.then(settled);
  await vi.advanceTimersByTimeAsync(milliseconds);
  return settled.mock.calls[0]?.[0];
}

test("starts a dead daemon, and reports again", async () => {
  const { link, start } = daemon(new Error("refused"), new Error("refused"), { message: "M" });
  expect(await within(PATIENCE_MS, link.report(report))).toEqual({ message: "M" });
  expect(start).toHaveBeenCalledOnce();
});

test("tries a new connection before it thinks the daemon dead", async () => {
  const { link, start } = daemon(new Error("reset"), { message: "M" });
  expect(await within(1, link.report(report))).toEqual({ message: "M" });
  expect(start).not.toHaveBeenCalled();
});

test("gives up in time on a daemon that hangs, whether or not it had to be started", async () => {
  const running = daemon();
  expect(await within(PATIENCE_MS, running.link.report(report))).toEqual({});
  expect(running.start).not.toHaveBeenCalled();
  expect(await within(PATIENCE_MS, daemon(new Error("refused"), new Error("refused")).link.report(report))).toEqual({});
});

test("tells the model when a tool call gets no answer", async () => {
  expect(await daemon(new Error("refused")).link.callTool({ name: "timer" })).toMatchObject({ isError: true });
});

test("carries out what an idle conversation is due, across a restart of the daemon", async () => {
  const { link, paths } = daemon({ display: "D", compact: "C" }, new Error("reset"), { handover: "h", message: "M" });
  const idle = conversation();
  await within(2000, link.listen(idle));
  expect([idle.display, idle.compact, idle.wake].map((act) => act.mock.calls)).toEqual([[["D"]], [["C"]], [["M"]]]);
  expect(paths()).not.toContain("/agents/release");
});

test("gives a wake back when the person has spoken meanwhile, or the host refuses it", async () => {
  const spoken = conversation({ isIdle: vi.fn(() => false).mockReturnValueOnce(true) });
  const refusing = conversation({ wake: () => Promise.reject(new Error("stopped")) });
  for (const listener of [spoken, refusing]) {
    const { link, paths } = daemon({ handover: "h", message: "M" }, {});
    await within(100, link.listen(listener));
    expect(paths()).toEqual(["/agents/next", "/agents/release"]);
  }
  expect(spoken.wake).not.toHaveBeenCalled();
});

test("tells the person of a compaction that failed", async () => {
  const idle = conversation({ compact: () => Promise.reject(new Error("too short")) });
  await within(100, daemon({ compact: "C" }).link.listen(idle));
  expect(idle.display).toHaveBeenCalledExactlyOnceWith(expect.stringMatching(/could not compact.*too short/));
});

test("backs off from a daemon that stays away", async () => {
  const { link, start } = daemon(...Array.from({ length: 1000 }, () => new Error("refused")));
  await within(10 * 60_000, link.listen(conversation()));
  expect(start.mock.calls.length).toBeLessThan(30);
});

const UNSAVED = { status: 503 };

test("spools a missed boundary without its words, and sends it whole ahead of the next report", async () => {
  const { link, bodies, spooled } = daemon(UNSAVED, UNSAVED, UNSAVED, {}, {});
  const stop = { ...report, signal: { type: "stop", reply: "Shall I drop the table?" } };
  const at = Date.now();
  await within(PATIENCE_MS, link.report(stop));
  expect(spooled).toMatchObject([{ at, id: bodies()[0].report.id, signal: { type: "stop" } }]);
  expect(JSON.stringify(spooled)).not.toContain("table");

  await within(1, link.report(report));
  await within(1, link.report(report));
  expect(bodies().slice(3)).toMatchObject([{ missed: [{ ...stop, at, id: spooled[0].id }] }, { missed: [] }]);
});

test("keeps no tool call, and nothing that the daemon cannot read", async () => {
  const { link, spooled } = daemon({ status: 400 });
  await within(1, link.report(report));
  await within(PATIENCE_MS, link.report({ ...report, signal: { type: "tool.finished", tool: "bash", ok: true } }));
  expect(spooled).toEqual([]);
});

test("cuts a reply that no request could hold down to its end", async () => {
  const { link, bodies } = daemon({});
  await within(1, link.report({ ...report, signal: { type: "stop", reply: `${"x".repeat(9e6)} Go on?` } }));
  expect(JSON.stringify(bodies()[0]).length).toBeLessThan(2e6);
  expect(bodies()[0].report.signal.reply.slice(-6)).toBe("Go on?");
});

test("gives a wake back while the daemon has not heard of an Esc, and then tells it", async () => {
  const { link, paths, bodies } = daemon(
    sleep(1000).then(() => ({ handover: "h", message: "M" })),
    UNSAVED,
    UNSAVED,
    UNSAVED,
    {},
    {},
  );
  const idle = conversation();
  link.listen(idle);
  await within(3000, link.report(report));
  expect(idle.wake).not.toHaveBeenCalled();
  expect(paths().slice(4, 6)).toEqual(["/agents/release", "/agents/report"]);
  expect(bodies()[5].missed).toMatchObject([report]);
});
