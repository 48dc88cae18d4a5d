import type { ToolCall } from "../core/tool-call.ts";
import { type Libraries, type Matcher, regexMatcher, slashed } from "./patterns.ts";
import { wildcardMatcher } from "./wildcards.ts";

/** A simple command, or a stretch of a line that could not be parsed. */
export interface Command {
  /** The program, and then its arguments. */
  words: string[];
  text: string;
  paths: string[];
  wraps: boolean;
  /** It is only plain text, so any of its words may be a program. */
  isGuess: boolean;
}

/** In these, `-name` is one flag. */
const LONG_FLAGS_WITH_ONE_DASH = /^(find|go|java|gcc|clang|terraform|tofu|openssl|ffmpeg|xcodebuild)$/;
const PRINTS_OR_SEARCHES = /^(echo|printf|[ef]?grep|rg|ag|ack|git (grep|log|commit))( |$)/;
const SHORT_FLAGS = /^-[A-Za-z\d]+$/;

export function commandsOf({ commands, line = "", problem }: ToolCall): Command[] {
  const parsed = commands.map(({ program, words, reads, writes, wraps }) => {
    const all = [program, ...words];
    return { words: all, text: all.join(" "), paths: writes.concat(reads), wraps, isGuess: false };
  });
  if (problem === undefined) return parsed;
  const guessed = line.split(/[;&|\n]+/).map((stretch) => {
    const words = stretch.replace(/["'\\]/g, "").match(/[^\s()`<>]+/g) ?? [];
    return { words, text: stretch.trim(), paths: words.slice(1), wraps: false, isGuess: true };
  });
  return parsed.concat(guessed);
}

export function commandMatcher(written: string | RegExp, libraries: Libraries): Matcher<Command> {
  const expression = slashed(written);
  if (!expression) return wordsMatcher(wordsIn(String(written)));
  const { test, clues } = regexMatcher(expression, libraries);
  let fromStart: Matcher | undefined;
  return {
    clues,
    test: ({ text, words, isGuess }) => {
      if (!test(text)) return false;
      if (isGuess || !PRINTS_OR_SEARCHES.test(text)) return true;
      // A quoted phrase is only text here. It counts for a pattern that is about this very program.
      const source = expression.source.replace(/^(\(\?[ims]+\))?(.*)$/s, "$1^(?:$2)");
      fromStart ??= regexMatcher({ ...expression, source }, libraries);
      return fromStart.test(text) || test(words.filter((word) => !/\s/.test(word)).join(" "));
    },
  };
}

function wordsIn(pattern: string): string[] {
  const words = pattern.match(/(?:"[^"]*"|'[^']*'|\\.|\S)+/g) ?? [];
  const operator = words.find((word) => /^(\|\|?|&&|;|\d?>>?|<)$/.test(word));
  if (operator) throw new Error(`It is about one command, so it cannot have ${operator}. Use line for the whole line`);
  return words.map((word) => word.replace(/"([^"]*)"|'([^']*)'/g, "$1$2"));
}

function wordsMatcher([name = "", ...rest]: string[]): Matcher<Command> {
  const program = wildcardMatcher(lastName(name));
  const flags = rest.filter(isFlag).map(flagTest);
  const operands = rest.filter((word) => !isFlag(word)).map(wildcardMatcher);
  const sure = operands.flatMap(({ clues }) => (clues.length === 1 ? clues.flat() : []));
  const longFlags = rest.flatMap((word) => /^--[\w-]+/.exec(word) ?? []);
  return {
    // A guessed program may follow a folder's name, with no space before it.
    clues: program.clues.map((pieces) => [...pieces.map((piece) => piece.trimStart()), ...sure, ...longFlags]),
    test: ({ words, isGuess }) => {
      const start = isGuess ? words.findIndex((word) => program.test(lastName(word))) : 0;
      if (start === -1 || !program.test(lastName(words[start] ?? ""))) return false;
      const given = words.slice(start + 1);
      let found = 0;
      for (const word of given) if (operands[found]?.test(word)) found++;
      const options = given.includes("--") ? given.slice(0, given.indexOf("--")) : given;
      const bundles = !LONG_FLAGS_WITH_ONE_DASH.test(words[start] ?? "");
      return found === operands.length && flags.every((isAmong) => isAmong(options, bundles));
    },
  };
}

function flagTest(flag: string): (options: string[], bundles: boolean) => boolean {
  const { test } = wildcardMatcher(flag);
  const letters = SHORT_FLAGS.test(flag) ? [...flag.slice(1)] : undefined;
  return (options, bundles) => {
    if (options.some((word) => test(word) || (word.startsWith("--") && test(word.split("=", 1)[0] ?? "")))) return true;
    if (!letters || !bundles) return false;
    const given = options.filter((word) => SHORT_FLAGS.test(word)).join("");
    return letters.every((letter) => given.includes(letter));
  };
}

/**
 * Those that an exception covers: the commands that match it, and what one of them starts with its own last words,
 * as `npx vitest` starts `vitest`. Nothing in a line that could not be parsed is covered.
 */
export function excusedBy(exception: Matcher<Command>, commands: Command[]): Set<Command> {
  const excused = new Set<Command>();
  let wrapper: Command | undefined;
  for (const command of commands) {
    const isCovered = !command.isGuess && (exception.test(command) || wrapper?.text.endsWith(` ${command.text}`));
    if (isCovered) excused.add(command);
    wrapper = isCovered && command.wraps ? command : undefined;
  }
  return excused;
}

function isFlag(word: string): boolean {
  return /^--?[^-]/.test(word);
}

function lastName(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}
