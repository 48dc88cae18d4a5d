import type { Conditions, Matched } from "../core/conditions.ts";
import { CLAUSES, type Clause, type Key } from "./clauses.ts";
import { type Command, excusedBy } from "./commands.ts";
import type { Facts } from "./facts.ts";
import type { File } from "./paths.ts";
import type { Libraries } from "./patterns.ts";

/** `failed` names the clause, in words that quote the rule and nothing of the event. */
export type Judgement = { failed: string } | Met;
type Met = { failed?: undefined; matched(): Matched };

export interface Condition {
  /** What it was compiled from. */
  written: { if?: Conditions; unless?: Conditions };
  /** The clauses of `if`, each with what `failed` says of it. */
  required: { key: Key; failed: string; clues: string[][] }[];
  /** It throws only if a backtracking pattern runs out of time. */
  judge(facts: Facts): Judgement;
}

/** A value that cannot be compiled, and where it stands, such as `["if", "text"]`. */
export class BadCondition extends Error {
  readonly path: string[];

  constructor(path: string[], cause: unknown) {
    super(`${cause instanceof Error ? cause.message : cause}.`);
    this.path = path;
  }
}

type Named = Clause & { key: Key; words: string };

/** Which of the event's commands and files the rule is about, where its `if` picks some. */
interface Picked {
  commands?: Command[];
  files?: File[];
}

const LONGEST_QUOTE = 120;

/** For a rule without conditions, which is about all that its event has. */
export const ALWAYS = { judge: (facts: Facts): Met => ({ matched: () => matchedIn(facts, {}) }) };

export function compileCondition(written: Condition["written"], libraries: Libraries): Condition {
  const [wanted, exceptions] = [clausesOf("if", written, libraries), clausesOf("unless", written, libraries)];
  const required = wanted.map((clause) => ({ ...clause, failed: `"if ${clause.words}" does not hold` }));
  const excepted = { failed: `"unless ${exceptions.map(({ words }) => words).join(", ")}" holds` };
  const [command, path] = [wanted.find((each) => each.command)?.command, wanted.find((each) => each.path)?.path];
  const general = exceptions.filter((clause) => !clause.command && !clause.path);
  const particular = exceptions.filter((clause) => clause.command || clause.path);

  const judge = (facts: Facts): Judgement => {
    const failing = required.find(({ test }) => !test(facts));
    if (failing) return { failed: failing.failed };
    let picked: Picked = {
      commands: command && facts.commands().filter(command.test),
      files: path && facts.files().filter(({ names }) => names.some(path.test)),
    };
    if (exceptions.length > 0 && general.every(({ test }) => test(facts))) {
      const rest = particular.map((clause) => unexcused(clause, picked, facts)).find(Boolean);
      if (!rest) return excepted;
      picked = rest;
    }
    return { matched: () => matchedIn(facts, picked) };
  };
  return { written: { if: written.if, unless: written.unless }, required, judge };
}

function clausesOf(side: "if" | "unless", written: Condition["written"], libraries: Libraries): Named[] {
  return (Object.keys(CLAUSES) as Key[]).flatMap((key) => {
    const value = written[side]?.[key];
    if (value === undefined) return [];
    const quote = typeof value === "object" && !(value instanceof RegExp) ? JSON.stringify(value) : String(value);
    const words = `${key}: ${quote.length > LONGEST_QUOTE ? `${quote.slice(0, LONGEST_QUOTE)}…` : quote}`;
    try {
      return { ...CLAUSES[key](value as never, libraries), key, words };
    } catch (error) {
      throw new BadCondition([side, key], error);
    }
  });
}

/**
 * What is left when an exception has had its say; undefined if it covers all that the rule is about. It must cover
 * each command and each file, or `safe && dangerous` would pass for safe.
 */
function unexcused({ command, path }: Clause, picked: Picked, facts: Facts): Picked | undefined {
  if (command) {
    const excused = excusedBy(command, facts.commands());
    const paths = picked.files && new Set(picked.files.map((file) => file.path));
    const touching = facts.commands().filter((each) => paths && each.paths.some((one) => paths.has(one)));
    const about = picked.commands ?? (touching.length > 0 ? touching : facts.commands().filter(doesSomething));
    const commands = about.filter((each) => !excused.has(each));
    if (commands.length > 0) return { ...picked, commands };
    return excused.size > 0 ? undefined : picked;
  }
  const paths = picked.commands && new Set(picked.commands.flatMap((each) => each.paths));
  const about = picked.files ?? facts.files().filter((file) => paths?.has(file.path) ?? true);
  // A link in an excepted folder does not excuse what it points to.
  const files = about.filter(({ real }) => !path?.test(real));
  if (files.length > 0) return { ...picked, files };
  const mayTouchOthers = !picked.files && (picked.commands ?? facts.commands()).filter(doesSomething).some(hidesPaths);
  return about.length === 0 || mayTouchOthers ? picked : undefined;
}

/** What a wrapper starts is judged by itself. */
function doesSomething({ words, wraps, paths }: Command): boolean {
  return paths.length > 0 || !(wraps || words[0] === "cd");
}

function hidesPaths({ paths, text, isGuess }: Command): boolean {
  return isGuess || paths.length === 0 || /[$`]|\{\}/.test(text);
}

function matchedIn(facts: Facts, { commands, files = facts.files() }: Picked): Matched {
  const command = commands?.find(({ wraps }) => !wraps) ?? commands?.[0];
  return {
    paths: files.map(({ shown }) => shown),
    command: command?.text ?? facts.call?.line,
    tool: facts.call?.name,
    host: facts.host,
    branch: facts.branch(),
  };
}
