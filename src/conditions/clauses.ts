// Each key of `if` and `unless`, by itself.

import type { Conditions, Patterns } from "../core/conditions.ts";
import { type Command, commandMatcher } from "./commands.ts";
import type { Facts } from "./facts.ts";
import { globMatcher, type Name } from "./paths.ts";
import { anyOf, isPatternSet, type Libraries, listOf, type Matcher, NO_CLUES, patternsMatcher } from "./patterns.ts";
import { wildcardMatcher } from "./wildcards.ts";

export type Key = keyof Conditions;

export interface Clause extends Matcher<Facts> {
  /** For `command` and `path`, which hold if one of the line's commands or one of the files does. */
  command?: Matcher<Command>;
  path?: Matcher<Name>;
}

type Compilers = { [Each in Key]-?: (written: NonNullable<Conditions[Each]>, libraries: Libraries) => Clause };

/** The cheapest first, which is the order in which they are tried. */
export const CLAUSES: Compilers = {
  tool: (written) => {
    const { test, clues } = anyOf(listOf(written).map((name) => wildcardMatcher(name.toLowerCase())));
    return { clues, test: ({ call }) => call !== undefined && (test(call.kind) || test(call.name.toLowerCase())) };
  },
  ok: (written) => oneOf(listOf(written), ({ ok }) => ok),
  outcome: (written) => oneOf(listOf(written), ({ outcome }) => outcome),
  host: (written) => oneOf(listOf(written), ({ host }) => host),
  context_over: (written) => anyOf(listOf(written).map(fullerThan)),
  command: (written, libraries) => {
    const command = anyOf(listOf(written).map((one) => commandMatcher(one, libraries)));
    return { command, clues: command.clues, test: (facts) => facts.commands().some(command.test) };
  },
  line: (written, libraries) => onText(patternsMatcher(written, libraries), ({ call }) => call?.line),
  path: (written, libraries) => {
    const path = isPatternSet(written)
      ? onText(patternsMatcher(written, libraries), ({ absolute }: Name) => absolute)
      : anyOf(listOf(written).map((glob) => globMatcher(glob, libraries)));
    return { path, clues: path.clues, test: (facts) => facts.files().some(({ names }) => names.some(path.test)) };
  },
  text: (written, libraries) => onText(patternsMatcher(written, libraries), ({ text }) => text),
  output: (written, libraries) => onText(patternsMatcher(written, libraries), ({ output }) => output),
  input: (written, libraries) => {
    const fields = Object.entries(written).map(([field, patterns]) => argument(field, patterns, libraries));
    return { clues: NO_CLUES, test: (facts) => fields.every(({ test }) => test(facts)) };
  },
  branch: (written) => onText(anyOf(listOf(written).map(wildcardMatcher)), (facts) => facts.branch()),
};

/** The text in which a clause's clues would be found, for the keys that have any. */
export const HAYSTACKS: Partial<Record<Key, (facts: Facts) => string | undefined>> = {
  command: (facts) =>
    facts
      .commands()
      .map(({ text, words, isGuess }) => (isGuess ? ` ${text} ${words.join(" ")} ` : ` ${text} `))
      .join(""),
  line: ({ call }) => call?.line,
  path: (facts) =>
    facts
      .files()
      .flatMap(({ names }) => names.map(({ absolute }) => absolute))
      .join("\n"),
  text: ({ text }) => text,
  output: ({ output }) => output,
  tool: ({ call }) => call && ` ${call.kind} ${call.name} `,
  branch: (facts) => ` ${facts.branch()} `,
};

function onText<Subject>({ test, clues }: Matcher, textOf: (subject: Subject) => string | undefined): Matcher<Subject> {
  return {
    clues,
    test: (subject) => {
      const text = textOf(subject);
      return text !== undefined && test(text);
    },
  };
}

function oneOf(values: unknown[], read: (facts: Facts) => unknown): Clause {
  const plain = (value: unknown): unknown => (typeof value === "string" ? value.toLowerCase() : value);
  const wanted = values.map(plain);
  return { clues: NO_CLUES, test: (facts) => wanted.includes(plain(read(facts))) };
}

function argument(field: string, patterns: Patterns, libraries: Libraries): Clause {
  return onText(patternsMatcher(patterns, libraries), ({ input }) => {
    const value = input && Object.hasOwn(input, field) ? (input as Record<string, unknown>)[field] : undefined;
    return typeof value === "string" ? value : JSON.stringify(value);
  });
}

function fullerThan(written: string | number): Clause {
  const [, digits, unit = ""] = /^(\d+(?:\.\d+)?) ?([%km]?)$/.exec(String(written).trim().toLowerCase()) ?? [];
  const amount = Number(digits) * (unit === "k" ? 1e3 : unit === "m" ? 1e6 : 1);
  // A bare 70 is more likely meant as a share than as tokens.
  if (!(unit === "%" ? amount < 100 : amount > 100))
    throw new Error('Expected a share such as "70%", or "120k" tokens');
  return {
    clues: NO_CLUES,
    test: ({ contextTokens = 0, contextWindow = Infinity }) =>
      unit === "%" ? contextTokens * 100 > amount * contextWindow : contextTokens > amount,
  };
}
