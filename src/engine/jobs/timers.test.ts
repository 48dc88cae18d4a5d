import { describe, expect, it } from "vitest";
import { play } from "../../../test/support/timeline.ts";
import { defineRule } from "../../core/rule.ts";

/** A timer rule over a world that the test changes. */
function standing(fields = {}) {
  const world = { evidence: "a" as string | undefined, checks: 0 };
  const rule = defineRule({
    name: "standing",
    every: "5m",
    check() {
      world.checks++;
      return world.evidence === undefined ? undefined : { text: `it is ${world.evidence}`, evidence: world.evidence };
    },
    ...fields,
  });
  return { world, rules: [rule] };
}

const hows = (timeline) => timeline.told.map(({ how }) => how);

describe("a timer rule", () => {
  it("runs when its project appears, and then once an interval", async () => {
    const { world, rules } = standing();
    const timeline = await play({ rules });
    expect(world.checks).toBe(1);
    await timeline.advance("4m59s");
    expect(world.checks).toBe(1);
    await timeline.advance("10m1s");
    expect(world.checks).toBe(4);
  });

  it("does not run for a project that nobody has open, until it is watched or an agent arrives", async () => {
    const { world, rules } = standing();
    const timeline = await play({ rules, open: false });
    await timeline.advance("1h");
    expect(world.checks).toBe(0);
    await timeline.step(timeline.engine.switches.watch(timeline.project, true));
    expect(world.checks).toBe(1);
    await timeline.agent({ cwd: "/other" }).prompt();
    expect(world.checks).toBe(2);
  });

  it("interrupts once, and only notifies at later cooldowns", async () => {
    const timeline = await play(standing());
    await timeline.advance("29m");
    expect(hows(timeline)).toEqual(["interrupt"]);
    await timeline.advance("32m");
    expect(hows(timeline)).toEqual(["interrupt", "notify", "notify"]);
    expect(timeline.inbox()).toHaveLength(1);
  });

  it("keeps its entry true during the cooldown, under a new id for new evidence", async () => {
    const { world, rules } = standing();
    const timeline = await play({ rules });
    const [before] = timeline.inbox();
    world.evidence = "b";
    await timeline.advance("5m");
    expect(timeline.inbox()).toMatchObject([{ text: "it is b" }]);
    expect(timeline.inbox()[0].id).not.toBe(before.id);
    expect(timeline.told).toHaveLength(1);
  });

  it("clears when it stops being true, and waits out the cooldown if it returns", async () => {
    const { world, rules } = standing();
    const timeline = await play({ rules });
    world.evidence = undefined;
    await timeline.advance("5m");
    expect(timeline.inbox()).toEqual([]);
    world.evidence = "a";
    await timeline.advance("20m");
    expect(timeline.inbox()).toEqual([]);
    await timeline.advance("5m");
    expect(hows(timeline)).toEqual(["interrupt", "interrupt"]);
  });

  it("stays dismissed, across a restart and a fortnight, until its evidence changes", async () => {
    const { world, rules } = standing({ every: "6h" });
    const timeline = await play({ rules, config: { tick_interval: "1h" } });
    await timeline.dismiss(timeline.inbox()[0].id);
    await timeline.restart();
    await timeline.advance("14d");
    expect(timeline.inbox()).toEqual([]);
    expect(timeline.why("standing")[0]).toMatchObject({ outcome: "dropped", gate: "dismissed" });
    world.evidence = "b";
    await timeline.advance("6h");
    expect(timeline.inbox()).toMatchObject([{ text: "it is b" }]);
  });

  it("has a cooldown for each project", async () => {
    const timeline = await play(standing());
    timeline.engine.attach("/other");
    await timeline.advance();
    expect(timeline.engine.inbox().map(({ project }) => project)).toEqual(["/project", "/other"]);
    expect(hows(timeline)).toEqual(["interrupt", "interrupt"]);
  });

  it("takes its times and priority from the config", async () => {
    const { world, rules } = standing();
    const config = { rules: { standing: { check_interval: "1m", cooldown: "2m", priority: "low" } } };
    const timeline = await play({ rules, config });
    await timeline.advance("4m");
    expect(world.checks).toBe(5);
    expect(hows(timeline)).toEqual(["notify", "notify", "notify"]);
  });

  it("is not silenced by a clock that was set back", async () => {
    const { world, rules } = standing();
    const timeline = await play({ rules });
    timeline.clock.jump(-365 * 24 * 3600_000);
    await timeline.advance("1m");
    expect(world.checks).toBe(2);
    expect(timeline.told).toHaveLength(2);
  });

  it("checks once after a week of sleep", async () => {
    const { world, rules } = standing();
    const timeline = await play({ rules });
    timeline.sleep("7d");
    await timeline.advance("1m");
    expect(world.checks).toBe(2);
  });

  it("loses its entry when the config turns it off", async () => {
    const options = { ...standing(), config: {} };
    const timeline = await play(options);
    options.config = { rules: { standing: { enabled: false } } };
    await timeline.restart();
    expect(timeline.inbox()).toEqual([]);
  });

  it("loses its entry when its project is deleted", async () => {
    let exists = true;
    const { world, rules } = standing();
    const timeline = await play({ rules, machine: { exists: () => exists } });
    exists = false;
    await timeline.advance("10m");
    expect(timeline.inbox()).toEqual([]);
    expect(world.checks).toBe(1);
  });
});

