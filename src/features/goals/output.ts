import { stripVTControlCharacters } from "node:util";
import { clip, printable } from "../../core/text.ts";
import { maskSecrets } from "../../secrets/index.ts";

const LONGEST_LINE = 300;
const ROOM = { end: 2400, failures: 800 };
/** What a package manager adds after the program that it ran has said why it failed. */
const BOILERPLATE =
  /^npm (ERR!|error) (A complete log|code |path |command |workspace |location |Lifecycle)|^npm notice/;
const FAILURE = /\b(FAIL(ED|URE)?|[Ee]rror|ERROR|panicked|AssertionError)\b|^\s*(not ok|[✗✕×●])\s/;
const MEASURE_OF_TIME =
  /\d{4}-\d\d-\d\d[T _]?[\d:._]*Z?|\d+:\d\d[\d:.]*|\d[\d.,]*\s?(?:[nµum]?s|m|min|sec|seconds?)\b|(?<=duration(?:_ms)?:? )[\d.]+/gi;

function linesOf(output: string): string[] {
  // A progress bar draws over its line, so only what follows the last carriage return was left to see.
  const shown = stripVTControlCharacters(output)
    .split(/\r*\n/)
    .map((line) => line.slice(line.lastIndexOf("\r") + 1));
  return maskSecrets(shown.join("\n"))
    .split("\n")
    .map((line) => clip(printable(line.trimEnd()), LONGEST_LINE))
    .filter((line) => line !== "" && !BOILERPLATE.test(line));
}

function lastThatFit(lines: string[], room: number): string[] {
  let size = 0;
  const overflow = lines.findLastIndex((line) => {
    size += line.length + 3;
    return size > room;
  });
  return lines.slice(overflow + 1);
}

/** The end of a command's output, after the failures that it has pushed out of sight. Masked, each line behind a bar. */
export function tellingEnd(output: string): string {
  const lines = linesOf(output);
  const end = lastThatFit(lines, ROOM.end);
  const earlier = lines.slice(0, lines.length - end.length);
  const failures = lastThatFit([...new Set(earlier.filter((line) => FAILURE.test(line)))], ROOM.failures);
  return [...failures, ...(earlier.length > 0 ? ["…"] : []), ...end].map((line) => `| ${line}`).join("\n");
}

/** The same for two runs that differ only in their timings, and in the order in which parallel tests ended. */
export function gistOf(output: string): string[] {
  return linesOf(output)
    .map((line) => line.replace(MEASURE_OF_TIME, ""))
    .sort();
}

export function lastLineOf(output: string): string | undefined {
  return linesOf(output).at(-1);
}
