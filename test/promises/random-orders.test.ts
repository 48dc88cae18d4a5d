import fc from "fast-check";
import { expect, it } from "vitest";
import { defineRule } from "../../src/core/rule.ts";
import { todos } from "../../src/features/todos/index.ts";
import { turns } from "../../src/features/turns/index.ts";
import { createTimeline } from "../../src/testing/index.ts";

const OPT_IN = ["turn_outcome", "thread_routing", "untested_changes"];
const HOSTS = [{}, { wake: false }, { continue: "idle" }, { continue: false, wake: false }];

/** What one agent should have got, worked out from what the test did and never from the engine's ledger. */
class Witness {
  seen = 0;
  isHalted = false;
  isRunning = false;
  isOurTurn = false;
  isContinued = false;
  continuations = 0;
  wakes = 0;
  /** The steps of the current turn, each of which may have left a reminder. */
  turnSteps: number[] = [];
  last = undefined;

  constructor(agent) {
    this.agent = agent;
  }

  personActed() {
    Object.assign(this, { isHalted: false, continuations: 0, wakes: 0 });
  }

  beginTurn(isOurs: boolean) {
    Object.assign(this, { isRunning: true, isOurTurn: isOurs, isContinued: false, turnSteps: [], last: undefined });
  }
}

class World {
  step = 0;
  /** Steps whose reminders must never arrive, from now on. */
  forbidden = new Set<number>();
  /** Steps of turns that Tactful caused. Their reminders must start no further turn. */
  automatic = new Set<number>();
  said = new Set<string>();
  /** What Tactful acknowledged, and so must deliver. */
  owed: string[] = [];

  constructor(hosts) {
    const reminder = (moment) =>
      defineRule({
        name: `about_${moment}`,
        on: ["turn.ended", "tool.finished"],
        to: "agent",
        moment,
        on_interrupt: "skip",
        check: () => ({ text: `${moment} about step ${this.step}.` }),
      });
    const outside = defineRule({
      name: "outside",
      on: "ping",
      to: "agent",
      moment: "wake",
      on_interrupt: "deliver",
      keep: true,
      check: ({ event }) => ({ key: event.id, text: event.data.text }),
    });
    this.timeline = createTimeline({
      features: [turns, todos],
      rules: [...["next-prompt", "continue", "wake"].map(reminder), outside],
      config: { rules: Object.fromEntries(OPT_IN.map((name) => [name, { enabled: true }])) },
    });
    this.witnesses = hosts.map(
      (abilities, index) => new Witness(this.timeline.agent({ host: `host${index}`, abilities })),
    );
  }

  interrupted(witness: Witness) {
    for (const step of witness.turnSteps) this.forbidden.add(step);
    this.forbidden.add(this.step);
    witness.isRunning = false;
  }

  /** Sends a report of the running turn, and remembers it so that it can be repeated. */
  async report(witness: Witness, signal) {
    witness.turnSteps.push(this.step);
    if (witness.isOurTurn) this.automatic.add(this.step);
    witness.last = signal;
    await witness.agent.report(signal);
  }

  async owe(witness: Witness, tool: string, input: (text: string) => object) {
    const text = `owed ${this.step}.`;
    if (witness.isRunning && !(await witness.agent.call(tool, input(text))).isError && tool === "timer")
      this.owed.push(text);
  }

  inspect() {
    for (const witness of this.witnesses) {
      for (const { message, to } of witness.agent.deliveries.slice(witness.seen))
        if (message) this.#inspect(witness, message, to);
      witness.seen = witness.agent.deliveries.length;
    }
  }

  #inspect(witness: Witness, message: string, to: string) {
    for (const [reminder, step] of message.matchAll(/\S+ about step (\d+)\./g)) {
      expect(this.forbidden, "a reminder about an interrupted, replayed or repeated turn").not.toContain(Number(step));
      if (!reminder.startsWith("next-prompt")) expect(this.automatic, "a loop").not.toContain(Number(step));
      expect(this.said, "a reminder that came twice").not.toContain(reminder);
      this.said.add(reminder);
    }
    if (to !== "stop" && to !== "idle") return;
    expect(witness.isHalted, "an automatic turn after Esc").toBe(false);
    if (to === "idle") witness.beginTurn(true);
    else Object.assign(witness, { isRunning: true, isOurTurn: true, isContinued: true });
    if (message.includes("[Restart]")) return;
    const isContinuation = to === "stop" || /continue about/.test(message);
    witness[isContinuation ? "continuations" : "wakes"]++;
    expect(witness.continuations, "continuations between two of the person's acts").toBeLessThanOrEqual(1);
    expect(
      witness.continuations + witness.wakes,
      "automatic turns between two of the person's acts",
    ).toBeLessThanOrEqual(4);
  }
}

const stop = (fields) => async (world: World, witness: Witness) => {
  if (!witness.isRunning) return;
  witness.isRunning = false;
  await world.report(witness, { type: "stop", continued: witness.isContinued, ...fields });
};

