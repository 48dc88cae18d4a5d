import { expect, onTestFinished, test } from "vitest";
import { DAY, HOUR } from "../core/duration.ts";
import { openStore } from "./index.ts";

test("counts fall on the reader's days, and go after five weeks", () => {
  const store = openStore();
  onTestFinished(() => store.close());
  const { history } = store;
  const midnight = Date.UTC(2027, 0, 1);
  history.count("one", { shown: 1, tokens: 20 }, midnight + HOUR);
  history.count("one", { shown: 1, acted: 1 }, midnight + 23.5 * HOUR);
  history.count("one", { dismissed: 1 }, midnight + 2 * DAY);

  expect(history.statsByDay(midnight)).toEqual([
    { rule: "one", day: 0, shown: 2, acted: 1, dismissed: 0, tokens: 20 },
    { rule: "one", day: 2, shown: 0, acted: 0, dismissed: 1, tokens: 0 },
  ]);
  expect(history.statsByDay(midnight - HOUR).map(({ shown }) => shown)).toEqual([1, 1, 0]);
  history.prune(midnight + 29 * DAY);
  expect(history.statsByDay(midnight)).toMatchObject([{ day: 2 }]);
  expect(history.stats()).toMatchObject([{ shown: 2 }]);
});
