import { expect, it } from "vitest";
import { play } from "../../../test/support/timeline.ts";
import { MOST_SPOOLED } from "../../hosts/spool.ts";
import { book } from "./reports.ts";

it("books a full spool once, though all of it comes again", async () => {
  const timeline = await play({});
  const at = timeline.clock.now();
  const backlog = Array.from({ length: MOST_SPOOLED }, (_, index) => ({
    host: "pi",
    session: "one",
    id: `report-${index}`,
    at,
    signal: index % 2 ? { type: "stop" } : { type: "prompt", text: "" },
  }));
  await timeline.step(Promise.all([...backlog, ...backlog].map((report) => timeline.engine.agents.report(report))));
  expect(timeline.engine.agents.get("pi:one").prompts).toBe(MOST_SPOOLED / 2);
});

it("takes a turn from a grant that was read before the store's cache was emptied", async () => {
  const timeline = await play({});
  await timeline.agent({ host: "pi", session: "one" }).prompt();
  const grant = { rule: "again", turns: 2 };
  const cost = { continuations: 0, wakes: 0, tokens: 0 };
  book(timeline, "pi:one", { type: "granted", grant });
  book(timeline, "pi:one", { type: "spent", cost, grants: [{ ...grant }], reorganised: false });
  expect(timeline.engine.agents.get("pi:one").grants).toEqual([{ rule: "again", turns: 1 }]);
});
