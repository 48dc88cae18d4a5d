import { parseBlocks } from "./blocks.ts";
import { type Box, pairBoxes } from "./pair.ts";
import { findOwnBoxes } from "./parse.ts";

export interface Flip {
  label: string;
  checked: boolean;
}

/** `flips` is null when something changed that cannot be traced to a box of the earlier text. */
export interface ChecklistChange {
  flips: Flip[] | null;
}

export interface PlacedBox extends Box {
  /** The source line, counted from 1. */
  line: number;
}

// A heading is repeated in the place of every box below it, so its length must be bounded.
const PLACE_LENGTH = 200;

/**
 * The boxes that an edit ticked or unticked, in the new text's order and wording; null if it did neither.
 * Boxes in plain quotes are someone else's text and do not count.
 */
export function diffCheckboxes(before: string, after: string): ChecklistChange | null {
  const boxes = ownBoxes(after);
  const { earlier, unclear } = pairBoxes(ownBoxes(before), boxes);
  if (unclear || boxes.some((box) => box.checked && !earlier.has(box))) return { flips: null };
  const flips = boxes
    .filter((box) => earlier.get(box)?.checked === !box.checked)
    .map(({ label, checked }) => ({ label, checked }));
  return flips.length > 0 ? { flips } : null;
}

/** The boxes outside plain quotes, ready for `pairBoxes`. */
export function ownBoxes(markdown: string): PlacedBox[] {
  return findOwnBoxes(parseBlocks(markdown)).map(({ task: { label, checked, line, heading = "" }, parent }) => ({
    label,
    checked,
    line,
    place: `${heading.slice(0, PLACE_LENGTH)}\n${parent.slice(0, PLACE_LENGTH)}`,
  }));
}
