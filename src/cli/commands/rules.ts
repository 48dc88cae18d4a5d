import type { Command } from "commander";
import type { OutputOf } from "../../client/index.ts";
import { formatRelative } from "../../core/duration.ts";
import { printable } from "../../core/text.ts";
import { call } from "../connect.ts";
import { JSON_OPTION, type JsonOption, paint, say, show, warn } from "../output.ts";
import { table } from "../table.ts";

const STATE_COLOURS = { on: "green", off: "dim", snoozed: "yellow", broken: "red" } as const;
const SWITCHES = {
  enable: { enabled: true, verb: "turn on" },
  disable: { enabled: false, verb: "turn off" },
  toggle: { enabled: undefined, verb: "turn on or off" },
};
const LINES_FOR_ONE_RULE = 10;

export function registerRules(program: Command): void {
  program
    .command("list")
    .description("list the rules of this project")
    .option(...JSON_OPTION)
    .action(async (options: JsonOption) => show(options, await call("list", {}), renderRules));

  program
    .command("why [rule]")
    .description("say why a rule did or did not speak, and when it next may")
    .option(...JSON_OPTION)
    .action(async (rule: string | undefined, options: JsonOption) => {
      show(options, await call("why", { rule }), rule === undefined ? renderLatest : renderHistory);
    });

  for (const [name, { enabled, verb }] of Object.entries(SWITCHES)) {
    program
      .command(`${name} [rule]`)
      .description(`${verb} one rule, or all of Tactful`)
      .action(async (rule: string | undefined) => {
        const result = await call("switch", { rule, enabled });
        say(`${rule ?? "Tactful"} is ${result.enabled ? "on" : "off"}.`);
        if (rule && !result.tactfulEnabled) warn("Tactful as a whole is off. `tactful enable` turns it on.");
      });
  }

  program
    .command("snooze <rule> [duration]")
    .description("silence a rule for a while: 30m by default, and a bare number is minutes")
    .action(async (rule: string, duration: string | undefined) => {
      const { until } = await call("snooze", { rule, duration });
      say(`${rule} is snoozed, and is back ${formatRelative(until, Date.now())}.`);
    });

  program
    .command("reset [rule]")
    .description("clear the snoozes, cooldowns and dismissals of one rule, or of all")
    .action(async (rule: string | undefined) => {
      await call("reset", { rule });
      say(`${rule ?? "Every rule"} may speak again.`);
    });
}

function renderRules(rules: OutputOf<"list">): string[] {
  const now = Date.now();
  const heading = ["RULE", "STATE", "PRIORITY", "TO", "SPOKE", "RUNS"].map((title) => paint("dim", title));
  const rows = rules.map(({ name, state, priority, to, lastFiredAt, when, error, snoozedUntil }) => [
    printable(name),
    paint(STATE_COLOURS[state], state),
    priority,
    to,
    lastFiredAt ? formatRelative(lastFiredAt, now) : "",
    error ? paint("red", error) : printable(snoozedUntil ? `${when}; back ${formatRelative(snoozedUntil, now)}` : when),
  ]);
  return table([heading, ...rows]);
}

function reasonOf({ reason, until }: OutputOf<"why">[number], now: number): string {
  return printable(until && until > now ? `${reason}; it is tried again ${formatRelative(until, now)}` : reason);
}

function renderLatest(lines: OutputOf<"why">): string[] {
  if (lines.length === 0) return ["No rule has run here yet."];
  const now = Date.now();
  const latest = lines.filter(({ next }) => next !== undefined);
  return table(
    latest.map((line) => [
      paint("bold", line.rule),
      paint("dim", formatRelative(line.at, now)),
      line.outcome,
      `${reasonOf(line, now)}. ${paint("dim", `Next: ${line.next}.`)}`,
    ]),
  );
}

function renderHistory(lines: OutputOf<"why">): string[] {
  const now = Date.now();
  const rows = lines
    .slice(0, LINES_FOR_ONE_RULE)
    .map((line) => [paint("dim", formatRelative(line.at, now)), paint("bold", line.outcome), reasonOf(line, now)]);
  return [...table(rows), "", printable(`It may next speak ${lines[0]?.next}.`)];
}
