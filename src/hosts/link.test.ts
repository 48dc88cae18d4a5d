import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { Link, PATIENCE_MS } from "./link.ts";

const report = { host: "pi", session: "s", signal: { type: "interrupt" } };
const sleep = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

/** A daemon that gives these answers in turn: an error is a refused connection, and it hangs once they run out. */
function daemon(...answers) {
  const post = vi.fn(async (_path, _body, timeoutMs) => {
    const answer = answers.shift() ?? (await sleep(timeoutMs).then(() => new Error("timed out")));
    if (answer instanceof Error) throw answer;
    return JSON.stringify(answer);
  });
  const start = vi.fn(() => sleep(300));
  return { link: new Link({ post, start, sleep }), start, paths: () => post.mock.calls.map(([path]) => path) };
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