const interrupt = (signal) => async (world: World, witness: Witness) => {
  witness.isHalted = true;
  world.interrupted(witness);
  await witness.agent.report(signal);
};

const MOVES = {
  async prompt(world: World, witness: Witness) {
    if (witness.isRunning) world.interrupted(witness);
    witness.personActed();
    witness.beginTurn(false);
    await witness.agent.prompt(`Please do part ${world.step}.`);
  },
  stop: stop({ reply: "Done." }),
  stopAgain: stop({ reply: "Done. [status: done]" }),
  stopAsking: stop({ reply: "Shall I go on?" }),
  fail: stop({ failed: true }),
  esc: interrupt({ type: "interrupt" }),
  cancel: interrupt({ type: "stop", reason: "cancelled" }),
  async edit(world: World, witness: Witness) {
    const signal = {
      type: "tool.finished",
      tool: "edit",
      call: `call${world.step}`,
      ok: true,
      files: ["a.ts"],
      takesContext: true,
    };
    if (witness.isRunning) await world.report(witness, signal);
  },
  async repeat(world: World, witness: Witness) {
    world.forbidden.add(world.step);
    if (witness.last) await witness.agent.report(witness.last);
  },
  async replay(world: World, { agent }: Witness) {
    world.forbidden.add(world.step);
    await agent.report({ type: "stop" }, { replayed: true });
    await agent.report({ type: "tool.finished", tool: "read", ok: true }, { subagent: "helper" });
  },
  timer: (world: World, witness: Witness) => world.owe(witness, "timer", (text) => ({ when: "30s", text })),
  note: (world: World, witness: Witness) => world.owe(witness, "note", (text) => ({ text })),
  ask: (world: World, witness: Witness) => world.owe(witness, "ask", (question) => ({ question })),
  follow: (world: World, witness: Witness) =>
    world.owe(witness, "follow", () => ({ target: world.witnesses.find((other) => other !== witness).agent.id })),
  async answer(world: World, witness: Witness) {
    const entry = world.timeline
      .inbox()
      .find(({ rule, conversation }) => rule === "needs_input" && conversation === witness.agent.id);
    if (!entry) return;
    witness.personActed();
    world.owed.push(`owed ${world.step}.`);
    await world.timeline.act(entry.id, "answer", `owed ${world.step}.`);
  },
  async ping(world: World, { agent }: Witness) {
    world.owed.push(`owed ${world.step}.`);
    await world.timeline.emit("ping", { conversation: agent.id, data: { text: `owed ${world.step}.` } });
  },
  compact: (_: World, { agent }: Witness) => agent.compact(),
  prepare: ({ timeline }: World) => timeline.call("restart.prepare"),
  resume: ({ timeline }: World) => timeline.call("restart.resume"),
  restart: ({ timeline }: World) => timeline.restart("1s"),
  waitLittle: ({ timeline }: World) => timeline.advance("1s"),
  wait: ({ timeline }: World) => timeline.advance("5s"),
  waitLong: ({ timeline }: World) => timeline.advance("3m"),
};

const move = fc.oneof(
  fc.constantFrom(...Object.keys(MOVES)),
  fc.constantFrom("prompt", "stop", "stop", "wait", "ping"),
);
const stories = fc.array(fc.tuple(move, fc.constantFrom(0, 0, 1)), { minLength: 20, maxLength: 80, size: "max" });
const hosts = fc.tuple(fc.constantFrom(...HOSTS), fc.constantFrom(...HOSTS));

it("in any order of events, Esc means stop, nothing loops and nothing is lost", { timeout: 300_000 }, async () => {
  let automaticTurns = 0;
  const property = fc.asyncProperty(hosts, stories, async (abilities, story) => {
    const world = new World(abilities);
    const play = async (moves) => {
      for (const [name, who] of moves) {
        world.step++;
        await MOVES[name](world, world.witnesses[who]);
        world.inspect();
      }
    };
    const turnEach = [0, 1].flatMap((who) => [
      ["prompt", who],
      ["stop", who],
      ["stop", who],
    ]);
    try {
      await play([
        ["prompt", 0],
        ["prompt", 1],
        ...story,
        ["resume", 0],
        ["waitLong", 0],
        ...turnEach,
        ...turnEach,
        ...turnEach,
      ]);
      const deliveries = world.witnesses.flatMap(({ agent }) => agent.deliveries);
      const heard = deliveries.map(({ message }) => message).join("\n");
      expect(
        world.owed.filter((text) => !heard.includes(text)),
        "acknowledged and never delivered",
      ).toEqual([]);
      automaticTurns += deliveries.filter(({ message, to }) => message && to !== "prompt").length;
    } finally {
      await world.timeline.close();
    }
  });
  await fc.assert(property, { seed: 20260105, numRuns: 100 });
  expect(automaticTurns).toBeGreaterThan(300);
});
