import { expect, onTestFinished, test } from "vitest";
import { DAY, MINUTE } from "../core/duration.ts";
import { openStore } from "../store/index.ts";
import { Browsers } from "./browsers.ts";

function setUp() {
  const store = openStore();
  onTestFinished(() => store.close());
  const clock = { time: DAY, now: () => clock.time };
  return { clock, browsers: new Browsers(store, clock) };
}

test("a link is good for five minutes", async () => {
  const { clock, browsers } = setUp();
  const [early, late] = [browsers.invite(), browsers.invite()];
  clock.time += 5 * MINUTE - 1;
  expect(await browsers.signIn(early, "One")).toBeDefined();
  clock.time += 1;
  expect(await browsers.signIn(late, "Two")).toBeUndefined();
});

test("a browser stays signed in while it is used, and not after thirty days without a visit", async () => {
  const { clock, browsers } = setUp();
  const secrets = await browsers.signIn(browsers.invite(), "One");
  for (const _ of [1, 2]) {
    clock.time += 29 * DAY;
    expect(browsers.admits(secrets)).toBe(true);
  }
  clock.time += 30 * DAY;
  expect([browsers.admits(secrets), browsers.knows(secrets.cookie), browsers.list()]).toEqual([false, false, []]);
});
