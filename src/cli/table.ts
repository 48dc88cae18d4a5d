import { widthOf, wrapped } from "../system/columns.ts";

const GAP = "  ";
const NARROWEST_LAST_COLUMN = 24;

/** Aligns cells that are already printable. In a terminal the last column wraps under itself. */
export function table(rows: readonly (readonly string[])[]): string[] {
  const widths: number[] = [];
  for (const row of rows) {
    for (const [column, cell] of row.slice(0, -1).entries())
      widths[column] = Math.max(widths[column] ?? 0, widthOf(cell));
  }
  const indent = widths.reduce((total, width) => total + width + GAP.length, 0);
  const room = (process.stdout.columns || Infinity) - indent;
  return rows.flatMap((row) => {
    const lead = row.slice(0, -1).map((cell, column) => cell + " ".repeat((widths[column] ?? 0) - widthOf(cell)) + GAP);
    const last = row.at(-1) ?? "";
    const wraps = room >= NARROWEST_LAST_COLUMN && room !== Infinity && widthOf(last) > room;
    const [first = "", ...others] = wraps ? wrapped(last, room) : last.split("\n");
    return [(lead.join("") + first).trimEnd(), ...others.map((line) => " ".repeat(indent) + line)];
  });
}
