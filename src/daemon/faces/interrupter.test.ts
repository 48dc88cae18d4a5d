import { PassThrough } from "node:stream";
import { expect, onTestFinished, test, vi } from "vitest";
import { HOUR, MINUTE } from "../../core/duration.ts";
import { reminders } from "../../features/reminders/index.ts";
import { createTimeline } from "../../testing/index.ts";
import { Face, Roster } from "./face.ts";
import { Interrupter } from "./interrupter.ts";

/** A reminder is on offer to a focused editor that never pauses. */
async function offered({ hasDesktop }: { hasDesktop: boolean }) {
  const timeline = createTimeline({ features: [reminders] });
  await timeline.call("reminders.add", { words: ["1s", "Tea"] });
  await timeline.advance("2s");
  vi.useFakeTimers({ toFake: ["Date"] });
  onTestFinished(() => void vi.useRealTimers());

  const notify = vi.fn(async () => hasDesktop);
  const daemon = {
    engine: timeline.engine,
    desktop: { notify },
    settings: { for: () => ({ interrupt_priority: "normal" }) },
  };
  const editor = Object.assign(new Face({ id: "a", kind: "editor", profile: {} }, new PassThrough()), {
    focused: true,
  });
  const interrupter = new Interrupter(daemon, new Roster([["a", editor]]), () => {});
  interrupter.tell(timeline.engine.inbox()[0], true);
  const after = async (milliseconds: number) => {
    vi.advanceTimersByTime(milliseconds);
    interrupter.route(Date.now());
    await new Promise(setImmediate);
    await timeline.engine.idle();
    return { desktop: notify.mock.calls.length, editor: interrupter.hasOfferFor(editor) };
  };
  return after;
}

test("a nudge that finds no pause in two minutes goes to the desktop, and only there", async () => {
  const after = await offered({ hasDesktop: true });
  expect(await after(2 * MINUTE - 1)).toEqual({ desktop: 0, editor: true });
  expect(await after(1)).toEqual({ desktop: 1, editor: false });
  expect(await after(MINUTE)).toEqual({ desktop: 1, editor: false });
});

test("without a desktop it stays on offer, for an hour", async () => {
  const after = await offered({ hasDesktop: false });
  expect(await after(2 * MINUTE)).toEqual({ desktop: 1, editor: true });
  expect(await after(MINUTE)).toEqual({ desktop: 1, editor: true });
  expect(await after(HOUR)).toEqual({ desktop: 1, editor: false });
});
