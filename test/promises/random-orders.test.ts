import fc from "fast-check";
import { expect, it, onTestFinished } from "vitest";
import { Refusal } from "../../src/core/errors.ts";
import { ANY_DATA, EVENT_KINDS, UNSEEN_REPLY, type Witness, World } from "../support/random-world.ts";

const HOSTS = [{}, { wake: false }, { continue: "idle" }, { continue: false, wake: false }];

const stop = (fields) => async (world: World, witness: Witness) => {
  if (!witness.isRunning) return;
  witness.isRunning = false;
  witness.transcript.stop(fields.reply ?? "");
  await world.report(witness, { type: "stop", continued: witness.isContinued, ...fields });
};

const interrupt = (signal) => async (world: World, witness: Witness) => {
  if (witness.hasObeyed) return;
  witness.isHalted = true;
  world.interrupted(witness);
  witness.transcript.interrupt();
  await witness.agent.report(signal, witness.hasUnseenTurn ? { turn: undefined } : {});
};

/** What happens in a gap. Each returns the reports that the host tried to send. */
const UNSEEN = {
  async promptAndEsc(world: World, witness: Witness) {
    if (witness.isRunning) return UNSEEN.esc(world, witness);
    return [await unseenPrompt(world, witness), ...(await UNSEEN.esc(world, witness))];
  },
  async wholeTurn(world: World, witness: Witness) {
    const reports = witness.isRunning ? [] : [await unseenPrompt(world, witness)];
    witness.isRunning = false;
    witness.last = undefined;
    witness.transcript.stop(UNSEEN_REPLY);
    return [...reports, happened(world, { type: "stop", reply: UNSEEN_REPLY })];
  },
  async esc(world: World, witness: Witness) {
    if (witness.hasObeyed) return [happened(world, { type: "update" })];
    for (const step of witness.turnSteps) world.forbidden.add(step);
    Object.assign(witness, { isHalted: true, isRunning: false, last: undefined });
    witness.transcript.interrupt();
    return [happened(world, { type: "interrupt" })];
  },
};

function happened({ timeline: { clock } }: World, signal) {
  const at = clock.now();
  clock.jump(10);
  return { signal, at };
}

async function unseenPrompt(world: World, witness: Witness) {
  witness.personActed();
  witness.beginTurn(false);
  Object.assign(witness, { hasUnseenTurn: true });
  witness.transcript.prompt("Please do this too.");
  return happened(world, { type: "prompt", text: "" });
}

/** The ways in which Tactful misses what `happen` does. */
const GAPS = {
  async down({ timeline }: World, _: Witness, happen) {
    await happen();
    await timeline.restart("1s");
  },
  async downWithSpool({ timeline }: World, { agent }: Witness, happen) {
    const reports = await happen();
    await timeline.restart("1s", () => reports.map((report) => tell(timeline, agent, report)));
  },
  async stalled({ timeline }: World, { agent }: Witness, happen) {
    const reports = await happen();
    timeline.sleep("2s");
    // At worst the grace after a stop runs out before the Esc is read from the socket.
    if (reports.at(-1).signal.type === "interrupt") await timeline.advance(1600);
    await timeline.step(Promise.all(reports.map((report) => tell(timeline, agent, report))));
  },
  async refused({ timeline }: World, { agent }: Witness, happen) {
    const { db } = timeline.store;
    const run = (sql) => db.durably(() => db.write(sql));
    await run("CREATE TRIGGER full BEFORE INSERT ON conversations BEGIN SELECT RAISE(ROLLBACK, 'full'); END");
    for (const report of await happen()) await expect(tell(timeline, agent, report)).rejects.toThrow("full");
    await run("DROP TRIGGER IF EXISTS full");
  },
};

function tell({ engine }, agent, report) {
  const [host, session] = agent.id.split(":");
  return engine.agents.report({ host, session, ...report });
}

const gaps = Object.entries(GAPS).flatMap(([gap, miss]) =>
  Object.entries(UNSEEN).map(([what, happen]) => [
    `${gap}:${what}`,
    (world, witness) => miss(world, witness, () => happen(world, witness)),
  ]),
);

