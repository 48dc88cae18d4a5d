import type { Command } from "commander";
import { formatRelative } from "../../core/duration.ts";
import { Refusal } from "../../core/errors.ts";
import type { InboxEntry } from "../../core/nudge.ts";
import { plural, printable, printableLines } from "../../core/text.ts";
import { ask, hasTerminal } from "../ask.ts";
import { call } from "../connect.ts";
import { JSON_OPTION, type JsonOption, paint, say, show } from "../output.ts";
import { table } from "../table.ts";
import { wholeText } from "../whole-text.ts";

const READINESS = {
  idle: "idle",
  working: "working, and not yet reached",
  stopping: "reaching a safe point",
  stopped: "stopped at a safe point",
};

export function registerTurns(program: Command): void {
  program
    .command("answer [id] [text...]")
    .description("answer an agent's question by its inbox id, or list the open questions")
    .option(...JSON_OPTION)
    .action(answer);

  program
    .command("threads")
    .description("list the status that each live agent last stated, by thread")
    .option(...JSON_OPTION)
    .action(async (options: JsonOption) => {
      show(options, await call("threads.list", {}), (threads) =>
        threads.length === 0
          ? ["No live agent has stated a status."]
          : table(
              threads.map(({ name, thread, status, at }) => [
                paint("bold", name),
                printable(thread ?? "-"),
                status,
                formatRelative(at, Date.now()),
              ]),
            ),
      );
    });

  const restart = program.command("restart").description("pause your agents for a restart, and continue them after it");
  restart
    .command("prepare")
    .description("ask working agents to reach a safe point, and hold every other nudge to agents")
    .option(...JSON_OPTION)
    .action(prepare);
  restart
    .command("resume")
    .description("release the hold, and continue the agents that were stopped")
    .option(...JSON_OPTION)
    .action(resume);
}

function takesAnswer({ actions }: InboxEntry): boolean {
  return actions.some(({ id }) => id === "answer");
}

function takesVerdict({ actions }: InboxEntry): boolean {
  return actions.some(({ id }) => id === "allow");
}

function renderQuestions(questions: InboxEntry[]): string[] {
  if (questions.length === 0) return ["No agent is waiting for an answer."];
  const rows = questions.map((entry) => [
    paint("bold", entry.id),
    printableLines(takesVerdict(entry) ? `${entry.text}\n(tactful act ${entry.id} allow, or deny)` : entry.text),
  ]);
  return [...table(rows), ...(questions.some(takesAnswer) ? [paint("dim", "tactful answer <id> <text>")] : [])];
}

async function answer(id: string | undefined, words: string[], options: JsonOption): Promise<void> {
  const [inbox, agents] = await Promise.all([call("inbox", {}), call("agents", {})]);
  const waits = new Set(agents.flatMap((agent) => agent.waits.map((wait) => wait.id)));
  const questions = inbox.filter(({ rule, key }) => rule === "needs_input" || waits.has(key));
  if (id === undefined) return show(options, questions, renderQuestions);
  // An agent names its question to the person by its own id, such as q3.
  const question = questions.find((entry) => entry.id === id || entry.key === id.toLowerCase());
  if (!question) throw new Refusal(`The inbox has no question "${id}". \`tactful answer\` lists the open ones.`);
  if (takesVerdict(question)) {
    const act = `tactful act ${question.id}`;
    throw new Refusal(`That asks for permission, so run \`${act} allow\` or \`${act} deny\`.`);
  }
  if (!takesAnswer(question)) {
    const jump = question.actions.some((action) => action.id === "jump")
      ? ` \`tactful act ${question.id} jump\` takes you there.`
      : "";
    throw new Refusal(`That is a dialog of the agent's own, so answer it in the agent's terminal.${jump}`);
  }

  let input = wholeText(words);
  if (input === "" && hasTerminal()) {
    say(question.text);
    input = await ask("Your answer:");
  }
  if (input.trim() === "") throw new Refusal(`Give your answer, as in "tactful answer ${id} Yes, go ahead".`);
  const result = await call("act", { id: question.id, action: "answer", input, pid: process.pid });
  show(options, result, () => ("done" in result ? [printable(result.done)] : []));
}

async function prepare(options: JsonOption): Promise<void> {
  show(options, await call("restart.prepare", {}), (agents) => {
    const busy = agents.filter(({ state }) => state === "working" || state === "stopping").length;
    return [
      ...table(agents.map(({ name, state }) => [paint("bold", name), READINESS[state]])),
      busy === 0 ? "No agent is working." : `${plural(busy, "agent")} still working. Run this again to check.`,
      "Nudges to agents are held until you run `tactful restart resume`.",
    ];
  });
}

async function resume(options: JsonOption): Promise<void> {
  show(options, await call("restart.resume", {}), ({ prepared, continued, held }) => {
    if (!prepared) return ["No restart was being prepared."];
    if (held) return [`The request to continue waits. ${held}`];
    const rows = continued.map(({ name, wakes }) => [
      paint("bold", name),
      wakes ? "continues" : "continues when you resume or prompt it",
    ]);
    return [...table(rows), "Nudges to agents are no longer held."];
  });
}
