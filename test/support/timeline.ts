import { onTestFinished } from "vitest";
import { createTimeline, type TimelineOptions } from "../../src/testing/index.ts";

/** A timeline that is closed when the test ends, after its first tick. */
export async function play(options: TimelineOptions) {
  const timeline = createTimeline(options);
  onTestFinished(() => timeline.close());
  await timeline.advance();
  return timeline;
}
