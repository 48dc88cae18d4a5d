import { CLOCK_TIMES } from "./clock-times.ts";
import { DAYS } from "./days.ts";
import type { Parts } from "./parts.ts";
import { REPEATS } from "./repeats.ts";
import { SPANS } from "./spans.ts";
import { ZONES } from "./zone-names.ts";

/** A run of words that says one thing about a time: "at 3pm", "tomorrow", "every monday". */
export interface Piece {
  parts: Parts;
  text: string;
  /** In words. */
  length: number;
  isZone: boolean;
}

const FORMS = [...REPEATS, ...DAYS, ...CLOCK_TIMES, ...SPANS, ...ZONES];
const STARTING = /^(?:(?:starting|beginning)(?: from)?|from) /;

/** The longest piece that the text begins with. */
export function firstPiece(text: string): Piece | undefined {
  const starting = STARTING.exec(text)?.[0] ?? "";
  let longest: Piece | undefined;
  for (const form of FORMS) {
    const match = form.pattern.exec(text.slice(starting.length));
    const said = starting + match?.[0];
    const parts = match && said.length > (longest?.text.length ?? 0) && form.read(match.slice(1));
    if (!parts) continue;
    longest = {
      parts: starting ? { ...parts, starts: true } : parts,
      text: said,
      length: said.split(" ").length,
      isZone: ZONES.includes(form),
    };
  }
  return longest;
}
