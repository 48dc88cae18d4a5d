import { expect, it } from "vitest";
import { play } from "../../../test/support/timeline.ts";
import { stage } from "../../features/turns/stage.test-support.ts";
import { readFeatureViews } from "./feature-views.ts";

it("shows the other lists when one cannot be read, and says so once", async () => {
  const timeline = await play({});
  const views = Object.entries({
    broken: { read: () => JSON.parse("[") },
    sound: { perProject: true, read: () => [{ text: "Fine" }] },
    wide: { panelOnly: true, read: () => ["For the panel"] },
  });
  for (const _ of [1, 2]) {
    const read = readFeatureViews(timeline.engine, { projects: ["/a"], isPanel: false }, views);
    expect(await timeline.step(read)).toEqual({ broken: [], sound: [{ text: "Fine", project: "/a" }], wide: [] });
  }
  expect(timeline.told).toMatchObject([{ text: expect.stringContaining('"broken" cannot be shown') }]);
});

it.each([
  ["Which port?", "waiting"],
  ["Awaiting your approval before I run it.", "waiting"],
  ["Fixed. If you want, I can add a test.", "idle"],
])("gives the panel what `agents` says, after %j", async (reply, state) => {
  const { timeline, agent } = await stage();
  await agent.turn("Mend the server", reply);
  const { agents } = await timeline.step(readFeatureViews(timeline.engine, { projects: [], isPanel: true }));
  expect(agents).toMatchObject([{ state, needsYou: state === "waiting" }]);
  expect(await timeline.call("agents")).toMatchObject(agents);
});
