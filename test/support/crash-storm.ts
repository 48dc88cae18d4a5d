import { json } from "node:stream/consumers";
import { setTimeout as delay } from "node:timers/promises";
import { Client } from "../../src/client/index.ts";
import type { ScratchHome } from "./scratch-home.ts";

const CLIENTS = 20;

/** One finding for each event, and a count that a repeated check would raise twice. */
const LEDGER_RULE = `export default defineRule({
  on: "storm.fact", priority: "low", timeout: "5m",
  check({ event, state }) {
    state.count = (state.count ?? 0) + 1;
    return { key: event.data.fact, text: event.data.fact + " " + state.count };
  },
});`;
const TURN_RULE = `export default defineRule({
  on: "turn.ended", to: "agent", moment: "continue", on_interrupt: "skip", timeout: "5m",
  check: ({ event }) => ({ text: "about " + event.turn + "." }),
});`;

export interface StormResult {
  acknowledged: number;
  lost: number;
  countedTwice: number;
  reminders: number;
  remindedTwice: number;
}

/** Twenty clients send events and play turns, repeating what got no answer, while the daemon is killed again and again. */
export async function crashStorm(home: ScratchHome, kills: number, random: () => number): Promise<StormResult> {
  home.rule("ledger.ts", LEDGER_RULE);
  home.rule("turn.ts", TURN_RULE);
  const starter = home.client();
  const client = new Client({ cwd: home.project, env: home.env, start: "never" });
  const facts: string[] = [];
  const reminders: string[] = [];
  let isOver = false;

  async function persist<Result>(attempt: () => Promise<Result>): Promise<Result> {
    for (;;) {
      try {
        return await attempt();
      } catch {
        await delay(100);
      }
    }
  }

  async function report(session: string, turn: string, signal: object): Promise<boolean> {
    const body = {
      report: { host: "storm", session, turn, signal, cwd: home.project, abilities: { continue: "inline" } },
    };
    const { message = "" } = await persist(async () => json(await client.post("/agents/report", JSON.stringify(body))));
    reminders.push(...(message.match(/about \S+\./g) ?? []));
    return message !== "";
  }

  async function work(name: string): Promise<void> {
    for (let round = 0; !isOver; round++) {
      const fact = `${name}-${round}`;
      await persist(() => client.call("emit", { kind: "storm.fact", id: fact, data: { fact } }));
      facts.push(fact);
      await report(name, fact, { type: "prompt", text: `Step ${round}` });
      if (await report(name, fact, { type: "stop", continued: false }))
        await report(name, fact, { type: "stop", continued: true });
      await delay(random() * 100);
    }
  }

  const working = Promise.all(Array.from({ length: CLIENTS }, (_, index) => work(`client${index}`)));
  for (let kill = 0; kill < kills; kill++) {
    await starter.call("ping", {});
    await delay(random() * 500);
    await home.kill();
  }
  await starter.call("ping", {});
  isOver = true;
  await working;

  // Checks of one rule run in order, so the entry for this one comes after all others.
  await starter.call("emit", { kind: "storm.fact", data: { fact: "last" } });
  const entriesNow = async () => (await starter.call("inbox", {})).filter(({ rule }) => rule === "ledger");
  while (!(await entriesNow()).some(({ key }) => key === "last")) await delay(200);
  const entries = await entriesNow();
  const keys = new Set(entries.map(({ key }) => key));
  return {
    acknowledged: facts.length,
    lost: facts.filter((fact) => !keys.has(fact)).length,
    countedTwice: Number(entries.find(({ key }) => key === "last")?.text.split(" ")[1]) - entries.length,
    reminders: reminders.length,
    remindedTwice: reminders.length - new Set(reminders).size,
  };
}

/** Numbers from 0 to 1, the same on every run. */
export function seeded(seed: number): () => number {
  let state = seed;
  return () => {
    state = (state * 48_271) % 2_147_483_647;
    return state / 2_147_483_647;
  };
}
