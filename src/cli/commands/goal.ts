import type { Command } from "commander";
import { formatRelative } from "../../core/duration.ts";
import { Refusal } from "../../core/errors.ts";
import { printable } from "../../core/text.ts";
import { call } from "../connect.ts";
import { JSON_OPTION, type JsonOption, paint, shortPath, show } from "../output.ts";
import { table } from "../table.ts";
import { wholeText } from "../whole-text.ts";

interface GoalOptions extends JsonOption {
  until?: string;
  todos?: boolean;
  checks?: boolean;
  tries?: string;
  for?: string;
  timeout?: string;
  conversation?: string;
  next?: boolean;
}

export function registerGoal(program: Command): void {
  program
    .command("goal [text...]")
    .description('keep an agent going until a check passes; "goal stop" ends it, "goal more" extends it, "goal" lists')
    .option("--until <command>", "the job is done when this command exits with 0")
    .option("--todos", "the job is done when the agent's todo list is")
    .option("--checks", "the job is done when the forge's checks pass on the latest commit")
    .option("--tries <count>", "how often the agent may be sent back to work (default: 5)")
    .option("--for <duration>", "how long the goal lasts (default: 2h)")
    .option("--timeout <duration>", "how long the command may take (default: 10m)")
    .option("--conversation <name>", "the agent, as `tactful agents` names it")
    .option("--next", "give it to the next agent that you start in this project")
    .option(...JSON_OPTION)
    .action(goal);
}

async function goal(words: string[], { json, ...options }: GoalOptions): Promise<void> {
  requireWholeCommand(options.until, words);
  const text = wholeText(words);
  const { conversation, ...terms } = options;
  if (text === "" && Object.keys(terms).length === 0) return list({ json });
  const verb =
    options.until === undefined && !options.todos && !options.checks && (text === "stop" || text === "more")
      ? text
      : "set";
  const { confirmation, ...summary } = await call(`goals.${verb}`, { ...options, text, path: process.env.PATH });
  show({ json }, [summary], () => [printable(confirmation)]);
}

/** In `--until make test`, plain `make` would be the check, and could pass. */
function requireWholeCommand(until: string | undefined, words: string[]): void {
  const { argv } = process;
  const end = argv.findIndex(
    (word, at) => word === `--until=${until}` || (word === until && argv[at - 1] === "--until"),
  );
  const next = argv[end + 1] ?? "";
  if (until === undefined || !words.includes(next) || /\s/.test(until + next)) return;
  throw new Refusal(`"${next}" could be part of the command. Put the command in quotes, and the task before it.`);
}

async function list(options: JsonOption): Promise<void> {
  show(options, await call("goals.list", {}), (goals) =>
    goals.length === 0
      ? ["No agent has a goal."]
      : table(
          goals.map(({ agent, project, progress, reason, condition, endsAt }) => [
            paint("bold", agent ?? `next in ${shortPath(project ?? "no project")}`),
            progress,
            printable(reason ?? `until ${condition}; ends ${formatRelative(endsAt, Date.now())}`) +
              (agent && project && !`${process.cwd()}/`.startsWith(`${project}/`)
                ? paint("dim", `  ${shortPath(project)}`)
                : ""),
          ]),
        ),
  );
}