/** All that an agent's shell can try. Much of it is refused. */
const SHELL = [
  (agent) => agent.run("restart.prepare"),
  (agent) => agent.run("restart.resume"),
  (agent) => agent.run("timers.add", { words: ["every", "1m", "Look", "again."] }),
  (agent) => agent.run("timers.add", { words: ["2s", "Look", "again."] }),
  (agent, choice) => agent.emit(EVENT_KINDS[choice % EVENT_KINDS.length], ANY_DATA),
  (agent) => agent.run("goals.set", { until: "check", conversation: agent.id }),
  (agent) => agent.run("goals.more", { conversation: agent.id }),
  (agent) => agent.emit("ping", ANY_DATA),
  (agent) => agent.run("agents.tell", { agent: agent.id, text: "Go on." }),
  (agent) => agent.run("agents.interrupt", { agent: agent.id }),
];

const restartCommand = (name) => (world: World) => {
  world.restartCommands++;
  return world.timeline.call(name);
};

const unlessRefused = (error) => {
  if (!(error instanceof Refusal)) throw error;
};

/** The person's command. `given` notes what it grants, if it is not refused. */
const goalCommand = (name, input, given) => (world: World, witness: Witness) =>
  world.timeline.call(name, { ...input, conversation: witness.agent.id }).then(() => given(witness), unlessRefused);

const otherThan = ({ witnesses }: World, witness: Witness) => witnesses.find((other) => other !== witness);

/** A host that was told to stop reports an interrupt, or a turn that completed just before it could. */
async function obey(world: World, witness: Witness, choice: number) {
  const isRacing = witness.isRunning && choice % 2 === 0;
  await interrupt(isRacing ? { type: "stop", reply: "Done." } : { type: "interrupt" })(world, witness);
  Object.assign(witness, { isHalted: true, hasObeyed: true });
}

