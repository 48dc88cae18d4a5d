import { linesOf } from "./blocks.ts";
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
  /** How many earlier boxes have the same label and place. */
  repeat: number;
}

/** A box of an edited text, and what the edit did to it. */
export interface TracedBox<T = PlacedBox> {
  box: T;
  earlier: T | undefined;
  change: "flipped" | "untraced" | undefined;
}

// A heading is repeated in the place of every box below it, so its length must be bounded.
const PLACE_LENGTH = 200;

/**
 * The boxes that an edit ticked or unticked, in the new text's order and wording; null if it did neither.
 * Boxes in plain quotes are someone else's text and do not count.
 */
export function diffCheckboxes(before: string, after: string): ChecklistChange | null {
  const changed = trace(readBoxes(before), readBoxes(after)).filter(({ change }) => change);
  if (changed.length === 0) return null;
  if (changed.some(({ change }) => change === "untraced")) return { flips: null };
  return { flips: changed.map(({ box: { label, checked } }) => ({ label, checked })) };
}

export function traceBoxes(before: string, after: string): TracedBox[] {
  return trace(ownBoxes(before), ownBoxes(after));
}

function trace<T extends Box>(before: T[], boxes: T[]): TracedBox<T>[] {
  const pairing = pairBoxes(before, boxes);
  return boxes.map((box) => {
    const earlier = pairing.earlier.get(box);
    if (pairing.unclear.has(box) || (box.checked && !earlier)) return { box, earlier, change: "untraced" };
    return { box, earlier, change: earlier?.checked === !box.checked ? "flipped" : undefined };
  });
}

/** The boxes outside plain quotes. */
export function ownBoxes(markdown: string): PlacedBox[] {
  const counts = new Map<string, number>();
  return readBoxes(markdown).map((box) => {
    const repeat = counts.get(box.place + box.label) ?? 0;
    counts.set(box.place + box.label, repeat + 1);
    return { ...box, repeat };
  });
}

function readBoxes(markdown: string): Omit<PlacedBox, "repeat">[] {
  let last = { heading: "", parent: "", place: "\n\n" };
  return findOwnBoxes(linesOf(markdown)).map(({ task: { label, checked, line, heading = "" }, parent, lead }) => {
    if (heading !== last.heading || parent !== last.parent) {
      last = { heading, parent, place: `${heading.slice(0, PLACE_LENGTH)}\n${parent.slice(0, PLACE_LENGTH)}\n` };
    }
    return { label, checked, line, place: last.place, lead: lead.slice(0, PLACE_LENGTH) };
  });
}
