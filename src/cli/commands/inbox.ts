import type { Command } from "commander";
import type { OutputOf } from "../../client/index.ts";
import { runStep } from "../../client/steps.ts";
import { formatRelative } from "../../core/duration.ts";
import { Refusal, unknownWord } from "../../core/errors.ts";
import type { InboxEntry } from "../../core/nudge.ts";
import { printable, printableLines } from "../../core/text.ts";
import { ask, hasTerminal } from "../ask.ts";
import { call } from "../connect.ts";
import { fail, JSON_OPTION, type JsonOption, paint, say, shortPath, show, warn } from "../output.ts";
import { table } from "../table.ts";
import { wholeText } from "../whole-text.ts";

const COLOURS = { critical: "red", high: "red", normal: "yellow", low: "blue", none: "gray" } as const;
/** What other tools call these. */
const OTHER_NAMES = new Map(
  Object.entries({ rules: "list", ls: "list", init: "install", setup: "install", version: "--version" }),
);

export function registerInbox(program: Command): void {
  program
    .command("check [rule]")
    .description("check this project now, or just one rule, and print what is found")
    .option(...JSON_OPTION)
    .action(async (rule: string | undefined, options: JsonOption) => {
      show(options, (await check(rule)).findings, (findings) =>
        findings.length === 0
          ? ["Nothing needs attention."]
          : table(findings.map(({ rule, text }) => [paint("bold", rule), printableLines(text)])),
      );
    });

  program
    .command("inbox")
    .description("print what waits for you, in every project")
    .option("--here", "only this project")
    .option(...JSON_OPTION)
    .action(async (options: JsonOption & { here?: boolean }) => {
      show(options, await call("inbox", { here: options.here }), (entries) => renderInbox(entries, !options.here));
    });

  program
    .command("act <id> [action] [text...]")
    .description("run one of an entry's actions in this terminal")
    .action(act);

  program
    .command("dismiss <id...>")
    .description("remove entries from the inbox until their facts change")
    .action(async (ids: string[]) => {
      const known = new Set((await call("inbox", {})).map(({ id }) => id));
      // An unknown id goes first, so that its refusal comes before any change.
      for (const id of new Set([...ids.filter((given) => !known.has(given)), ...ids])) {
        await call("dismiss", { id });
        say(`Dismissed ${id}.`);
      }
    });
}

/** Registered last: commands copy the program's settings when they are made, and must not allow stray words. */
export function registerBare(program: Command): void {
  program
    .option(...JSON_OPTION)
    .allowExcessArguments()
    .action(async (options: JsonOption) => {
      const [word] = program.args;
      const commands = program.commands.map((command) => command.name());
      if (word === "help")
        return (program.commands.find((command) => command.name() === program.args[1]) ?? program).help();
      if (word !== undefined) throw new Refusal(unknownCommand(word, commands));
      const { project } = await check(undefined);
      if (project === null) warn("This folder is not in a project. To check one, run `tactful` in its folder.");
      show(options, await call("inbox", { here: true }), (entries) => renderInbox(entries, false));
    });
  program.hook("preAction", (_, command) => {
    if (command.optsWithGlobals().json) command.setOptionValue("json", true);
  });
}

function unknownCommand(word: string, commands: string[]): string {
  const meant = OTHER_NAMES.get(word);
  const guess = meant ? `Unknown command "${word}". Did you mean "${meant}"?` : unknownWord("command", word, commands);
  return `${guess} \`tactful --help\` lists them all.`;
}

/** A broken rule fails the command only when it is the one asked for. */
async function check(
  rule: string | undefined,
): Promise<{ findings: { rule: string; text: string }[]; project: string | null }> {
  const { findings, errors, waiting } = await call("check", { rule });
  const status = await call("status", {});
  const unloadable =
    rule === undefined && status.rulesBroken > 0
      ? (await call("list", {})).filter(({ state }) => state === "broken")
      : [];
  const broken = new Map([
    ...unloadable.map(({ name, error }) => [name, error] as const),
    ...errors.map(({ rule, error }) => [rule, error] as const),
  ]);
  for (const [name, error] of broken) (rule === undefined ? warn : fail)(`${name} is broken: ${error}`);
  if (waiting.length > 0)
    warn(`An agent is at work here, so these stay out of the inbox for now: ${waiting.join(", ")}.`);
  warnOfIgnoredRules(status);
  return { findings, project: status.project };
}

export function warnOfIgnoredRules({ trust, enabled }: OutputOf<"status">): void {
  if (trust === "untrusted" || trust === "changed")
    warn("This project's .tactful folder is ignored until you run `tactful trust`.");
  if (!enabled) warn("Tactful is disabled. `tactful enable` turns it on.");
}

async function act(id: string, action: string | undefined, words: string[]): Promise<void> {
  if (action === undefined) {
    const offered = (await call("inbox", {})).find((entry) => entry.id === id)?.actions.map((each) => each.id) ?? [];
    throw new Refusal(
      offered.length > 0 ? `Name an action: ${offered.join(", ")}.` : "Name an action. `tactful inbox` lists them.",
    );
  }
  let input = wholeText(words);
  if (input === "" && hasTerminal()) {
    const entry = (await call("inbox", {})).find((candidate) => candidate.id === id);
    const question = entry?.actions.find((offered) => offered.id === action)?.asks;
    if (question) input = await ask(question);
  }
  const step = await call("act", { id, action, input, pid: process.pid });
  if ("done" in step) return say(step.done);
  if ("url" in step) say(step.url);
  let code = 1;
  try {
    code = await runStep(step);
    process.exitCode = code;
  } finally {
    await call("act.finish", { id, succeeded: code === 0 });
  }
}

export function renderInbox(entries: InboxEntry[], showsProjects: boolean): string[] {
  if (entries.length === 0) return ["Nothing needs attention."];
  const now = Date.now();
  const rows = entries.flatMap(({ id, priority, text, rule, project, actions, snoozedUntil }) => {
    const place = showsProjects && project ? [shortPath(project)] : [];
    const snoozed = snoozedUntil ? [`snoozed, back ${formatRelative(snoozedUntil, now)}`] : [];
    const width = Math.max(...actions.map((action) => action.id.length));
    const offers = actions.map((action) => [
      "",
      "",
      `${paint("cyan", `tactful act ${id} ${action.id.padEnd(width)}`)}  ${printable(action.label)}`,
    ]);
    return [
      [paint("bold", id), paint(COLOURS[priority], priority), printableLines(text)],
      ["", "", paint("dim", [rule, ...place, ...snoozed].join(" · "))],
      ...offers,
      ["", "", ""],
    ];
  });
  return [...table(rows), paint("dim", "Also: tactful dismiss <id>, tactful snooze <id or rule>, tactful why <rule>")];
}
