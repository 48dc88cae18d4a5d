import { setTimeout as delay } from "node:timers/promises";
import type { Command } from "commander";
import type { OutputOf } from "../../client/index.ts";
import { runStep } from "../../client/steps.ts";
import { formatRelative, SECOND } from "../../core/duration.ts";
import { Refusal } from "../../core/errors.ts";
import { printable } from "../../core/text.ts";
import { call } from "../connect.ts";
import { JSON_OPTION, type JsonOption, paint, shortPath, show } from "../output.ts";
import { table } from "../table.ts";
import { wholeText } from "../whole-text.ts";

const STOP_WITHIN = 10 * SECOND;
const LOOK_EVERY = 100;

export function registerAgents(program: Command): void {
  program
    .command("agents")
    .description("list the live agents and what each did, those who need you first")
    .option(...JSON_OPTION)
    .action(async (options: JsonOption) => show(options, await call("agents", {}), renderAgents));

  program
    .command("tell <agent> <text...>")
    .description("send your words to an agent")
    .option(...JSON_OPTION)
    .action(async (agent: string, words: string[], options: JsonOption) => {
      show(options, await call("agents.tell", { agent, text: wholeText(words) }), ({ done }) => [printable(done)]);
    });

  program
    .command("interrupt <agent>")
    .description("stop an agent's turn, as Esc does")
    .option(...JSON_OPTION)
    .action(interrupt);

  program
    .command("jump <agent>")
    .description("go to an agent's tmux pane")
    .action(async (agent: string) => {
      process.exitCode = await runStep(await call("agents.jump", { agent }));
    });
}

/** It returns once the agent has stopped, so that a `tell` can follow. */
async function interrupt(agent: string, options: JsonOption): Promise<void> {
  const { conversation, ordered, done, note } = await call("agents.interrupt", { agent });
  if (!ordered) return show(options, { conversation, interrupted: false }, () => [printable(done)]);
  for (const deadline = Date.now() + STOP_WITHIN; ; await delay(LOOK_EVERY)) {
    const row = (await call("agents", {})).find(({ id }) => id === conversation);
    const name = printable(row?.name ?? agent);
    if (!row?.abilities.interrupt || row.ending === "interrupted") {
      const stopped = `${name} has stopped, and waits for your next prompt.${note ? ` ${note}` : ""}`;
      return show(options, { conversation, interrupted: true }, () => [stopped]);
    }
    if (Date.now() > deadline)
      throw new Refusal(`${name} was told to stop, and has not yet. Press Esc in its terminal.`);
  }
}

function renderAgents(agents: OutputOf<"agents">): string[] {
  if (agents.length === 0) return ["No agent is running. `tactful doctor` shows which are connected."];
  const now = Date.now();
  const rows = agents.flatMap(({ name, state, needsYou, project, branch, progress, task, news, lastSeenAt }) => {
    const place = [project && shortPath(project), branch && `on ${branch}`].filter(Boolean).join(" ");
    const facts = [place, progress, `active ${formatRelative(lastSeenAt, now)}`].filter(Boolean).join(" · ");
    const below = [task && printable(task), news && paint(needsYou ? "yellow" : "dim", printable(news))];
    return [
      [paint("bold", printable(name)), needsYou ? paint("yellow", state) : state, paint("dim", printable(facts))],
      ...below.flatMap((line) => (line ? [["", "", line]] : [])),
    ];
  });
  return table(rows);
}
