import { stripVTControlCharacters } from "node:util";
import { maskSecrets } from "../../../secrets/index.ts";

const TIMESTAMP = /^\uFEFF?\d{4}-\d\d-\d\dT[\d:.]+Z ?/;
/** How GitHub's and Gitea's runners end a failed step. Only cleaning up follows the last one. */
const STEP_FAILED = /^##\[error\]|^\s*❌\s+Failure - /;
const NOISE = /^(##\[(endgroup|debug)\]|::(endgroup|debug)::|\s*$)/;
/** Masking sees this much more than is kept, so that it knows a key by its first line. */
const CONTEXT = 10_000;
const LONGEST_LINE = 500;

/** The lines that lead up to a job's failure, without colours, times or secrets. */
export function tellingEnd(log: string, length: number): string {
  const lines = log.split("\n").map(asShown);
  const failure = lines.findLastIndex((line) => STEP_FAILED.test(line));
  const upToFailure = (failure === -1 ? lines : lines.slice(0, failure + 1)).filter((line) => !NOISE.test(line));
  const masked = maskSecrets(upToFailure.join("\n").slice(-(length + CONTEXT)));
  const text = masked.replace(new RegExp(`^(.{${LONGEST_LINE}}).+$`, "gm"), "$1…");
  if (text.length <= length) return text;
  const end = text.slice(2 - length);
  return `…\n${end.slice(end.indexOf("\n") + 1)}`;
}

/** A progress bar draws its line again and again. */
function asShown(line: string): string {
  const text = stripVTControlCharacters(line.replace(TIMESTAMP, "")).trimEnd();
  return text.slice(text.lastIndexOf("\r") + 1);
}
