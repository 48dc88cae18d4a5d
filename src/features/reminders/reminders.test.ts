import { expect, it } from "vitest";
import { play } from "../../../test/support/timeline.ts";
import { reminders } from "./index.ts";

async function withReminder(line: string) {
  const timeline = await play({ features: [reminders], open: false });
  const { id } = await timeline.call("reminders.add", { words: line.split(" ") });
  return { timeline, id };
}

it("fires once, on time, into every project's inbox", async () => {
  const { timeline } = await withReminder("90s Stand up");
  await timeline.advance("89s");
  expect(timeline.told).toEqual([]);
  await timeline.advance("1s");
  expect(timeline.told).toMatchObject([{ text: "Stand up", how: "interrupt" }]);
  await timeline.restart();
  await timeline.advance("1h");
  expect(timeline.told).toHaveLength(1);
  expect(timeline.inbox("/elsewhere")).toMatchObject([{ text: "Stand up", project: null }]);
  expect(await timeline.call("reminders.list")).toEqual([]);
});

it("survives downtime, and says how late it is", async () => {
  const { timeline } = await withReminder("30m Stand up");
  await timeline.restart("2h");
  expect(timeline.inbox()).toMatchObject([{ text: "Stand up (1h30m late)" }]);
});

it.each([
  ["61s", "Tea"],
  ["62s", "Tea (2s late)"],
])("is late from two seconds on: after %s it reads %j", async (downtime, text) => {
  const { timeline } = await withReminder("1m Tea");
  await timeline.restart(downtime);
  expect(timeline.inbox()).toMatchObject([{ text }]);
});

it("merges the repeats that a week of sleep missed, and keeps its rhythm", async () => {
  const { timeline } = await withReminder("every 2h Water");
  const start = timeline.clock.now();
  timeline.sleep("7d");
  await timeline.advance("15s");
  expect(timeline.told).toMatchObject([{ text: "Water (6d22h late, 83 repeats missed)" }]);
  expect(await timeline.call("reminders.list")).toMatchObject([{ due: start + 170 * 3600_000 }]);
  await timeline.advance("2h");
  expect(timeline.inbox()).toMatchObject([{ text: "Water" }]);
});

it("does not fire again when the clock is set back", async () => {
  const { timeline } = await withReminder("1m Tea");
  await timeline.advance("2m");
  timeline.clock.jump(-3600_000);
  await timeline.advance("2h");
  expect(timeline.told).toHaveLength(1);
});

it("waits while Tactful is disabled", async () => {
  const { timeline } = await withReminder("1m Tea");
  await timeline.engine.switches.setEnabled(undefined, false);
  await timeline.advance("1h");
  expect(timeline.told).toEqual([]);
  await timeline.step(timeline.engine.switches.setEnabled(undefined, true));
  expect(timeline.inbox()).toMatchObject([{ text: "Tea" }]);
});

it("can be put off alone, and then rings again", async () => {
  const { timeline } = await withReminder("1m Tea");
  await timeline.advance("1m");
  await timeline.engine.switches.snoozeEntry(timeline.inbox()[0].id, 30 * 60_000);
  await timeline.call("reminders.add", { words: ["5m", "The oven"] });
  await timeline.restart();
  await timeline.advance("29m");
  expect(timeline.told.map(({ text }) => text)).toEqual(["Tea", "The oven"]);
  await timeline.advance("1h");
  expect(timeline.told.slice(2)).toMatchObject([{ text: "Tea", how: "interrupt" }]);
  expect(timeline.inbox().map(({ snoozedUntil }) => snoozedUntil)).toEqual([undefined, undefined]);
});

it("can be cancelled, once", async () => {
  const { timeline, id } = await withReminder("every 1m Tea");
  await timeline.call("reminders.cancel", { id });
  await timeline.advance("1h");
  expect(timeline.told).toEqual([]);
  await expect(timeline.call("reminders.cancel", { id })).rejects.toThrow("no reminder");
});

it.each(["entry", "rule"])("does not ring once cancelled, though its %s was snoozed", async (what) => {
  const { timeline, id } = await withReminder("every 1h Water");
  await timeline.advance("1h");
  if (what === "entry") await timeline.engine.switches.snoozeEntry(timeline.inbox()[0].id, 30 * 60_000);
  else await timeline.snooze("reminder", "90m");
  await timeline.advance(what === "entry" ? "1m" : "61m");
  await timeline.call("reminders.cancel", { id });
  await timeline.advance("2h");
  expect(timeline.told).toHaveLength(1);
});

it("follows the calendar of the zone where it was set, through a restart and into summer time", async () => {
  const timeline = await play({ features: [reminders], open: false, start: Date.UTC(2027, 2, 12, 12) });
  await timeline.call("reminders.add", { words: ["every weekday at 9", "Plan"], zone: "America/New_York" });
  await timeline.advance("2h");
  expect(timeline.told).toMatchObject([{ text: "Plan" }]);
  await timeline.restart();
  expect(await timeline.call("reminders.list")).toMatchObject([
    { due: Date.UTC(2027, 2, 15, 13), repeats: "every weekday at 09:00 America/New_York" },
  ]);
});

it("comes back from a snooze on time, between two ticks", async () => {
  const { timeline } = await withReminder("1m Tea");
  await timeline.advance("1m");
  await timeline.step(timeline.engine.switches.snoozeEntry(timeline.inbox()[0].id, 7000));
  await timeline.advance("8s");
  expect(timeline.told.map(({ text }) => text)).toEqual(["Tea", "Tea"]);
});
