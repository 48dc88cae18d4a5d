import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Engine as JsonRulesEngine } from "json-rules-engine";
import { createEngine, defineRule, type Engine, type EngineOptions, openStore } from "../dist/index.js";
import { type Figure, median, millisecondsOf } from "./figure.ts";

const RULES = 1000;
const KINDS = 10;

/** Each event meets 100 rules, of which one fires. */
const eventAt = (index: number) => ({
  kind: `kind.n${index % KINDS}`,
  value: Math.floor(index / KINDS) % (RULES / KINDS),
});
const conditions = Array.from({ length: RULES }, (_, index) => eventAt(index));

export const thousandRules = conditions.map(({ kind, value }, index) =>
  defineRule({
    name: `rule${index}`,
    on: kind,
    check: ({ event }) => event.data.value === value && { text: "It matched." },
  }),
);

export function emitNumbered(engine: Engine, index: number): Promise<boolean> {
  const { kind, value } = eventAt(index);
  return engine.emit({ kind, project: "/project", data: { value } });
}

/** On a database file, with every commit synced. */
export async function withEngine<Result>(
  options: EngineOptions,
  work: (engine: Engine, folder: string) => Promise<Result>,
): Promise<Result> {
  const folder = mkdtempSync(join(tmpdir(), "tactful-bench-"));
  const store = openStore(join(folder, "tactful.db"));
  const engine = createEngine({ ...options, store });
  try {
    return await work(engine, folder);
  } finally {
    await engine.close();
    store.close();
    rmSync(folder, { recursive: true });
  }
}

async function perSecond(count: number, handle: (index: number) => Promise<unknown>): Promise<number> {
  const round = async (): Promise<void> => {
    for (let index = 0; index < count; index++) await handle(index);
  };
  await round();
  return (
    (count * 1000) / median([await millisecondsOf(round), await millisecondsOf(round), await millisecondsOf(round)])
  );
}

function rateWith(senders: number): Promise<number> {
  return withEngine({ rules: thousandRules }, async (engine) => {
    const send = (index: number) =>
      Promise.all(Array.from({ length: senders }, (_, each) => emitNumbered(engine, index * senders + each)));
    const rate = senders * (await perSecond(3000 / senders, send));
    if (engine.inbox().length !== RULES) throw new Error("Not every rule fired.");
    return rate;
  });
}

async function throughput(): Promise<Figure[]> {
  const rates = {
    "one sender, so a synced commit for each event": await rateWith(1),
    "ten senders, who share commits": await rateWith(10),
  };
  const other = new JsonRulesEngine(
    conditions.map((condition) => ({
      conditions: { all: Object.entries(condition).map(([fact, value]) => ({ fact, operator: "equal", value })) },
      event: { type: "matched" },
    })),
  );
  const baseline = await perSecond(50, async (index) => {
    if ((await other.run(eventAt(index))).events.length !== 1) throw new Error("The baseline did not fire once.");
  });
  return Object.entries(rates).map(([name, value]) => ({
    name: `1,000 rules, ${name}`,
    unit: "events/s",
    value,
    baseline: { name: "json-rules-engine", value: baseline },
    target: { atLeast: 20 },
  }));
}

function timeFindings(count: number): Promise<number> {
  const findings = Array.from({ length: count }, (_, index) => ({ key: String(index), text: `Finding ${index}` }));
  return withEngine({ rules: [defineRule({ name: "many", on: "go", check: () => findings })] }, async (engine) => {
    const time = await millisecondsOf(() => engine.emit({ kind: "go" }));
    if (engine.inbox().length !== count) throw new Error("Findings were lost.");
    return time;
  });
}

async function burst(): Promise<Figure> {
  const [few, many]: [number[], number[]] = [[], []];
  for (let round = 0; round < 7; round++) {
    few.push(await timeFindings(1000));
    many.push(await timeFindings(10_000));
  }
  return {
    name: "10,000 findings at once",
    unit: "ms",
    value: median(many),
    baseline: { name: "1,000", value: median(few) },
    target: { atMost: 12 },
  };
}

export default async function measure(): Promise<Figure[]> {
  return [...(await throughput()), await burst()];
}
