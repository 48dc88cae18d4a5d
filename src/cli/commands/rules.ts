import type { Command } from "commander";
import type { OutputOf } from "../../client/index.ts";
import { formatRelative } from "../../core/duration.ts";
import type { InboxEntry } from "../../core/nudge.ts";
import { printable } from "../../core/text.ts";
import { call } from "../connect.ts";
import { JSON_OPTION, type JsonOption, paint, print, say, show, warn } from "../output.ts";
import { table } from "../table.ts";

const STATE_COLOURS = { on: "green", off: "dim", snoozed: "yellow", broken: "red" } as const;
const SWITCHES = {
  enable: { enabled: true, verb: "turn on" },
  disable: { enabled: false, verb: "turn off" },
  toggle: { enabled: undefined, verb: "turn on or off" },
};
const FOLDS = {
  "no agent": "for coding agents, which `tactful install` connects",
  "no forge": "for a forge, which `tactful forge add` connects",
  bookkeeping: "that work behind the scenes",
};
const LINES_FOR_ONE_RULE = 10;

/** It stands at the top, and also below `rule`, where people look for it. */
export function registerList(parent: Command): void {
  parent
    .command("list")
    .description("list the rules of this project")
    .option("-a, --all", "also those that work behind the scenes, or have nothing to do yet")
    .option(...JSON_OPTION)
    .action(async (options: JsonOption & { all?: boolean }) => {
      show(options, await call("list", {}), (rules) => renderRules(rules, options.all));
    });
}

export function registerRules(program: Command): void {
  registerList(program);

  program
    .command("why [rule]")
    .description("say what a rule does, why it did or did not speak, and when it next may")
    .option(...JSON_OPTION)
    .action(async (rule: string | undefined, options: JsonOption) => {
      const lines = await call("why", { rule });
      if (rule === undefined || options.json) return show(options, lines, renderLatest);
      const { description } = (await call("list", {})).find(({ name }) => name === rule) ?? {};
      print(...(description ? [printable(`${rule}: ${description}`), ""] : []), ...renderHistory(lines));
    });

  for (const [name, { enabled, verb }] of Object.entries(SWITCHES)) {
    program
      .command(`${name} [rule]`)
      .description(`${verb} one rule, or all of Tactful`)
      .action(async (rule: string | undefined) => {
        const rules = rule === undefined && !enabled ? await call("list", {}) : [];
        const guards = rules
          .filter(({ state, withoutDaemon }) => state === "on" && withoutDaemon)
          .map(({ name }) => name);
        const result = await call("switch", { rule, enabled });
        say(`${rule ?? "Tactful"} is ${result.enabled ? "on" : "off"}.`);
        if (!result.enabled && guards.length > 0) warn(`Meanwhile, these guards stop nothing: ${guards.join(", ")}.`);
        if (rule && !result.tactfulEnabled) warn("Tactful as a whole is off. `tactful enable` turns it on.");
      });
  }

  program
    .command("snooze <rule> [duration...]")
    .description("silence a rule, or one reminder by its id in the inbox: 30m by default, and a bare number is minutes")
    .action(async (rule: string, words: string[]) => {
      const duration = words.join(" ") || undefined;
      const entry = /^\d+$/.test(rule) && (await call("inbox", {})).find(({ id }) => id === rule);
      if (entry) return snoozeEntry(entry, duration ?? "30m");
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

/** A reminder is put off by itself. Most other entries take their rule with them. */
async function snoozeEntry({ id, text }: InboxEntry, duration: string): Promise<void> {
  const { until, rule } = await call("inbox.snooze", { id, duration });
  const back = formatRelative(until, Date.now());
  say(rule ? `${rule} is snoozed in all projects, and is back ${back}.` : `Snoozed, back ${back}: ${text}`);
}

function renderRules(rules: OutputOf<"list">, all = false): string[] {
  const now = Date.now();
  const shown = rules.filter(({ folded }) => all || !folded);
  const lines = table([
    ["  RULE", "STATE", "PRIORITY", "TO", "SPOKE", "RUNS"].map((title) => paint("dim", title)),
    ...shown.flatMap(({ name, group, state, priority, to, lastFiredAt, when, error, snoozedUntil }, index) => [
      ...(group === shown[index - 1]?.group ? [] : [[paint("bold", group)]]),
      [
        printable(`  ${name}`),
        paint(STATE_COLOURS[state], state),
        priority,
        to,
        lastFiredAt ? formatRelative(lastFiredAt, now) : "",
        error
          ? paint("red", error)
          : printable(snoozedUntil ? `${when}; back ${formatRelative(snoozedUntil, now)}` : when),
      ],
    ]),
  ]);
  const folds = Object.entries(FOLDS).flatMap(([reason, words]) => {
    const { length } = rules.filter(({ folded }) => !all && folded === reason);
    return length > 0 ? [`  ${length} ${words}`] : [];
  });
  const footer = ["", "`tactful why <rule>` says what one does."];
  if (folds.length > 0) footer.push("`tactful list --all` also shows:", ...folds);
  return [...lines, ...footer.map((line) => paint("dim", line))];
}

function reasonOf({ reason, until }: OutputOf<"why">[number], now: number): string {
  return printable(until && until > now ? `${reason}; it is tried again ${formatRelative(until, now)}` : reason);
}

function renderLatest(lines: OutputOf<"why">): string[] {
  if (lines.length === 0) return ["No rule has run here yet."];
  const now = Date.now();
  const latest = lines.filter(({ next }) => next !== undefined);
  const [first, ...others] = latest.map(({ next }) => next);
  const isShared = others.every((next) => next === first);
  const rows = latest.map((line) => [
    paint("bold", line.rule),
    paint("dim", formatRelative(line.at, now)),
    line.outcome,
    reasonOf(line, now),
  ]);
  const footer = isShared ? `They may next speak ${first}.` : "`tactful why <rule>` says when one may next speak.";
  return [...table(rows), "", printable(footer)];
}

function renderHistory(lines: OutputOf<"why">): string[] {
  const now = Date.now();
  const rows = lines
    .slice(0, LINES_FOR_ONE_RULE)
    .map((line) => [paint("dim", formatRelative(line.at, now)), paint("bold", line.outcome), reasonOf(line, now)]);
  return [...table(rows), "", printable(`It may next speak ${lines[0]?.next}.`)];
}
