import { mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { TodoStatus } from "../src/core/agent.ts";
import { estimateTokens } from "../src/core/text.ts";
import { todos } from "../src/features/todos/index.ts";
import { openStore } from "../src/store/index.ts";
import { createTimeline, type ScriptedAgent } from "../src/testing/index.ts";
import { type Figure, median, millisecondsOf } from "./figure.ts";

const ITEMS = 1000;
const RUNS = 9;
/** How long a hook waits for rules. */
const HOOK_TIME = 300;

const OLD_LISTS = 1000;
const TURNS = 200;

export default async function measure(): Promise<Figure[]> {
  return [...(await longList()), ...(await oldLists())];
}

/** The same turns in two real folders, of which one has 1,000 old lists, half of them unfinished. They alternate. */
async function oldLists(): Promise<Figure[]> {
  const scenes = [];
  for (const count of [1, OLD_LISTS]) {
    const project = realpathSync(mkdtempSync(join(tmpdir(), "tactful-bench-")));
    writeFileSync(join(project, "package.json"), "{}");
    const timeline = createTimeline({ features: [todos], project, store: openStore(join(project, "state.db")) });
    for (let list = 0; list < count; list++) {
      const agent = timeline.agent();
      await agent.prompt();
      await writePlan(agent, `old${list}`, list % 2 === 0 ? 4 : 8);
      await agent.end();
    }
    scenes.push({
      project,
      timeline,
      bare: timeline.agent(),
      planner: timeline.agent(),
      plain: [] as number[],
      planned: [] as number[],
    });
  }
  for (let turn = 0; turn < TURNS; turn++) {
    for (const { bare, planner, plain, planned } of scenes) {
      plain.push(await millisecondsOf(() => bare.turn()));
      const planningTurn = async (): Promise<void> => {
        await planner.prompt();
        await writePlan(planner, "new", 1 + (turn % 8));
        await planner.stop();
      };
      planned.push(await millisecondsOf(planningTurn));
    }
  }
  for (const { timeline, project } of scenes) {
    await timeline.close();
    rmSync(project, { recursive: true });
  }
  const [one, many] = scenes;
  return (["plain", "planned"] as const).map((kind) => ({
    name: `1,000 old lists, a turn ${kind === "plain" ? "without a list" : "that ticks an item"}`,
    unit: "ms",
    value: median(many?.[kind] ?? []),
    baseline: { name: "one old list", value: median(one?.[kind] ?? []) },
    target: { atMost: 1.2 },
  }));
}

function writePlan(agent: ScriptedAgent, name: string, done: number): Promise<void> {
  const items = Array.from({ length: 8 }, (_, index) => ({
    text: `Move module ${name}x${index} to the new loader`,
    status: (index < done ? "completed" : "pending") as TodoStatus,
  }));
  return agent.tool("TodoWrite", { todos: { type: "list", items } });
}

/** Each step of a conversation whose list has 1,000 items, through the engine and a store on disk. */
async function longList(): Promise<Figure[]> {
  const folder = mkdtempSync(join(tmpdir(), "tactful-bench-"));
  const timeline = createTimeline({ features: [todos], store: openStore(join(folder, "state.db")) });
  const times = new Map<string, number[]>();
  const time = async (name: string, work: () => Promise<unknown>): Promise<void> => {
    times.set(name, [...(times.get(name) ?? []), await millisecondsOf(work)]);
  };
  let tokens = 0;

  for (let run = 0; run < RUNS; run++) {
    const agent = timeline.agent();
    const write = (done: number, ending = ""): Promise<unknown> => {
      const items = Array.from({ length: ITEMS }, (_, index) => ({
        text: `Move module m${run}x${index} to the new loader${ending}`,
        status: (index < done ? "completed" : "pending") as TodoStatus,
      }));
      return agent.report({ type: "tool.finished", tool: "TodoWrite", ok: true, todos: { type: "list", items } });
    };
    await agent.prompt();
    await time("first write", () => write(0));
    await time("rewrite that ticks one", () => write(1));
    await time("rewrite that rewords all", () => write(1, " and test it"));
    await time("turn's end with a display", () => agent.stop());
    await time("ordinary prompt", () => agent.prompt());
    await agent.stop();
    await agent.compact("manual");
    await timeline.call("todo.done", { ids: Array.from({ length: 50 }, (_, index) => run * ITEMS + index + 2) });
    await time("request, after edits and a compaction", () => agent.prompt("what's left?"));
    tokens = Math.max(tokens, estimateTokens(agent.messages.at(-1) ?? ""));
    await agent.end();
  }
  await timeline.close();
  rmSync(folder, { recursive: true });

  return [
    ...[...times].map(([name, samples]) => ({
      name: `1,000 todos, ${name}`,
      unit: "ms",
      value: median(samples),
      target: { atMost: HOOK_TIME },
    })),
    { name: "1,000 todos, largest message to the model", unit: "tokens", value: tokens, target: { atMost: 500 } },
  ];
}
