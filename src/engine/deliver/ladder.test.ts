import { describe, expect, it, onTestFinished } from "vitest";
import { MINUTE, SECOND } from "../../core/duration.ts";
import { hygiene } from "../../features/hygiene/index.ts";
import { reminders } from "../../features/reminders/index.ts";
import { createTimeline } from "../../testing/index.ts";

const news = {
  name: "news",
  on: "news",
  keep: true,
  check: ({ event }) => event.data,
  handlers: { yes: () => ({ done: "" }) },
};
const YES = [{ id: "yes", label: "Yes", handler: "yes", afar: "always" }];

function recorder(name, rung, result) {
  const channel = {
    ...{ name, rung, result, answers: rung === "afar", sent: [], withdrawn: [], tries: 0, fault: undefined },
    async send(alert) {
      channel.tries++;
      if (channel.fault) throw channel.fault;
      channel.sent.push(alert.entries.map(({ text }) => text));
      return channel.result;
    },
    withdraw: async ({ id }) => void channel.withdrawn.push(id),
  };
  return channel;
}

function stage({ rules = [news], ...options } = {}) {
  const [desktop, phone] = [recorder("desktop", "desk", "shown"), recorder("phone", "afar", "sent")];
  const person = { lastSignAt: 0 };
  const outreach = {
    channels: () => [desktop, phone],
    presenceFor: async (entries) => entries.map(() => ({ ...person })),
  };
  const timeline = createTimeline({ rules, outreach, ...options });
  onTestFinished(() => timeline.close());
  return {
    ...{ timeline, desktop, phone, person },
    async tell(text, finding = {}) {
      await timeline.emit("news", { data: { text, key: text, ...finding } });
      await timeline.advance(100);
    },
    steps: () =>
      timeline
        .why("news")
        .map(({ outcome }) => outcome)
        .reverse(),
  };
}

