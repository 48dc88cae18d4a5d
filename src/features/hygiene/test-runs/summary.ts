import { stripVTControlCharacters } from "node:util";
import { type SimpleCommand, splitOptions } from "../../../shell/index.ts";
import { FAILURE_MARK, FORMATS, type Format, NOT_FOUND, TASK_FAILED, TASK_SUCCEEDED } from "./formats.ts";

/** What a command's output says of tests. */
export interface Summary {
  /** How many summaries report a pass, of those that nothing can have cut a failure from. */
  passes: number;
  /** One reports a pass, whether or not it can be believed. */
  claimsPass: boolean;
  failed: boolean;
  /** All summaries that are there report that no test ran. */
  empty: boolean;
  /** Part of the output may be missing. */
  isCut: boolean;
  /** A later command has left some of it out. */
  isFiltered: boolean;
  hasFailureMark: boolean;
  task?: "succeeded" | "failed";
}

/** Hosts' translations keep this much of the end. */
const LONGEST_OUTPUT = 8000;
const LONGEST_LINE = 400;
/** What mise, Maven, Turborepo, pnpm, Docker and `grep -n` put before each line. */
const LABEL =
  /^(\d+[:-](?!\d))?(\[[^\]\s]+\]|[\w@/.-]+:[a-z][\w:-]*:|[\w@/.-]+ test[\w:-]*:|[\w.-]+-\d+ +\||#\d+ [\d.]+)?/;
const SEARCHES = /^(e|f)?grep$|^rg$/;
/** What these let through cannot be told. */
const REWRITES = /^(sed|awk|gawk|cut|jq|perl)$/;

/** `later` are the commands that came after the run, any of which may have filtered its output. */
export function readSummary(output: string, later: SimpleCommand[]): Summary {
  const lines = stripVTControlCharacters(output.slice(-LONGEST_OUTPUT))
    .trimEnd()
    .split(/\r*\n|\r/);
  const text = lines.map((line) => line.slice(0, LONGEST_LINE).replace(LABEL, "").trim()).join("\n");
  const count = (pattern?: RegExp): number => (pattern && text.match(new RegExp(pattern, "gm"))?.length) ?? 0;
  const isLong = output.length >= LONGEST_OUTPUT;
  const filters = later.filter(({ program }) => /^(head|tail)$/.test(program) || isFilter(program));
  const shows = (format: Pick<Format, "failure" | "tail">): boolean =>
    filters.every((filter) => wouldShow(filter, format, isLong ? Infinity : lines.length));

  const formats = Object.values(FORMATS);
  const passing = formats.filter(
    ({ passed, empty, passesWhenEmpty }) => count(passed) > (passesWhenEmpty ? count(empty) : 0),
  );
  const isFiltered = filters.some((filter) => lines.length >= linesKept(filter));
  const succeeded = count(TASK_SUCCEEDED) > 0 && shows({ failure: "BUILD FAILED" });
  return {
    passes: passing.filter(shows).reduce((sum, { passed }) => sum + count(passed), 0),
    claimsPass: passing.length > 0,
    failed: formats.some(({ failed }) => count(failed) > 0),
    empty: passing.length === 0 && (formats.some(({ empty }) => count(empty) > 0) || count(NOT_FOUND) > 0),
    isCut: isLong || isFiltered,
    isFiltered,
    hasFailureMark: count(FAILURE_MARK) > 0,
    task: count(TASK_FAILED) > 0 ? "failed" : succeeded ? "succeeded" : undefined,
  };
}

function isFilter(program: string): boolean {
  return SEARCHES.test(program) || REWRITES.test(program);
}

/** 0 for a filter that does not go by a number of lines. */
function linesKept({ program, words }: SimpleCommand): number {
  if (isFilter(program) || words.some((word) => /^(-c|--bytes)/.test(word))) return 0;
  return Number(/(?:^| )(?:-n ?|--lines[= ]|-)(\d+)/.exec(words.join(" "))?.[1] ?? 10);
}

function wouldShow(
  filter: SimpleCommand,
  { failure, tail = 0 }: Pick<Format, "failure" | "tail">,
  lines: number,
): boolean {
  if (filter.program === "tail") return linesKept(filter) >= tail;
  if (filter.program === "head") return lines < linesKept(filter);
  return SEARCHES.test(filter.program) && letsThrough(filter.words, failure);
}

/** An agent's pattern is never run. It is taken to match if all the words of one of its alternatives are in the line. */
function letsThrough(words: string[], line: string): boolean {
  const { options, operands } = splitOptions(words, "-A -B -C -m -e");
  if (options.has("-m") || options.has("-o")) return false;
  const patterns = options.has("-e") ? words.filter((_, index) => words[index - 1] === "-e") : operands.slice(0, 1);
  const fold = (text: string): string => (options.has("-i") ? text.toLowerCase() : text);
  const matches = patterns
    .flatMap((pattern) => pattern.split("|"))
    .map((choice) => fold(choice.replace(/\\\w|\[[^\]]{0,40}\]/g, " ")).match(/[\p{L}\p{So}]+/gu))
    .some((needed) => needed?.every((word) => fold(line).includes(word)));
  return matches !== options.has("-v");
}
