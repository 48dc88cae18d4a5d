import { Cron } from "croner";
import { expect, it, onTestFinished, vi } from "vitest";
import { DAY, HOUR } from "../core/duration.ts";
import { describeWhen, nextRepeat, parseWhen } from "./index.ts";
import { NEW_YORK, NOW, onClock } from "./when.test-support.ts";

function rings(phrase: string, count: number, now = NOW, zone = NEW_YORK.zone): number[] {
  const when = parseWhen(phrase, now, { zone });
  const all = [when.due];
  while (all.length < count) all.push(nextRepeat({ ...when, due: all.at(-1) }, all.at(-1)).due);
  return all;
}

it.each([
  ["every month on the 31st", "2027-01-01", ["01-31 09:00", "02-28 09:00", "03-31 09:00", "04-30 09:00"]],
  ["every month", "2027-01-30T15:00Z", ["02-28 10:00", "03-30 10:00", "04-30 10:00"]],
  ["every other monday at 10", "2027-03-02", ["03-08 10:00", "03-22 10:00", "04-05 10:00"]],
  ["every 3 months on the 15th", "2027-01-20", ["02-15 09:00", "05-15 09:00", "08-15 09:00"]],
  ["every friday night at 1", "2027-01-01", ["01-02 01:00", "01-09 01:00"]],
  ["every day at 2:30am", "2027-03-13", ["03-13 02:30", "03-14 03:30", "03-15 02:30"]],
  ["every day at 1:30am", "2027-11-06", ["11-06 01:30", "11-07 01:30", "11-08 01:30"]],
  ["every 12h", "2027-03-13T17:00Z", ["03-14 00:00", "03-14 13:00"]],
])("%s, from %s", (phrase, from, expected) => {
  const found = rings(phrase, expected.length, Date.parse(from));
  expect(found.map((instant) => onClock(instant).slice(5))).toEqual(expected);
});

it.each([
  ["every weekday at 9", "0 9 * * 1-5"],
  ["every sat and sun at 23:45", "45 23 * * 6,0"],
  ["every month on the last day at noon", "0 12 L * *"],
  ["every second sunday of the month at 8am", "0 8 * * 0#2"],
])("rings %s as a cron library does, across summer time in either half of the world", (phrase, pattern) => {
  for (const timezone of ["America/New_York", "Europe/Berlin", "Australia/Lord_Howe", "Asia/Kathmandu"]) {
    const expected = new Cron(pattern, { timezone }).nextRuns(90, new Date(NOW)).map(Number);
    expect(rings(phrase, 90, NOW, timezone)).toEqual(expected);
  }
});

it("counts the rings that were missed", () => {
  const when = parseWhen("every weekday at 9", NOW, NEW_YORK);
  expect(nextRepeat(when, when.due + 7 * DAY + HOUR)).toEqual({ due: when.due + 10 * DAY, missed: 5 });
});

it("confirms with the day and the time on the reader's clock", () => {
  const confirm = (phrase: string, reader = NEW_YORK) =>
    describeWhen(parseWhen(phrase, NOW, NEW_YORK), NOW, reader).replace(/\s/g, " ");
  expect(confirm("30m")).toBe("in 30m (Fri 6:48 AM)");
  expect(confirm("30m", { zone: "Europe/London", locale: "en_GB" })).toBe("in 30m (Fri 11:48)");
  expect(confirm("March 20 2028")).toContain("(Mon, Mar 20, 2028, 9:00 AM)");
  expect(confirm("every monday")).toContain("(Mon 9:00 AM), then every Mon at 09:00 America/New_York");
});

it("keeps a repeat that was stored without a calendar at its time on this machine's clock", () => {
  vi.stubEnv("TZ", NEW_YORK.zone);
  onTestFinished(() => void vi.unstubAllEnvs());
  const due = Date.parse("2027-03-13T09:00-05:00");
  expect(onClock(nextRepeat({ due, every: DAY }, due).due)).toBe("2027-03-14 09:00");
  expect(nextRepeat({ due, every: 2 * HOUR }, due + DAY)).toEqual({ due: due + 26 * HOUR, missed: 12 });
});