describe("check", () => {
  it("reports what holds, lists it in silence, and starts no cooldown", async () => {
    const timeline = await play({ ...standing(), open: false });
    expect(await timeline.check()).toEqual([{ rule: "standing", text: "it is a" }]);
    expect(timeline.inbox()).toHaveLength(1);
    expect(timeline.told).toEqual([]);
    timeline.engine.attach(timeline.project);
    await timeline.advance();
    expect(hows(timeline)).toEqual(["interrupt"]);
  });

  it("reports a dismissed finding without bringing it back", async () => {
    const timeline = await play(standing());
    await timeline.dismiss(timeline.inbox()[0].id);
    expect(await timeline.check()).toHaveLength(1);
    expect(timeline.inbox()).toEqual([]);
  });

  it("runs a manual rule only by name, and discards its state", async () => {
    const rule = defineRule({
      name: "manual",
      manual: true,
      check({ state }) {
        state.runs = Number(state.runs ?? 0) + 1;
        return { text: `run ${state.runs}` };
      },
    });
    const timeline = await play({ rules: [rule] });
    expect(await timeline.check()).toEqual([]);
    await timeline.check("manual");
    expect(await timeline.check("manual")).toEqual([{ rule: "manual", text: "run 1" }]);
    await expect(timeline.check("manaul")).rejects.toThrow('Did you mean "manual"?');
  });

  it("leaves an entry that still clears with nobody in the project", async () => {
    const { world, rules } = standing();
    const timeline = await play({ rules, open: false });
    await timeline.check();
    world.evidence = undefined;
    await timeline.advance("6m");
    expect(timeline.inbox()).toEqual([]);
  });
});