describe("the ladder", () => {
  it("interrupts at the desk, pushes after two minutes without a sign, and withdraws both", async () => {
    const { timeline, desktop, phone, tell, steps } = stage();
    await tell("Tea");
    expect(desktop.sent).toEqual([["Tea"]]);
    await timeline.advance("119s");
    expect(phone.sent).toEqual([]);
    await timeline.advance("1s");
    expect(phone.sent).toEqual([["Tea"]]);
    await timeline.advance("3h");
    await timeline.dismiss("1");
    await timeline.advance("1s");
    expect([desktop.withdrawn, phone.withdrawn, desktop.tries, phone.tries]).toEqual([["1"], ["1"], 1, 1]);
    expect(steps()).toEqual(["raised", "interrupted", "sent", "dismissed", "withdrawn"]);
    expect(timeline.store.jobs.nextTime(0)).toBeUndefined();
  });

  it.each([
    [{}, []],
    [{ blocks: true }, [["Tea"]]],
  ])("once seen at the desk, %o follows the person as %j", async (finding, pushed) => {
    const { timeline, phone, person, tell } = stage();
    await tell("Tea", finding);
    await timeline.advance("1m");
    person.lastSignAt = timeline.clock.now();
    await timeline.advance("119s");
    expect(phone.sent).toEqual([]);
    await timeline.advance("2s");
    expect(phone.sent).toEqual(pushed);
  });

  it("shows nothing to someone who is looking, and climbs with a wait when they leave", async () => {
    const { timeline, desktop, phone, person, tell, steps } = stage();
    person.lookingUntil = timeline.clock.now() + 90 * MINUTE;
    await tell("Allow?", { blocks: true });
    await tell("Finished");
    person.lastSignAt = person.lookingUntil;
    await timeline.advance("89m");
    expect([desktop.sent, phone.sent, timeline.engine.ladder.offers()]).toEqual([[], [], []]);
    expect(steps()).toEqual(["raised", "held", "raised", "held"]);
    await timeline.advance("61s");
    expect([desktop.sent, phone.sent]).toEqual([[["Allow?"]], []]);
    await timeline.advance("2m");
    expect(phone.sent).toEqual([["Allow?"]]);
  });

  it("keeps what was probably seen off the desk, and pushes it if the person had left", async () => {
    const { timeline, desktop, phone, tell } = stage();
    await tell("Which port?", { seen: true });
    await timeline.advance("3m");
    expect([desktop.sent, phone.sent]).toEqual([[], [["Which port?"]]]);
  });

  it("gives an editor two minutes to find a pause, and then the desktop alone has it", async () => {
    const { timeline, desktop, person, tell } = stage();
    person.inEditor = true;
    await tell("Tea");
    await timeline.advance("119s");
    expect([desktop.sent.length, timeline.engine.ladder.offers().length]).toEqual([0, 1]);
    await timeline.advance("1s");
    expect([desktop.sent.length, timeline.engine.ladder.offers().length]).toEqual([1, 0]);
  });

  it.each([
    ["may not have shown it", { result: "sent" }, "sent"],
    ["fails", { fault: new Error("no display") }, "held"],
  ])("claims no interruption if the desktop %s, and leaves it to an editor for an hour", async (_, how, step) => {
    const { timeline, desktop, tell, steps } = stage({ rules: [{ ...news, push: false }] });
    Object.assign(desktop, how);
    await tell("Tea");
    await timeline.advance("59m");
    expect([steps(), desktop.tries, timeline.engine.ladder.offers().length]).toEqual([["raised", step], 1, 1]);
    await timeline.advance("2m");
    expect(timeline.engine.ladder.offers()).toEqual([]);
  });

  it.each([
    ["focus mode", ({ engine }) => engine.switches.focus()],
    ["a snooze of the rule", ({ engine }) => engine.switches.snooze("news", 60 * MINUTE)],
    ["a snooze of the entry", ({ engine }) => engine.switches.snoozeEntry("1", 60 * MINUTE)],
    ["the main switch", ({ engine }) => engine.switches.setEnabled(undefined, false)],
    ["a dismissal", ({ engine }) => engine.actions.dismiss("1")],
  ])("is called off by %s", async (_, callOff) => {
    const { timeline, phone, tell } = stage();
    await tell("Tea");
    await timeline.step(callOff(timeline));
    await timeline.advance("10m");
    expect(phone.sent).toEqual([]);
  });

  it("pushes a wait that focus mode held back, once that is over", async () => {
    const { timeline, desktop, phone, tell } = stage();
    await timeline.step(timeline.engine.switches.focus(30 * MINUTE));
    await tell("Allow?", { blocks: true });
    await tell("Finished");
    await timeline.advance("29m");
    expect(phone.sent).toEqual([]);
    await timeline.advance("4m");
    expect([desktop.sent, phone.sent]).toEqual([[], [["Allow?"]]]);
  });

  it("does not push a standing finding that has stopped being true", async () => {
    let isTrue = true;
    const { timeline, desktop, phone } = stage({
      rules: [{ name: "disk", every: "1h", check: () => isTrue && { text: "Full" } }],
    });
    await timeline.advance("1m");
    isTrue = false;
    await timeline.advance("5m");
    expect([desktop.sent, phone.sent]).toEqual([[["Full"]], []]);
  });

  it("keeps git hygiene off the phone unless the config asks for it", () => {
    const pushed = (config) =>
      stage({ features: [hygiene], rules: [], open: false, config })
        .timeline.engine.rules(undefined)
        .filter(({ feature, push }) => feature === "hygiene" && push)
        .map(({ name }) => name);
    expect(pushed({})).toEqual([]);
    expect(pushed({ rules: { unpushed_commits: { push: true } } })).toEqual(["unpushed_commits"]);
  });

  it("rings a reminder whatever interrupt_priority says, and counts closing it as done", async () => {
    const { timeline, desktop, tell } = stage({ features: [reminders], config: { interrupt_priority: "critical" } });
    await tell("Tea");
    await timeline.call("reminders.add", { words: ["1m", "Stand up"] });
    await timeline.advance("61s");
    expect(desktop.sent).toEqual([["Stand up"]]);
    expect(timeline.inbox()[1].actions).toMatchObject([{ id: "done" }]);
    await timeline.dismiss("2");
    expect(timeline.engine.stats()).toContainEqual(
      expect.objectContaining({ rule: "reminder", acted: 1, dismissed: 0 }),
    );
  });

  it("gives one digest to someone who is back, in place of the interruptions", async () => {
    const { timeline, desktop, person, tell } = stage();
    desktop.result = "sent";
    await tell("Tea");
    await tell("Cake");
    await timeline.advance("10m");
    person.lastSignAt = timeline.clock.now();
    await timeline.advance("10m");
    expect(timeline.told.filter(({ how }) => how === "digest")).toMatchObject([
      { text: "You were away. 2 nudges came in: news." },
    ]);
    expect(timeline.engine.ladder.offers()).toEqual([]);
  });
});

