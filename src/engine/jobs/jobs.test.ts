import { describe, expect, it } from "vitest";
import { play } from "../../../test/support/timeline.ts";
import { defineFeature } from "../../core/feature.ts";
import { defineRule } from "../../core/rule.ts";

const person = { origin: "person" } as const;
const bell = defineRule({ name: "bell", on: "bell", check: ({ event }) => ({ key: event.id, text: "Ring." }) });

async function withJobs(kind, options = {}) {
  const work = { name: "work", failed: (_context, _data, { wait }) => wait, ...kind };
  const timeline = await play({ features: [defineFeature({ name: "test", jobs: [work] })], ...options });
  const enqueue = (...jobs) =>
    timeline.step(timeline.engine.run(person, ({ enqueue }) => jobs.map((job) => enqueue(work, job))));
  return { timeline, enqueue };
}

describe("a scheduled event", () => {
  it("that cannot be emitted holds up no later one, and the person hears of it", async () => {
    const timeline = await play({ rules: [bell] });
    await timeline.engine.run(person, ({ schedule, now }) => {
      schedule("bad", now + 1000, { kind: "bell", data: { filler: "x".repeat(70_000) } });
      schedule("good", now + 2000, { kind: "bell" });
    });
    await timeline.advance("2s");
    expect(timeline.told).toMatchObject([{ text: "Ring." }]);
    await timeline.advance("1m");
    expect(timeline.told.slice(1)).toMatchObject([{ rule: "health", text: expect.stringMatching(/bell.*64 KB/) }]);
    expect(timeline.store.jobs.nextTime(0)).toBeUndefined();
  });

  it("of a user's rule is apart from the same rule's in another project", async () => {
    const sets = defineRule({
      name: "sets",
      on: "ping",
      check: ({ schedule, now }) => schedule("later", now + 60_000, { kind: "bell" }),
    });
    const timeline = await play({ rules: [sets, bell] });
    for (const project of ["/one", "/two", "/two"]) await timeline.emit("ping", { project });
    await timeline.restart("1h");
    expect(timeline.events.filter(({ kind }) => kind === "bell").map(({ project }) => project)).toEqual([
      "/one",
      "/two",
    ]);
  });
});

it("lets a user's rule that schedules its own event run once a second at most", async () => {
  const again = defineRule({ name: "again", on: "bell", check: ({ schedule }) => schedule("a", 0, { kind: "bell" }) });
  const timeline = await play({ rules: [again] });
  await timeline.emit("bell");
  await timeline.advance("5s");
  expect(timeline.events.filter(({ kind }) => kind === "bell")).toHaveLength(6);
});

describe("a job", () => {
  it("whose feature fails to put it off holds up no later one", async () => {
    const done = [];
    const run = (_, data) => void done.push(data.toFixed());
    const { timeline, enqueue } = await withJobs({ run, failed: (_, data) => data.toFixed() }, { log: () => {} });
    await enqueue({ id: "bad", data: null }, { id: "good", data: 1 });
    await timeline.advance("1m");
    expect([done, timeline.told]).toMatchObject([["1"], [{ text: expect.stringContaining("its job work") }]]);
  });

  it("cannot emit what is not its feature's", async () => {
    const errors = [];
    const { timeline, enqueue } = await withJobs({
      run: ({ run }) => run({}, ({ emit }) => emit({ kind: "turn.ended" })),
      failed: (_context, _data, { error }) => void errors.push(error.message),
    });
    await enqueue({ id: "one", data: null });
    await timeline.advance("1s");
    expect(errors).toEqual([expect.stringContaining("own to emit")]);
  });

  it("is tried again at doubling waits, across a restart, until it works", async () => {
    const tries: number[] = [];
    const { timeline, enqueue } = await withJobs({
      async run({ clock }) {
        if (tries.push(clock.now()) < 4) throw new Error("not yet");
      },
    });
    await enqueue({ id: "one", data: 1 });
    await timeline.advance("6s");
    await timeline.restart();
    await timeline.advance("1h");
    expect(tries.map((at) => (at - tries[0]) / 1000)).toEqual([0, 5, 15, 35]);
  });

  it("runs within its kind's bound, and in order within its lane", async () => {
    const [started, finish] = [[], new Map()];
    const run = (_, id) => new Promise((resolve) => finish.set(id, resolve) && started.push(id));
    const { timeline, enqueue } = await withJobs({ atOnce: 2, run }, { patience: 20 });
    await enqueue(...["a1", "a2", "b1", "c1"].map((id) => ({ id, lane: id[0], data: id })));
    expect(started).toEqual(["a1", "b1"]);
    for (const id of ["b1", "a1", "c1", "a2"]) {
      finish.get(id)();
      await timeline.advance();
    }
    expect(started).toEqual(["a1", "b1", "c1", "a2"]);
  });

  it("that a stop cuts short runs again, and one that was replaced meanwhile is not lost", async () => {
    const runs: string[] = [];
    const { timeline, enqueue } = await withJobs(
      {
        async run(runtime, data, signal) {
          if (runs.push(data) === 1) await new Promise((_, reject) => signal.addEventListener("abort", reject));
          if (data === "first")
            await runtime.run({}, ({ enqueue }) => enqueue({ name: "work" }, { id: "x", data: "next" }));
        },
      },
      { patience: 100 },
    );
    await enqueue({ id: "x", data: "first" });
    await timeline.restart();
    await expect.poll(() => timeline.advance().then(() => runs)).toEqual(["first", "first", "next"]);
  });
});

it("of many projects that fall due together, only a few are checked at once, and a hung one stops none", async () => {
  const checked = new Set();
  let [running, most] = [0, 0];
  const rule = defineRule({
    name: "looks",
    every: "10m",
    async check({ project }) {
      most = Math.max(most, ++running);
      await new Promise((resolve) => setImmediate(resolve));
      running--;
      checked.add(project);
      if (["/0", "/1", "/2"].includes(project)) await new Promise(() => {});
    },
  });
  const timeline = await play({ rules: [rule], open: false, patience: 10 });
  for (let index = 0; index < 20; index++) timeline.engine.attach(`/${index}`);
  await expect.poll(() => timeline.advance("1s").then(() => checked.size)).toBe(20);
  expect(most).toBeLessThanOrEqual(4);
});

it("holds a user's rule that enqueues its own event to the same pace", async () => {
  let runs = 0;
  const check = ({ enqueue }) => void (++runs < 100 && enqueue({ name: "event" }, { id: "a", data: { kind: "bell" } }));
  const timeline = await play({ rules: [defineRule({ name: "again", on: "bell", check })] });
  await timeline.emit("bell");
  await timeline.advance("5s");
  expect(runs).toBe(6);
});