describe("priority and focus", () => {
  const rules = ["none", "low", "normal", "high", "critical"].map((priority) =>
    defineRule({ name: priority, priority, on: "ping", check: () => ({ text: priority }) }),
  );
  const heard = (timeline) => Object.fromEntries(timeline.told.map(({ rule, how }) => [rule, how]));

  it.each([
    ["normal", { low: "notify", normal: "interrupt", high: "interrupt", critical: "interrupt" }],
    ["high", { low: "notify", normal: "notify", high: "interrupt", critical: "interrupt" }],
    ["low", { low: "notify", normal: "interrupt", high: "interrupt", critical: "interrupt" }],
  ])("with interrupt_priority %s", async (interrupt_priority, expected) => {
    const timeline = await play({ rules, config: { interrupt_priority } });
    await timeline.emit("ping");
    expect(heard(timeline)).toEqual(expected);
    expect(timeline.inbox().map(({ rule }) => rule)).toEqual(["critical", "high", "normal", "low"]);
  });

  it("lets only critical interrupt in focus mode, and gives one digest when it runs out", async () => {
    const timeline = await play({ rules });
    await timeline.step(timeline.engine.switches.focus(25 * 60_000));
    await timeline.emit("ping");
    expect(heard(timeline)).toEqual({ low: "notify", normal: "notify", high: "notify", critical: "interrupt" });
    await timeline.restart("10m");
    expect(timeline.engine.status().focused).toBe(true);
    await timeline.advance("1h");
    expect(timeline.told.slice(4)).toMatchObject([{ how: "digest", text: expect.stringContaining("4 nudges") }]);
  });

  it("does not interrupt after the digest for what the digest held", async () => {
    const { world, rules } = standing();
    world.evidence = undefined;
    const timeline = await play({ rules });
    await timeline.step(timeline.engine.switches.focus());
    world.evidence = "a";
    await timeline.advance("5m");
    expect((await timeline.step(timeline.engine.switches.unfocus()))?.entries).toHaveLength(1);
    await timeline.advance("1h");
    expect(hows(timeline)).not.toContain("interrupt");
    expect(await timeline.engine.switches.unfocus()).toBeUndefined();
  });
});

describe("the switches", () => {
  it("snooze stops checks until it ends, and why says when", async () => {
    const { world, rules } = standing();
    const timeline = await play({ rules });
    const until = await timeline.snooze("standing", "2h");
    await timeline.advance("119m");
    expect(world.checks).toBe(1);
    expect(timeline.why("standing")[0]).toMatchObject({ outcome: "snoozed", until, next: "in 1m" });
    await timeline.advance("1m");
    expect(world.checks).toBe(2);
  });

  it.each(["snooze", "disable"])("%s stops a check that is in flight", async (command) => {
    let finish: (finding: object) => void;
    let signal: AbortSignal;
    const { rules } = standing({
      check: (context) =>
        new Promise((resolve) => {
          finish = resolve;
          signal = context.signal;
        }),
    });
    const timeline = await play({ rules, patience: 20 });
    const { engine } = timeline;
    await (command === "snooze"
      ? timeline.snooze("standing", "1m")
      : engine.switches.setEnabled(engine.rule(undefined, "standing"), false));
    finish({ text: "too late" });
    await timeline.advance();
    expect(signal.aborted).toBe(true);
    expect(engine.inbox()).toEqual([]);
  });

  it("disable removes standing entries, and enable brings an opt-in rule to life", async () => {
    const timeline = await play(standing({ enabled: false }));
    const { engine } = timeline;
    expect(timeline.why("standing")[0]).toMatchObject({ outcome: "disabled", next: "after `tactful enable standing`" });
    await engine.switches.setEnabled(engine.rule(undefined, "standing"), true);
    await timeline.advance("1m");
    expect(timeline.inbox()).toHaveLength(1);
    await engine.switches.setEnabled(undefined, false);
    await timeline.advance("1h");
    expect(timeline.inbox()).toEqual([]);
  });

  it("reset undoes a dismissal, a snooze and a cooldown", async () => {
    const timeline = await play(standing());
    await timeline.dismiss(timeline.inbox()[0].id);
    await timeline.snooze("standing", "1d");
    await timeline.engine.switches.reset("standing");
    await timeline.advance("1m");
    expect(hows(timeline)).toEqual(["interrupt", "interrupt"]);
  });
});

describe("between_turns", () => {
  it("holds the nudge during a turn in its project, and speaks at the first tick after", async () => {
    const { world, rules } = standing({ between_turns: true, every: "10m" });
    world.evidence = undefined;
    const timeline = await play({ rules });
    const agent = timeline.agent();
    await timeline.advance("9m");
    await agent.prompt();
    await timeline.agent({ cwd: "/other" }).prompt();
    world.evidence = "a";
    await timeline.advance("2m");
    expect(timeline.inbox()).toEqual([]);
    await agent.stop();
    await timeline.advance("1m");
    expect(timeline.inbox()).toHaveLength(1);
  });
});
