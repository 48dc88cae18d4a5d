import { basename } from "node:path";
import type { Alert, AlertHead } from "../core/channel.ts";
import { clip, plural, printable, printableLines } from "../core/text.ts";
import { MASK, maskSecrets } from "../secrets/index.ts";

const MOST_LISTED = 5;
const LONGEST_LINE = 180;
/** Within ntfy's 4 KB in any script, and short enough to read before pressing a button. */
const LONGEST_TEXT = 1000;
const MOST_LINES = 20;
/** It is in the request, and would not be seen. */
const INVISIBLE = /[\p{Cf}\p{Default_Ignorable_Code_Point}]/u;

export function titleOf({ label, project, count }: AlertHead): string {
  if (count > 1) return `Tactful: ${plural(count, "nudge")}`;
  return clip(printable(project ? `${label} · ${basename(project)}` : label), 120);
}

/** One entry's words, or a line for each of the first few. `clean` sees a text before it is cut. */
export function textOf({ entries }: Alert, clean = (text: string): string => text): string {
  const [only, second] = entries;
  if (only && !second) return clip(printableLines(clean(only.text)), LONGEST_TEXT);
  const lines = entries
    .slice(0, MOST_LISTED)
    .map(({ text, project }) => clip(printable(clean(project ? `${basename(project)}: ${text}` : text)), LONGEST_LINE));
  const rest = entries.length - lines.length;
  return [...lines, ...(rest > 0 ? [`…and ${rest} more`] : [])].join("\n");
}

/** An alert whose words are fit to leave the machine. */
export interface Push extends Alert {
  title: string;
  text: string;
  /** Its one entry is there to be read in full, word for word. */
  isWhole: boolean;
  /** Where the web page shows it. */
  url?: string;
}

export function pushOf(alert: Alert, known: readonly string[]): Push {
  const text = textOf(alert, (words) => maskSecrets(words, known));
  const isExact =
    text === alert.entries[0]?.text.replaceAll("\t", " ") && !text.includes(MASK) && !INVISIBLE.test(text);
  return {
    ...alert,
    title: maskSecrets(titleOf(alert), known),
    text,
    isWhole: isExact && text.split("\n").length <= MOST_LINES,
  };
}
