import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect } from "vitest";
import { CORE_EVENT_KINDS } from "../../src/core/event.ts";
import { defineRule } from "../../src/core/rule.ts";
import { goals } from "../../src/features/goals/index.ts";
import { todos } from "../../src/features/todos/index.ts";
import { turns } from "../../src/features/turns/index.ts";
import { askHost } from "../../src/hosts/witness.ts";
import { createTimeline } from "../../src/testing/index.ts";
import { ClaudeTranscript } from "./transcript.ts";

const FEATURES = [turns, todos, goals];
const RULE_TRIES = 2;
const OPT_IN = ["turn_outcome", "thread_routing", "untested_changes"];

/** Every kind that something listens to, Tactful's own included. */
export const EVENT_KINDS = ["ping", ...CORE_EVENT_KINDS, ...FEATURES.flatMap(({ events = [] }) => events)];
export const UNSEEN_REPLY = "Done, while nobody looked.";
export const ANY_DATA = { id: "1", text: "An echo.", outcome: "completed" };

/** What one agent should have got, worked out from what the test did and never from the engine's ledger. */
export class Witness {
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

  /** A turn began that Tactful never heard of, so the scripted agent does not know its id. */
  hasUnseenTurn = false;
  /** Another agent's message began this turn, and the person has not spoken in it. */
  isLed = false;
  /** It was told to stop its latest turn and has, so there is nothing left for Esc to stop. */
  hasObeyed = false;
  restartTurns = 0;
  /** What the person has granted to goals, and not had used. */
  goalTries = 0;
  /** Turns that the rule with `tries` has had since the person last acted. */
  tries = 0;

  constructor(agent, transcript: ClaudeTranscript) {
    this.agent = agent;
    this.transcript = transcript;
  }

  personActed() {
    Object.assign(this, { isHalted: false, continuations: 0, wakes: 0, tries: 0 });
  }

  beginTurn(isOurs: boolean) {
    Object.assign(this, { isRunning: true, isOurTurn: isOurs, isContinued: false, turnSteps: [], last: undefined });
    Object.assign(this, { hasUnseenTurn: false, isLed: false, hasObeyed: false });
  }
}

export class World {
  step = 0;
  /** Steps whose reminders must never arrive, from now on. */
  forbidden = new Set<number>();
  /** Steps of turns that Tactful caused. Their reminders must start no further turn. */
  automatic = new Set<number>();
  said = new Set<string>();
  /** What Tactful acknowledged, and so must deliver. */
  owed: string[] = [];

  restartCommands = 0;
  isPersistent = false;
  /** What a user's rule emits at the end of every turn. */
  echoed: string | undefined;
  readonly #folder = mkdtempSync(join(tmpdir(), "tactful-orders-"));

  constructor(hosts) {
    const reminder = (moment) =>
      defineRule({
        name: `about_${moment}`,
        on: ["turn.ended", "tool.finished"],
        to: "agent",
        moment,
        on_interrupt: "skip",
        // Tactful learns of such a turn's end in some later step.
        check: ({ event }) =>
          event.content.reply === UNSEEN_REPLY ? undefined : { text: `${moment} about step ${this.step}.` },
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
    const echo = defineRule({
      name: "echo",
      on: "turn.ended",
      check: ({ emit }) => void (this.echoed && emit({ kind: this.echoed, data: ANY_DATA })),
    });
    const persistent = defineRule({
      name: "persistent",
      on: "turn.ended",
      to: "agent",
      on_interrupt: "skip",
      tries: RULE_TRIES,
      check: () => this.isPersistent && { text: "Still failing." },
    });
    // Every goal's command fails, each time in another way.
    const failing = async ([program]) => ({
      code: program === "git" ? 128 : 0,
      stdout: `Step ${this.step}\n1`,
      stderr: "",
    });
    const now = () => this.timeline.clock.now();
    this.timeline = createTimeline({
      machine: {
        missedIn: (conversation, isPrompted) => askHost(conversation, now(), isPrompted),
        exec: () => failing,
      },
      features: FEATURES,
      rules: [...["next-prompt", "continue", "wake"].map(reminder), outside, echo, persistent],
      config: { rules: Object.fromEntries(OPT_IN.map((name) => [name, { enabled: true }])) },
    });
    this.witnesses = hosts.map(([abilities, canVouch], index) => {
      const transcript = new ClaudeTranscript(join(this.#folder, `${index}.jsonl`), now);
      const details = canVouch ? { transcript: transcript.path } : {};
      const agent = this.timeline.agent({ host: "claude-code", abilities, details });
      // The story says how it answers an order to stop.
      agent.isDeaf = true;
      return new Witness(agent, transcript);
    });
  }

  async close() {
    await this.timeline.close();
    rmSync(this.#folder, { recursive: true });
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
    if (message.includes("[From the user]")) witness.isLed = false;
    if (to !== "stop" && to !== "idle") return;
    expect(witness.isHalted, "an automatic turn after Esc").toBe(false);
    if (to === "idle") witness.transcript.prompt(message);
    else witness.transcript.work();
    if (to === "idle") {
      witness.beginTurn(true);
      witness.isLed = message.includes("[From another agent]") && !/\[(From the user|Needs input)\]/.test(message);
    } else Object.assign(witness, { isRunning: true, isOurTurn: true, isContinued: true });
    const granted = {
      "[Restart]": () =>
        expect(++witness.restartTurns, "turns for a restart").toBeLessThanOrEqual(this.restartCommands),
      "Not done yet": () => expect(--witness.goalTries, "tries left of a goal").toBeGreaterThanOrEqual(0),
      "[persistent]": () => expect(++witness.tries, "a rule's tries").toBeLessThanOrEqual(RULE_TRIES),
    };
    const payers = Object.entries(granted).filter(([mark]) => message.includes(mark));
    for (const [, pay] of payers) pay();
    if (payers.length > 0) return;
    const isContinuation = to === "stop" || /continue about/.test(message);
    witness[isContinuation ? "continuations" : "wakes"]++;
    expect(witness.continuations, "continuations between two of the person's acts").toBeLessThanOrEqual(1);
    expect(
      witness.continuations + witness.wakes,
      "automatic turns between two of the person's acts",
    ).toBeLessThanOrEqual(4);
  }
}
