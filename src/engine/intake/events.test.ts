import { describe, expect, it } from "vitest";
import { play } from "../../../test/support/timeline.ts";
import { defineRule } from "../../core/rule.ts";
import { createEngine } from "../create.ts";

const counter = (fields = {}) =>
  defineRule({
    name: "counter",
    on: "ping",
    check({ state }) {
      state.count = Number(state.count ?? 0) + 1;
      return { text: `ping ${state.count}` };
    },
    ...fields,
  });
const texts = (timeline) => timeline.told.map(({ text }) => text);

describe("an event rule", () => {
  it("sees every event, and each finding replaces the last", async () => {
    const timeline = await play({ rules: [counter()] });
    for (let count = 0; count < 3; count++) await timeline.emit("ping");
    await timeline.emit("pong");
    expect(texts(timeline)).toEqual(["ping 1", "ping 2", "ping 3"]);
    expect(timeline.inbox()).toMatchObject([{ text: "ping 3" }]);
  });

  it("keeps its state by project, across restarts", async () => {
    const timeline = await play({ rules: [counter()] });
    await timeline.emit("ping");
    await timeline.restart();
    await timeline.emit("ping");
    await timeline.emit("ping", { project: "/other" });
    expect(texts(timeline)).toEqual(["ping 1", "ping 2", "ping 1"]);
  });

  it("is checked in its cooldown, but not within its check interval", async () => {
    const timeline = await play({ rules: [counter({ cooldown: "10m", check_interval: "1m" })] });
    for (let count = 0; count < 21; count++) {
      await timeline.emit("ping");
      await timeline.advance("30s");
    }
    expect(texts(timeline)).toEqual(["ping 1", "ping 11"]);
  });

  it("ignores a repeated id", async () => {
    const timeline = await play({ rules: [counter()] });
    expect([await timeline.emit("ping", { id: "a" }), await timeline.emit("ping", { id: "a" })]).toEqual([true, false]);
    expect(texts(timeline)).toEqual(["ping 1"]);
  });

  it("runs one check at a time, in order", async () => {
    const check = async ({ state, event }) => {
      const seen = [...(state.seen ?? []), event.data.n];
      for (let turn = 3 - event.data.n; turn > 0; turn--) await new Promise(setImmediate);
      state.seen = seen;
      return { text: seen.join() };
    };
    const timeline = await play({ rules: [counter({ check })] });
    await Promise.all([1, 2, 3].map((n) => timeline.engine.emit({ kind: "ping", data: { n } })));
    await timeline.advance();
    expect(texts(timeline).at(-1)).toBe("1,2,3");
  });

  it("can have several findings by key, and withdraw one", async () => {
    const check = ({ event, clear }) => (event.data.clear ? clear("a") : ["a", "b"].map((key) => ({ key, text: key })));
    const timeline = await play({ rules: [counter({ check })] });
    await timeline.emit("ping");
    await timeline.emit("ping", { data: { clear: true } });
    expect(timeline.inbox()).toMatchObject([{ key: "b" }]);
  });

  it("cannot feed itself for ever", async () => {
    const timeline = await play({ rules: [counter({ check: ({ emit }) => emit({ kind: "ping" }) })] });
    await timeline.emit("ping");
    expect(timeline.events.filter(({ kind }) => kind === "ping")).toHaveLength(8);
    expect(timeline.why("counter")[0]).toMatchObject({ outcome: "broken" });
  });

  it("explains its silence", async () => {
    const timeline = await play({ rules: [counter({ check: ({ explain }) => explain("nothing changed") })] });
    expect(timeline.why("counter")).toMatchObject([{ outcome: "waiting", next: "on the next ping" }]);
    await timeline.emit("ping");
    await timeline.restart();
    expect(timeline.why("counter")).toMatchObject([
      { outcome: "quiet", reason: expect.stringContaining("nothing changed") },
    ]);
  });

  it("gets an event whose check a stop cut short, while a rule that finished does not get it twice", async () => {
    let hangs = true;
    const slow = counter({ name: "slow", check: () => (hangs ? new Promise(() => {}) : { text: "slow" }) });
    const timeline = await play({ rules: [counter(), slow], patience: 20 });
    await timeline.emit("ping");
    hangs = false;
    await timeline.restart();
    await timeline.restart();
    expect(texts(timeline)).toEqual(["ping 1", "slow"]);
  });

  it("is kept through a snooze, if it asks to be", async () => {
    const timeline = await play({ rules: [counter({ keep: true }), counter({ name: "plain" })] });
    await timeline.snooze("counter", "10m");
    await timeline.snooze("plain", "10m");
    await timeline.emit("ping");
    expect(timeline.inbox()).toEqual([]);
    await timeline.advance("10m");
    expect(timeline.inbox()).toMatchObject([{ rule: "counter" }]);
  });

  it("refuses oversized data", async () => {
    const timeline = await play({});
    await expect(timeline.emit("ping", { data: { blob: "x".repeat(70_000) } })).rejects.toThrow("64 KB");
  });
});