describe("a push", () => {
  it("is retried with back-off across a restart, and no sooner than the server asks", async () => {
    const { timeline, phone, person, tell } = stage();
    person.gone = true;
    phone.fault = new Error("refused");
    await tell("Tea");
    await timeline.advance("16s");
    expect(phone.tries).toBe(3);
    expect(timeline.why("news")[0].reason).toMatch(/phone failed, and is tried again .*: refused/);
    phone.fault = Object.assign(new Error("slow down"), { retryAfter: 20 * MINUTE });
    await timeline.advance("20s");
    phone.fault = undefined;
    await tell("Cake");
    await timeline.restart("1m");
    await timeline.advance("18m");
    expect(phone.tries).toBe(4);
    await timeline.advance("2m");
    expect(phone.sent).toEqual([["Tea", "Cake"]]);
  });

  it("is dropped if it is settled before the channel works", async () => {
    const { timeline, phone, person, tell } = stage();
    person.gone = true;
    phone.fault = new Error("refused");
    await tell("Tea");
    await timeline.dismiss("1");
    phone.fault = undefined;
    await timeline.advance("1h");
    expect([phone.sent, phone.withdrawn]).toEqual([[], []]);
  });

  it("gathers a stream of nudges into a few, and loses none", async () => {
    const { timeline, phone, person, tell } = stage();
    person.gone = true;
    for (let count = 0; count < 100; count++) await tell(`Item ${count}`, { actions: YES });
    await timeline.advance(60 * SECOND);
    expect(phone.sent.length).toBeLessThanOrEqual(4);
    expect(new Set(phone.sent.flat()).size).toBe(100);
  });

  it("stands alone if it is a wait that can be answered, and is withdrawn when a new request takes its place", async () => {
    const { timeline, phone, tell } = stage();
    for (const text of ["Tea", "Cake"]) await timeline.emit("news", { data: { text, key: text } });
    await tell("Run it?", { key: "wait", blocks: true, actions: YES });
    await timeline.advance("3m");
    expect(phone.sent).toEqual([["Run it?"], ["Tea", "Cake"]]);
    await tell("Run that?", { key: "wait", blocks: true, actions: YES });
    expect(phone.withdrawn).toEqual(["3"]);
  });
});

it("reaches the desk while a stream of entries is still coming in", async () => {
  const { timeline, desktop } = stage();
  for (let index = 0; index < 50; index++) {
    await timeline.emit("news", { data: { text: "Tea", key: String(index) } });
    await timeline.advance(40);
  }
  expect(desktop.sent).not.toEqual([]);
});

it("does not offer again what an editor showed while presence was being read", async () => {
  let meanwhile = () => ({ lastSignAt: 0, inEditor: true });
  const outreach = { channels: () => [], presenceFor: async () => [meanwhile()] };
  const { timeline, tell } = stage({ outreach });
  const { ladder } = timeline.engine;
  await tell("Allow?", { blocks: true });
  meanwhile = () => {
    meanwhile = () => ({ lastSignAt: 0 });
    ladder.record(ladder.offers()[0], "interrupted", "an editor showed it");
    return { lastSignAt: 0, lookingUntil: timeline.clock.now() + SECOND };
  };
  ladder.lookAgain();
  await timeline.advance("5s");
  expect(ladder.offers()).toEqual([]);
});

it("pushes in time on a channel that refuses every withdrawal", async () => {
  const { timeline, phone, person, tell } = stage();
  person.gone = true;
  phone.withdraw = () => Promise.reject(new Error("Unknown event."));
  await tell("Tea");
  await timeline.dismiss("1");
  await timeline.advance("11m");
  await tell("Allow?", { blocks: true });
  expect(phone.sent).toEqual([["Tea"], ["Allow?"]]);
});