const MOVES = {
  async tell(world: World, witness: Witness) {
    const text = `owed ${world.step}.`;
    await world.timeline.call("agents.tell", { agent: witness.agent.id, text });
    witness.personActed();
    world.owed.push(text);
  },
  async interruptFromAfar(world: World, witness: Witness, choice: number) {
    const { ordered } = await world.timeline.call("agents.interrupt", { agent: witness.agent.id });
    if (ordered) await obey(world, witness, choice);
  },
  async message(world: World, witness: Witness) {
    if (!witness.isRunning) return;
    const target = otherThan(world, witness).agent.id;
    const message = `owed ${world.step}. by ${witness.agent.id}`;
    await witness.agent.call("follow", { target });
    if (!(await witness.agent.call("agent", { target, message })).isError) world.owed.push(message);
  },
  /** Chance alone would seldom interrupt a turn that a message has just begun. */
  async leadAndInterrupt(world: World, witness: Witness, choice: number) {
    const other = otherThan(world, witness);
    const between = choice % 3 === 0 ? [MOVES.tell, MOVES.edit] : [];
    await MOVES.message(world, witness);
    for (const move of [MOVES.stop, MOVES.stop, MOVES.wait, ...between]) {
      world.inspect();
      world.step++;
      await move(world, other);
    }
    world.inspect();
    world.step++;
    await MOVES.interruptOther(world, witness, choice);
  },
  async interruptOther(world: World, witness: Witness, choice: number) {
    const other = otherThan(world, witness);
    const { isError, text } = await witness.agent.call("agent", { target: other.agent.id, interrupt: true });
    if (isError) return;
    world.owed = world.owed.filter((owed) => !owed.endsWith(`by ${witness.agent.id}`));
    if (text.includes("withdrawn")) return;
    expect(other.isLed, "an interrupt of a turn that no message began").toBe(true);
    await obey(world, other, choice);
  },
  goal: goalCommand("goals.set", { until: "check", tries: 2 }, (witness) => (witness.goalTries = 2)),
  goalWithText: goalCommand("goals.set", { until: "check", tries: 3, text: "Mend it" }, (witness) => {
    witness.goalTries = 3;
    witness.personActed();
  }),
  moreTries: goalCommand("goals.more", { tries: 1 }, (witness) => witness.goalTries++),
  stopGoal: goalCommand("goals.stop", {}, (witness) => (witness.goalTries = 0)),
  persist(world: World) {
    world.isPersistent = !world.isPersistent;
  },
  async refill({ timeline }: World, witness: Witness) {
    const entry = timeline
      .inbox()
      .find(({ rule, key, conversation }) => rule === "budget" && key === "idle" && conversation === witness.agent.id);
    if (!entry) return;
    await timeline.act(entry.id, "refill").then(() => witness.personActed(), unlessRefused);
  },
  async prompt(world: World, witness: Witness) {
    if (witness.isRunning) world.interrupted(witness);
    witness.personActed();
    witness.beginTurn(false);
    witness.transcript.prompt(`Please do part ${world.step}.`);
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
    world.owe(witness, "follow", () => ({ target: otherThan(world, witness).agent.id })),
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
  prepare: restartCommand("restart.prepare"),
  resume: restartCommand("restart.resume"),
  restart: ({ timeline }: World) => timeline.restart("1s"),
  echo(world: World, _: Witness, choice: number) {
    world.echoed = EVENT_KINDS[choice % EVENT_KINDS.length];
  },
  shell: (_: World, { agent }: Witness, choice: number) =>
    SHELL[choice % SHELL.length](agent, Math.floor(choice / SHELL.length)).catch(unlessRefused),
  waitLittle: ({ timeline }: World) => timeline.advance("1s"),
  wait: ({ timeline }: World) => timeline.advance("5s"),
  waitLong: ({ timeline }: World) => timeline.advance("3m"),
};

const ALL_MOVES = { ...MOVES, ...Object.fromEntries(gaps) };

const move = fc.oneof(
  { weight: 4, arbitrary: fc.constantFrom(...Object.keys(MOVES), "echo", "shell", "shell") },
  { weight: 5, arbitrary: fc.constantFrom("prompt", "stop", "stop", "wait", "ping") },
  { weight: 1, arbitrary: fc.constantFrom("message", "interruptOther", "leadAndInterrupt") },
  { weight: 1, arbitrary: fc.constantFrom(...gaps.map(([name]) => name)) },
);
const stories = fc.array(fc.tuple(move, fc.constantFrom(0, 0, 1), fc.noShrink(fc.nat(999))), {
  minLength: 20,
  maxLength: 80,
  size: "max",
});
/** A host's abilities, and whether it has a transcript. */
const host = fc.tuple(fc.constantFrom(...HOSTS), fc.constantFrom(true, true, false));
const hosts = fc.tuple(host, host);

it("in any order of events, Esc means stop, nothing loops and nothing is lost", { timeout: 300_000 }, async () => {
  let automaticTurns = 0;
  let goalTries = 0;
  let messages = 0;
  let leadersInterrupts = 0;
  const property = fc.asyncProperty(hosts, stories, async (abilities, story) => {
    const world = new World(abilities);
    const play = async (moves) => {
      for (const [name, who, choice] of moves) {
        world.step++;
        await world.timeline.advance(10);
        world.inspect();
        await ALL_MOVES[name](world, world.witnesses[who], choice);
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
        ["stopGoal", 0],
        ["stopGoal", 1],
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
      goalTries += heard.split("Not done yet").length - 1;
      messages += heard.split("[From another agent]").length - 1;
      leadersInterrupts += world.timeline.events.filter(
        ({ kind, data }) => kind === "interrupt.ordered" && data.by,
      ).length;
    } finally {
      await world.close();
    }
  });
  await fc.assert(property, { seed: 20260105, numRuns: 100 });
  expect(automaticTurns).toBeGreaterThan(300);
  expect(goalTries).toBeGreaterThan(20);
  expect(messages).toBeGreaterThan(20);
  expect(leadersInterrupts).toBeGreaterThan(2);
});

it.each([
  ["an Esc", true, false],
  ["an Esc", false, false],
  ["nothing", true, true],
  ["nothing", false, false],
])("after a stop, %s is lost and a prompt follows (transcript: %s)", async (lost, canVouch, isReminded) => {
  const world = new World([[{ continue: false, wake: false }, canVouch]]);
  onTestFinished(() => world.close());
  const [witness] = world.witnesses;
  const refused = lost === "an Esc" ? UNSEEN.esc : () => [happened(world, { type: "compacted" })];
  for (const move of [MOVES.prompt, MOVES.stop, MOVES.wait]) await move(world, witness);
  await GAPS.refused(world, witness, () => refused(world, witness));
  await MOVES.prompt(world, witness);
  expect(witness.agent.messages.join().includes("next-prompt about")).toBe(isReminded);
});
