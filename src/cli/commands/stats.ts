import type { Command } from "commander";
import type { RuleStats } from "../../core/nudge.ts";
import { printable } from "../../core/text.ts";
import { call } from "../connect.ts";
import { JSON_OPTION, type JsonOption, paint, show } from "../output.ts";
import { table } from "../table.ts";

type Row = RuleStats & { alwaysDismissed: boolean };

const BAR_WIDTH = 20;
const FEWEST_TO_JUDGE = 3;

export function registerStats(program: Command): void {
  program
    .command("stats")
    .description("draw what each rule has shown, what came of it, and what it cost")
    .option(...JSON_OPTION)
    .action(async (options: JsonOption) => {
      const rows = (await call("stats", {})).map((row) => ({ ...row, alwaysDismissed: isAlwaysDismissed(row) }));
      show(options, rows, renderStats);
    });
}

/** The latest nudge may still be waiting in the inbox. */
function isAlwaysDismissed({ shown, acted, dismissed }: RuleStats): boolean {
  return acted === 0 && dismissed >= FEWEST_TO_JUDGE && dismissed >= shown - 1;
}

function renderStats(rows: Row[]): string[] {
  if (rows.length === 0) return ["No rule has spoken yet."];
  const columns = ["shown", "acted", "dismissed", "tokens", "requests"] as const;
  const figures = (figureIn: (column: (typeof columns)[number]) => number): string[] =>
    columns.map((column) =>
      figureIn(column).toLocaleString("en", { maximumFractionDigits: 1 }).padStart(column.length),
    );
  const scale = BAR_WIDTH / Math.max(1, ...rows.map(lengthOf));
  const advice = rows
    .filter(({ alwaysDismissed }) => alwaysDismissed)
    .map(({ rule }) => paint("yellow", `${rule} is always dismissed. Change it, or run \`tactful disable ${rule}\`.`));
  return [
    ...table([
      ["rule", ...columns, ""].map((title) => paint("dim", title.toUpperCase())),
      ...rows.map((row) => [printable(row.rule), ...figures((column) => row[column]), barOf(row, scale)]),
      [paint("bold", "total"), ...figures((column) => rows.reduce((sum, row) => sum + row[column], 0)), ""],
    ]),
    "",
    paint("dim", "█ acted on  ▒ dismissed  ░ neither. Tokens are estimates; requests are extra calls to a model."),
    ...advice,
  ];
}

function lengthOf({ shown, acted, dismissed }: RuleStats): number {
  return Math.max(shown, acted + dismissed);
}

/** Whatever happened at all gets at least one cell. */
function barOf(row: RuleStats, scale: number): string {
  const cells = (cell: string, count: number): string => cell.repeat(count && Math.max(1, Math.round(count * scale)));
  const rest = lengthOf(row) - row.acted - row.dismissed;
  return (
    paint("green", cells("█", row.acted)) + paint("red", cells("▒", row.dismissed)) + paint("dim", cells("░", rest))
  );
}
