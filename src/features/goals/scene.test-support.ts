import { execFileSync } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { type AgentOptions, createTimeline, type TimelineOptions } from "../../testing/index.ts";
import { todos } from "../todos/index.ts";
import { turns } from "../turns/index.ts";
import type { GoalSummary } from "./contracts.ts";
import { goals } from "./index.ts";

/** It fails until the file `fixed` exists, with a timing that differs in each run. */
export const CHECK = 'echo run >>.git/runs; test -e fixed || { echo "FAIL parser ($$ ms)"; exit 1; }';

/** A real repository, and one agent in the middle of the person's first turn. */
export async function scene(agentOptions: AgentOptions = {}, options: TimelineOptions = {}) {
  const project = realpathSync(mkdtempSync(join(tmpdir(), "tactful-goal-")));
  execFileSync("git", ["init", "--quiet"], { cwd: project });
  const timeline = createTimeline({ project, features: [turns, todos, goals], ...options });
  onTestFinished(async () => {
    await timeline.close();
    rmSync(project, { recursive: true });
  });
  const agent = timeline.agent({ host: "pi", session: "alpha", ...agentOptions });
  await agent.prompt("Start the work.");
  const write = (file: string, text = "") => writeFileSync(join(project, file), text);
  const runs = join(project, ".git/runs");
  let edits = 0;
  const rest = async (reply?: string) => {
    await agent.stop(reply);
    await timeline.advance("2s");
  };
  return {
    ...{ timeline, agent, project, write, rest },
    set: (input: object = {}) => timeline.call<GoalSummary>("goals.set", { until: CHECK, ...input }),
    list: () => timeline.call<GoalSummary[]>("goals.list"),
    notices: () => timeline.inbox().filter(({ rule }) => rule === "goal"),
    tries: () => agent.messages.filter((message) => /\[Goal\].* Try \d/.test(message)),
    runs: () => (existsSync(runs) ? readFileSync(runs, "utf8").split("\n").length - 1 : 0),
    /** The agent changes a file, and ends its turn. */
    async work(reply?: string) {
      write("work.txt", String(++edits));
      await rest(reply);
    },
  };
}