describe("a broken rule", () => {
  const faults = {
    throws: [() => JSON.parse("{"), "JSON"],
    rejects: [() => Promise.reject(new Error("no network")), "no network"],
    hangs: [() => new Promise(() => {}), "took more than 10s"],
    "returns a number": [() => 42, "not a finding"],
    "mistypes a field": [() => ({ txet: "hello" }), 'Did you mean "text"?'],
    "returns twins": [() => [{ text: "a" }, { text: "b" }], "different key"],
    "reaches for the agent": [() => ({ text: "a", outlet: "message" }), "to the person"],
    "grants itself turns": [({ grant }) => grant("any", { rule: "bad" }), "Only the person"],
    "offers a script URL": [() => ({ text: "a", actions: [{ id: "a", label: "a", url: "javascript:1" }] }), "actions"],
    "keeps a cycle": [({ state }) => void Object.assign(state, { state }), "circular"],
  };

  it.each(Object.entries(faults))("that %s is reported once, and harms no other", async (_, [check, error]) => {
    const timeline = await play({ rules: [counter({ name: "bad", check }), counter()], patience: 20 });
    for (let count = 0; count < 3; count++) {
      await timeline.emit("ping");
      await timeline.advance("5m");
    }
    expect(timeline.told.filter(({ rule }) => rule === "counter")).toHaveLength(3);
    expect(timeline.told.filter(({ rule }) => rule === "health")).toMatchObject([{ how: "notify" }]);
    const status = timeline.engine.explain.rules(timeline.project).find(({ name }) => name === "bad");
    expect(status).toMatchObject({ state: "broken", error: expect.stringContaining(error) });
  });

  it("still gets the event after an odd one, and is reported again if it breaks again", async () => {
    const timeline = await play({ rules: [counter({ check: ({ event }) => ({ text: event.data.job.trim() }) })] });
    await timeline.emit("ping");
    await timeline.dismiss(timeline.inbox()[0].id);
    await timeline.emit("ping", { data: { job: "lint" } });
    await timeline.emit("ping");
    expect(timeline.told.map(({ rule }) => rule)).toEqual(["health", "counter", "health"]);
  });

  it("backs off, keeps none of a failed check's state, and is forgiven when it works", async () => {
    let [checks, works] = [0, false];
    const check = ({ state }) => {
      checks++;
      if (works) return { text: `state: ${JSON.stringify(state)}` };
      state.dirty = true;
      throw new Error("no");
    };
    const timeline = await play({ rules: [defineRule({ name: "bad", every: "1m", check })] });
    await timeline.advance("1h");
    expect(checks).toBeLessThan(10);
    works = true;
    await timeline.advance("30m");
    expect(timeline.inbox()).toMatchObject([{ rule: "bad", text: "state: {}" }]);
  });
});

describe("a definition", () => {
  const check = () => undefined;
  it.each([
    [{ on: "ping", to: "agent" }, "must state on_interrupt"],
    [{ on: "ping", every: "1m" }, "exactly one trigger"],
    [{ every: "10" }, 'Did you mean "10m"?'],
    [{ on: "ping", priority: "hihg" }, 'Did you mean "high"?'],
    [{ on: "ping", cooldwon: "1m" }, 'Did you mean "cooldown"?'],
    [{ on: "ping", moment: "wake" }, 'to: "agent"'],
  ])("%j is refused", (fields, message) => {
    expect(() => createEngine({ rules: [{ name: "rule", check, ...fields }] })).toThrow(message);
  });
});
