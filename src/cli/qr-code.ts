import { usesColour } from "./output.ts";

const MARGIN = 2;
/** By which of the two modules in a cell, the upper and the lower, are light. */
const CELLS = [" ", "▄", "▀", "█"];

/** Lines to print. The light modules are the ink, which reads as it should on a dark terminal even without colour. */
export async function qrCode(text: string): Promise<string[]> {
  const code = (await import("lean-qr")).generate(text);
  const span = code.size + 2 * MARGIN;
  const isLight = (x: number, y: number): number => Number(!code.get(x - MARGIN, y - MARGIN));
  return Array.from({ length: Math.ceil(span / 2) }, (_, row) => {
    const cells = Array.from({ length: span }, (_, x) => CELLS[2 * isLight(x, 2 * row) + isLight(x, 2 * row + 1)]);
    return usesColour() ? `\x1b[97;40m${cells.join("")}\x1b[0m` : cells.join("");
  });
}
